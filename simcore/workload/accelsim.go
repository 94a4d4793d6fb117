package workload

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/accelsim"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// listedTrace is an Accel-Sim trace, and what the host copied before it.
type listedTrace struct {
	*file
	copies []accelsim.Copy
}

// findTraces hashes the traces that the manifest names, directly or through a kernel list.
func (m *manifest) findTraces(f *files) error {
	listed := []accelsim.ListedFile{{Pos: m.Trace.Pos, Path: filepath.Base(m.Trace.Value)}}
	if !accelsim.IsTrace(m.Trace.Value) {
		list, err := f.get(m.Trace.Value, textFile)
		if err != nil {
			return m.Trace.Wrap(err)
		}
		f.used = nil // only the traces matter, not their names
		text, err := list.content()
		if err != nil {
			return err
		}
		if listed, err = accelsim.ParseList(list.Path, text); err != nil {
			return err
		}
	}
	for _, l := range listed {
		found, err := f.get(input.Resolve(filepath.Dir(m.Trace.Value), l.Path), func(path string) (*file, error) {
			if _, err := os.Stat(path); err != nil {
				if _, err := os.Stat(path + ".xz"); err == nil { // compressed after the list was written
					path += ".xz"
				}
			}
			return f.largeFile(path)
		})
		if err != nil {
			return l.Wrap(err)
		}
		if m.traces = append(m.traces, listedTrace{found, l.Copies}); l.Copies != nil {
			f.used = append(f.used, fmt.Sprint(l.Copies))
		}
	}
	return nil
}

func (r *run) importTraces(ctx context.Context) error {
	importer := accelsim.Importer{Builder: r.builder, Opcodes: map[string]accelsim.Unit{}, Admit: r.Limits.admitTrace}
	for _, o := range r.Opcodes {
		mnemonic, _, _ := strings.Cut(strings.ToUpper(o.name), ".")
		importer.Opcodes[mnemonic] = *o.value
	}
	importer.Adjust = func(g *trace.Geometry) error {
		if r.blockSize != 0 && r.blockSize != g.Threads {
			return fmt.Errorf("the trace was recorded with blocks of %d threads", g.Threads)
		}
		return r.place(g, 1)
	}
	for _, f := range r.traces {
		importer.HostWrote(f.copies)
		if err := importer.Read(ctx, f.Path, f.stream); err != nil {
			return err
		}
	}
	return importer.Finish()
}
