package engine

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/smfarm/smfarm/simcore/workload"
)

// shelfLife is how long an unused workload keeps its traces in memory.
const shelfLife = 10 * time.Minute

// A shelf holds one Workload for each content hash, so that each trace is built once.
type shelf struct {
	mu     sync.Mutex
	byHash map[string]shelved
}

type shelved struct {
	workload *workload.Workload
	usedAt   time.Time
}

// Workload returns the workload with the given hash, and calls fetch for its bundle if it is new.
func (e *Engine) Workload(ctx context.Context, hash string, fetch func(context.Context, string) ([]byte, error)) (*workload.Workload, error) {
	if w := e.workloads.use(hash, nil); w != nil {
		return w, nil
	}
	bundle, err := fetch(ctx, hash)
	if err != nil {
		return nil, err
	}
	w, err := workload.FromBundle(bundle)
	if err != nil {
		return nil, err
	}
	if e.options.TraceDir != "" {
		w.CacheIn(e.options.TraceDir)
	}
	return e.workloads.use(hash, w), nil
}

// Keep makes the engine use w, with any trace that it has built, for its hash.
func (e *Engine) Keep(w *workload.Workload) { e.workloads.use(w.Hash(), w) }

// use returns the workload shelved under hash. If there is none, it shelves offered.
func (s *shelf) use(hash string, offered *workload.Workload) *workload.Workload {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, ok := s.byHash[hash]; ok {
		offered = old.workload
	}
	if offered != nil {
		s.byHash[hash] = shelved{offered, time.Now()}
	}
	maps.DeleteFunc(s.byHash, func(_ string, w shelved) bool { return time.Since(w.usedAt) > shelfLife })
	return offered
}
