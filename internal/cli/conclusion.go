package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// shownFront is the most designs that run and watch end with.
const shownFront = 16

// printConclusion prints what a finished campaign found: its front, its knee and why that wins.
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
	view, err := s.newDesignView(ctx, c)
	if err != nil {
		return err
	}
	front, err := c.Front(ctx)
	if err != nil {
		return err
	}
	if len(front) == 0 {
		return s.explainEmptyFront(ctx, c)
	}
	slices.SortStableFunc(front, func(a, b campaign.Design) int {
		return cmp.Or(cmp.Compare(b.Speedup, a.Speedup), cmp.Compare(a.ChipAreaMM2, b.ChipAreaMM2))
	})
	thinned := ""
	if len(front) > shownFront {
		thinned = ", thinned here"
	}
	s.printf("Best designs: the Pareto front holds %s of %s%s. Speed-up is over %s.\n\n",
		count(len(front)), count(progress.Designs), thinned, printable(c.Plan.Preset))
	t := view.newTable(s.stdout)
	for i := range front {
		// A long front is thinned evenly, keeping its ends and its knee.
		step := func(i int) int { return i * (shownFront - 1) / max(len(front)-1, 1) }
		if i == 0 || front[i].Knee || step(i) != step(i-1) {
			t.row(view.cells(view.row(&front[i]))...)
		}
	}
	if err := t.flush(); err != nil {
		return err
	}
	s.printf("\n")
	if knee := slices.IndexFunc(front, func(d campaign.Design) bool { return d.Knee }); knee >= 0 {
		if err := s.explainKnee(ctx, c, &front[knee], &front[0]); err != nil {
			return err
		}
	}
	for _, note := range view.notes {
		s.printf("%s\n", printable(note))
	}
	s.notef("%s lists every design", commandLine("designs", revision.Campaign))
	return nil
}

func (s *session) explainEmptyFront(ctx context.Context, c *campaign.Campaign) error {
	first, err := c.Designs(ctx, store.Span{From: 1, To: 2})
	for _, d := range first {
		s.printf("No design can be ranked. The first is %s: %s\n", d.Status, printable(d.Reason))
	}
	return err
}

// ownObjectives words the objectives if speed, area and energy do not tell the whole story.
func ownObjectives(objectives []sweep.Objective) string {
	aims, usual := make([]string, len(objectives)), true
	for i, o := range objectives {
		aims[i] = "low " + o.Expr.String()
		if o.Maximize {
			aims[i] = "high " + o.Expr.String()
		}
		usual = usual && slices.Contains([]string{"high speedup", "low area_mm2", "low chip_area_mm2", "low energy_j"}, aims[i])
	}
	if usual {
		return ""
	}
	return "it comes closest to " + printable(strings.Join(aims, " with ")) + "; "
}

// explainKnee names the knee and sets it against the fastest design, or against the preset if it is the fastest.
func (s *session) explainKnee(ctx context.Context, c *campaign.Campaign, knee, fastest *campaign.Design) error {
	rival, rivalName := *fastest, "the fastest design"
	if knee.Number == fastest.Number {
		base, err := c.Designs(ctx, store.Span{From: 0, To: 1})
		if err != nil {
			return err
		}
		rival, rivalName = base[0], printable(c.Plan.Preset)
	}
	// Each design's stalls, as shares of its scheduler cycles, averaged over the scenarios.
	shares := map[int64]*[len(simcore.Stalls{})]float64{knee.Number: {}, rival.Number: {}}
	var warned caveats
	err := c.EachResultOf(ctx, []int64{knee.Number, rival.Number}, func(r *campaign.Result) error {
		warned.check(s.app, fmt.Sprint("design ", r.Number), &r.Record)
		for stall, cycles := range r.Stalls {
			shares[r.Number][stall] += float64(cycles) / float64(max(r.Stalls.Total(), 1)) / float64(c.Scenarios())
		}
		return nil
	})
	if err != nil {
		return err
	}
	ours, theirs := shares[knee.Number], shares[rival.Number]
	saved := simcore.Issued + 1
	for stall := saved; int(stall) < len(ours); stall++ {
		if theirs[stall]-ours[stall] > theirs[saved]-ours[saved] {
			saved = stall
		}
	}

	var settings []string
	values := c.Plan.Design(knee.Design).Values
	for i, column := range c.Plan.Columns() {
		if !c.Plan.Implied(column) {
			settings = append(settings, column+"="+values[i].String())
		}
	}
	s.printf("Knee: design %d, %s\n", knee.Number, printable(cmp.Or(strings.Join(settings, " "), "the only one")))
	why := fmt.Sprintf("Why it wins: %sit has %.0f%% of the speed of %s on %.0f%% of its area and %.0f%% of its energy",
		ownObjectives(c.Plan.Objectives), 100*knee.Speedup/rival.Speedup, rivalName, 100*knee.ChipAreaMM2/rival.ChipAreaMM2, 100*knee.EnergyJ/rival.EnergyJ)
	if theirs[saved]-ours[saved] >= 0.01 {
		why += fmt.Sprintf(", and its schedulers lose %.0f%% of their cycles to %s stalls, against %.0f%%", 100*ours[saved], saved, 100*theirs[saved])
	}
	s.printf("%s.\n", why)
	return nil
}
