package workflows_test

import (
	"compress/gzip"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"github.com/smfarm/smfarm/workflows"
)

// TestReplay fails if a change would trip a workflow that an earlier release began.
// Guard such a change with workflow.GetVersion, keep these histories, and add new ones:
//
//	SMFARM_RECORD=v2 go test ./internal/farm -run Histories
func TestReplay(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join("testdata", "*.json.gz"))
	if len(paths) == 0 {
		t.Fatal("no recorded histories", err)
	}
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflow(workflows.Campaign)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := os.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			text, err := gzip.NewReader(file)
			if err != nil {
				t.Fatal(err)
			}
			history, err := client.HistoryFromJSON(text, client.HistoryJSONOptions{})
			if err == nil {
				err = replayer.ReplayWorkflowHistory(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}
