package affine

import (
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// mostWarpWork bounds the instructions that are followed one by one in a warp, and so its log.
const mostWarpWork = 1 << 22

// path is some lanes that run together until they come to rejoin.
type path struct {
	pc, rejoin int
	lanes      uint64
	rejoined   bool // its lanes wait at pc for those of the paths above it
}

// warp follows the warps of a template's origin, one after another, each from start to end. That
// gives the executor's result because no value in the slice passes from one warp to another.
type warp struct {
	*recorder
	algebra  *algebra
	template *trace.TemplateBuilder
	offsets  map[trace.Variable]bool // those that accesses move by
	fixedAny bool                    // some value was given up as not affine
	count    Counts                  // of the block so far
	rank     int                     // of the block in its cluster
	built    map[wordPlace]builtWord

	index     int
	registers []register
	values    []uint64 // of all registers
	path
	stack []path // the paths to run later, the next one last
	live  uint64
	loops []loop
	proof proof

	awaited awaited // last

	// Working memory of one instruction.
	rows, scratch       [][]uint64
	operands            []operand
	derived             []part
	pointers, addresses []uint64
	signals             []trace.Signal
	copies              []trace.Copy
}

func (r *recorder) newWarp() *warp {
	k := r.kernel
	w := &warp{
		recorder: r, registers: make([]register, len(k.slots)), values: make([]uint64, len(k.slots)*r.warpSize),
		loops: make([]loop, k.heads), pointers: make([]uint64, r.warpSize), addresses: make([]uint64, r.warpSize),
	}
	for i := range w.registers {
		w.registers[i].values = w.values[i*r.warpSize:][:r.warpSize]
	}
	return w
}

// setSymbols fills the slots that are the same in all warps of the block.
func (w *warp) setSymbols() (err error) {
	for i, o := range w.kernel.slots {
		value := o.Bits
		if o.Kind == syntax.KindVariable || o.Kind == syntax.KindFunction {
			if value, err = w.layout.Symbol(o, w.rank); err != nil {
				return err
			}
		}
		for lane := range w.registers[i].values {
			w.registers[i].values[lane] = value
		}
	}
	return nil
}

func (w *warp) start(index int) {
	w.index, w.stack, w.awaited = index, w.stack[:0], awaited{}
	w.live = 1<<min(w.Block[0]*w.Block[1]*w.Block[2]-index*w.warpSize, w.warpSize) - 1
	w.path = path{rejoin: -1, lanes: w.live}
	for i := range w.kernel.slots {
		o, r := &w.kernel.slots[i], &w.registers[i]
		switch r.parts = r.parts[:0]; o.Kind {
		case syntax.KindRegister:
			clear(r.values)
		case syntax.KindSpecial:
			w.setSpecial(r, o.Name)
		}
	}
	for i := range w.loops {
		w.loops[i].enter(w.work)
	}
}

func (w *warp) setSpecial(r *register, name string) {
	if value := specialValue(name); value != nil {
		for lane := range r.values {
			r.values[lane] = uint64(value(w, lane))
		}
	}
	if axis, ok := axisOf(name, "%ctaid"); ok {
		r.vary(w.allLanes, variation{form: w.algebra.axis(axis)})
	} else if axis, ok := axisOf(name, "%clusterid"); ok {
		r.vary(w.allLanes, w.clustersAlong(axis))
	}
}

// run follows and records one warp.
func (w *warp) run(index int) {
	w.start(index)
	w.template.BeginWarp()
	code, limit := w.kernel.code, w.work+mostWarpWork
	for backward := false; w.err == nil && (w.lanes != 0 || w.nextPath()); {
		switch {
		case w.pc == w.rejoin:
			w.lanes, backward = 0, false
			continue
		case w.pc == len(code):
			w.live, w.lanes = w.live&^w.lanes, 0
			continue
		}
		in := &code[w.pc]
		if in.head != 0 {
			w.atHead(in, backward)
		}
		if w.work++; w.work > limit {
			w.giveUp(in, "is in a long loop whose trips are not alike")
		}
		backward = w.execute(in)
	}
	w.abandonProof()
	w.template.EndWarp()
}

func (w *warp) nextPath() bool {
	for n := len(w.stack); n > 0 && w.lanes == 0; n-- {
		w.path, w.stack = w.stack[n-1], w.stack[:n-1]
		w.lanes, w.rejoined = w.lanes&w.live, false
	}
	return w.lanes != 0
}

// truths returns the lanes in which a predicate holds.
func truths(predicate []uint64) (lanes uint64) {
	for lane, p := range predicate {
		lanes |= p & 1 << lane
	}
	return lanes
}

// execute follows and records an instruction. It reports whether the whole path branched backward.
func (w *warp) execute(in *instruction) (backward bool) {
	active := w.lanes
	if in.guard != none {
		active &= truths(w.fixed(in.guard, w.lanes)) ^ -bit(in.Guard.Negated)
	}
	if !in.Silent {
		w.count.Warp++
		w.count.Thread += int64(bits.OnesCount64(active))
	}
	pc, recorded := w.pc, false
	if in.meets && active != 0 {
		w.meet(in, active)
	}
	switch {
	case active == 0 || in.action == recordOnly || w.err != nil:
	case in.action == compute:
		w.compute(in, active)
	case in.action == access:
		recorded = w.access(in, active)
	case in.action == barrier:
		recorded = w.barrier(in, active)
	case in.action == branch && active == w.lanes:
		w.pc, backward = in.target-1, in.target <= pc
	case in.action == branch:
		w.diverge(in, active)
	case in.action == exit:
		w.live, w.lanes = w.live&^active, w.lanes&^active
	case in.action == activeMask:
		w.write(in.results[0], active, slices.Repeat([]uint64{active}, w.warpSize), nil)
	case in.action == liveMask:
		w.write(in.results[0], active, slices.Repeat([]uint64{w.live}, w.warpSize), nil)
	case in.action == expectJoin:
		w.expectJoin(in.target)
	case in.action == awaitJoin:
		w.skipToJoin(pc + 1)
	case in.action == broadcast:
		w.broadcast(in, active)
	case in.action == poll:
		w.poll(in, active)
	case in.action == async:
		in.record(w, active)
		recorded = true
	default:
		w.giveUp(in, "can be followed only by executing it")
	}
	if w.pc++; !recorded && !in.Silent {
		w.template.Log.Exec(in.index, active)
	}
	return backward
}

// traceIndex returns the current instruction's index in the trace's code.
func (w *warp) traceIndex() int { return w.kernel.code[w.pc].index }

// diverge has the lanes that take a branch run after the others, as the executor does.
func (w *warp) diverge(in *instruction, taken uint64) {
	if in.rejoin >= 0 && in.rejoin != w.rejoin {
		w.stack = append(w.stack, path{pc: in.rejoin, rejoin: w.rejoin, lanes: w.lanes, rejoined: true})
		w.rejoin = in.rejoin
	}
	w.stack = append(w.stack, path{pc: in.target, rejoin: w.rejoin, lanes: taken})
	w.lanes &^= taken
}

// meet checks that the lanes which an instruction waits for are all here, or only wait to exit.
func (w *warp) meet(in *instruction, active uint64) {
	needed := w.live
	if in.members != none {
		needed = 0
		members := w.fixed(in.members, active)
		for lane := range each(active) {
			needed |= members[lane] & w.live
		}
	}
	needed &^= w.lanes
	for _, p := range slices.Backward(w.stack) {
		if p.pc == p.rejoin || needed&p.lanes == 0 {
			continue
		}
		if next := &w.kernel.code[min(p.pc, len(w.kernel.code)-1)]; !p.rejoined || next.action != exit || next.guard != none {
			w.giveUp(in, "waits for lanes that have gone another way")
		}
		needed &^= p.lanes
	}
	if in.needsAllLanes && active != w.allLanes {
		w.fail(errFault)
	}
}

func (w *warp) barrier(in *instruction, active uint64) bool {
	value := func(i int) int { return int(uint32(w.fixed(in.sources[i].slot, active)[lowest(active)])) }
	id, warps := value(0), 0
	if len(in.sources) > 1 {
		warps = (value(1) + w.warpSize - 1) / w.warpSize
	}
	if id >= trace.Barriers {
		w.fail(errFault)
	}
	w.template.Log.Barrier(in.index, active, id, warps, !in.Has("arrive"))
	return true
}
