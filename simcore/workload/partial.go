package workload

import (
	"context"
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/affine"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// partialRun is a recording whose values can be computed in part: the trace tells which blocks write
// some sectors, what those read, which blocks of the launches before write that, and so on.
type partialRun struct {
	*run
	trace      *trace.Trace
	footprints []*trace.Footprint // by launch
	written    trace.SectorSet
}

// newPartialRun records the workload. The caller must release the result, even after an error.
func (w *Workload) newPartialRun(ctx context.Context, warpSize int) (p *partialRun, err error) {
	b := trace.NewBuilder(plainShape(warpSize))
	p = &partialRun{run: &run{manifest: w.manifest.withRoomToCheck(), blockSize: w.software.BlockSize, builder: b}}
	if err = w.execute(ctx, "checking", p.run); err == nil {
		p.trace, err = b.Finish()
	}
	if err != nil {
		return p, err
	}
	for i := range p.trace.Launches {
		p.footprints = append(p.footprints, p.trace.Footprint(&p.trace.Launches[i]))
		p.footprints[i].Mark(&p.written, trace.Stores, nil, math.MaxInt64)
	}
	return p, nil
}

func linesOf(b *ptx.Buffer) (first, count uint32) {
	return uint32(b.TraceAddress() / trace.LineBytes), uint32((len(b.Data) + trace.LineBytes - 1) / trace.LineBytes)
}

// plan returns, for each step of the backlog, the blocks that a sample depends on, and their work.
func (p *partialRun) plan(s sample) (blocks [][]int, work int64) {
	var needed trace.SectorSet
	for name, lines := range s {
		first, _ := linesOf(p.memory[name].held)
		for _, line := range lines {
			needed.Add(trace.NewLine(first+line.Number(), line.Sectors()))
		}
	}
	blocks = make([][]int, len(p.backlog.steps))
	for i, step := range slices.Backward(p.backlog.steps) {
		if step.launch == nil {
			if step.host.from != nil {
				first, count := linesOf(step.host.from)
				for line := range count {
					needed.Add(trace.NewLine(first+line, 1<<trace.SectorsPerLine-1))
				}
			}
			continue
		}
		f, l := p.footprints[step.index], &p.trace.Launches[step.index]
		if blocks[i] = f.Writers(&needed); blocks[i] != nil {
			blocks[i] = withTheirClusters(step.launch, blocks[i])
			f.Mark(&needed, trace.Loads, blocks[i], math.MaxInt64)
			f.Mark(&needed, trace.Constants, blocks[i], math.MaxInt64)
		}
		for _, index := range blocks[i] {
			counts := p.trace.BlockCounts(l, index)
			work += counts.Instructions + counts.TensorWork/affine.TensorWorkPerInstruction
		}
	}
	return blocks, work
}

// withTheirClusters adds to some blocks those that may load their data for them.
func withTheirClusters(l *ptx.Launch, blocks []int) (all []int) {
	for _, block := range blocks {
		all = append(all, l.ClusterOf(block)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// compute gives a sample its final values. All else in the buffers is then meaningless.
func (p *partialRun) compute(ctx context.Context, s sample) error {
	blocks, _ := p.plan(s)
	for i, step := range p.backlog.steps {
		if step.launch == nil || blocks[i] != nil {
			if err := p.performDeferred(ctx, step, blocks[i]); err != nil {
				return err
			}
		}
	}
	return nil
}
