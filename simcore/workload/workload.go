// Package workload turns kernels into traces. It is the only door to the front ends: PTX, CUDA
// source, Accel-Sim traces and synthetic kernels. docs/workloads.md describes the files.
package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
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
	traces   traceCache
}

// Load reads a built-in workload, a manifest, or an Accel-Sim kernelslist.g or .traceg file.
// A relative path starts from baseDir. CUDA source is compiled now; kernels are executed later.
func Load(ref, baseDir string) (*Workload, error) {
	if i := slices.Index(Builtins(), strings.ToLower(ref)); i >= 0 {
		return loadBuiltin(Builtins()[i])
	}
	path := input.Resolve(baseDir, ref)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(ref, "./"):
		return nil, input.Pos{}.Wrap(input.Unknown("workload", ref, Builtins()))
	case err != nil:
		return nil, input.FileError(path, err)
	case info.IsDir():
		return Load("kernelslist.g", path)
	}

	base := filepath.Base(path)
	extension := strings.ToLower(filepath.Ext(base))
	root := manifestFile{Path: path, Name: strings.TrimSuffix(base, filepath.Ext(base))}
	switch {
	case extension == ".ptx" || extension == ".cu":
		return nil, input.Pos{File: path}.Errorf("a kernel needs a manifest with its grid and arguments; smfarm inspect prints one to fill in")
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
	return load(&files{root: root, dir: filepath.Dir(path), byKey: map[string]*file{}})
}

func load(f *files) (*Workload, error) {
	variants, err := readManifest(f)
	if err != nil {
		return nil, err
	}
	m := variants[""]
	return &Workload{source: &source{name: cmp.Or(m.Name, f.root.Name), files: f, variants: variants}, manifest: m}, nil
}

// Name returns the manifest's name, or else one made from the file's.
func (w *Workload) Name() string { return w.name }

// Description returns the manifest's description, which may be empty.
func (w *Workload) Description() string { return w.manifest.Description }

// Hash identifies what the workload does: the content of its files and its software settings, but
// not its name or where the files lie.
func (w *Workload) Hash() string {
	if w.software.BlockSize == 0 && w.software.Registers == 0 {
		return w.manifest.hash
	}
	return digest(fmt.Appendf(nil, "%s %d %d", w.manifest.hash, w.software.BlockSize, w.software.Registers))
}

// CacheIn keeps traces as files in dir, for later processes. Call it before the first Trace.
func (w *Workload) CacheIn(dir string) { w.traces.dir = dir }

// Trace returns the trace that a design replays. It is built once for all designs of the same
// shape. If the workload cannot run in that shape or with its software settings, simulating the
// trace gives an infeasible result.
func (w *Workload) Trace(ctx context.Context, cfg simcore.Config) (*trace.Trace, error) {
	key := traceKey{Software: w.software, shape: cfg.Shape(), stride: 1}
	if w.manifest.Execute == executeReplayed && w.manifest.Launch != launchPerSM {
		key.stride = cfg.SMCount
	}
	return w.trace(ctx, key)
}

func (w *Workload) trace(ctx context.Context, key traceKey) (*trace.Trace, error) {
	return w.traces.get(ctx, key, func() (*trace.Trace, error) {
		if registers := key.Registers; registers != 0 {
			executed := key
			executed.Registers = 0
			t, err := w.trace(ctx, executed)
			if err != nil {
				return nil, err
			}
			return withRegisters(t, registers), nil
		}
		// A trace names its source files, so their names are part of its address.
		address := digest(fmt.Appendf(nil, "%s %s %v %q", simcore.ModelVersion, w.manifest.hash, key, w.files.paths()))
		return w.traces.onDisk(address, func() (*trace.Trace, error) { return w.record(ctx, key) })
	})
}

// record runs the front end.
func (w *Workload) record(ctx context.Context, key traceKey) (*trace.Trace, error) {
	b := itrace.NewBuilder(key.shape)
	r := &run{manifest: w.manifest, blockSize: key.BlockSize, stride: key.stride, builder: b}
	err := r.start(ctx)
	if reason := r.infeasible(err); reason != "" && ctx.Err() == nil {
		b = itrace.NewBuilder(key.shape)
		b.MarkInfeasible(reason)
	} else if err != nil {
		return nil, err
	}
	if key.stride > 1 {
		b.Note("only the replayed blocks were executed (execute: replayed), so chip totals and the sharing of data are estimates")
	}
	t, err := b.Finish()
	if err != nil {
		return nil, input.Pos{File: w.manifest.at.File}.Wrap(err)
	}
	return trace.New(t), nil
}
