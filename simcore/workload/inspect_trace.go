package workload

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/accelsim"
	"github.com/smfarm/smfarm/simcore/preset"
)

// TraceSummary describes an Accel-Sim trace.
type TraceSummary struct {
	Kernels []TracedKernel `json:"kernels"`
	Notes   []string       `json:"notes,omitempty"`
	// Manifest is a manifest that names the trace.
	Manifest string `json:"manifest"`
}

// TracedKernel describes the launches of one kernel that have the same geometry.
type TracedKernel struct {
	launchShape
	Launches         int   `json:"launches"`
	WarpInstructions int64 `json:"warp_instructions"` // of all those launches
}

type launchShape struct {
	Name        string `json:"name"`
	Blocks      int    `json:"blocks"`
	Threads     int    `json:"threads"`
	Registers   int    `json:"registers"`
	SharedBytes int    `json:"shared_bytes"`
}

// namesTrace reports whether path is a trace, a kernel list or a directory.
func namesTrace(path string) bool {
	info, err := os.Stat(path)
	base := filepath.Base(path)
	return err == nil && info.IsDir() || accelsim.IsTrace(base) || strings.EqualFold(filepath.Ext(base), ".g") || base == "kernelslist"
}

// summariseTrace imports a trace, and lists its kernels, or those with the given name.
func summariseTrace(ctx context.Context, path, kernel string) (*TraceSummary, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "kernelslist.g")
	}
	w, err := Load(path, "")
	if err != nil {
		return nil, err
	}
	design, err := preset.Load("")
	if err != nil {
		return nil, err
	}
	t, err := w.Trace(ctx, design.Config)
	if err != nil {
		return nil, err
	}
	s := &TraceSummary{Notes: t.Notes(), Manifest: "trace: " + strconv.Quote(path) + "\n"}
	var names []string
	for _, l := range t.Recorded().Launches {
		shape := launchShape{demangle.Filter(l.Kernel, demangle.NoParams), l.GridBlocks, l.Threads, l.Registers, l.SharedBytes}
		if kernel != "" && l.Kernel != kernel && !isNamed(l.Kernel, kernel) {
			names = append(names, shape.Name)
			continue
		}
		i := slices.IndexFunc(s.Kernels, func(k TracedKernel) bool { return k.launchShape == shape })
		if i < 0 {
			i, s.Kernels = len(s.Kernels), append(s.Kernels, TracedKernel{launchShape: shape})
		}
		s.Kernels[i].Launches++
		s.Kernels[i].WarpInstructions += l.Total.Instructions
	}
	if s.Kernels == nil && kernel != "" {
		return nil, input.Unknown("kernel", kernel, slices.Compact(names))
	}
	return s, nil
}
