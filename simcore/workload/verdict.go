package workload

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

// This file alone decides whether a kernel gave the wrong answer. A buffer is held to its expect.
// Under another block size, warp size or Triton constant, what no expect covers is held to the
// outputs of the manifest as written. A recording that left values out is followed by an execution that computes
// them all, or for a large workload a sample of them; see verdict_sample.go.

// Verify returns an input error if the workload, as it runs on the design, misses its expect.
func (w *Workload) Verify(ctx context.Context, cfg simcore.Config) error {
	if _, err := w.Trace(ctx, cfg); err != nil { // which usually leaves the verdict behind
		return err
	}
	v, err := w.verdict(ctx, cfg.WarpSize, nil)
	if err == nil && v.Wrong != "" {
		return input.Pos{File: w.files.root.Path}.Errorf("%s; mend the kernel or its expect, which smfarm check compares", v.Wrong)
	}
	return err
}

// A verdict says whether a workload computes the right answer under some settings.
type verdict struct {
	Wrong string // how it does not, or ""
}

func (v *verdict) Bytes() int64                      { return int64(len(v.Wrong)) }
func (v *verdict) MarshalBinary() ([]byte, error)    { return json.Marshal(v) }
func (v *verdict) UnmarshalBinary(data []byte) error { return json.Unmarshal(data, v) }

// judge takes a recording that has ended, perhaps in failure, and returns why no design may be
// ranked on it, or "". The unchanged manifest is only given a note, so that sim can still time it.
func (w *Workload) judge(ctx context.Context, r *run, failure error) (infeasible string, err error) {
	warpSize := r.builder.Shape().WarpSize
	changes, asWritten := w.shapeChanges(warpSize), w.software.Variant == "" && w.software.Vars == ""
	var wrong string
	switch {
	case failure != nil && (changes == nil || !input.IsBad(failure) || ctx.Err() != nil):
		return "", failure
	case failure != nil:
		wrong = failure.Error()
	case changes == nil && w.software.Variant == "" && !r.computedOutputs():
		return "", nil // a campaign asks Verify; sim need not wait for every value
	default:
		v, err := w.verdictAfter(ctx, r)
		if err != nil || v.Wrong == "" {
			return "", err
		}
		wrong = v.Wrong
	}
	switch {
	case changes != nil:
		return fmt.Sprintf("with %s, %s", strings.Join(changes, " and "), wrong), nil
	case !asWritten:
		return wrong, nil
	}
	r.builder.Note(wrong)
	return "", nil
}

// verdictAfter returns the verdict, given a recording that has ended well. The verdict is on the PTX,
// so that it holds for all chips. Machine code may round otherwise, and its misses are only noted.
func (w *Workload) verdictAfter(ctx context.Context, r *run) (*verdict, error) {
	warpSize := r.builder.Shape().WarpSize
	if r.machine.entries == nil {
		return w.verdict(ctx, warpSize, r)
	}
	var missed string
	if r.computedOutputs() {
		var err error
		missed, err = r.missedExpectation()
		if err == nil && missed == "" && w.shapeChanges(warpSize) == nil && w.manifest.lostExpect == nil {
			return &verdict{}, nil
		}
	}
	v, err := w.verdict(ctx, warpSize, nil)
	if err == nil && v.Wrong == "" && missed != "" {
		r.builder.Note("the PTX meets its expect, but as machine code " + missed)
	}
	return v, err
}

// shapeChanges names how the threads are grouped otherwise than the manifest's author did.
func (w *Workload) shapeChanges(warpSize int) (changes []string) {
	if size := w.software.BlockSize; size != 0 {
		changes = append(changes, fmt.Sprintf("blocks of %d threads", size))
	}
	if t := w.manifest.triton; t != nil {
		changes = append(changes, t.changed...)
	}
	if warpSize != cudaWarpSize {
		changes = append(changes, fmt.Sprintf("warps of %d lanes", warpSize))
	}
	return changes
}

// verdict returns the verdict under the workload's settings and a warp size. It takes the outputs
// from finished if that is not nil and has them all.
func (w *Workload) verdict(ctx context.Context, warpSize int, finished *run) (*verdict, error) {
	if s := w.software; s.Variant != "" && w.manifest.lostExpect != nil { // so the variant is judged under its own vars too
		own := Workload{source: w.source, manifest: w.variants[s.Variant], software: Software{Variant: s.Variant}}
		if v, err := own.verdict(ctx, cudaWarpSize, nil); err != nil || v.Wrong != "" {
			return v, err
		}
	}
	reshaped := w.shapeChanges(warpSize) != nil
	if len(w.manifest.modules) == 0 || !reshaped && !w.manifest.expectsAnything() {
		return &verdict{}, nil
	}
	key := traceKey{Software: Software{BlockSize: w.software.BlockSize, Variant: w.software.Variant, Vars: w.software.Vars}}
	key.shape.WarpSize = warpSize
	return cached(ctx, w, verdictProduct, key, func() (*verdict, error) {
		v, err := w.findVerdict(ctx, warpSize, finished)
		if input.IsBad(err) && ctx.Err() == nil {
			return &verdict{Wrong: err.Error()}, nil
		}
		return v, err
	})
}

