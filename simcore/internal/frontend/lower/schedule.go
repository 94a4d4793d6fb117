package lower

import (
	"cmp"
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// latency is what the scheduler assumes. Like the assembler's figures, these belong to the
// compiled code and do not follow the design that later runs it.
func (in *inst) latency() int {
	switch in.class {
	case trace.Load, trace.Atomic:
		if in.space == syntax.SpaceShared || in.space == syntax.SpaceConst {
			return 25
		}
		return 300
	case trace.SFU, trace.Convert, trace.Shuffle, trace.Special, trace.Param, trace.Tensor:
		return 20
	case trace.FP64:
		return 8
	default:
		return 4
	}
}

// ordered reports whether an access must keep its place among the others.
func (in *inst) ordered() bool {
	return in.class == trace.Atomic || in.Has("volatile") || in.Has("relaxed") || in.Has("acquire") || in.Has("release")
}

// conflicts reports whether two accesses must stay in order, because one may change what the other sees.
func (f *function) conflicts(a, b *inst) bool {
	switch {
	case a.class != trace.Load && b.class != trace.Load, a.ordered() && b.ordered(), a.Has("acquire"):
		return true
	case a.class == b.class, a.Has("nc"), b.Has("nc"), a.space == syntax.SpaceConst, b.space == syntax.SpaceConst:
		return false
	case a.space != b.space:
		return a.space == syntax.SpaceGeneric || b.space == syntax.SpaceGeneric
	case a.is("ld", "st") && b.is("ld", "st") && a.args[0] == b.args[0] && f.isInvariant(a.args[0]):
		return a.offset < b.offset+int64(b.bytes) && b.offset < a.offset+int64(a.bytes)
	}
	return true
}

// graph holds the dependencies within one region. It serves one call of peak, schedule or economise.
type graph struct {
	region *region
	nodes  []*node
	live   int // machine registers in use
}

type node struct {
	*inst
	order         int // in the region, before scheduling
	after         []edge
	waitingFor    int
	height        int // cycles from its issue to the region's end, along the longest chain
	ready         int // the first cycle in which it can issue without stalling
	inputs, makes []*value
}

type edge struct {
	to    *node
	delay int
}

// value is one definition of a register.
type value struct {
	producer *node // nil if it comes from before the region
	readers  []*node
	width    int
	unread   int // readers still to issue, and one more if it outlives the region
}

func (n *node) precedes(next *node, delay int) {
	if n != nil && n != next {
		n.after = append(n.after, edge{next, delay})
		next.waitingFor++
	}
}

func (f *function) newGraph(r *region) *graph {
	g := &graph{region: r}
	current := map[trace.Reg]*value{}
	valueOf := func(reg trace.Reg) *value {
		if current[reg] == nil {
			current[reg] = &value{width: f.registers[reg].width}
			g.live += current[reg].width
		}
		return current[reg]
	}
	var pin *node
	var sincePin, accesses, fences []*node // fences are the accesses that a plain load may have to follow
	for i, in := range r.code {
		n := &node{inst: in, order: i}
		g.nodes = append(g.nodes, n)
		for _, reg := range f.inputs(in) {
			v := valueOf(reg)
			if v.producer != nil {
				v.producer.precedes(n, v.producer.latency())
			}
			v.readers, v.unread, n.inputs = append(v.readers, n), v.unread+1, append(n.inputs, v)
		}
		for _, reg := range in.defs {
			if old := current[reg]; old != nil {
				old.producer.precedes(n, 1)
				for _, reader := range old.readers {
					reader.precedes(n, 1)
				}
			}
			current[reg] = &value{producer: n, width: f.registers[reg].width}
			n.makes = append(n.makes, current[reg])
		}
		if in.accessesMemory() {
			candidates := fences
			if in.class != trace.Load || in.ordered() {
				candidates, fences = accesses, append(fences, n)
			}
			for _, earlier := range candidates {
				if f.conflicts(earlier.inst, in) {
					earlier.precedes(n, 1)
				}
			}
			accesses = append(accesses, n)
		}
		pin.precedes(n, 1)
		if sincePin = append(sincePin, n); in.pinned {
			for _, earlier := range sincePin {
				earlier.precedes(n, 1)
			}
			pin, sincePin, accesses, fences = n, nil, nil, nil
		}
	}
	for _, reg := range r.liveOut {
		valueOf(reg).unread++
	}
	for _, n := range slices.Backward(g.nodes) {
		n.height = n.latency()
		for _, e := range n.after {
			n.height = max(n.height, e.delay+e.to.height)
		}
	}
	return g
}

// growth is how many more registers are in use once n has issued.
func (n *node) growth() int {
	growth := 0
	for _, v := range n.makes {
		if v.unread > 0 {
			growth += v.width
		}
	}
	for _, v := range n.inputs {
		if v.unread == 1 {
			growth -= v.width
		}
	}
	return growth
}

func (g *graph) issue(n *node) {
	g.live += n.growth()
	for _, v := range n.inputs {
		v.unread--
	}
}

// peak returns the most registers that the region uses in its present order.
func (g *graph) peak() int {
	peak := g.live
	for _, n := range g.nodes {
		g.issue(n)
		peak = max(peak, g.live)
	}
	return peak
}

// reorder is a list scheduler. Pick chooses among the instructions that wait for no other, which
// it gets in their present order. The result is the most registers that the region then uses.
func (g *graph) reorder(pick func(free []*node, now int) int) int {
	var free []*node
	for _, n := range g.nodes {
		if n.waitingFor == 0 {
			free = append(free, n)
		}
	}
	code, now, peak := g.region.code[:0], 0, g.live
	for len(free) > 0 {
		i := pick(free, now)
		n := free[i]
		free = slices.Delete(free, i, i+1)
		g.issue(n)
		code, now, peak = append(code, n.inst), max(now, n.ready), max(peak, g.live)
		for _, e := range n.after {
			e.to.ready = max(e.to.ready, now+e.delay)
			if e.to.waitingFor--; e.to.waitingFor == 0 {
				at, _ := slices.BinarySearchFunc(free, e.to, func(a, b *node) int { return a.order - b.order })
				free = slices.Insert(free, at, e.to)
			}
		}
		now++
	}
	g.region.code = code
	return peak
}

// schedule orders the region for speed. Of the instructions that stall least it takes the one with
// the longest chain behind it, which starts loads early and interleaves independent chains. When that
// would pass the budget it takes one that needs no more registers, or failing that keeps the order.
func (g *graph) schedule(budget int) int {
	return g.reorder(func(free []*node, now int) int {
		pick, found := 0, false
		for i, n := range free {
			if growth := n.growth(); growth > 0 && g.live+growth > budget {
				continue
			}
			if best := free[pick]; !found || cmp.Or(max(n.ready, now)-max(best.ready, now), best.height-n.height) < 0 {
				pick, found = i, true
			}
		}
		return pick
	})
}

// economise orders the region for few registers. It takes an instruction that needs no more of
// them, or else the one whose readers wait for the fewest others.
func (g *graph) economise() int {
	return g.reorder(func(free []*node, _ int) int {
		pick, fewest := 0, math.MaxInt
		for i, n := range free {
			if n.growth() <= 0 {
				return i
			}
			if others := n.othersAwaited(); others < fewest {
				pick, fewest = i, others
			}
		}
		return pick
	})
}

// othersAwaited counts what the readers of n's results wait for besides n.
func (n *node) othersAwaited() (others int) {
	for _, v := range n.makes {
		for _, reader := range v.readers {
			others += reader.waitingFor - 1
		}
		if v.unread > len(v.readers) { // it outlives the region, so there is no gain in making it early
			others += longestRegion
		}
	}
	return others
}
