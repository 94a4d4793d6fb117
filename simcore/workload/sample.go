package workload

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// fullCheckWork takes some seconds. A workload that needs more is judged by a sample of its outputs.
var fullCheckWork int64 = 200_000_000

// sample holds, by buffer, some of its sectors. Line numbers count from the buffer's start.
type sample map[string][]trace.Line

// outline is a recording whose values can be computed in part: the trace tells which blocks write
// some sectors, what those read, which blocks of the launches before write that, and so on.
type outline struct {
	*run
	trace      *trace.Trace
	footprints []*trace.Footprint // by launch
	written    trace.SectorSet
}

// newOutline records the workload. The caller must release the result, even after an error.
func (w *Workload) newOutline(ctx context.Context, warpSize int) (o *outline, err error) {
	b := trace.NewBuilder(plainShape(warpSize))
	o = &outline{run: &run{manifest: w.manifest.withRoomToCheck(), blockSize: w.software.BlockSize, builder: b}}
	if err = w.execute(ctx, "checking", o.run); err == nil {
		o.trace, err = b.Finish()
	}
	if err != nil {
		return o, err
	}
	for i := range o.trace.Launches {
		o.footprints = append(o.footprints, o.trace.Footprint(&o.trace.Launches[i]))
		o.footprints[i].Mark(&o.written, trace.Stores, nil, math.MaxInt64)
	}
	return o, nil
}

func linesOf(b *ptx.Buffer) (first, count uint32) {
	return uint32(b.TraceAddress() / trace.LineBytes), uint32((len(b.Data) + trace.LineBytes - 1) / trace.LineBytes)
}

// choose returns what some blocks of the last launches write to the named buffers: the first and
// the last block, others at random, and the first of each kind, up to so many for a launch.
func (o *outline) choose(names []string, most int) sample {
	const launches = 4
	var stored trace.SectorSet
	random, left := rand.New(rand.NewPCG(1, 2)), launches
	for _, s := range slices.Backward(o.backlog.steps) {
		if s.launch == nil || left == 0 || !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(s.written, o.memory[name].held) }) {
			continue
		}
		left--
		l := &o.trace.Launches[s.index]
		blocks := []int{l.GridBlocks - 1, 0, random.IntN(l.GridBlocks), random.IntN(l.GridBlocks)}
		for index, kinds := 0, 1; index < l.GridBlocks && len(blocks) < most; index++ {
			if o.trace.BlockKind(l, index) == kinds {
				blocks, kinds = append(blocks, index), kinds+1
			}
		}
		o.footprints[s.index].Mark(&stored, trace.Stores, blocks[:min(most, len(blocks))], math.MaxInt64)
	}
	chosen := sample{}
	for _, name := range names {
		first, count := linesOf(o.memory[name].held)
		for line := range count {
			if sectors := stored.Sectors(first + line); sectors != 0 {
				chosen[name] = append(chosen[name], trace.NewLine(line, sectors))
			}
		}
	}
	return chosen
}

// writtenByOne returns the first few lines of a buffer that hold sectors which only one of two runs writes.
func (o *outline) writtenByOne(other *outline, name string) (lines []trace.Line) {
	const most = 4
	first, count := linesOf(o.memory[name].held)
	otherFirst, _ := linesOf(other.memory[name].held)
	for line := uint32(0); line < count && len(lines) < most; line++ {
		if sectors := o.written.Sectors(first+line) ^ other.written.Sectors(otherFirst+line); sectors != 0 {
			lines = append(lines, trace.NewLine(line, sectors))
		}
	}
	return lines
}

