package cudart

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/bits"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/record/internal/recording"
)

const (
	maxOutcomes = 1024
	// maxHeldOutput is the size of a GPU's buffer for printf. Beyond it, output waits for nothing.
	maxHeldOutput = 1 << 20
)

// outcome is what is known of launches with the same kernel, configuration and arguments.
//
// Benchmarks repeat one launch thousands of times. If a run of it changed no byte and printed
// nothing, and no buffer that it reached has changed since, then the next run would do exactly the
// same, and need not be executed. Finding that out costs a copy of what the launch writes, so it
// is tried only on the second run, the fourth, the eighth and so on.
type outcome struct {
	runs         uint
	changesNone  bool
	accesses     []access
	instructions int64
}

// access is a buffer that a launch reached.
type access struct {
	*allocation
	writes  bool
	before  []byte // its content, if the launch is being tried
	version uint64 // after the launch
}

func (o *outcome) wouldRepeat() bool {
	for _, a := range o.accesses {
		if a.Shared || a.version != a.allocation.version {
			return false
		}
	}
	return o.changesNone
}

// execution is a launch under way.
type execution struct {
	*Runtime
	recorded, compares, printed bool
	accesses                    []access
	indices                     map[*allocation]int
}

// watch has the executor report a launch's first access to an allocation, and its first write.
func (r *Runtime) watch(a *allocation) {
	r.device.Watch(a.device, func(writes bool) { r.running.access(a, writes) })
}

func (e *execution) access(a *allocation, writes bool) {
	e.announce(a, writes)
	i, known := e.indices[a]
	if !known {
		i, e.indices[a], e.accesses = len(e.accesses), len(e.accesses), append(e.accesses, access{allocation: a})
	}
	if e.accesses[i].writes = writes; writes && e.compares && !a.Shared {
		e.accesses[i].before = bytes.Clone(a.Data)
	}
}

func (e *execution) announce(a *allocation, writes bool) {
	if e.recorded {
		e.recorder.Access(&a.Buffer, writes)
	} else if writes {
		e.recorder.WillChange(&a.Buffer)
	}
}

// Write takes what the kernel prints.
func (e *execution) Write(text []byte) (int, error) {
	if e.printed, e.output = true, append(e.output, text...); len(e.output) > maxHeldOutput {
		e.flushOutput()
	}
	return len(text), nil
}

// run executes a launch, unless its outcome is known, and records it if asked to.
// A kernel's fault is no error here, since the program is to learn of it.
func (r *Runtime) run(ctx context.Context, k *kernel, l *recording.Launch, recorded bool) error {
	e := &execution{Runtime: r, recorded: recorded}
	if recorded {
		r.recorder.Begin(l)
		for _, v := range k.Variables {
			if a := k.module.variables[v]; a != nil {
				r.recorder.Include(&a.Buffer)
			}
		}
	}
	r.Progress(l.Number, k.Title, r.instructions)
	o := r.outcomeOf(l)
	if o.wouldRepeat() {
		for i := 0; recorded && i < len(o.accesses); i++ {
			r.recorder.Access(&o.accesses[i].Buffer, o.accesses[i].writes)
		}
	} else if err := e.execute(ctx, l, o); input.IsBad(err) {
		r.Warn(fmt.Sprintf("kernel %s: %v", k.Title, err))
		r.fault, r.sticky = fmt.Errorf("kernel %s failed in launch %d", k.Title, l.Number), faultStatus(err)
		return nil
	} else if err != nil {
		return err
	}
	cycles := float64(r.Config.KernelLaunchCycles) + float64(o.instructions)/float64(r.Config.SMCount*r.Config.Schedulers)
	r.seconds += cycles / (r.Config.ClockMHz * 1e6)
	if !recorded {
		r.heapIsUnrecorded = r.heapIsUnrecorded || r.device.UsedHeap()
		return nil
	}
	if r.heapIsUnrecorded {
		return errors.New("kernels allocate memory with malloc or new, which a recording can reproduce only from the first launch on; record all launches")
	}
	r.recorder.End(o.instructions)
	return nil
}

func (r *Runtime) outcomeOf(l *recording.Launch) *outcome {
	key := fmt.Sprintf("%p %v %v %v %t %d %s", l.Kernel, l.Grid, l.Block, l.Cluster, l.Cooperative, l.SharedBytes, l.Args)
	if r.outcomes[key] == nil {
		if len(r.outcomes) == maxOutcomes {
			clear(r.outcomes)
		}
		r.outcomes[key] = &outcome{}
	}
	return r.outcomes[key]
}

func (e *execution) execute(ctx context.Context, l *recording.Launch, o *outcome) error {
	o.runs++
	e.compares, e.indices, e.running = o.runs > 1 && bits.OnesCount(o.runs) == 1, map[*allocation]int{}, e
	executed := l.ForExecutor()
	executed.Output = e
	executed.Progress = func(instructions int64) { e.Progress(l.Number, l.Kernel.Title, e.instructions+instructions) }
	counts, err := e.device.Run(ctx, executed)
	e.instructions += counts.Warp
	o.changesNone, o.instructions, o.accesses = !e.printed && !e.device.UsedHeap(), counts.Warp, e.accesses
	for i := range o.accesses {
		a := &o.accesses[i]
		if a.writes && (a.before == nil || !bytes.Equal(a.before, a.Data)) {
			a.changed()
			o.changesNone = false
		}
		if a.writes && a.kind == mirrorMemory {
			e.process.Write(e.hostPointer(a.allocation, a.Address), a.Data[:a.size])
		}
		a.before, a.version = nil, a.allocation.version
		e.watch(a.allocation)
	}
	return err
}
