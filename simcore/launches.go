package simcore

import (
	"encoding/json"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// KernelTime is the time of all launches of one kernel. A launch's time runs from the
// end of those before it, so the times of launches in sequence add up to the result's.
type KernelTime struct {
	Kernel string `json:"kernel"`
	Count  int64  `json:"count"`
	Cycles int64  `json:"cycles"`
}

// Launches lists a result's kernels in the order of their first launches. It encodes
// to JSON as that list. It is no slice, so that results can be compared with ==.
type Launches struct {
	encoded string // empty for no kernels
}

// NewLaunches returns the Launches with the given entries.
func NewLaunches(kernels []KernelTime) Launches {
	if len(kernels) == 0 {
		return Launches{}
	}
	encoded, _ := json.Marshal(kernels) // strings and integers always encode
	return Launches{string(encoded)}
}

func launchesOf(t *trace.Trace, cycles []int64) Launches {
	var kernels []KernelTime
	index := map[string]int{}
	for i := range t.Launches {
		name := t.Launches[i].Kernel
		if _, known := index[name]; !known {
			index[name], kernels = len(kernels), append(kernels, KernelTime{Kernel: name})
		}
		kernels[index[name]].Count++
		kernels[index[name]].Cycles += cycles[i]
	}
	return NewLaunches(kernels)
}

// All returns the entries.
func (l Launches) All() (kernels []KernelTime) {
	text, _ := l.MarshalJSON()
	_ = json.Unmarshal(text, &kernels) // NewLaunches wrote it
	return kernels
}

// MarshalJSON encodes the list.
func (l Launches) MarshalJSON() ([]byte, error) {
	if l.encoded == "" {
		return []byte("[]"), nil
	}
	return []byte(l.encoded), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (l *Launches) UnmarshalJSON(data []byte) error {
	var kernels []KernelTime
	err := json.Unmarshal(data, &kernels)
	*l = NewLaunches(kernels)
	return err
}
