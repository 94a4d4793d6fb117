package workload

import (
	"context"
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/frontend/lower"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// recordedKernel is an entry's code on the trace.
type recordedKernel struct {
	*trace.Kernel
	estimate int // of its registers, once it is needed
}

// launch executes one grid. Launches that run together are executed one after another.
func (r *run) launch(ctx context.Context, s *step, first *bool) error {
	g, grid, block, err := r.geometry(s)
	if err != nil || g.GridBlocks == 0 {
		return err
	}
	if err := r.place(&g, 1); err != nil {
		return s.Grid[0].Wrap(err)
	}
	if err := s.entry.Admits(block); err != nil {
		return s.Block[0].Errorf("%w", err)
	}
	l := ptx.Launch{
		Entry: s.entry, Grid: grid, Block: block, SharedBytes: g.SharedBytes,
		WarpSize: r.warpSize, Progress: func(instructions int64) { r.task.Set(r.instructions+instructions, 0) },
		Limits: r.Limits.ofExecutor(), Output: r.output, Args: make([][]byte, len(s.Args.Value)),
	}
	for i, p := range s.entry.Params {
		data, err := r.encode(nil, &s.Args.Value[i])
		if err != nil {
			return fmt.Errorf("%w (argument %d)", err, i+1)
		}
		l.Args[i] = append(data, make([]byte, int(p.Size())-len(data))...)
	}
	if r.builder != nil {
		if first != nil {
			g.Beside, *first = !*first, false
		}
		l.Trace = r.recordLaunch(s.entry, g)
	}
	counts, err := r.device.Run(ctx, l)
	r.instructions += counts.Warp
	return err
}

func (r *run) recordLaunch(e *ptx.Entry, g trace.Geometry) *trace.LaunchBuilder {
	k := r.kernels[e]
	if k == nil {
		code := e.Code()
		var lowering *trace.Lowering
		if r.builder.Shape().Lowering {
			lowering = lower.Kernel(e.Functions, code)
		}
		k = &recordedKernel{Kernel: r.builder.NewKernel(e.Name, code, lowering)}
		r.kernels[e] = k
	}
	if g.Registers == 0 {
		if k.estimate == 0 {
			k.estimate = estimateRegisters(e)
			r.builder.Note(fmt.Sprintf("%s is estimated to use %d registers per thread; give registers, from ptxas -v, to be exact", e.Name, k.estimate))
		}
		g.Registers = k.estimate
	}
	g.SharedBytes += e.SharedBytes
	return r.builder.Launch(k.Kernel, g)
}

func estimateRegisters(e *ptx.Entry) int { return lower.Registers(e.Functions, e.Code()) }
