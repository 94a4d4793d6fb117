package workload

import (
	"context"

	"github.com/smfarm/smfarm/internal/input"
	itrace "github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/trace"
)

// record runs the front end, on machine code where that can be had.
func (w *Workload) record(ctx context.Context, key traceKey) (*trace.Trace, error) {
	code, err := w.chooseCode(ctx, key.shape, key.Registers)
	if err != nil {
		return nil, err
	}
	r := w.newRecording(key, code)
	defer func() { r.release() }()
	var failure error
	if code.infeasible == "" {
		failure = w.execute(ctx, "executing", r)
	}
	if code.entries != nil && input.IsBad(failure) && ctx.Err() == nil {
		// If the PTX fails too, the fault is the kernel's, and is better told in the PTX's terms.
		r.release()
		machineFailure := failure
		r = w.newRecording(key, chosenCode{})
		if failure = w.execute(ctx, "executing", r); failure == nil {
			if code, err = w.fallBack(machineFailure); err != nil {
				return nil, err
			}
			r.builder.Note(code.note)
		}
	}
	reason := code.infeasible
	if reason == "" {
		if reason, err = w.judge(ctx, r, failure); err != nil {
			return nil, err
		}
	}
	b := r.builder
	if reason != "" {
		b = itrace.NewBuilder(key.shape)
		b.MarkInfeasible(reason)
	}
	t, err := b.Finish()
	if err != nil {
		return nil, input.Pos{File: w.manifest.at.File}.Wrap(err)
	}
	t.Origin = string(code.kind(w.manifest, key.shape))
	if key.Registers != 0 {
		remedy := needsToolkit
		if code.entries != nil {
			remedy = "ptxas gives it no fewer"
		}
		t = withRegisters(*t, key.Registers, remedy)
	}
	return trace.New(t), nil
}

func (w *Workload) newRecording(key traceKey, code chosenCode) *run {
	r := &run{manifest: w.manifest, blockSize: key.BlockSize, builder: itrace.NewBuilder(key.shape), machine: code.machineCode}
	if code.note != "" {
		r.builder.Note(code.note)
	}
	return r
}
