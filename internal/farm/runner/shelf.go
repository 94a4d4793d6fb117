package runner

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

// shelfLife is how long an unused workload keeps its traces in memory.
const shelfLife = 10 * time.Minute

// A shelf holds one Workload for each content hash, so that each trace is built once.
type shelf struct {
	mu     sync.Mutex
	byHash map[string]*shelved
}

type shelved struct {
	workload *workload.Workload
	memo     simcore.Memo // its own, so that workloads do not crowd each other out
	usedAt   time.Time
}

// Workload returns the workload with the given hash, and calls fetch for its bundle if it is new.
func (e *Engine) Workload(ctx context.Context, hash string, fetch func(context.Context, string) ([]byte, error)) (*workload.Workload, error) {
	if held := e.workloads.use(hash, nil); held != nil {
		return held.workload, nil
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
	return e.workloads.use(hash, w).workload, nil
}

// Keep makes the engine use w, with any trace that it has built, for its hash.
func (e *Engine) Keep(w *workload.Workload) { e.workloads.use(w.Hash(), w) }

// use returns what is shelved under hash. If nothing is, it shelves offered, or returns nil if that is nil.
func (s *shelf) use(hash string, offered *workload.Workload) *shelved {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.byHash[hash]
	if held == nil {
		if offered == nil {
			return nil
		}
		held = &shelved{workload: offered}
		s.byHash[hash] = held
	}
	held.usedAt = time.Now()
	maps.DeleteFunc(s.byHash, func(_ string, w *shelved) bool { return time.Since(w.usedAt) > shelfLife })
	return held
}
