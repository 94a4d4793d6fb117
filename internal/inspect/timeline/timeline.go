// Package timeline writes a simulation as a trace for Perfetto, in Chrome's
// JSON trace format: a track for each warp slot, grouped by scheduler, and a
// slice for each issue and each stall. One microsecond stands for one cycle.
package timeline

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/smfarm/smfarm/simcore"
)

// A Window is the part of a simulation that is written.
type Window struct {
	From   int64 // the first cycle
	Issues int64 // the most issues from then on
}

// A Writer streams the issues that it is given.
type Writer struct {
	out       *bufio.Writer
	window    Window
	written   int64
	cutAt     int64
	separator string
	named     map[track]bool
}

type track struct{ scheduler, slot int }

// An event's process is a scheduler and its thread a warp slot, both counted
// from 1 because Perfetto takes number 0 for the idle task.
type event struct {
	Phase    string     `json:"ph"`
	Name     string     `json:"name"`
	Category string     `json:"cat,omitempty"`
	Process  int        `json:"pid"`
	Thread   int        `json:"tid"`
	Start    int64      `json:"ts"`
	Duration int64      `json:"dur"`
	Args     *arguments `json:"args,omitempty"`
}

type arguments struct {
	Name   string `json:"name,omitempty"` // of a track
	Warp   string `json:"warp,omitempty"`
	Source string `json:"source,omitempty"`
}

// NewWriter starts a trace, which Close ends.
func NewWriter(w io.Writer, window Window) *Writer {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, `{"otherData":{"unit":"1 us is 1 cycle"},"traceEvents":[`)
	return &Writer{out: out, window: window, cutAt: -1, named: map[track]bool{}}
}

// Add is an observer for [simcore.Observe].
func (w *Writer) Add(issue *simcore.Issue) {
	cycle := issue.Cycle
	if cycle < w.window.From || w.cutAt >= 0 {
		return
	}
	if w.written++; w.written > w.window.Issues {
		w.cutAt = cycle
		return
	}
	w.nameTrack(track{issue.Scheduler, issue.Slot})

	// The second instruction of a dual issue has no cycle of its own.
	issueCycles := issue.Stalls[simcore.WarpSelected]
	slice := event{Phase: "X", Category: "stall", Process: issue.Scheduler + 1, Thread: issue.Slot + 1}
	slice.Start = cycle - (issue.Stalls.Total() - issueCycles)
	for i, cycles := range issue.Stalls {
		if reason := simcore.WarpStall(i); cycles > 0 && reason != simcore.WarpSelected {
			slice.Name, slice.Duration = reason.String(), cycles
			w.write(slice)
			slice.Start += cycles
		}
	}
	slice.Category, slice.Name, slice.Duration = "issue", issue.Instruction.Text, issueCycles
	slice.Args = &arguments{
		Warp:   fmt.Sprintf("%s, block %d, warp %d", issue.Kernel, issue.Block, issue.Warp),
		Source: fmt.Sprintf("%s:%d", issue.Instruction.File, issue.Instruction.Line),
	}
	w.write(slice)
}

func (w *Writer) nameTrack(t track) {
	name := func(kind, name string) {
		w.write(event{Phase: "M", Name: kind, Process: t.scheduler + 1, Thread: t.slot + 1, Args: &arguments{Name: name}})
	}
	if !w.named[t] {
		w.named[t] = true
		name("process_name", fmt.Sprint("scheduler ", t.scheduler))
		name("thread_name", fmt.Sprint("warp slot ", t.slot))
	}
}

// write leaves errors to Close: a bufio.Writer keeps its first.
func (w *Writer) write(e event) {
	text, _ := json.Marshal(e) // strings and integers always encode
	fmt.Fprintf(w.out, "%s%s", w.separator, text)
	w.separator = ",\n"
}

// Cut reports whether the window filled up, and the cycle of the first issue left out.
func (w *Writer) Cut() (cycle int64, cut bool) { return w.cutAt, w.cutAt >= 0 }

// Close ends the trace. It does not close the underlying writer.
func (w *Writer) Close() error {
	fmt.Fprintln(w.out, "\n]}")
	return w.out.Flush()
}
