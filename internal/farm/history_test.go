package farm

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/smfarm/smfarm/activities"
	"github.com/smfarm/smfarm/store"
	"github.com/smfarm/smfarm/workflows"
)

// TestHistoriesStaySmall drives the workflow with activities that pretend to be a
// thousand slow workers, so that it keeps the most batches in flight.
//
// With SMFARM_RECORD set to a name, it records the histories for the replay test of package workflows.
func TestHistoriesStaySmall(t *testing.T) {
	f := setup(t)
	const designs, workers = 1100, 1000
	recording := os.Getenv("SMFARM_RECORD")
	var covered atomic.Int64
	survey := func(context.Context, store.RevisionID) (activities.Work, error) {
		if from := covered.Load(); from < designs {
			return activities.Work{From: from, To: designs, Scenarios: 1, Workers: workers}, nil
		}
		return activities.Work{}, nil
	}
	simulate := func(ctx context.Context, b activities.Batch) (activities.Report, error) {
		if recording != "" && b.From == 0 {
			for range 12 { // long enough for scores to fall due
				time.Sleep(time.Second)
				activity.RecordHeartbeat(ctx)
			}
		}
		next := b.From + min(b.To-b.From, 1+b.From%7) // some hand a part back
		covered.Add(next - b.From)
		return activities.Report{Next: next, Seconds: 2, Workers: workers, Processors: 2}, nil
	}

	control := worker.New(f.farm.temporal, f.farm.taskQueue(), worker.Options{})
	control.RegisterWorkflow(workflows.Campaign)
	control.RegisterActivityWithOptions(survey, activity.RegisterOptions{Name: activities.SurveyName})
	control.RegisterActivityWithOptions(func(context.Context, store.RevisionID) error { return nil }, activity.RegisterOptions{Name: activities.ScoreName})
	batches := worker.New(f.farm.temporal, activities.BatchQueue(f.farm.taskQueue()), worker.Options{DisableWorkflowWorker: true})
	batches.RegisterActivityWithOptions(simulate, activity.RegisterOptions{Name: activities.SimulateName})

	f.await("the workflow starts", func() bool { return f.farm.Drive(t.Context(), 1) == nil })
	id := f.farm.workflowID(1)
	run := f.farm.temporal.GetWorkflow(t.Context(), id, "").GetRunID()
	for _, w := range []worker.Worker{control, batches} {
		check(t, w.Start())
		t.Cleanup(w.Stop)
	}
	check(t, f.farm.temporal.GetWorkflow(t.Context(), id, run).Get(t.Context(), nil))

	runs := 0
	for ; run != ""; runs++ {
		var h history.History
		for events := f.farm.temporal.GetWorkflowHistory(t.Context(), id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			check(t, err)
			h.Events = append(h.Events, event)
			run = event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
		}
		if t.Logf("%d events", len(h.Events)); len(h.Events) >= 5000 {
			t.Error("the history is too long")
		}
		if recording != "" {
			writeHistory(t, fmt.Sprintf("%s-run%d.json.gz", recording, runs+1), &h)
		}
	}
	if runs < 2 {
		t.Error("the workflow never continued as new")
	}
}

func writeHistory(t *testing.T, name string, h *history.History) {
	t.Helper()
	text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(h)
	check(t, err)
	host, err := os.Hostname()
	check(t, err)
	file, err := os.Create(filepath.Join("..", "..", "workflows", "testdata", name))
	check(t, err)
	packed := gzip.NewWriter(file)
	_, err = strings.NewReplacer("@"+host, "@host", `"`+host+":", `"host:`).WriteString(packed, string(text))
	check(t, errors.Join(err, packed.Close(), file.Close()))
}
