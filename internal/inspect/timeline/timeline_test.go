package timeline_test

import (
	"bytes"
	"encoding/json"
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

// record simulates a kernel on a chip with dual issue, and reads its timeline back.
func record(t *testing.T, window timeline.Window) ([]event, *timeline.Writer, simcore.Result, *profile.Profile) {
	t.Helper()
	chip, err := preset.Load("k40")
	if err != nil {
		t.Fatal(err)
	}
	w, err := workload.Load("testdata/mixed.yaml", "")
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
	events, _, result, sites := record(t, timeline.Window{Issues: 1 << 30})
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
		if e.Cat == "issue" {
			e.Name = simcore.WarpSelected.String()
			issues++
		}
		cycles[e.Name] += e.Dur
	}
	if issues != result.WarpInstructions {
		t.Errorf("%d issues, want %d", issues, result.WarpInstructions)
	}
	for reason := range simcore.WarpDrain { // which follows the last issue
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
	events, writer, _, _ := record(t, timeline.Window{From: 2000, Issues: 10})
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