func (w *Workload) findVerdict(ctx context.Context, warpSize int, finished *run) (v *verdict, err error) {
	if finished == nil || !finished.computedOutputs() {
		if v, err = w.judgeSample(ctx, warpSize); v != nil || err != nil {
			return v, err
		}
		if finished, err = w.computeOutputs(ctx, w.software.BlockSize, warpSize); err != nil {
			return nil, err
		}
	}
	wrong, err := finished.missedExpectation()
	if err == nil && wrong == "" && w.shapeChanges(warpSize) != nil {
		wrong, err = w.differenceFromWritten(ctx, finished)
	}
	return &verdict{Wrong: wrong}, err
}

// computeOutputs executes every instruction of every block, and records nothing.
func (w *Workload) computeOutputs(ctx context.Context, blockSize, warpSize int) (*run, error) {
	r := &run{manifest: w.manifest.withRoomToCheck(), blockSize: blockSize, warpSize: warpSize}
	return r, w.execute(ctx, "checking", r)
}

// withRoomToCheck raises the limits, which were met by a recording that executed only some blocks and trips.
func (m *manifest) withRoomToCheck() *manifest {
	const mostPerRecorded = 1 << 10
	raised := *m
	for _, limit := range []*int64{&raised.Limits.LaunchInstructions, &raised.Limits.LoopInstructions} {
		*limit = min(*limit, math.MaxInt64/(2*mostPerRecorded)) * mostPerRecorded
	}
	return &raised
}

func (m *manifest) expectsAnything() bool {
	for _, b := range m.Buffers {
		if b.value.isExpected() {
			return true
		}
	}
	for _, c := range m.Constants {
		if c.value.buffer != nil && c.value.buffer.isExpected() {
			return true
		}
	}
	return false
}

// missedExpectation describes the first buffer that is not as its expect says, or returns "".
func (r *run) missedExpectation() (string, error) {
	buffers, err := r.results((*buffer).isExpected)
	for _, b := range buffers {
		if len(b.Differences) > 0 {
			return fmt.Sprintf("the results are wrong: in %s, %s", b.Name, b.Differences[0]), nil
		}
	}
	return "", err
}

// outputs are buffers after the last launch.
type outputs []Buffer

func (o outputs) Bytes() (total int64) {
	for _, b := range o {
		total += int64(len(b.content.Data))
	}
	return total
}

// differenceFromWritten describes the first difference between the outputs of r and those of the
// manifest as written, or returns "".
func (w *Workload) differenceFromWritten(ctx context.Context, r *run) (string, error) {
	got, err := r.results(w.isHeldToWritten)
	if err != nil || len(got) == 0 {
		return "", err
	}
	unchanged, err := w.With(Software{Variant: w.software.Variant, Vars: w.manifest.workVars(w.software.Vars)})
	if err != nil {
		return "", err
	}
	written, err := remembered(ctx, w.cacheKey(outputsProduct, traceKey{Software: unchanged.software}), func() (outputs, error) {
		reference, err := unchanged.computeOutputs(ctx, 0, cudaWarpSize)
		if err != nil {
			return nil, fmt.Errorf("the outputs cannot be compared with those of the manifest as written: %w", err)
		}
		return reference.results(unchanged.isHeldToWritten)
	})
	if err != nil {
		return "", err
	}
	for _, b := range got {
		want := written[slices.IndexFunc(written, func(other Buffer) bool { return other.Name == b.Name })]
		var difference string
		if b.Count != want.Count {
			difference = fmt.Sprintf("%s has %d elements, not %d", b.Name, b.Count, want.Count)
		} else if i := firstDifference(b.content, want.content, r.toleranceToWritten(r.memory[b.Name].buffer)); i >= 0 {
			difference = fmt.Sprintf("in %s, element %d is %s, not %s", b.Name, i, b.content.Text(i), want.content.Text(i))
		}
		if difference != "" {
			return differsFromWritten(difference), nil
		}
	}
	return "", nil
}

func differsFromWritten(difference string) string {
	return "the results differ from those of the manifest as written: " + difference + "; if that is intended, give the buffers that matter an expect with a sum"
}

// isHeldToWritten reports whether a buffer must be as in the manifest as written. With no expect
// at all, every buffer must. Otherwise buffers without one are scratch space, and only those whose
// expect leaves elements out are compared.
func (w *Workload) isHeldToWritten(b *buffer) bool {
	return !w.variants[w.software.Variant].expectsAnything() && !b.isScratch || b.expectsOnlyFirstElements() || w.manifest.lostExpect[b]
}

func (b *buffer) expectsOnlyFirstElements() bool {
	e := &b.Expect
	return len(e.Values) > 0 && !e.Sum.isSet() && !e.Weighted.isSet() && !e.File.IsSet()
}
