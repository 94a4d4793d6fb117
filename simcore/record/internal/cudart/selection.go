package cudart

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/record/internal/recording"
)

// Selection says which launches are recorded. The others are executed all the same.
type Selection struct {
	// Kernels holds names, with or without namespace and template arguments, or patterns with * and ?.
	// If it is empty, every kernel is chosen.
	Kernels []string
	// First and Last count from 1 among the launches of those kernels while the profiler is on.
	First, Last int
	// Stop ends the program at its first launch after Last.
	Stop bool
}

func (s *Selection) choosesKernel(symbol string) bool {
	return len(s.Kernels) == 0 || slices.ContainsFunc(s.Kernels, func(pattern string) bool { return matches(pattern, symbol) })
}

func matches(pattern, symbol string) bool {
	s := recording.Demangle(symbol)
	qualified, _, _ := strings.Cut(s.Title, "<")
	return slices.ContainsFunc([]string{s.Base, qualified, s.Title, symbol}, func(name string) bool {
		matched, _ := path.Match(pattern, name) // a bad pattern may still be the name itself
		return matched || name == pattern
	})
}

// selector follows the program's profiler calls, and counts the launches that they let through.
type selector struct {
	recorder            *recording.Recorder
	profilerCalled, off bool
	candidates          int
	stopIsDelayed       bool
	// heapIsUnrecorded says that a launch outside the recording may have changed the device's heap.
	heapIsUnrecorded bool
}

// Candidates returns how many launches the kernels' names and the profiler calls have let through.
func (r *Runtime) Candidates() int { return r.candidates }

// Launches returns how many kernels the program has launched.
func (r *Runtime) Launches() int { return r.launches }

// isRecording reports whether the chosen launches have begun and not ended.
func (r *Runtime) isRecording() bool {
	return !r.off && r.candidates >= r.Selection.First && r.candidates < r.Selection.Last
}

// chooseLaunch counts a launch, and reports whether to record it.
func (r *Runtime) chooseLaunch(k *kernel) (bool, error) {
	if r.launches == 1 {
		if err := r.checkNames(); err != nil {
			return false, err
		}
	}
	if r.Selection.Stop && r.candidates >= r.Selection.Last {
		if r.profilerCalled || !r.program.Calls("cudaProfilerStart") {
			r.launches--
			return false, ErrStopped
		}
		if !r.stopIsDelayed {
			r.Warn("the program goes on despite --stop: it may yet call cudaProfilerStart, from which launches are counted")
		}
		r.stopIsDelayed = true
	}
	if r.off || !k.chosen {
		return false, nil
	}
	r.candidates++
	return r.candidates >= r.Selection.First && r.candidates <= r.Selection.Last, nil
}

// checkNames refuses a name that none of the program's kernels has.
func (r *Runtime) checkNames() error {
	kernels := slices.Collect(maps.Values(r.kernels))
	for _, pattern := range r.Selection.Kernels {
		if slices.ContainsFunc(kernels, func(k *kernel) bool { return matches(pattern, k.symbol) }) {
			continue
		}
		var names []string
		for _, k := range kernels {
			names = append(names, recording.Demangle(k.symbol).Base)
		}
		slices.Sort(names)
		return input.Pos{}.Wrap(input.Unknown("kernel", pattern, slices.Compact(names)))
	}
	return nil
}

// profilerStart starts the recording anew if it is the program's first profiler call. Until then
// nobody could know that the program would make one.
func (r *Runtime) profilerStart(*call) status {
	isFirst := !r.profilerCalled
	if r.profilerCalled, r.off = true, false; !isFirst || r.candidates == 0 {
		return success
	}
	if err := r.recorder.Discard(); err != nil {
		return r.abort(err)
	}
	recorder, err := recording.New(r.Dir, r)
	if err != nil {
		return r.abort(err)
	}
	r.recorder, r.candidates, r.heapIsUnrecorded = recorder, 0, r.device.UsedHeap()
	return success
}

func (r *Runtime) profilerStop(*call) status {
	r.profilerCalled, r.off = true, true
	return success
}
