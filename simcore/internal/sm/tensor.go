package sm

// A tensor unit works off its queue of products in two stages. It reads one's operands from
// shared memory, in turn with all else that needs the banks, while it multiplies the one before.
// Synchronous tensor instructions hold the same pipeline.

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
	read := m.memory.UseBanks(m.program.trace.Shape.SharedPasses(next.inst.SharedBytes), now)
	start, interval := max(read, m.pipelines.free[unit]), max((int64(next.inst.Work)+p.TensorFMAs-1)/p.TensorFMAs, 1)
	m.pipelines.reserve(unit, start, interval)
	if size := m.params.Pools[TensorUnit]; size > 1 {
		m.pipelines.rotate(TensorUnit, size)
	}
	m.post(event{cycle: max(start, now+1), kind: readOperands, unit: unit})
	if m.observer != nil {
		m.observer.reportWork(next.warp, next.inst.index, start, start+interval)
	}

	next.warp.products.time(start + interval + p.TensorLatency)
	m.finishWork(next.warp.member, now, start+interval)
	m.resume(next.warp, now)
	if waiting := q.waiting(); p.TensorQueue > 0 && len(waiting) >= p.TensorQueue {
		m.resume(waiting[p.TensorQueue-1].warp, now)
	}
}
