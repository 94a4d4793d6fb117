package ptx

import (
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// This file prepares a decoded function for fast execution.
//
// A straight run is a stretch of instructions that a path executes from start to end with the same
// lanes, and with no other path of its warp in between. It has no branch, label, guard, sync point or
// poll inside it. The executor checks limits and counts instructions once for a run.
//
// Compilers give nearly every value a register of its own, and most are written and then read within
// one run. Such a run-local register needs no merging with the values of idle lanes, and shares its
// storage with others, which keeps a block's registers in the host's cache.

// maxRunLength keeps a run much shorter than a turn, so that few instructions execute one at a time.
const maxRunLength = 1 << 10

// home is where a frame keeps a row.
type home struct {
	place       vector.Place // in frame.registers
	runLocal    bool
	significant uint64 // the bits that hold its value
}

// task is the unit of execution. An instruction has one, or a few if it must fill temporaries first
// or has several results. Either compute or run is set.
type task struct {
	compute    *vector.Op
	d, a, b, c vector.Place
	runLocal   bool // all that it writes is, so idle lanes may be overwritten

	skipped bool // see Launch.Skip
	inst    int  // index in Entry.Code
	run     func(w *warp, active uint64)
	op      *op

	// Set for a load or store that the vector unit may take over.
	site *vector.Site
	step *vector.Step
}

func (o *op) straight() bool {
	return o.guard == noRow && o.syncPoint == nil && o.gate == nil && !o.recordsItself && !o.racy && o.inst.Class != trace.Branch
}

// findRuns sets where the run from each instruction ends, and what it costs.
func (f *function) findRuns(successors [][]int) {
	entered := make([]bool, len(f.ops)) // other than from the instruction before
	for pc, list := range successors {
		for _, next := range list {
			entered[next] = entered[next] || next != pc+1
		}
		if rejoin := f.ops[pc].rejoin; len(list) > 1 && rejoin != never {
			entered[rejoin] = true
		}
	}
	for pc := range slices.Backward(f.Body) {
		o, next := &f.ops[pc], &f.ops[pc+1]
		if !o.straight() {
			continue
		}
		o.runLength, o.runCost, o.runRecorded = 1, o.cost, int(bit(!o.silent))
		followsInTrace := o.silent || next.runRecorded == 0 || next.index == o.index+1
		if entered[pc+1] || next.runLength >= maxRunLength || !followsInTrace {
			continue
		}
		o.runLength, o.runCost, o.runRecorded = 1+next.runLength, o.cost+next.runCost, o.runRecorded+next.runRecorded
		if o.silent {
			o.index = next.index
		}
	}
}

// lifetime is the instructions from a row's first use to its last.
type lifetime struct {
	used, runLocal bool
	first, last    int
}

func (f *function) lifetimes() []lifetime {
	lives := make([]lifetime, f.rows)
	// To find spinning warps, the executor compares the registers of all their lanes.
	polls := slices.ContainsFunc(f.ops, func(o op) bool { return o.racy })
	for pc := range f.ops {
		o := &f.ops[pc]
		for i, r := range slices.Concat(o.reads, o.writes) {
			life := &lives[r]
			if !life.used {
				*life = lifetime{used: true, first: pc, runLocal: i >= len(o.reads) && !polls}
			}
			life.last = pc
			life.runLocal = life.runLocal && pc < life.first+f.ops[life.first].runLength
		}
	}
	return lives
}

// assignHomes gives the constants the first registers, and each run-local row any that is free.
func (f *function) assignHomes() {
	f.homes, f.homeCount = make([]home, f.rows), 0
	fresh := func() vector.Place {
		f.homeCount++
		return vector.PlaceOf(f.homeCount - 1)
	}
	settle := func(r row, place vector.Place, runLocal bool) {
		if f.homes[r] = (home{place, runLocal, math.MaxUint64}); f.narrow(r) {
			f.homes[r].significant = math.MaxUint32
		}
	}
	for _, r := range f.constantRows {
		settle(r, fresh(), false)
	}
	lives := f.lifetimes()
	for r, life := range lives {
		if !life.runLocal && f.homes[r] == (home{}) {
			settle(row(r), fresh(), false)
		}
	}
	var free []vector.Place
	for pc := range f.ops {
		o := &f.ops[pc]
		for _, r := range o.writes {
			if f.homes[r] != (home{}) {
				continue
			}
			if len(free) == 0 {
				free = append(free, fresh())
			}
			settle(r, free[len(free)-1], true)
			free = free[:len(free)-1]
		}
		for _, r := range slices.Concat(o.reads, o.writes) {
			if life := &lives[r]; life.runLocal && life.used && life.last == pc {
				free, life.used = append(free, f.homes[r].place), false
			}
		}
		for _, a := range o.accesses {
			a.basePlace, a.kind = f.homes[a.base].place, trace.KindOf(&o.inst)
		}
	}
}

// narrow reports whether a row is a register of at most 32 bits, or the carry flag.
func (f *function) narrow(r row) bool {
	return int(r) == len(f.Registers) || int(r) < len(f.Registers) && f.Registers[r].Type.Bits() <= 32
}

func (f *function) allNarrow(rows []row) bool {
	return !slices.ContainsFunc(rows, func(r row) bool { return !f.narrow(r) })
}

// listTasks lists what the routine's instructions do. Those that skip marks do nothing, but for
// finding the addresses of accesses.
func (r *routine) listTasks(skip []bool, shortcuts bool) {
	r.tasks, r.firstTask = r.tasks[:0], r.firstTask[:0]
	for pc := range r.ops {
		o := &r.ops[pc]
		r.firstTask = append(r.firstTask, int32(len(r.tasks)))
		class := o.inst.Class
		skipped := skip != nil && !o.implied && skip[r.firstOp+pc] && class != trace.Branch && class != trace.GridArrive && class != trace.GridWait
		if skipped && (class < trace.Load || o.silent) || class == trace.Nop && r.Body[pc].Op == "nop" {
			continue
		}
		common := task{op: o, inst: r.first + o.index, skipped: skipped, runLocal: true}
		for _, written := range o.writes {
			common.runLocal = common.runLocal && r.homes[written].runLocal
			common.d = r.homes[written].place
		}
		add := func(run func(*warp, uint64)) {
			r.tasks = append(r.tasks, common)
			r.tasks[len(r.tasks)-1].run = run
		}
		for _, prepare := range o.prepare {
			add(prepare)
		}
		if o.vector == nil {
			add(o.run)
		}
		for i := range o.vector {
			source := func(i int) vector.Place { return r.homes[o.in[min(i, len(o.in)-1)]].place }
			t, result := common, r.homes[o.out[i]]
			t.compute, t.runLocal = &o.vector[i], result.runLocal
			t.d, t.a, t.b, t.c = result.place, source(0), source(1), source(2)
			r.tasks = append(r.tasks, t)
		}
	}
	r.firstTask = append(r.firstTask, int32(len(r.tasks)))
	r.steps, r.maskedSteps, r.remembering = make([]vector.Step, len(r.tasks)), make([]vector.Step, len(r.tasks)), nil
	if shortcuts {
		r.listSteps()
	}
}

// listSteps offers the tasks to the vector unit. With idle lanes it can do only those whose results are run-local.
func (r *routine) listSteps() {
	for i := range r.tasks {
		t := &r.tasks[i]
		if t.compute != nil {
			if r.steps[i] = vector.NewStep(t.compute, t.d, t.a, t.b, t.c); t.runLocal {
				r.maskedSteps[i] = r.steps[i]
			}
		}
		if x := t.op.transfer; x != nil && x.locatable && !t.skipped && !t.op.racy && t.op.prepare == nil {
			t.site, t.step = &vector.Site{Access: x.describe(r.homes, t.inst)}, &r.steps[i]
			r.remembering = append(r.remembering, t.step)
		}
	}
}

// forgetMemory has every access be checked in full again, after a change to what the checks depend on.
func (m *machine) forgetMemory() {
	for _, r := range m.routines {
		for _, step := range r.remembering {
			*step = vector.Step{}
		}
	}
}
