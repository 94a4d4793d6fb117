// Package simcore is a cycle-level timing model of one streaming multiprocessor
// (SM) and its share of a GPU. It replays a [trace.Trace] on a [Config]:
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

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/trace"
)

// Run simulates a trace on a design. A workload that does not fit the design, or
// passes its cycle limit, is a Result with that status and a reason. The error is
// for an invalid config, a trace of another shape, or a context that is done.
//
// Run is safe for concurrent use, and allocates nothing once it is warm. To run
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

// simulator holds all the storage of a simulation. One that panics is never
// released, so no broken state is reused.
type simulator struct {
	config Config
	plan   plan
	chip   chip
	key    []byte
}

var simulators = sync.Pool{New: func() any { return new(simulator) }}

func (s *simulator) release() {
	s.chip.release()
	simulators.Put(s)
}

// failure ends one simulation with the status Failed.
type failure struct{ error }

func (s *simulator) prepare(cfg *Config, t *trace.Trace) (infeasible string, err error) {
	s.config = *cfg
	if err := s.config.Validate(); err != nil {
		return "", err
	}
	if t == nil || t.Recorded() == nil {
		return "", errors.New("there is no trace to simulate")
	}
	if have, want := t.Recorded().Shape, s.config.Shape(); have != want {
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
	outcome, err := memo.timing(ctx, s, t.Recorded())
	if failed, ok := errors.AsType[failure](err); ok {
		return s.unfinished(t.Recorded(), Failed, failed.Error()), nil
	}
	if err != nil {
		return Result{}, err
	}
	return s.summarize(t.Recorded(), &outcome), nil
}

// timing is the outcome of a timing run.
type timing struct {
	sm.Counters
	cycles    int64
	memory    memory.Counters
	traffic   traffic
	estimated bool
}

// time plays the plan's stages one after another.
func (s *simulator) time(ctx context.Context, t *itrace.Trace) (timing, error) {
	m := &s.chip
	m.reset(&s.plan.machine, t)
	var outcome timing // at first, only what sampling skips
	var now int64
	add := func(a, b int64) int64 { return a + b }
	for i := range s.plan.stages {
		if i > 0 {
			now += m.machine.kernelLaunch
		}
		stage, before := &s.plan.stages[i], m.mem.Counters
		m.beginStage(stage, s.plan.launches, now)
		retired, err := m.run(ctx, now)
		if err != nil {
			return timing{}, err
		}
		now = max(retired, m.sm.StoresDone(), m.mem.Idle())
		scale := s.plan.chipScale(t, stage)
		outcome.traffic.add(&before, &m.mem.Counters, scale)
		if m.sampler.active {
			extra := m.sampler.skipped(m.machine.sm.Schedulers)
			outcome.traffic.add(&memory.Counters{}, &extra.memory, scale)
			outcome.combine(&outcome, &extra, add)
			outcome.estimated = true
		}
	}
	if now > m.machine.cycleLimit {
		return timing{}, m.pastLimit()
	}
	simulated := m.counters(now)
	outcome.combine(&outcome, &simulated, add)
	return outcome, nil
}
