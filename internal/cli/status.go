package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/store"
)

// status is the output of `status --json`.
type status struct {
	store.Progress
	Waiting  string          `json:"waiting"` // why nothing moves, or ""
	Workers  []store.Worker  `json:"workers"`
	Failures []store.Failure `json:"failures"`
	Notes    []string        `json:"notes"`
}

func newStatusCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status NAME",
		Short: "Show a campaign's counts, its workers, and why nothing moves",
		Example: `  smfarm status quickstart
  smfarm status quickstart --json`,
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	addRevisionFlag(cmd)
	return a.onCampaign(cmd, func(ctx context.Context, s *session, revision store.Revision) error {
		st, err := s.status(ctx, revision.ID)
		if err != nil {
			return err
		}
		if st.Failures, err = s.db.Failures(ctx, revision.ID); err != nil {
			return err
		}
		findings, err := campaign.Findings(ctx, s.db, revision.ID)
		if err != nil {
			return err
		}
		if findings != nil {
			st.Notes = append(st.Notes, findings.Notes()...)
		}
		if asJSON {
			return a.printJSON(st)
		}
		return a.printStatus(&st)
	})
}

// status returns a revision's counts, the workers, and why nothing moves.
func (s *session) status(ctx context.Context, id store.RevisionID) (st status, err error) {
	if st.Progress, err = s.db.Progress(ctx, id); err != nil {
		return st, err
	}
	st.Workers, err = s.db.Workers(ctx)
	st.Waiting, st.Notes = whyWaiting(&st.Progress, st.Workers), []string{}
	return st, err
}

func whyWaiting(p *store.Progress, workers []store.Worker) string {
	switch {
	case p.State == store.Paused || p.State == store.Cancelled:
		return fmt.Sprintf("%s; %s continues it", p.State, commandLine("resume", p.Name))
	case p.State != store.Running:
		return ""
	case len(workers) == 0:
		return "no worker is running; start one with `smfarm up`, `smfarm worker` or `smfarm run`"
	}
	why := fmt.Sprintf("no worker has model version %s; %s on a worker's machine starts a revision under its version",
		p.ModelVersion, commandLine("resume", p.Name))
	for _, w := range workers {
		if w.ModelVersion == p.ModelVersion {
			if why = w.Problem; why == "" {
				break
			}
		}
	}
	return why
}

func (a *app) printStatus(st *status) error {
	t := newTable(a.stdout)
	t.row("campaign", fmt.Sprintf("%s (revision %d, model version %s)", st.Name, st.Revision, st.ModelVersion))
	t.row("state", string(st.State))
	if st.Waiting != "" {
		t.row("waiting", st.Waiting)
	}
	t.row("total", fmt.Sprintf("%s simulations of %s designs", count(st.Total), count(st.Designs)))
	t.row("done", fmt.Sprintf("%s: %s", count(st.Done), outcomes(&st.Progress)))
	t.row("pending", count(st.Pending))
	if st.SecondsLeft != nil && st.Waiting == "" {
		t.row("rate", fmt.Sprintf("%s a second, %s left", number(st.Rate), duration(*st.SecondsLeft)))
	}
	for _, f := range st.Failures {
		t.row("failed", fmt.Sprintf("%s of %s: %s", count(f.Count), f.Workload, f.Reason))
	}
	for _, note := range st.Notes {
		t.row("note", note)
	}
	if err := t.flush(); err != nil || len(st.Workers) == 0 {
		return err
	}
	a.printf("\n")
	t = newTable(a.stdout, "worker", "model", "processors", "rate", "problem")
	for _, w := range st.Workers {
		t.row(w.ID, w.ModelVersion, count(w.Processors), number(w.Rate)+"/s", w.Problem)
	}
	return t.flush()
}

// outcomes splits the rows that are done.
func outcomes(p *store.Progress) string {
	return fmt.Sprintf("%s ok, %s infeasible, %s failed; %s reused", count(p.OK), count(p.Infeasible), count(p.Failed), count(p.Reused))
}

// duration formats a rough time.
func duration(seconds float64) string {
	const day = 24 * 60 * 60
	if seconds >= 2*day {
		return number(seconds/day) + " days"
	}
	return (time.Duration(max(seconds+0.5, 1)) * time.Second).String()
}
