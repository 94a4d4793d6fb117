package workload

import (
	"fmt"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// limits end a mistaken workload before it takes the machine. A manifest can raise them. They
// count the work that is done: blocks, trips and buffers that the trace can do without are free.
type limits struct {
	// Warp instructions executed for one block, for one launch, and for one loop that has no count.
	BlockInstructions  int64 `yaml:"block_instructions"`
	LaunchInstructions int64 `yaml:"launch_instructions"`
	LoopInstructions   int64 `yaml:"loop_instructions"`

	Steps     int64 `yaml:"steps"` // launches and other steps, each repetition counted
	BuffersMB int64 `yaml:"buffers_mb"`
	TraceMB   int64 `yaml:"trace_mb"`
}

var defaultLimits = limits{
	BlockInstructions: ptx.DefaultBlockInstructions, LaunchInstructions: ptx.DefaultLaunchInstructions,
	LoopInstructions: 50_000_000, Steps: 100_000, BuffersMB: 1024, TraceMB: 512,
}

const mebibyte = 1 << 20

func (l *limits) ofExecutor() ptx.Limits {
	return ptx.Limits{BlockInstructions: l.BlockInstructions, LaunchInstructions: l.LaunchInstructions, AdmitTrace: l.admitTrace}
}

// admit refuses an amount above a limit. It names the limit, and says how to raise it.
func admit(subject string, amount float64, limit int64, unit, key string) error {
	if amount <= float64(limit) {
		return nil
	}
	return fmt.Errorf("%s the limit of %d %s (%s); raise it in the manifest: limits: {%[4]s: %.0[5]f}", subject, limit, unit, key, 2*amount)
}

// ofDerivedBlock returns the most instructions of a block that is not executed. Its loops cost
// nothing to record, but one that long is more likely endless than meant.
func (l *limits) ofDerivedBlock() int64 {
	if l.BlockInstructions == defaultLimits.BlockInstructions {
		return 1 << 30
	}
	return l.BlockInstructions
}

func (l *limits) admitExecuted(subject string, instructions float64) error {
	return admit(subject, instructions, l.LaunchInstructions, "warp instructions", "launch_instructions")
}

func (l *limits) admitLoop(instructions int64) error {
	return admit("the loop may be endless: it passes", float64(instructions), l.LoopInstructions, "warp instructions", "loop_instructions")
}

func (l *limits) admitSteps(steps int) error {
	return admit("the launches repeat beyond", float64(steps), l.Steps, "steps", "steps")
}

func (l *limits) admitBuffers(bytes float64) error {
	return admit(fmt.Sprintf("buffers of %.0f MiB pass", bytes/mebibyte), bytes/mebibyte, l.BuffersMB, "MiB", "buffers_mb")
}

func (l *limits) admitTrace(bytes int64) error {
	if bytes/mebibyte < l.TraceMB {
		return nil
	}
	return admit("the trace passes", float64(bytes+1)/mebibyte, l.TraceMB, "MiB", "trace_mb")
}
