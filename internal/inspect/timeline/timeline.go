// Package timeline writes a simulation as a trace for Perfetto, in Chrome's
// JSON trace format: a track for each warp slot, grouped by scheduler, and a
// slice for each issue and each stall. The asynchronous units have tracks of their
// own. One microsecond stands for one cycle.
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
	busyUntil map[track]int64 // of the asynchronous units
}

// A track is a thread of a process, both counted from 1 because Perfetto takes number 0 for the
// idle task. A scheduler is a process, whose threads are its warp slots and then its tensor units.
type track struct{ process, thread int }

// These are beyond any scheduler and any warp slot.
const (
	copyProcess     = 1000
	firstUnitThread = 1000
)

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
	return &Writer{out: out, window: window, cutAt: -1, named: map[track]bool{}, busyUntil: map[track]int64{}}
}

// Observer returns what feeds the writer.
func (w *Writer) Observer() simcore.Observer {
	return simcore.Observer{Issue: w.addIssue, Operation: w.addOperation}
}

func (w *Writer) addIssue(issue *simcore.Issue) {
	cycle := issue.Cycle
	if cycle < w.window.From || w.cutAt >= 0 {
		return
	}
	if w.written++; w.written > w.window.Issues {
		w.cutAt = cycle
		return
	}
	t := track{issue.Scheduler + 1, issue.Slot + 1}
	w.nameTrack(t)

	// The second instruction of a dual issue has no cycle of its own.
	issueCycles := issue.Stalls[simcore.WarpSelected]
	slice := event{Phase: "X", Category: "stall", Process: t.process, Thread: t.thread}
	slice.Start = cycle - (issue.Stalls.Total() - issueCycles)
	stall := func(reason simcore.WarpStall) {
		if cycles := issue.Stalls[reason]; cycles > 0 {
			slice.Name, slice.Duration = reason.String(), cycles
			w.write(slice)
			slice.Start += cycles
		}
	}
	stall(simcore.WarpGMMA)
	for reason := range simcore.WarpSelected {
		stall(reason)
	}
	slice.Category, slice.Name, slice.Duration = "issue", issue.Instruction.Text, issueCycles
	slice.Args = originOf(issue.Kernel, issue.Block, issue.Warp, &issue.Instruction)
	w.write(slice)
}

func (w *Writer) addOperation(o *simcore.Operation) {
	if o.End <= w.window.From || w.cutAt >= 0 {
		return
	}
	t, category := track{o.Scheduler + 1, firstUnitThread}, "product"
	if o.Copy {
		t.process, category = copyProcess, "copy"
	}
	for w.busyUntil[t] > o.Start { // a scheduler can use several units of a pool at once
		t.thread++
	}
	w.busyUntil[t] = o.End
	w.nameTrack(t)
	w.write(event{
		Phase: "X", Category: category, Name: o.Instruction.Text, Process: t.process, Thread: t.thread,
		Start: o.Start, Duration: o.End - o.Start, Args: originOf(o.Kernel, o.Block, o.Warp, &o.Instruction),
	})
}

func originOf(kernel string, block, warp int, inst *simcore.Instruction) *arguments {
	return &arguments{Warp: fmt.Sprintf("%s, block %d, warp %d", kernel, block, warp), Source: fmt.Sprintf("%s:%d", inst.File, inst.Line)}
}

func (w *Writer) nameTrack(t track) {
	if w.named[t] {
		return
	}
	w.named[t] = true
	process, thread := fmt.Sprint("scheduler ", t.process-1), fmt.Sprint("warp slot ", t.thread-1)
	switch {
	case t.process == copyProcess:
		process, thread = "SM", "copy engine"
	case t.thread >= firstUnitThread:
		thread = "tensor unit"
	}
	w.write(event{Phase: "M", Name: "process_name", Process: t.process, Thread: t.thread, Args: &arguments{Name: process}})
	w.write(event{Phase: "M", Name: "thread_name", Process: t.process, Thread: t.thread, Args: &arguments{Name: thread}})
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
