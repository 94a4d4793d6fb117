package workload

import "fmt"

// limits end a mistaken workload before it takes the machine. A manifest can raise them.
type limits struct {
	Instructions int64 `yaml:"instructions"` // warp instructions over all launches
	BuffersMB    int64 `yaml:"buffers_mb"`
	TraceMB      int64 `yaml:"trace_mb"`
	Steps        int64 `yaml:"steps"` // launches and other steps, each repetition counted
}

var defaultLimits = limits{Instructions: 100_000_000, BuffersMB: 1024, TraceMB: 512, Steps: 100_000}

const mebibyte = 1 << 20

// limitError names the limit that was passed, and says how to raise it.
func limitError(subject string, limit int64, unit, key string) error {
	return fmt.Errorf("%s the limit of %d %s; raise it in the manifest with limits: {%s: %d}", subject, limit, unit, key, 4*limit)
}

// admitGrid refuses at once a launch whose warps could not all be recorded or run one instruction each.
func (l *limits) admitGrid(blocks, warpsPerBlock int, perWarp int64) error {
	if float64(blocks)*float64(warpsPerBlock)*float64(perWarp) > float64(l.Instructions) {
		return limitError(fmt.Sprintf("a grid of %d blocks passes", blocks), l.Instructions, "warp instructions", "instructions")
	}
	return nil
}

func (l *limits) admitBuffers(bytes float64) error {
	if bytes > float64(l.BuffersMB)*mebibyte {
		return limitError(fmt.Sprintf("buffers of %.0f MiB pass", bytes/mebibyte), l.BuffersMB, "MiB", "buffers_mb")
	}
	return nil
}

func (l *limits) admitTrace(bytes int64) error {
	if bytes/mebibyte >= l.TraceMB {
		return limitError("the trace passes", l.TraceMB, "MiB", "trace_mb")
	}
	return nil
}
