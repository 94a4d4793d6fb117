// Package simcore is a cycle-level timing model of a GPU and its streaming
// multiprocessors (SMs). It replays a [trace.Trace] on a [Config]:
//
//	chip, _ := preset.Load("h100")
//	w, _ := workload.Load("saxpy", "")
//	t, _ := w.Trace(ctx, chip.Config)
//	result, _ := simcore.Run(ctx, chip.Config, t)
//
// It reads no file and no clock, and the same inputs give the same bits on any machine.
package simcore

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/smfarm/smfarm/simcore/internal/chip"
	"github.com/smfarm/smfarm/simcore/trace"
)

// Run simulates a trace on a design. A workload that does not fit the design, or
// passes its cycle limit, is a Result with that status and a reason. The error is
// for an invalid config, a trace of another shape, or a context that is done.
//
// Run is safe for concurrent use, and allocates next to nothing once it is warm. To run
// many designs of which some may be equivalent, use a [Memo].
func Run(ctx context.Context, cfg Config, t *trace.Trace) (Result, error) {
	return (*Memo)(nil).Run(ctx, cfg, t)
}

// Check returns why the trace is infeasible on the design, or "" if it can run,
// without simulating.
func Check(cfg Config, t *trace.Trace) (reason string, err error) {
	s := simulators.Get().(*simulator)
	reason, err = s.prepare(&cfg, t)
	s.release()
	return reason, err
}

// Work returns about how many warp instructions Run would time, without simulating.
// It is 0 for a design that is invalid or infeasible.
func Work(cfg Config, t *trace.Trace) (instructions int64) {
	s := simulators.Get().(*simulator)
	if infeasible, err := s.prepare(&cfg, t); err == nil && infeasible == "" {
		instructions = s.plan.Work(t.Recorded())
	}
	s.release()
	return instructions
}

type progressKey struct{}

// WithProgress returns a context under which a long simulation calls report now and
// then, on the goroutine that runs it, with the share of its work that is done.
func WithProgress(ctx context.Context, report func(done, total int64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// simulator holds all the storage of a simulation. One that panics is never
// released, so no broken state is reused.
type simulator struct {
	config Config
	plan   plan
	chip   chip.Chip
	hooks  chip.Hooks
	key    []byte
}

var simulators = sync.Pool{New: func() any { return new(simulator) }}

func (s *simulator) release() {
	s.hooks = chip.Hooks{}
	simulators.Put(s)
}

func (s *simulator) prepare(cfg *Config, t *trace.Trace) (infeasible string, err error) {
	s.config = *cfg
	if err := s.config.Validate(); err != nil {
		return "", err
	}
	if t == nil || t.Recorded() == nil {
		return "", errors.New("there is no trace to simulate")
	}
	have, want := t.Recorded().Shape, s.config.Shape()
	want.Arch = have.Arch // a design can replay the machine code of another chip
	if have != want {
		return "", fmt.Errorf("the trace was made for %+v, and the design needs %+v", have, want)
	}
	return s.plan.make(&s.config, t.Recorded()), nil
}

func (s *simulator) run(ctx context.Context, cfg *Config, t *trace.Trace, memo *Memo) (Result, error) {
	infeasible, err := s.prepare(cfg, t)
	if err != nil {
		return Result{}, err
	}
	if infeasible != "" {
		return s.unfinished(t.Recorded(), Infeasible, infeasible), nil
	}
	outcome, err := memo.timing(ctx, s, t)
	if failed, ok := errors.AsType[chip.FailedError](err); ok {
		return s.unfinished(t.Recorded(), Failed, failed.Reason), nil
	}
	if err != nil {
		return Result{}, err
	}
	return s.summarize(t.Recorded(), &outcome), nil
}

// time times the simulator's plan.
func (s *simulator) time(ctx context.Context, t *trace.Trace) (chip.Timing, error) {
	s.hooks.Progress, _ = ctx.Value(progressKey{}).(func(done, total int64))
	return s.chip.Run(ctx, &s.plan.Plan, t.Recorded(), s.hooks)
}
