package workload

import (
	"cmp"
	"context"
	"io"
	"maps"
	"math"

	"github.com/smfarm/smfarm/internal/progress"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// run is one execution of a manifest. It plays the part of the host program.
type run struct {
	*manifest
	blockSize  int            // 0 for the manifest's own
	warpSize   int            // if nothing is recorded; 0 for CUDA's
	builder    *trace.Builder // nil if nothing is recorded
	executeAll bool           // a recording executes every launch, as tests hold the shortcuts to
	machine    machineCode
	output     io.Writer
	task       *progress.Task

	scope   scope
	device  *ptx.Device
	memory  map[string]*memory
	order   []string // of memory
	handles map[string]uint64
	kernels map[*ptx.Entry]*recordedKernel
	backlog backlog

	bufferBytes float64

	depth           int // of loops
	steps, launches int
	instructions    int64 // executed or followed
}

func (r *run) start(ctx context.Context) error {
	if r.triton != nil && r.triton.refusal != nil {
		return r.triton.refusal
	}
	r.scope, r.kernels = scope{}, map[*ptx.Entry]*recordedKernel{}
	for _, v := range r.Vars {
		x, err := v.value.eval(r.scope)
		if err != nil {
			return err
		}
		if r.scope[v.name] = x; v.name == axisBlockSize && r.blockSize != 0 {
			r.scope[v.name] = float64(r.blockSize)
		}
	}
	switch {
	case r.Trace.IsSet():
		return r.importTraces(ctx)
	case r.Synthetic.IsSet():
		return r.synthesise(ctx)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err := r.runSteps(ctx, stop); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// runSteps runs a manifest of kernels. Stop ends it when too much of its buffers is filled.
func (r *run) runSteps(ctx context.Context, stop context.CancelCauseFunc) error {
	if err := r.allocate(stop); err != nil {
		return err
	}
	for _, name := range r.order {
		// A buffer with no stated content stands for memory that is only allocated.
		if m := r.memory[name]; m.Fill.isSet() || m.File.IsSet() || len(m.Values) > 0 {
			r.hostWrote(m.held, 0, len(m.held.Data))
		}
	}
	if err := r.repeat(ctx, &r.Step, nil); err != nil {
		return err
	}
	if r.launches == 0 {
		return r.at.Errorf("the manifest launches no kernel")
	}
	return r.catchUpIfQuick(ctx)
}

// repeat runs a step as often as it asks. first, if not nil, is shared by launches that run
// together, and is true until one has started.
func (r *run) repeat(ctx context.Context, s *step, first *bool) error {
	if !s.loops() {
		return r.perform(ctx, s, first)
	}
	rounds, err := s.Repeat.count(r.scope, "repeat", 0, math.MaxInt32)
	if err != nil {
		return err
	}
	if err := r.Limits.admitSteps(rounds); err != nil && !s.Until.IsSet() && !s.While.IsSet() {
		return s.Repeat.Wrap(err)
	}
	outer, before := maps.Clone(r.scope), r.instructions
	r.depth++
	defer func() { r.scope, r.depth = outer, r.depth-1 }()
	for round := 0; round < rounds || !s.Repeat.isSet(); round++ {
		if s.Counter != "" {
			r.scope[s.Counter] = float64(round)
		}
		if err := r.perform(ctx, s, first); err != nil {
			return err
		}
		if flag := cmp.Or(s.Until, s.While); flag.IsSet() {
			if set, err := r.isFlagged(ctx, flag.Value); err != nil || set == s.Until.IsSet() {
				return err
			}
		}
		if err := r.Limits.admitLoop(r.instructions - before); err != nil && !s.Repeat.isSet() {
			return s.at.Wrap(err)
		}
	}
	return nil
}

func (r *run) perform(ctx context.Context, s *step, first *bool) error {
	r.steps++
	if err := cmp.Or(ctx.Err(), s.at.Wrap(r.Limits.admitSteps(r.steps))); err != nil {
		return err
	}
	switch {
	case s.entry != nil:
		return r.launch(ctx, s, first)
	case s.Swap != nil || s.Copy != nil:
		return r.exchange(s)
	case s.Write != nil:
		return r.write(s.Write)
	}
	for _, name := range s.Reset {
		m := r.memory[name.Value]
		if err := r.onHost(hostStep{to: m.held, bytes: len(m.held.Data), perform: m.reset}); err != nil {
			return err
		}
	}
	group := s.Launches
	if s.Together != nil {
		group, first = s.Together, new(true)
	}
	for i := range group {
		if err := r.repeat(ctx, &group[i].Value, first); err != nil {
			return err
		}
	}
	return nil
}

// exchange swaps or copies two buffers.
func (r *run) exchange(s *step) error {
	names := s.Copy
	if names == nil {
		names = s.Swap
	}
	from, to := r.memory[names[0].Value], r.memory[names[1].Value]
	switch {
	case from.Type != to.Type || len(from.held.Data) != len(to.held.Data):
		return s.at.Errorf("%s and %s differ in type or count", names[0].Value, names[1].Value)
	case s.Copy != nil:
		return r.onHost(hostStep{to: to.held, from: from.held, bytes: len(to.held.Data), perform: func(*run) error {
			copy(to.array().Data, from.array().Data)
			return nil
		}})
	case from.isVariable || to.isVariable:
		return s.at.Errorf("a constant cannot be swapped; copy it")
	}
	// Steps in the backlog keep the names as they were.
	r.memory = maps.Clone(r.memory)
	r.memory[names[0].Value] = &memory{buffer: from.buffer, held: to.held}
	r.memory[names[1].Value] = &memory{buffer: to.buffer, held: from.held}
	return nil
}

// synthesise records a synthetic kernel. With no grid, every SM runs one that fills it.
func (r *run) synthesise(ctx context.Context) error {
	const blocks, threads, registers = "32", "256", 32
	s := r.Step
	if s.at = r.at; s.Block == nil {
		s.Block = []number{{Pos: r.at, text: threads}}
	}
	if s.Grid == nil {
		s.Grid = []number{{Pos: r.at, text: blocks}}
	}
	g, _, _, err := r.geometry(&s)
	if err == nil {
		err = r.place(&g, r.kernel.WarpInstructions())
	}
	if err == nil {
		g.Registers = cmp.Or(g.Registers, registers)
		err = r.kernel.Record(ctx, r.builder, g, r.Limits.admitTrace)
	}
	return cmp.Or(ctx.Err(), r.Synthetic.Wrap(err))
}
