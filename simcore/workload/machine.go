package workload

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// This file decides which code a design times. A manifest is linked against its PTX; to time
// machine code, a run takes each kernel and variable from the module that was assembled from that.

// codeChoice is the value of the key code, or "" for machine code wherever it can be had.
type codeChoice simcore.Code

const (
	chooseSASS    = codeChoice(simcore.SASSCode)
	chooseLowered = codeChoice(simcore.LoweredCode)
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *codeChoice) UnmarshalText(text []byte) error {
	return choose(c, "code", text, chooseSASS, chooseLowered)
}

// machineCode is a manifest's PTX, assembled for one chip. The zero value leaves all as it is.
type machineCode struct {
	arch      int // that the listings are for
	isShipped bool
	modules   map[*ptx.Module]*ptx.Module
	entries   map[*ptx.Entry]*ptx.Entry
}

func (c machineCode) module(m *ptx.Module) *ptx.Module { return cmp.Or(c.modules[m], m) }
func (c machineCode) entry(e *ptx.Entry) *ptx.Entry    { return cmp.Or(c.entries[e], e) }

// registers returns the most that any of the kernels uses.
func (c machineCode) registers() (most int) {
	for _, e := range c.entries {
		most = max(most, e.Machine.Registers)
	}
	return most
}

// mayAssemble reports whether the manifest launches PTX that it allows to be assembled.
func (m *manifest) mayAssemble() bool {
	for _, e := range m.entries {
		if e.Machine == nil {
			return m.Code.Value != chooseLowered
		}
	}
	return false
}

// demandsMachineCode reports whether lowering is no way out.
func (m *manifest) demandsMachineCode() bool { return m.Code.Value == chooseSASS || m.hasCubin }

// assembles reports whether the workload's PTX is to be assembled for designs of a shape.
func (w *Workload) assembles(shape trace.Shape) bool {
	return w.manifest.mayAssemble() && (w.manifest.demandsMachineCode() || w.assembler.Version != "" && shape.HasMachineCode())
}

// requests returns what to assemble, by the key of the file.
func (w *Workload) requests(arch, maxRegisters int) map[string]request {
	names := map[*ptx.Module][]string{}
	for name, e := range w.manifest.entries {
		if e.Machine == nil {
			names[name.module] = append(names[name.module], e.Name)
		}
	}
	requests := map[string]request{}
	for key, module := range w.manifest.modules {
		if entries := names[module]; entries != nil {
			slices.Sort(entries)
			requests[key] = request{w.files.byKey[key], cuda.Target{Arch: arch, MaxRegisters: maxRegisters, Entries: slices.Compact(entries)}}
		}
	}
	return requests
}

// machineCode assembles the workload. An input error says why that cannot be done or executed.
func (w *Workload) machineCode(ctx context.Context, arch, maxRegisters int) (machineCode, error) {
	if err := ctx.Err(); err != nil {
		return machineCode{}, err
	}
	code := machineCode{isShipped: w.assembler.Shipped, modules: map[*ptx.Module]*ptx.Module{}, entries: map[*ptx.Entry]*ptx.Entry{}}
	requests := w.requests(arch, maxRegisters)
	for _, key := range slices.Sorted(maps.Keys(requests)) {
		q, source := requests[key], w.manifest.modules[key]
		l, err := w.parsedListing(ctx, q)
		if err != nil {
			return machineCode{}, err
		}
		module := sass.Load(l, source.File, q.Entries...)
		code.modules[source], code.arch = module, max(code.arch, l.Arch)
		for _, name := range q.Entries {
			written, _ := source.Entry(name) // the name is its own
			e, err := module.Entry(name)
			if err == nil {
				err = e.Runnable()
			}
			if code.entries[written] = e; err != nil {
				return machineCode{}, err
			}
		}
	}
	return code, nil
}

func (w *Workload) parsedListing(ctx context.Context, q request) (*listing.Module, error) {
	packed, err := w.assembler.listing(ctx, q, w.disk)
	if err != nil {
		return nil, err
	}
	text, err := packed.text()
	if err != nil {
		return nil, input.Pos{File: q.ptx.Path}.Wrap(err)
	}
	return listing.Parse("the listing of "+q.ptx.Path, text)
}

// chosenCode is what a design times, and what its user should know about that.
type chosenCode struct {
	machineCode
	note, infeasible string
}

func (w *Workload) chooseCode(ctx context.Context, shape trace.Shape, maxRegisters int) (chosenCode, error) {
	switch {
	case w.manifest.demandsMachineCode() && shape.WarpSize != cudaWarpSize:
		return chosenCode{infeasible: fmt.Sprintf("machine code has warps of %d lanes, not %d; lowered code can have others", cudaWarpSize, shape.WarpSize)}, nil
	case !w.assembles(shape):
		return chosenCode{}, nil
	}
	code, err := w.machineCode(ctx, shape.Arch, maxRegisters)
	switch {
	case err == nil && code.arch != shape.Arch && shape.Arch != 0:
		const note = "%s is timed as machine code for sm_%d, since ptxas %s cannot assemble it for sm_%d"
		return chosenCode{machineCode: code, note: fmt.Sprintf(note, w.name, code.arch, w.assembler.Version, shape.Arch)}, nil
	case !input.IsBad(err) || ctx.Err() != nil:
		return chosenCode{machineCode: code}, err
	case maxRegisters != 0:
		if uncapped, errUncapped := w.chooseCode(ctx, shape, 0); uncapped.entries == nil {
			return uncapped, errUncapped
		}
		return chosenCode{infeasible: fmt.Sprintf("with %d registers, %v", maxRegisters, err)}, nil
	}
	return w.fallBack(err)
}

// fallBack chooses lowered code, if that is allowed, because machine code failed.
func (w *Workload) fallBack(cause error) (chosenCode, error) {
	switch {
	case w.manifest.hasCubin:
		return chosenCode{}, cause
	case w.manifest.demandsMachineCode():
		return chosenCode{}, w.refuseMachineCode(cause)
	}
	return chosenCode{note: w.name + fallBackNote + cause.Error()}, nil
}

// fallBackNote stands between a workload's name and the reason.
const fallBackNote = " is timed as lowered PTX, since machine code cannot be had: "

func (w *Workload) refuseMachineCode(cause error) error {
	const advice = `%s cannot be timed as machine code; write "code: lowered" to time an imitation of it, or mend the cause:` + "\n%w"
	return cmp.Or(w.manifest.Code.Pos, w.manifest.at).Errorf(advice, w.name, cause)
}

// kind names the code as results do.
func (c chosenCode) kind(m *manifest, shape trace.Shape) simcore.Code {
	switch {
	case m.Trace.IsSet():
		return simcore.TraceCode
	case m.Synthetic.IsSet():
		return simcore.SyntheticCode
	case c.entries != nil, c.infeasible != "", m.hasCubin:
		return simcore.SASSCode
	case shape.Lowering:
		return simcore.LoweredCode
	}
	return simcore.PTXCode
}
