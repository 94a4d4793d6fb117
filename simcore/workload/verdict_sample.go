package workload

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// fullCheckWork takes some seconds. A workload that needs more is judged by a sample of its outputs.
var fullCheckWork int64 = 200_000_000

// sample holds, by buffer, some of its sectors. Line numbers count from the buffer's start.
type sample map[string][]trace.Line

// choose returns what some blocks of the last launches write to the named buffers: the first and
// the last block, others at random, and the first of each kind, up to so many for a launch.
func (p *partialRun) choose(names []string, most int) sample {
	const launches = 4
	var stored trace.SectorSet
	random, left := rand.New(rand.NewPCG(1, 2)), launches
	for _, s := range slices.Backward(p.backlog.steps) {
		if s.launch == nil || left == 0 || !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(s.written, p.memory[name].held) }) {
			continue
		}
		left--
		l := &p.trace.Launches[s.index]
		blocks := []int{l.GridBlocks - 1, 0, random.IntN(l.GridBlocks), random.IntN(l.GridBlocks)}
		for index, kinds := 0, 1; index < l.GridBlocks && len(blocks) < most; index++ {
			if p.trace.BlockKind(l, index) == kinds {
				blocks, kinds = append(blocks, index), kinds+1
			}
		}
		p.footprints[s.index].Mark(&stored, trace.Stores, blocks[:min(most, len(blocks))], math.MaxInt64)
	}
	chosen := sample{}
	for _, name := range names {
		first, count := linesOf(p.memory[name].held)
		for line := range count {
			if sectors := stored.Sectors(first + line); sectors != 0 {
				chosen[name] = append(chosen[name], trace.NewLine(line, sectors))
			}
		}
	}
	return chosen
}

