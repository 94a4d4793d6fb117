package workload

import (
	"context"
	"errors"
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/frontend/affine"
	"github.com/smfarm/smfarm/simcore/internal/frontend/lower"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// noteworthyWork is the executed warp instructions from which a user is told why a launch needed them.
const noteworthyWork = 50_000_000

// recordedKernel is an entry's code on the trace.
type recordedKernel struct {
	*trace.Kernel
	slice        *affine.Kernel
	estimate     lower.Estimate           // of its registers, once it is needed
	isNoted      bool                     // whether the user was told of the estimate
	derived      map[string]derivedLaunch // by shape and arguments, those that depend on nothing else
	unprovenUpTo int                      // blocks of the largest grid that had to be executed
}

// derivedLaunch is what it takes to repeat a launch without deriving it again.
type derivedLaunch struct {
	affine.Result
	index int
	work  int64 // of executing it
}

// launch executes or records one grid. Launches that run together are executed one after another.
func (r *run) launch(ctx context.Context, s *step, first *bool) error {
	g, grid, block, err := r.geometry(s)
	if err != nil || g.GridBlocks == 0 {
		return err
	}
	if err := r.place(&g, 0); err != nil {
		return s.Grid[0].Wrap(err)
	}
	if err := s.entry.Admits(block); err != nil {
		return s.Block[0].Errorf("%w", err)
	}
	l := ptx.Launch{
		Entry: r.machine.entry(s.entry), Grid: grid, Block: block, SharedBytes: g.SharedBytes, Cooperative: s.Cooperative,
		WarpSize: r.warpSize, Progress: func(instructions int64) { r.task.Set(r.instructions+instructions, 0) },
		Limits: r.Limits.ofExecutor(), Output: r.output, Args: make([][]byte, len(s.Args.Value)),
	}
	if err := r.shapeClusters(s, &l, &g); err != nil {
		return err
	}
	for i, p := range l.Entry.Params {
		data, err := r.encode(nil, &s.Args.Value[i])
		if err != nil {
			return fmt.Errorf("%w (argument %d)", err, i+1)
		}
		l.Args[i] = append(data, make([]byte, int(p.Size())-len(data))...)
	}
	if r.builder == nil {
		_, err = r.execute(ctx, l)
		return err
	}
	if first != nil {
		g.Beside, *first = !*first, false
	}
	l.Trace, l.WarpSize = r.recordLaunch(l.Entry, g), r.builder.Shape().WarpSize
	return r.record(ctx, s, l)
}

func (r *run) execute(ctx context.Context, l ptx.Launch) (ptx.Counts, error) {
	counts, err := r.device.Run(ctx, l)
	r.instructions += counts.Warp
	return counts, err
}

// record derives a launch's trace from its slice and puts off its values. Failing that it executes
// every block: only the slice if that is enough, and otherwise all, after the backlog.
func (r *run) record(ctx context.Context, s *step, l ptx.Launch) error {
	k, blocks := r.kernels[l.Entry], volume(l.Grid)
	if r.backlog.isEmpty() && blocks <= k.unprovenUpTo {
		_, err := r.execute(ctx, l)
		return err
	}
	err := r.derive(ctx, k, l)
	if errors.Is(err, affine.ErrStale) {
		if err = r.catchUp(ctx, fmt.Sprintf("in %s, %v", l.Entry.Name, err)); err == nil {
			err = r.derive(ctx, k, l)
		}
	}
	unproven, mustExecute := errors.AsType[*affine.UnprovenError](err)
	if !mustExecute {
		return err
	}
	why := fmt.Sprintf("every block of %s is executed, because %s", l.Entry.Name, unproven.Reason)
	if unproven.Line > 0 {
		why += fmt.Sprintf(" (%s:%d)", s.module.File, unproven.Line)
	}
	if !r.executeAll && unproven.Work+r.backlog.work > quickWork {
		l.Skip = k.slice.Skip()
	}
	if l.Skip == nil {
		k.unprovenUpTo = blocks
		if err := r.catchUp(ctx, why); err != nil {
			return err
		}
	}
	counts, err := r.execute(ctx, l)
	if counts.Warp > noteworthyWork {
		r.builder.Note(why)
	}
	if l.Skip != nil {
		work := counts.Warp + l.Trace.Total.TensorWork/affine.TensorWorkPerInstruction
		l.Skip, l.Trace = nil, nil
		r.backlog.add(deferredStep{launch: &l, index: r.launches - 1, instructions: counts.Warp, written: r.device.Writable()}, work)
	}
	return err
}

func (r *run) derive(ctx context.Context, k *recordedKernel, l ptx.Launch) error {
	if r.executeAll {
		return &affine.UnprovenError{}
	}
	key := fmt.Sprintf("%v %v %v %t %d %x", l.Grid, l.Block, l.Cluster, l.Cooperative, l.SharedBytes, l.Args)
	d, repeats := k.derived[key]
	if repeats {
		l.Trace.Repeat(d.index)
	} else {
		result, err := k.slice.Record(ctx, r.device, affine.Launch{
			Launch: l, IsStale: func(b *ptx.Buffer) bool { return r.backlog.stale[b] },
			Backlog: r.backlog.work, MostBlockInstructions: r.Limits.ofDerivedBlock(),
		})
		if err != nil {
			return err
		}
		if d = (derivedLaunch{result, r.launches - 1, result.Warp + l.Trace.Total.TensorWork/affine.TensorWorkPerInstruction}); !d.DependsOnData {
			k.derived[key] = d
		}
	}
	l.Trace, r.instructions = nil, r.instructions+d.Work
	r.backlog.add(deferredStep{launch: &l, index: r.launches - 1, instructions: d.Warp, written: d.Written}, d.work)
	if len(r.backlog.steps) < longestBacklog {
		return nil
	}
	return r.catchUpIfQuick(ctx)
}

func (r *run) recordLaunch(e *ptx.Entry, g trace.Geometry) *trace.LaunchBuilder {
	k := r.kernels[e]
	if k == nil {
		k = r.newKernel(e, g.Registers)
		r.kernels[e] = k
	}
	if e.Machine != nil {
		g.Registers = e.Machine.Registers
	} else if g.Registers == 0 {
		if k.estimate.Used == 0 {
			_, k.estimate = lower.Compile(e.Functions, e.Code())
		}
		if g.Registers = k.estimate.Used; !k.isNoted {
			k.isNoted = true
			r.builder.Note(fmt.Sprintf("%s is estimated to use %d registers per thread; give registers, from ptxas -v, to be exact", e.Name, g.Registers))
		}
	}
	g.SharedBytes += e.SharedBytes
	return r.builder.Launch(k.Kernel, g)
}

// newKernel adds an entry's code to the trace. Stated is the registers that its first launch gives, or 0.
func (r *run) newKernel(e *ptx.Entry, stated int) *recordedKernel {
	k := &recordedKernel{slice: affine.NewKernel(e), derived: map[string]derivedLaunch{}}
	code := e.Code()
	if e.Machine == nil {
		lower.DropIgnoredSetMaxNReg(e.Function, code, stated)
	}
	var lowering *trace.Lowering
	switch {
	case e.Machine != nil:
		if stated != 0 && stated != e.Machine.Registers && !r.machine.isShipped {
			r.builder.Note(fmt.Sprintf("%s has %d registers per thread as machine code; the manifest's %d are for lowered code", e.Name, e.Machine.Registers, stated))
		}
	case r.builder.Shape().Lowering:
		lowering, k.estimate = lower.Compile(e.Functions, code)
		const spill = "%s needs about %d registers per thread and may have %d; lowering cannot price the spills, which takes the CUDA toolkit's ptxas and nvdisasm"
		if k.estimate.Spills() {
			r.builder.MarkInfeasible(fmt.Sprintf(spill, e.Name, k.estimate.Needed, k.estimate.Used))
		} else if stated != 0 && (lower.Estimate{Used: stated, Needed: k.estimate.Needed}).Spills() {
			r.builder.Note(fmt.Sprintf(spill, e.Name, k.estimate.Needed, stated))
		}
	}
	k.Kernel = r.builder.NewKernel(e.Name, code, lowering)
	return k
}

func estimateRegisters(e *ptx.Entry) int { return lower.Registers(e.Functions, e.Code()) }
