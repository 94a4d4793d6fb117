package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/designtable"
	"github.com/smfarm/smfarm/store"
)

// printConclusion prints what a finished campaign found: its best designs, and the summary.
func (s *session) printConclusion(ctx context.Context, revision store.Revision) error {
	progress, err := s.db.Progress(ctx, revision.ID)
	if err != nil {
		return err
	}
	s.notef("%s simulations: %s", count(progress.Done), outcomes(&progress))
	failures, err := s.db.Failures(ctx, revision.ID)
	if err != nil {
		return err
	}
	for _, f := range failures {
		s.warnf("%s of %s failed: %s", count(f.Count), printable(f.Workload), printable(f.Reason))
	}
	if len(failures) > 0 {
		s.notef("%s simulates the failed rows again", commandLine("retry", revision.Campaign))
	}
	c, err := s.open(ctx, revision)
	if err != nil {
		return err
	}
	findings, err := c.Findings(ctx)
	if err != nil || findings == nil { // a retry has just reopened it
		return err
	}
	if err := s.printBest(ctx, c, findings, progress.Designs); err != nil {
		return err
	}
	for _, note := range findings.Notes() {
		s.printf("%s\n", printable(note))
	}
	s.notef("%s lists every design", commandLine("designs", revision.Campaign))
	return nil
}

func (s *session) printBest(ctx context.Context, c *campaign.Campaign, findings *campaign.Conclusion, designs int64) error {
	best, err := c.Numbered(ctx, findings.Best...)
	if err != nil || len(best) == 0 {
		return err
	}
	rows, err := designtable.New(ctx, c)
	if err != nil {
		return err
	}
	var held strings.Builder
	for _, setting := range findings.Held {
		fmt.Fprintf(&held, " at %s=%s", setting.Name, setting.Value)
	}
	s.printf("Best designs: %s of %s%s. Speed-up is over %s.\n\n",
		count(len(best)), count(designs), held.String(), printable(c.Plan.Preset))
	t := newTable(s.stdout, rows.BriefNames()...)
	for i := range best {
		t.row(rows.Brief(rows.Row(&best[i]), number)...)
	}
	if err := t.flush(); err != nil {
		return err
	}
	s.printf("\n")
	var warned caveats
	return c.EachResultOf(ctx, []int64{findings.KneeNumber}, func(r *campaign.Result) error {
		r.Estimated = false // the summary says which figures are estimates
		warned.check(s.app, fmt.Sprint("design ", r.Number), &r.Record)
		return nil
	})
}