// plan returns, for each step of the backlog, the blocks that a sample depends on, and their work.
func (o *outline) plan(s sample) (blocks [][]int, work int64) {
	var needed trace.SectorSet
	for name, lines := range s {
		first, _ := linesOf(o.memory[name].held)
		for _, line := range lines {
			needed.Add(trace.NewLine(first+line.Number(), line.Sectors()))
		}
	}
	blocks = make([][]int, len(o.backlog.steps))
	for i, step := range slices.Backward(o.backlog.steps) {
		if step.launch == nil {
			if step.host.from != nil {
				first, count := linesOf(step.host.from)
				for line := range count {
					needed.Add(trace.NewLine(first+line, 1<<trace.SectorsPerLine-1))
				}
			}
			continue
		}
		f, l := o.footprints[step.index], &o.trace.Launches[step.index]
		if blocks[i] = f.Writers(&needed); blocks[i] != nil {
			f.Mark(&needed, trace.Loads, blocks[i], math.MaxInt64)
			f.Mark(&needed, trace.Constants, blocks[i], math.MaxInt64)
		}
		for _, index := range blocks[i] {
			counts := o.trace.BlockCounts(l, index)
			work += counts.Instructions + counts.TensorWork/tensorWorkPerInstruction
		}
	}
	return blocks, work
}

