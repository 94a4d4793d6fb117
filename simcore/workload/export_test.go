package workload

import (
	"context"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Record returns a workload's trace with no verdict. With executeAll it takes no shortcut.
func (w *Workload) Record(ctx context.Context, shape trace.Shape, executeAll bool) (*trace.Trace, error) {
	code, err := w.chooseCode(ctx, shape, 0)
	if err != nil {
		return nil, err
	}
	r := &run{manifest: w.manifest, blockSize: w.software.BlockSize, builder: trace.NewBuilder(shape), executeAll: executeAll, machine: code.machineCode}
	defer r.release()
	if err := r.start(ctx); err != nil {
		return nil, err
	}
	return r.builder.Finish()
}

// TreatAllAsLarge has a test's workloads put off every value, and be judged by samples.
func TreatAllAsLarge(t *testing.T) {
	quick, full := quickWork, fullCheckWork
	quickWork, fullCheckWork = 0, 0
	t.Cleanup(func() { quickWork, fullCheckWork = quick, full })
}
