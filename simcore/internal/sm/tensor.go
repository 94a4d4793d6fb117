package sm

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// A tensor unit works off its queue of products in two stages. It starts to read one's operands from
// shared memory, in turn with all else that needs the banks, when it starts to multiply the one before.
// It multiplies operands as they come, so a product ends no earlier than its reads.
// Synchronous tensor instructions hold the same pipeline.
//
// A product belongs to a warpgroup, whose warps each queue a part. It ends for all of them with
// the last part. That keeps them together, which kernels rely on: one warp frees a buffer for all.

// warpgroup follows the products of which the tensor units have taken up only some parts.
type warpgroup struct {
	warps   []asyncWarp
	partial []partialProduct // oldest first
}

type partialProduct struct {
	parts int
	done  int64 // when those end
}

// addPart notes when a warp's part of its next product ends, and reports whether it was the last part.
func (g *warpgroup) addPart(a *asyncWarp, done int64) (complete bool) {
	i := int(a.partsTaken - a.products.timed)
	if a.partsTaken++; i == len(g.partial) {
		g.partial = append(g.partial, partialProduct{})
	}
	p := &g.partial[i]
	if p.parts, p.done = p.parts+1, max(p.done, done); p.parts < len(g.warps) {
		return false
	}
	for i := range g.warps {
		g.warps[i].products.time(p.done)
	}
	g.partial = slices.Delete(g.partial, 0, 1)
	return true
}

// product is a warp's part of a matrix product.
type product struct {
	warp *asyncWarp
	inst instruction
}

func (m *SM) queueProduct(unit pipeline, a *asyncWarp, now int64) {
	q := &m.tensorQueues[unit]
	a.place = q.push(product{a, a.inst})
	a.products.issued++
	a.member.unfinished++
	if a.inst.Commits {
		a.products.commit(now)
	}
	if !q.busy {
		q.busy = true
		m.post(event{cycle: now + 1, kind: readOperands, unit: unit})
	}
}

// readOperands has a unit whose first stage is free take up its next product, if it has one.
func (m *SM) readOperands(unit pipeline, now int64) {
	p, q := &m.params.Async, &m.tensorQueues[unit]
	if q.busy = len(q.waiting()) > 0; !q.busy {
		return
	}
	next := q.pop()
	// The warps' parts of the operands may share a pass.
	shape, bytes, place := m.program.trace.Shape, next.inst.SharedBytes, uint32(next.warp.index%trace.GroupWarps)
	read := m.memory.UseBanks(shape.SharedPasses(bytes*(place+1))-shape.SharedPasses(bytes*place), now)
	interval := max((int64(next.inst.Work)+p.TensorFMAs-1)/p.TensorFMAs, 1)
	start := max(now, read-interval, m.pipelines.free[unit])
	m.pipelines.reserve(unit, start, interval)
	if size := m.params.Pools[TensorUnit]; size > 1 {
		m.pipelines.rotate(TensorUnit, size)
	}
	m.post(event{cycle: max(start, now+1), kind: readOperands, unit: unit})
	if m.observer != nil {
		m.observer.reportWork(next.warp, next.inst.index, start, start+interval)
	}

	m.finishWork(next.warp.member, now, start+interval)
	if g := next.warp.group; g.addPart(next.warp, start+interval+p.TensorLatency) {
		for i := range g.warps {
			m.resume(&g.warps[i], now)
		}
	}
	m.resume(next.warp, now)
	if waiting := q.waiting(); p.TensorQueue > 0 && len(waiting) >= p.TensorQueue {
		m.resume(waiting[p.TensorQueue-1].warp, now)
	}
}
