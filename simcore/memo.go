package simcore

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"sync"
	"weak"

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
	recent, older map[memoKey]timing
}

const memoGeneration = 4096

type memoKey struct {
	trace weak.Pointer[itrace.Trace]
	key   TimingKey
}

// TimingKey is equal for designs that share a timing run of one trace.
type TimingKey struct {
	machine  machine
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
	putResources := func(r resources) { put(r.blocks, r.warps, r.registers, r.shared, r.barriers) }
	for _, stage := range s.plan.stages {
		put(stage.memory.ActiveSMs, stage.memory.ResidentBlocks, stage.memory.L1Lines)
		putResources(stage.capacity)
	}
	for _, l := range s.plan.launches {
		put(l.timing.blocks, l.timing.step, l.timing.resident)
		putResources(l.timing.footprint)
	}
	s.key = key
	return TimingKey{s.plan.machine, sha256.Sum256(key)}
}

// Run is the function [Run], through the memo. A nil Memo remembers nothing.
func (m *Memo) Run(ctx context.Context, cfg Config, t *trace.Trace) (Result, error) {
	s := simulators.Get().(*simulator)
	result, err := s.run(ctx, &cfg, t, m)
	s.release()
	return result, err
}

// timing returns the outcome of the simulator's plan, from memory if it can.
func (m *Memo) timing(ctx context.Context, s *simulator, t *itrace.Trace) (timing, error) {
	if m == nil {
		return s.time(ctx, t)
	}
	key := memoKey{weak.Make(t), s.timingKey()}
	m.mu.Lock()
	outcome, ok := m.recent[key]
	if !ok {
		outcome, ok = m.older[key]
	}
	m.mu.Unlock()
	if !ok {
		var err error
		if outcome, err = s.time(ctx, t); err != nil {
			return timing{}, err
		}
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recent == nil || len(m.recent) >= memoGeneration {
		m.recent, m.older = map[memoKey]timing{}, m.recent
	}
	m.recent[key] = outcome
	return outcome, nil
}
