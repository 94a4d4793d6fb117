package simcore

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"sync"
	"weak"

	"github.com/smfarm/smfarm/simcore/internal/chip"
	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/trace"
)

// Memo runs simulations as [Run] does, with the same results to the bit, but
// times only once the designs that differ in nothing that the trace can feel:
// warp slots that it cannot fill, the latency of a unit that it never uses.
//
// The zero value is ready for concurrent use. It remembers the latest few
// thousand timing runs, and keeps no trace alive.
type Memo struct {
	mu            sync.Mutex
	recent, older map[memoKey]chip.Timing
}

const memoGeneration = 4096

type memoKey struct {
	trace weak.Pointer[itrace.Trace]
	key   TimingKey
}

// TimingKey is equal for designs that share a timing run of one trace.
type TimingKey struct {
	params   chip.Params
	launches [sha256.Size]byte
}

// TimingKeyOf returns the design's key for the trace, and false if the design
// needs no timing run because it is invalid or infeasible.
func TimingKeyOf(cfg Config, t *trace.Trace) (key TimingKey, ok bool) {
	s := simulators.Get().(*simulator)
	if infeasible, err := s.prepare(&cfg, t); err == nil && infeasible == "" {
		key, ok = s.timingKey(), true
	}
	s.release()
	return key, ok
}

func (s *simulator) timingKey() TimingKey {
	key := s.key[:0]
	put := func(values ...int) {
		for _, v := range values {
			key = binary.AppendVarint(key, int64(v))
		}
	}
	putResources := func(r chip.Resources) { put(r.Blocks, r.Warps, r.Registers, r.Shared, r.Barriers) }
	for _, stage := range s.plan.Stages {
		put(stage.L1Lines)
		putResources(stage.Capacity)
	}
	for _, l := range s.plan.Launches {
		put(l.Resident)
		putResources(l.Footprint)
	}
	s.key = key
	return TimingKey{s.plan.Params, sha256.Sum256(key)}
}

// Run is the function [Run], through the memo. A nil Memo remembers nothing.
func (m *Memo) Run(ctx context.Context, cfg Config, t *trace.Trace) (Result, error) {
	s := simulators.Get().(*simulator)
	result, err := s.run(ctx, &cfg, t, m)
	s.release()
	return result, err
}

// timing returns the outcome of the simulator's plan, from memory if it can.
func (m *Memo) timing(ctx context.Context, s *simulator, t *trace.Trace) (chip.Timing, error) {
	if m == nil {
		return s.time(ctx, t)
	}
	key := memoKey{weak.Make(t.Recorded()), s.timingKey()}
	m.mu.Lock()
	outcome, ok := m.recent[key]
	if !ok {
		outcome, ok = m.older[key]
	}
	m.mu.Unlock()
	if !ok {
		var err error
		if outcome, err = s.time(ctx, t); err != nil {
			return chip.Timing{}, err
		}
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recent == nil || len(m.recent) >= memoGeneration {
		m.recent, m.older = map[memoKey]chip.Timing{}, m.recent
	}
	m.recent[key] = outcome
	return outcome, nil
}