// writtenByOne returns the first few lines of a buffer that hold sectors which only one of two runs writes.
func (p *partialRun) writtenByOne(other *partialRun, name string) (lines []trace.Line) {
	const most = 4
	first, count := linesOf(p.memory[name].held)
	otherFirst, _ := linesOf(other.memory[name].held)
	for line := uint32(0); line < count && len(lines) < most; line++ {
		if sectors := p.written.Sectors(first+line) ^ other.written.Sectors(otherFirst+line); sectors != 0 {
			lines = append(lines, trace.NewLine(line, sectors))
		}
	}
	return lines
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
func (p *partialRun) difference(name string, lines []trace.Line, size int, reference func(offset, bytes int) []byte, tolerance float64, relation string) string {
	m := p.memory[name]
	got, indices := gather(lines, m.Type, size, m.bytes)
	want, _ := gather(lines, m.Type, size, reference)
	if i := firstDifference(got, want, tolerance); i >= 0 {
		return fmt.Sprintf("in %s, element %d is %s, %s %s", name, indices[i], got.Text(i), relation, want.Text(i))
	}
	return ""
}

// expectedElements returns what a buffer's first elements should be: by its values, and by its file.
func (p *partialRun) expectedElements(name string) ([2][]byte, error) {
	m := p.memory[name]
	leading := array.Array{Type: m.Type, Data: make([]byte, min(len(m.Expect.Values)*m.Type.Size(), len(m.held.Data)))}
	return [2][]byte{leading.Data, m.Expect.content.Data}, p.scope.store(leading, m.Expect.Values)
}

// judgeSample compares a sample of a large workload's outputs with the elements that are expected,
// and with the outputs of the manifest as written. It returns nil if only every value can decide.
func (w *Workload) judgeSample(ctx context.Context, warpSize int) (*verdict, error) {
	p, err := w.newPartialRun(ctx, warpSize)
	defer p.release()
	if err != nil || p.costsAtMost(fullCheckWork) {
		return nil, err
	}
	v, err := w.judgePartially(ctx, p, w.shapeChanges(warpSize) != nil)
	if tooLarge := p.Limits.admitBuffers(p.bufferBytes); v == nil && err == nil && tooLarge != nil {
		err = p.at.Errorf("checking a sum takes every value, and %w", tooLarge)
	}
	return v, err
}

func (w *Workload) judgePartially(ctx context.Context, p *partialRun, reshaped bool) (v *verdict, err error) {
	// A buffer must equal the reference's, or may be spared its sums by doing so.
	var names, mustEqual, summed []string
	for _, name := range p.order {
		m := p.memory[name]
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
	var reference *partialRun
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
		if m, other := p.memory[name], reference.memory[name]; slices.Contains(summed, name) && !p.expectsSameSums(reference, name) {
			return nil, nil
		} else if len(m.held.Data) != len(other.held.Data) {
			return &verdict{Wrong: differsFromWritten(fmt.Sprintf("%s has %d elements, not %d", name, m.elements(), other.elements()))}, nil
		}
	}

	return p.compare(ctx, p.affordableSample(names, compared, reference), reference, mustEqual, summed)
}

// affordableSample returns the largest sample of the named buffers that takes no more than
// fullCheckWork, or else the smallest. Those that are compared with the reference are among them.
func (p *partialRun) affordableSample(names, compared []string, reference *partialRun) (s sample) {
	const mostBlocks = 16
	for most, work := mostBlocks, fullCheckWork+1; most > 0 && work > fullCheckWork; most /= 4 {
		s = p.choose(names, most)
		for _, name := range names {
			m := p.memory[name]
			for line := range (len(m.Expect.Values)*m.Type.Size() + trace.LineBytes - 1) / trace.LineBytes {
				s[name] = append(s[name], trace.NewLine(uint32(line), 1<<trace.SectorsPerLine-1))
			}
		}
		for _, name := range compared {
			s[name] = append(p.writtenByOne(reference, name), s[name]...)
		}
		_, work = p.plan(s)
	}
	return s
}

func (p *partialRun) compare(ctx context.Context, s sample, reference *partialRun, mustEqual, summed []string) (*verdict, error) {
	if err := p.compute(ctx, s); err != nil {
		return nil, err
	}
	for _, name := range p.order {
		expected, err := p.expectedElements(name)
		if err != nil {
			return nil, err
		}
		m := p.memory[name]
		for _, want := range expected {
			part := func(offset, bytes int) []byte { return want[offset:][:bytes] }
			if d := p.difference(name, s[name], len(want), part, m.Expect.toleranceFor(m.Type), "expected"); d != "" {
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
		if d := p.difference(name, s[name], len(m.held.Data), m.bytes, p.toleranceToWritten(p.memory[name].buffer), "not"); d != "" && slices.Contains(summed, name) {
			return nil, nil // other elements may still have the right sums
		} else if d != "" {
			return &verdict{Wrong: differsFromWritten(d)}, nil
		}
	}
	return &verdict{}, nil
}

// referenceFor records the workload that this one should agree with: itself in the shape that its
// manifest gives, or for a variant the unchanged manifest. It returns nil if there is none.
func (w *Workload) referenceFor(ctx context.Context, reshaped bool) (*partialRun, error) {
	settings := Software{Vars: w.manifest.workVars(w.software.Vars)}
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
	return reference.newPartialRun(ctx, cudaWarpSize)
}

// expectsSameSums reports whether a buffer that equals the reference's has the sums that it should.
func (p *partialRun) expectsSameSums(reference *partialRun, name string) bool {
	m, other := p.memory[name], reference.memory[name]
	if other == nil || other.Type != m.Type || len(other.held.Data) != len(m.held.Data) {
		return false
	}
	same := func(own, others number) bool {
		x, errOwn := own.or(p.scope, 0)
		y, errOthers := others.or(reference.scope, 0)
		return !own.isSet() || others.isSet() && cmp.Or(errOwn, errOthers) == nil && x == y
	}
	return same(m.Expect.Sum, other.Expect.Sum) && same(m.Expect.Weighted, other.Expect.Weighted)
}
