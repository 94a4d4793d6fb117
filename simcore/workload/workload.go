// Package workload turns kernels into traces. It is the only door to the front ends: PTX, CUDA
// source, Accel-Sim traces and synthetic kernels. docs/workloads.md describes the files.
package workload

import (
	"cmp"
	"context"
	"encoding"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/progress"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/frontend/accelsim"
	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/trace"
)

// Workload is a loaded and checked description of work. It is safe for concurrent use.
type Workload struct {
	*source
	manifest *manifest
	software Software
}

// source is what the settings of a workload's software axes have in common.
type source struct {
	name     string
	files    *files
	variants map[string]*manifest // the unchanged manifest is the variant ""
	serial   uint64               // tells this source from all others of the process
	disk     diskCache

	assembler assembler
}

var sourcesLoaded atomic.Uint64

// Load reads a built-in workload, a manifest, or an Accel-Sim kernelslist.g or .traceg file.
// A relative path starts from baseDir. CUDA source is compiled now; kernels are executed later.
func Load(ref, baseDir string) (*Workload, error) {
	if name, err := input.Builtin("workload", ref, baseDir, Builtins()); err != nil {
		return nil, err
	} else if name != "" {
		return loadBuiltin(name)
	}
	path := input.Resolve(baseDir, ref)
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, input.FileError(path, err)
	case info.IsDir():
		return Load(mainFile(path), path)
	}

	base := filepath.Base(path)
	extension := strings.ToLower(filepath.Ext(base))
	root := manifestFile{Path: path, Name: strings.TrimSuffix(base, filepath.Ext(base))}
	switch {
	case extension == ".cubin":
		return nil, input.Pos{File: path}.Errorf("a kernel needs a manifest with its grid and arguments; name this file there as cubin")
	case extension == ".ptx" || extension == ".cu":
		return nil, input.Pos{File: path}.Errorf("a kernel needs a manifest with its grid and arguments; smfarm inspect prints one to fill in")
	case isPython(base):
		return nil, refusePython(path)
	case accelsim.IsTrace(base):
		root.Name, _, _ = strings.Cut(base, ".trace")
		root.Text = "trace: " + strconv.Quote(base)
	case extension == ".g" || base == "kernelslist":
		if absolute, err := filepath.Abs(path); err == nil {
			root.Name = filepath.Base(filepath.Dir(absolute))
		}
		root.Text = "trace: " + strconv.Quote(base)
	default:
		text, err := input.ReadFile(path)
		if err != nil {
			return nil, err
		}
		root.Text = string(text)
	}
	w, err := load(&files{root: root, dir: filepath.Dir(path), byKey: map[string]*file{}}, assembler{})
	if err == nil && slices.ContainsFunc(slices.Collect(maps.Values(w.variants)), (*manifest).mayAssemble) {
		w.assembler = w.files.preferredAssembler()
	}
	return w, err
}

func load(f *files, a assembler) (*Workload, error) {
	variants, err := readManifest(f)
	if err != nil {
		return nil, err
	}
	m := variants[""]
	s := &source{name: cmp.Or(m.Name, f.root.Name), files: f, variants: variants, serial: sourcesLoaded.Add(1), assembler: a}
	return &Workload{source: s, manifest: m}, nil
}

// Name returns the manifest's name, or else one made from the file's.
func (w *Workload) Name() string { return w.name }

// Description returns the manifest's description, which may be empty.
func (w *Workload) Description() string { return w.manifest.Description }

// Paths returns the files that the workload and its variants read, but for CUDA source and headers.
func (w *Workload) Paths() []string {
	if w.files.isStored() {
		return nil
	}
	return w.files.paths()
}

// CacheIn keeps traces as files in dir, for later processes. Call it before the first Trace.
func (w *Workload) CacheIn(dir string) { w.disk = diskCache(dir) }

// HeldBytes returns the memory that the workload's files take.
func (w *Workload) HeldBytes() int64 {
	return w.files.held() + (&files{byKey: w.assembler.Listings}).held()
}

// traceKey tells the traces of one workload apart.
type traceKey struct {
	Software
	shape itrace.Shape
}

// Trace returns the trace that a design replays. It is built once for all designs of the same
// shape. If the workload cannot run in that shape or with its software settings, or computes
// the wrong answer there, simulating the trace gives an infeasible result.
func (w *Workload) Trace(ctx context.Context, cfg simcore.Config) (*trace.Trace, error) {
	t, err := w.trace(ctx, traceKey{Software: w.software, shape: cfg.Shape()})
	if err == nil {
		err = w.refuseFallBack(t)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (w *Workload) trace(ctx context.Context, key traceKey) (*trace.Trace, error) {
	if key.Registers == 0 || w.assembles(key.shape) && !w.assembler.Shipped {
		return cached(ctx, w, traceProduct, key, func() (*trace.Trace, error) { return w.record(ctx, key) })
	}
	return remembered(ctx, w.cacheKey(traceProduct, key), func() (*trace.Trace, error) {
		if w.assembles(key.shape) && !w.assembler.Fixed && (usage{w, key.shape.Arch}).spills(ctx) {
			if local := localAssembler(); local.Version != "" {
				return w.withAssembler(local).trace(ctx, key)
			}
		}
		executed := key
		executed.Registers = 0
		t, err := w.trace(ctx, executed)
		if err != nil {
			return nil, err
		}
		return trace.New(withRegisters(*t.Recorded(), key.Registers, needsToolkit)), nil
	})
}

func (w *Workload) cacheKey(p product, key traceKey) cacheKey {
	return cacheKey{source: w.serial, product: p, traceKey: key, name: w.assembler.identity()}
}

// storable is a pointer to a T that the disk cache can hold.
type storable[T any] interface {
	*T
	sized
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// cached returns a product of the workload from memory, else from the disk, else from build.
func cached[T any, P storable[T]](ctx context.Context, w *Workload, p product, key traceKey, build func() (P, error)) (P, error) {
	return cachedAs(ctx, w.cacheKey(p, key), w.disk, func() string {
		// Traces and verdicts name their source files, so those names are part of the address.
		return fmt.Sprintf("%s %s %v %q", simcore.ModelVersion, w.variantHash(w.manifest), key, w.files.paths())
	}, build)
}

// cachedAs is cached for any value. Address tells it from all others on the disk.
func cachedAs[T any, P storable[T]](ctx context.Context, key cacheKey, disk diskCache, address func() string, build func() (P, error)) (P, error) {
	return remembered(ctx, key, func() (P, error) {
		name := digest([]byte(address())) + key.product.extension()
		if value := P(new(T)); disk.load(name, value) {
			return value, nil
		}
		value, err := build()
		if err == nil {
			disk.save(name, value)
		}
		return value, err
	})
}

// execute starts a run, as a task that a terminal can show.
func (w *Workload) execute(ctx context.Context, verb string, r *run) error {
	r.task = progress.Start(ctx, verb, w.name)
	defer r.task.End()
	return r.start(ctx)
}
