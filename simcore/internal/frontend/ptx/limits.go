package ptx

import (
	"cmp"
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// Limits bound a launch, so that an endless loop or an absurd grid ends soon with a message.
// Zero stands for the default.
type Limits struct {
	// BlockInstructions bounds the warp instructions of one block, or together those of blocks that
	// wait for each other. An instruction that is slow to execute or large to record counts as several.
	BlockInstructions int64
	// LaunchInstructions bounds the warp instructions of the whole grid.
	LaunchInstructions int64
	// AdmitTrace, if not nil, may refuse the size in bytes that the trace has or is heading for.
	AdmitTrace func(bytes int64) error
}

// The default limits.
const (
	DefaultBlockInstructions  = 100_000_000
	DefaultLaunchInstructions = 2_000_000_000
)

// Fixed limits, each far above what a GPU allows.
const (
	maxBlockThreads  = 1 << 13
	maxParamBytes    = 1 << 20
	maxSharedBytes   = 1 << 24
	maxLocalBytes    = 1 << 20 // of a thread, over all its calls
	maxVariableBytes = 1 << 30 // of a device's global and constant variables
	maxHeapBytes     = 1 << 28 // that kernels allocate
	maxStateBytes    = 1 << 29 // registers, local and shared memory of the blocks under way
	maxCallDepth     = 1 << 13
	maxBuffers       = 1 << 22
	maxResidentWarps = 1 << 14
)

// What instructions count as, against BlockInstructions. A plain one counts as 1.
const (
	accessCost   = 3
	slowCost     = 8
	syscallCost  = 128 // of each lane
	bytesPerCost = 6   // of a log
)

// forecastAfter is how many instructions make a fair sample of a grid's blocks.
const forecastAfter = 20_000_000

func (l Limits) orDefaults() Limits {
	return Limits{
		BlockInstructions:  cmp.Or(l.BlockInstructions, DefaultBlockInstructions),
		LaunchInstructions: cmp.Or(l.LaunchInstructions, DefaultLaunchInstructions),
		AdmitTrace:         l.AdmitTrace,
	}
}

func tooLarge(v *syntax.Variable, limit uint64) string {
	return fmt.Sprintf("%s (%d bytes) passes the limit of %d MiB of %s memory; declare a smaller array, or use a buffer",
		v.Name, v.Size(), limit>>20, v.Space)
}

// charge counts a warp's turn against the limit of its block.
func (w *warp) charge(cost int64) {
	if w.log != nil {
		w.log.Spill()
		size := w.log.Bytes()
		cost, w.logBytes = max(cost, (size-w.logBytes)/bytesPerCost), size
	}
	w.block.cluster.cost += cost
	if w.unfinishedCost += cost; w.unfinishedCost > w.Limits.BlockInstructions {
		w.failWarp("is still running at the limit of %d instructions for a block (block_instructions). "+
			"If this is not an endless loop, raise it in the manifest: limits: {block_instructions: %d}",
			w.Limits.BlockInstructions, 4*w.Limits.BlockInstructions)
	}
}

// checkGrid ends a launch that has passed its limit, or at the pace of its first clusters will.
func (m *machine) checkGrid(clustersDone, clusters int) {
	done, total := clustersDone*m.geometry.ClusterBlocks(), clusters*m.geometry.ClusterBlocks()
	ahead := 1.0
	if m.counts.Warp+int64(done) >= forecastAfter {
		ahead = float64(total) / float64(done)
	}
	if expected := max(ahead*float64(m.counts.Warp), float64(total)*float64(m.warpsPerBlock)); expected > float64(m.Limits.LaunchInstructions) {
		m.fail(m.Entry.Line, "%d blocks of kernel %s would pass the limit of %d warp instructions for a launch (launch_instructions). "+
			"Run a smaller grid, or raise it in the manifest: limits: {launch_instructions: %.0f}",
			total, m.Entry.Name, m.Limits.LaunchInstructions, 2*expected)
	}
	if m.Trace == nil || m.Limits.AdmitTrace == nil {
		return
	}
	size := m.Trace.Builder().Bytes()
	if done == 0 {
		m.earlierTrace = size
	}
	if err := m.Limits.AdmitTrace(m.earlierTrace + int64(ahead*float64(size-m.earlierTrace))); err != nil {
		m.fail(m.Entry.Line, "with %d blocks of kernel %s, %v", total, m.Entry.Name, err)
	}
}

// reserve counts memory that threads are about to take, and reports whether they may.
func (m *machine) reserve(bytes int) bool {
	if m.stateBytes += bytes; m.stateBytes > maxStateBytes {
		m.fail(m.Entry.Line, "the running threads of kernel %s pass the limit of %d MiB for registers, stacks and shared memory; "+
			"use smaller blocks or shallower recursion", m.Entry.Name, maxStateBytes>>20)
	}
	return m.err == nil
}
