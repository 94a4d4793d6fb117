package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

// A pool keeps the workloads that it used last, up to both of these. It unpacks others again.
const (
	keptWorkloads = 48
	keptFileBytes = 256 << 20
)

// A workloadCache holds one Workload for each bundle, so that batches share its traces.
type workloadCache struct {
	mu    sync.Mutex
	byUse []*cachedWorkload // the latest last
}

type cachedWorkload struct {
	bundleHash string
	workload   *workload.Workload
	memo       simcore.Memo // its own, so that workloads do not crowd each other out
}

// Workload returns the workload of a bundle, and calls fetch for the bundle if the pool lacks it.
func (p *Pool) Workload(ctx context.Context, bundleHash string, fetch func(context.Context, string) ([]byte, error)) (*workload.Workload, error) {
	if held := p.workloads.use(bundleHash, nil); held != nil {
		return held.workload, nil
	}
	bundle, err := fetch(ctx, bundleHash)
	if err != nil {
		return nil, err
	}
	w, err := workload.FromBundle(bundle)
	if err != nil {
		return nil, err
	}
	w.CacheIn(p.options.TraceDir)
	return p.workloads.use(bundleHash, w).workload, nil
}

// Keep makes the pool use w, with any trace that it has built, in place of its bundle.
func (p *Pool) Keep(w *workload.Workload) { p.keep(w) }

func (p *Pool) keep(w *workload.Workload) *cachedWorkload {
	return p.workloads.use(w.Identity().BundleHash(), w)
}

// use returns what is held under a hash. If nothing is, it takes offered, or returns nil if that is nil.
func (c *workloadCache) use(bundleHash string, offered *workload.Workload) *cachedWorkload {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.byUse, func(w *cachedWorkload) bool { return w.bundleHash == bundleHash }); i >= 0 {
		held := c.byUse[i]
		c.byUse = append(slices.Delete(c.byUse, i, i+1), held)
		return held
	}
	if offered == nil {
		return nil
	}
	bytes, oldestKept := offered.HeldBytes(), len(c.byUse)
	for ; oldestKept > max(len(c.byUse)-keptWorkloads+1, 0); oldestKept-- {
		if bytes += c.byUse[oldestKept-1].workload.HeldBytes(); bytes > keptFileBytes {
			break
		}
	}
	held := &cachedWorkload{bundleHash: bundleHash, workload: offered}
	c.byUse = append(slices.Delete(c.byUse, 0, oldestKept), held)
	return held
}
