package workload

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/trace"
)

// Assembled returns the workload with the machine code that some designs will time, so that its
// bundle serves them all. If that cannot be had for one of them, all time lowered code, and
// [Workload.WhyLowered] says why. The result may have another [Identity].
func (w *Workload) Assembled(ctx context.Context, designs iter.Seq2[simcore.Config, Software]) (*Workload, error) {
	uses := w.usesOf(designs)
	a := w.assembler
	if a.Shipped && slices.ContainsFunc(uses, func(u usage) bool { return u.spills(ctx) }) {
		if local := localAssembler(); local.Version != "" {
			a = local
		}
	}
	var err error
	if a.Listings, err = a.listingsFor(ctx, uses); err != nil && !input.IsBad(err) {
		return nil, err
	}
	checked := map[string]bool{}
	for _, u := range uses {
		key := fmt.Sprint(u.requestKeys(0))
		if checked[key] {
			continue
		}
		checked[key] = true
		_, cause := u.withAssembler(a).machineCode(ctx, u.arch, 0)
		switch {
		case cause == nil:
		case !input.IsBad(cause):
			return nil, cause
		case slices.ContainsFunc(uses, func(u usage) bool { return u.manifest.demandsMachineCode() }):
			return nil, u.refuseMachineCode(cause)
		default:
			return w.lowered(cause), nil
		}
	}
	a.Fixed = true
	return w.withAssembler(a), nil
}

func (w *Workload) lowered(cause error) *Workload {
	return w.withAssembler(assembler{Absent: "machine code cannot be had: " + cause.Error(), Fixed: true})
}

// executionError says why machine code failed where the PTX did not.
type executionError struct{ cause string }

func (e executionError) Error() string { return e.cause }

// refuseFallBack returns an error if a trace has lowered code where a campaign's other designs have machine code.
func (w *Workload) refuseFallBack(t *trace.Trace) error {
	if !w.assembler.Fixed {
		return nil
	}
	for _, note := range t.Notes() {
		if _, cause, found := strings.Cut(note, fallBackNote); found {
			return w.refuseMachineCode(executionError{cause})
		}
	}
	return nil
}

// LoweredAfter takes an error of a workload from [Workload.Assembled]. If it says that machine code
// was assembled but could not be executed, and the manifest allows it, LoweredAfter returns the
// workload with lowered code for all designs. Otherwise it returns nil.
func (w *Workload) LoweredAfter(err error) *Workload {
	cause, ok := errors.AsType[executionError](err)
	if !ok || slices.ContainsFunc(slices.Collect(maps.Values(w.variants)), (*manifest).demandsMachineCode) {
		return nil
	}
	return w.lowered(cause)
}

// WhyLowered says why the workload cannot be timed as machine code although its manifest allows
// that, or returns "".
func (w *Workload) WhyLowered() string {
	if !w.manifest.mayAssemble() {
		return ""
	}
	return w.assembler.Absent
}

// withAssembler returns the same workload with other machine code.
func (w *Workload) withAssembler(a assembler) *Workload {
	s := *w.source
	s.assembler = a
	return &Workload{source: &s, manifest: w.manifest, software: w.software}
}

// withEveryListing returns the workload with the machine code of each variant for each chip, for
// a bundle whose designs are not known.
func (w *Workload) withEveryListing(ctx context.Context) (*Workload, error) {
	a := w.assembler
	if a.Fixed || a.Version == "" || a.Listings != nil {
		return w, nil
	}
	var uses []usage
	for variant := range w.variants {
		s := w.software
		s.Variant = variant
		if changed, err := w.With(s); err == nil && changed.manifest.mayAssemble() {
			for _, arch := range cuda.Archs {
				uses = append(uses, usage{changed, arch})
			}
			if changed.manifest.demandsMachineCode() {
				uses = append(uses, usage{changed, 0})
			}
		}
	}
	var err error
	a.Listings, err = a.listingsFor(ctx, uses)
	return w.withAssembler(a), err
}

// A usage is a workload under some software settings, on the chips of one architecture.
type usage struct {
	*Workload
	arch int
}

// usesOf returns the distinct uses that need machine code.
func (w *Workload) usesOf(designs iter.Seq2[simcore.Config, Software]) (uses []usage) {
	type setting struct {
		Software
		arch    int
		allowed bool
	}
	seen := map[setting]bool{}
	for cfg, s := range designs {
		shape := cfg.Shape()
		s.BlockSize = 0
		if key := (setting{s, shape.Arch, shape.HasMachineCode()}); !seen[key] {
			seen[key] = true
			if changed, err := w.With(s); err == nil && changed.assembles(shape) { // an error shows when the design runs
				uses = append(uses, usage{changed, shape.Arch})
			}
		}
	}
	return uses
}

// spills reports whether the registers axis gives a kernel fewer than it takes unasked.
func (u usage) spills(ctx context.Context) bool {
	if u.software.Registers == 0 {
		return false
	}
	code, err := u.machineCode(ctx, u.arch, 0)
	return err == nil && code.registers() > u.software.Registers
}

func (u usage) requestKeys(maxRegisters int) (keys []string) {
	for _, q := range u.requests(u.arch, maxRegisters) {
		keys = append(keys, q.key())
	}
	slices.Sort(keys)
	return keys
}

// listingsFor assembles for each use, with its cap on registers and without.
func (a *assembler) listingsFor(ctx context.Context, uses []usage) (map[string]*file, error) {
	requests := map[string]request{}
	var disk diskCache
	for _, u := range uses {
		caps := []int{0}
		if disk = u.disk; !a.Shipped {
			caps = append(caps, u.software.Registers)
		}
		for _, maxRegisters := range caps {
			for q := range maps.Values(u.requests(u.arch, maxRegisters)) {
				requests[q.key()] = q
			}
		}
	}
	var mu sync.Mutex
	listings := map[string]*file{}
	assembling, ctx := errgroup.WithContext(ctx)
	assembling.SetLimit(runtime.GOMAXPROCS(0))
	for key, q := range requests {
		assembling.Go(func() error {
			packed, err := a.listing(ctx, q, disk)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				listings[key] = memoryFile("the listing of "+q.ptx.Path, packed.data)
			}
			return err
		})
	}
	return listings, assembling.Wait()
}

// heldDigest tells apart the bundles of one workload that campaigns assembled for different designs.
func (a *assembler) heldDigest() string {
	if !a.Fixed || len(a.Listings) == 0 {
		return ""
	}
	digests := map[string]string{}
	for key, f := range a.Listings {
		digests[key] = f.Digest
	}
	return digest(fmt.Appendf(nil, "%q", digests)) // fmt sorts the keys
}