// compute gives a sample its final values. All else in the buffers is then meaningless.
func (o *outline) compute(ctx context.Context, s sample) error {
	blocks, _ := o.plan(s)
	for i, step := range o.backlog.steps {
		if step.launch == nil || blocks[i] != nil {
			if err := o.performDeferred(ctx, step, blocks[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// gather returns the elements of some lines of an array, and where each is in the array.
func gather(lines []trace.Line, of array.Type, size int, part func(offset, bytes int) []byte) (a array.Array, indices []int) {
	a.Type = of
	for _, line := range lines {
		for sector := range trace.SectorsPerLine {
			offset := int(line.Number())*trace.LineBytes + sector*trace.SectorBytes
			if bytes := min(trace.SectorBytes, size-offset); bytes > 0 && line.Sectors()>>sector&1 != 0 {
				a.Data = append(a.Data, part(offset, bytes)...)
				for i := range bytes / of.Size() {
					indices = append(indices, offset/of.Size()+i)
				}
			}
		}
	}
	return a, indices
}

// difference describes the first element of some lines of a buffer that is not as in a reference
// of so many bytes, or returns "".
func (o *outline) difference(name string, lines []trace.Line, size int, reference func(offset, bytes int) []byte, relation string) string {
	m := o.memory[name]
	got, indices := gather(lines, m.Type, size, m.bytes)
	want, _ := gather(lines, m.Type, size, reference)
	if i := firstDifference(got, want, m.Expect.toleranceFor(m.Type)); i >= 0 {
		return fmt.Sprintf("in %s, element %d is %s, %s %s", name, indices[i], got.Text(i), relation, want.Text(i))
	}
	return ""
}

// expectedElements returns what a buffer's first elements should be: by its values, and by its file.
func (o *outline) expectedElements(name string) ([2][]byte, error) {
	m := o.memory[name]
	leading := array.Array{Type: m.Type, Data: make([]byte, min(len(m.Expect.Values)*m.Type.Size(), len(m.held.Data)))}
	return [2][]byte{leading.Data, m.Expect.content.Data}, o.scope.store(leading, m.Expect.Values)
}

// judgeSample compares a sample of a large workload's outputs with the elements that are expected,
// and with the outputs of the manifest as written. It returns nil if only every value can decide.
func (w *Workload) judgeSample(ctx context.Context, warpSize int) (*verdict, error) {
	o, err := w.newOutline(ctx, warpSize)
	defer o.release()
	if err != nil || o.costsAtMost(fullCheckWork) {
		return nil, err
	}
	reshaped := w.shapeChanges(warpSize) != nil
	// A buffer must equal the reference's, or may be spared its sums by doing so.
	var names, mustEqual, summed []string
	for _, name := range o.order {
		m := o.memory[name]
		switch e := &m.Expect; {
		case e.File.IsSet() && len(e.content.Data) != len(m.held.Data):
			return nil, nil
		case reshaped && w.isHeldToWritten(m.buffer):
			mustEqual = append(mustEqual, name)
		case e.Sum.isSet() || e.Weighted.isSet():
			summed = append(summed, name)
		case !m.isExpected():
			continue
		}
		names = append(names, name)
	}
	var reference *outline
	if mustEqual != nil || summed != nil {
		if reference, err = w.referenceFor(ctx, reshaped); reference == nil {
			return nil, err
		}
		defer reference.release()
		if err != nil {
			return nil, fmt.Errorf("the outputs cannot be compared with those of the manifest as written: %w", err)
		}
	}
	compared := slices.Concat(mustEqual, summed)
	for _, name := range compared {
		if m, other := o.memory[name], reference.memory[name]; slices.Contains(summed, name) && !o.expectsSameSums(reference, name) {
			return nil, nil
		} else if len(m.held.Data) != len(other.held.Data) {
			return &verdict{Wrong: differsFromWritten(fmt.Sprintf("%s has %d elements, not %d", name, m.elements(), other.elements()))}, nil
		}
	}

	const mostBlocks = 16
	var s sample
	for most, work := mostBlocks, fullCheckWork+1; most > 0 && work > fullCheckWork; most /= 4 {
		s = o.choose(names, most)
		for _, name := range names {
			for line := range (len(o.memory[name].Expect.Values)*o.memory[name].Type.Size() + trace.LineBytes - 1) / trace.LineBytes {
				s[name] = append(s[name], trace.NewLine(uint32(line), 1<<trace.SectorsPerLine-1))
			}
		}
		for _, name := range compared {
			s[name] = append(o.writtenByOne(reference, name), s[name]...)
		}
		_, work = o.plan(s)
	}
	return o.compare(ctx, s, reference, mustEqual, summed)
}

func (o *outline) compare(ctx context.Context, s sample, reference *outline, mustEqual, summed []string) (*verdict, error) {
	if err := o.compute(ctx, s); err != nil {
		return nil, err
	}
	for _, name := range o.order {
		expected, err := o.expectedElements(name)
		if err != nil {
			return nil, err
		}
		for _, want := range expected {
			if d := o.difference(name, s[name], len(want), func(offset, bytes int) []byte { return want[offset:][:bytes] }, "expected"); d != "" {
				return &verdict{Wrong: "the results are wrong: " + d}, nil
			}
		}
	}
	if reference == nil {
		return &verdict{}, nil
	}
	compared, shared := slices.Concat(mustEqual, summed), sample{}
	for _, name := range compared {
		shared[name] = s[name]
	}
	if err := reference.compute(ctx, shared); err != nil {
		return nil, err
	}
	for _, name := range compared {
		m := reference.memory[name]
		if d := o.difference(name, s[name], len(m.held.Data), m.bytes, "not"); d != "" && slices.Contains(summed, name) {
			return nil, nil // other elements may still have the right sums
		} else if d != "" {
			return &verdict{Wrong: differsFromWritten(d)}, nil
		}
	}
	return &verdict{}, nil
}

// referenceFor records the workload that this one should agree with: itself in the shape that its
// manifest gives, or for a variant the unchanged manifest. It returns nil if there is none.
func (w *Workload) referenceFor(ctx context.Context, reshaped bool) (*outline, error) {
	settings := Software{Vars: w.software.Vars}
	if reshaped {
		settings.Variant = w.software.Variant
	} else if w.software.Variant == "" {
		return nil, nil
	}
	reference, err := w.With(settings)
	if err != nil {
		return nil, err
	}
	if settings.Variant != "" {
		if v, err := reference.verdict(ctx, cudaWarpSize, nil); err != nil || v.Wrong != "" {
			return nil, err
		}
	}
	return reference.newOutline(ctx, cudaWarpSize)
}

// expectsSameSums reports whether a buffer that equals the reference's has the sums that it should.
func (o *outline) expectsSameSums(reference *outline, name string) bool {
	m, other := o.memory[name], reference.memory[name]
	if other == nil || other.Type != m.Type || len(other.held.Data) != len(m.held.Data) {
		return false
	}
	same := func(own, others number) bool {
		x, errOwn := own.or(o.scope, 0)
		y, errOthers := others.or(reference.scope, 0)
		return !own.isSet() || others.isSet() && cmp.Or(errOwn, errOthers) == nil && x == y
	}
	return same(m.Expect.Sum, other.Expect.Sum) && same(m.Expect.Weighted, other.Expect.Weighted)
}
