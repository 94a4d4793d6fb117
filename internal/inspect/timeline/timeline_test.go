package timeline_test

import (
	"bytes"
	"encoding/json"
	"math"
	"testing"

	"github.com/smfarm/smfarm/internal/inspect/profile"
	"github.com/smfarm/smfarm/internal/inspect/timeline"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

type event struct {
	Ph, Name, Cat     string
	Pid, Tid, TS, Dur int64
}

// A subject is a workload's variant on a chip.
type subject struct {
	workload, variant, chip string
	tensorPool              int
}

var dualIssue = subject{workload: "testdata/mixed.yaml", chip: "k40"}

// record simulates a subject, and reads its timeline back.
func record(t *testing.T, s subject, window timeline.Window) ([]event, *timeline.Writer, simcore.Result, *profile.Profile) {
	t.Helper()
	chip, err := preset.Load(s.chip)
	if err != nil {
		t.Fatal(err)
	}
	chip.Config.TensorPool = s.tensorPool
	w, err := workload.Load(s.workload, "")
	if err == nil {
		w, err = w.With(workload.Software{Variant: s.variant})
	}
	if err != nil {
		t.Fatal(err)
	}
	trace, err := w.Trace(t.Context(), chip.Config)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	var sites profile.Profile
	writer := timeline.NewWriter(&out, window)
	observer := writer.Observer()
	observer.Issue = func(issue *simcore.Issue) {
		writer.Observer().Issue(issue)
		sites.Add(issue)
	}
	result, err := observer.Run(t.Context(), chip.Config, trace)
	if err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	var file struct{ TraceEvents []event }
	if err := json.Unmarshal(out.Bytes(), &file); err != nil {
		t.Fatal(err)
	}
	return file.TraceEvents, writer, result, &sites
}

func TestSlicesAccountForEveryWarpCycleAndNeverOverlap(t *testing.T) {
	t.Run("dual issue", func(t *testing.T) { checkSlices(t, dualIssue) })
	t.Run("asynchronous units", func(t *testing.T) { checkSlices(t, subject{"hopper_gemm", "small", "h100", 0}) })
	t.Run("pooled tensor units", func(t *testing.T) { checkSlices(t, subject{"hopper_gemm", "small", "h100", 8}) })
}

func checkSlices(t *testing.T, s subject) {
	t.Helper()
	events, _, result, sites := record(t, s, timeline.Window{Issues: 1 << 30})
	cycles, freeFrom, issues := map[string]int64{}, map[[2]int64]int64{}, int64(0)
	for _, e := range events {
		if e.Ph != "X" {
			continue
		}
		if e.Dur == 0 { // the second of a dual issue, drawn inside the first
			e.TS++
		}
		track := [2]int64{e.Pid, e.Tid}
		if e.TS < freeFrom[track] || e.TS+e.Dur > result.Cycles {
			t.Fatalf("%+v overlaps the slice before, or passes the end", e)
		}
		freeFrom[track] = e.TS + e.Dur
		switch e.Cat {
		case "issue":
			e.Name = simcore.WarpSelected.String()
			issues++
		case "product", "copy":
			e.Name = e.Cat
		}
		cycles[e.Name] += e.Dur
	}
	if issues != result.WarpInstructions {
		t.Errorf("%d issues, want %d", issues, result.WarpInstructions)
	}
	tensorCycles := result.Utilization.Tensor * float64(result.Cycles) * float64(max(s.tensorPool, 4))
	copyCycles := result.Utilization.Copy * float64(result.Cycles)
	if math.Abs(float64(cycles["product"])-tensorCycles) > 1 || float64(cycles["copy"]+1) < copyCycles || (cycles["copy"] > 0) != (s.chip == "h100") {
		t.Errorf("%d cycles of products and %d of copies, want %.0f and at least %.0f", cycles["product"], cycles["copy"], tensorCycles, copyCycles)
	}
	for reason := range simcore.WarpStall(len(result.WarpStalls)) {
		if reason == simcore.WarpDrain { // which follows the last issue
			continue
		}
		var profiled int64
		for _, line := range sites.Lines() {
			profiled += line.WarpStalls[reason]
		}
		if want := result.WarpStalls[reason]; cycles[reason.String()] != want || profiled != want {
			t.Errorf("%s: %d cycles in the timeline and %d in the profile, want %d", reason, cycles[reason.String()], profiled, want)
		}
	}
}

func TestWindowBoundsTheFile(t *testing.T) {
	events, writer, _, _ := record(t, dualIssue, timeline.Window{From: 2000, Issues: 10})
	end, cut := writer.Cut()
	issues := 0
	for _, e := range events {
		if e.Cat == "issue" && e.TS >= 2000 && e.TS <= end+1 {
			issues++
		}
	}
	if !cut || issues != 10 || len(events) > 100 {
		t.Errorf("%d events with %d issues in the window; cut: %v", len(events), issues, cut)
	}
}
