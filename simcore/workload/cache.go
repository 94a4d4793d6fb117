package workload

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/smfarm/smfarm/internal/input"
	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/trace"
)

const (
	memoryCacheBytes = 512 << 20 // for each workload
	diskCacheBytes   = 4 << 30
	traceExtension   = ".trace"
)

// traceKey tells the traces of one workload apart.
type traceKey struct {
	Software
	shape  itrace.Shape
	stride int
}

// traceCache holds a workload's traces in memory and, given a directory, on disk.
type traceCache struct {
	dir string

	mu      sync.Mutex
	entries map[traceKey]*traceEntry
	built   []traceKey // oldest first
	bytes   int64
}

type traceEntry struct {
	done  chan struct{}
	trace *trace.Trace
	err   error
}

// get builds a trace once, however many ask for it at the same time. Bad input is remembered
// too; after any other failure, such as a cancelled context, the next caller tries again.
func (c *traceCache) get(ctx context.Context, key traceKey, build func() (*trace.Trace, error)) (*trace.Trace, error) {
	for {
		e, isNew := c.entry(key)
		if isNew {
			defer c.settle(key, e) // even after a panic, so that nobody waits for ever
			e.trace, e.err = build()
			return e.trace, e.err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-e.done:
			if e.isFinal() {
				return e.trace, e.err
			}
		}
	}
}

func (e *traceEntry) isFinal() bool { return e.trace != nil || input.IsBad(e.err) }

func (c *traceCache) entry(key traceKey) (e *traceEntry, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil {
		return e, false
	}
	if c.entries == nil {
		c.entries = map[traceKey]*traceEntry{}
	}
	c.entries[key] = &traceEntry{done: make(chan struct{})}
	return c.entries[key], true
}

func (c *traceCache) settle(key traceKey, e *traceEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(e.done)
	if !e.isFinal() {
		delete(c.entries, key)
	}
	if e.trace == nil {
		return
	}
	c.built, c.bytes = append(c.built, key), c.bytes+e.trace.Bytes()
	for c.bytes > memoryCacheBytes && len(c.built) > 2 {
		c.bytes -= c.entries[c.built[0]].trace.Bytes()
		delete(c.entries, c.built[0])
		c.built = c.built[1:]
	}
}

// onDisk returns the trace stored under an address, or builds and stores it. The disk only ever
// saves time: a damaged file is built again, and a failure to write is no error.
func (c *traceCache) onDisk(address string, build func() (*trace.Trace, error)) (*trace.Trace, error) {
	if c.dir == "" {
		return build()
	}
	path, t := filepath.Join(c.dir, address+traceExtension), new(trace.Trace)
	if data, err := os.ReadFile(path); err == nil && t.UnmarshalBinary(data) == nil {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // for prune
		return t, nil
	}
	t, err := build()
	if err == nil && store(path, t) == nil {
		prune(c.dir, diskCacheBytes)
	}
	return t, err
}

// store renames a finished file into place, so that other processes never see a part of it.
func store(path string, t *trace.Trace) error {
	data, err := t.MarshalBinary()
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), "partial-*"+traceExtension)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// prune removes the traces used longest ago until the rest fit in so many bytes.
func prune(dir string, room int64) {
	entries, _ := os.ReadDir(dir)
	var stored []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil && strings.HasSuffix(e.Name(), traceExtension) {
			stored = append(stored, info)
		}
	}
	slices.SortFunc(stored, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range stored {
		if room -= info.Size(); room < 0 {
			_ = os.Remove(filepath.Join(dir, info.Name()))
		}
	}
}
