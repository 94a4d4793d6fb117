package workload

import (
	"container/list"
	"context"
	"runtime"
	"sync"

	"github.com/smfarm/smfarm/internal/input"
)

const (
	// defaultMemoryBudget is what a process spends on traces that it may need again.
	defaultMemoryBudget = 192 << 20
	// alwaysKept entries stay whatever their size: a trace, and the one that it was derived from.
	alwaysKept = 2
	// collectAfterBytes of evicted traces, the garbage collector is run. Left alone, it would let
	// the heap grow to twice the budget; and it takes far less time than building those traces did.
	collectAfterBytes = 16 << 20
	// entryBytes is charged for every entry, so that the small ones are bounded too.
	entryBytes = 1 << 10
)

// recent holds the results of executions, for all workloads of the process together.
var recent = memoryCache{budget: defaultMemoryBudget, entries: map[cacheKey]*cacheEntry{}}

// SetMemoryBudget sets how many bytes of traces the process keeps, beside those in use. Traces
// beyond it are read again from the directory given to [Workload.CacheIn], or built again.
func SetMemoryBudget(bytes int64) {
	recent.mu.Lock()
	defer recent.mu.Unlock()
	recent.budget = bytes
	recent.evict()
}

// A memoryCache builds each value once, however many ask for it at the same time, and drops the
// least recently used when it is over its budget.
type memoryCache struct {
	mu            sync.Mutex
	budget, bytes int64
	evicted       int64 // bytes, since it last ran the garbage collector
	entries       map[cacheKey]*cacheEntry
	byUse         list.List // of the finished entries, the latest first
}

type cacheKey struct {
	source  uint64 // the serial number of one loading of a workload
	product product
	traceKey
	name string // of what else the value depends on
}

// A product is a kind of value that executing a workload gives.
type product string

const (
	traceProduct   product = "trace"
	verdictProduct product = "verdict"
	outputsProduct product = "outputs"
	listingProduct product = "listing"
)

type sized interface{ Bytes() int64 }

type cacheEntry struct {
	key   cacheKey
	done  chan struct{}
	value sized
	err   error
	bytes int64
	place *list.Element // in byUse
}

// remembered returns the value of key from memory, or builds it. Bad input is remembered too;
// after any other failure, such as a cancelled context, the next caller tries again.
func remembered[T sized](ctx context.Context, key cacheKey, build func() (T, error)) (none T, err error) {
	for {
		e, isNew := recent.entry(key)
		if isNew {
			defer recent.finish(e) // even after a panic, so that nobody waits for ever
			value, err := build()
			if e.err = err; err == nil {
				e.value = value
			}
			return value, err
		}
		select {
		case <-ctx.Done():
			return none, ctx.Err()
		case <-e.done:
		}
		if e.value != nil {
			return e.value.(T), nil
		}
		if input.IsBad(e.err) {
			return none, e.err
		}
	}
}

func (c *memoryCache) entry(key cacheKey) (e *cacheEntry, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil {
		if e.place != nil {
			c.byUse.MoveToFront(e.place)
		}
		return e, false
	}
	e = &cacheEntry{key: key, done: make(chan struct{}), bytes: entryBytes}
	c.entries[key] = e
	return e, true
}

func (c *memoryCache) finish(e *cacheEntry) {
	if e.value != nil {
		e.bytes += e.value.Bytes()
	}
	c.mu.Lock()
	if e.value == nil && !input.IsBad(e.err) {
		delete(c.entries, e.key)
	} else {
		e.place, c.bytes = c.byUse.PushFront(e), c.bytes+e.bytes
		c.evict()
	}
	collect := c.evicted >= collectAfterBytes
	if collect {
		c.evicted = 0
	}
	c.mu.Unlock()
	close(e.done)
	if collect {
		runtime.GC()
	}
}

func (c *memoryCache) evict() {
	for c.bytes > c.budget && c.byUse.Len() > alwaysKept {
		e := c.byUse.Remove(c.byUse.Back()).(*cacheEntry)
		c.bytes, c.evicted = c.bytes-e.bytes, c.evicted+e.bytes
		delete(c.entries, e.key)
	}
}
