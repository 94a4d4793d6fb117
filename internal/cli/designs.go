package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
	"github.com/smfarm/smfarm/store"
)

type designsOptions struct {
	filter
	format   string
	pareto   bool
	asPreset string
}

func newDesignsCommand(a *app) *cobra.Command {
	var o designsOptions
	formats := []string{"table", "csv", "jsonl", "json"}
	cmd := &cobra.Command{
		Use:   "designs NAME",
		Short: "Export a row for each design, scored over all workloads",
		Long: `Designs lists each design's speed-up over the preset, its area and its energy, and
marks the Pareto front. A design that lacks a result on any workload has no
score, and says why.`,
		Example: `  smfarm designs quickstart --pareto
  smfarm designs quickstart --format csv --where 'area_mm2 <= 4 and speedup > 1'
  smfarm designs quickstart --as-preset knee > mine.yaml`,
		PreRunE: func(*cobra.Command, []string) error {
			i, err := input.Choose("format", o.format, formats)
			if err == nil {
				o.format = formats[i]
			}
			return err
		},
	}
	cmd.Flags().StringVar(&o.format, "format", "table", "`table`, csv or jsonl; the last two have every column, at full precision")
	cmd.Flags().BoolVar(&o.pareto, "pareto", false, "keep only the Pareto front")
	cmd.Flags().StringVar(&o.asPreset, "as-preset", "", "print one `design`, given by its number or as knee, as a preset file")
	o.register(cmd)
	addRevisionFlag(cmd)
	return a.onCampaign(cmd, func(ctx context.Context, s *session, revision store.Revision) error {
		c, err := s.open(ctx, revision)
		if err != nil {
			return err
		}
		if revision.State != store.Done {
			if err := c.Score(ctx); err != nil {
				s.warnf("the latest rows are not scored: %v", err)
			}
		}
		if o.asPreset != "" {
			return s.printAsPreset(ctx, c, o.asPreset)
		}
		s.noteUnfinished(revision)
		return s.printDesigns(ctx, c, &o)
	})
}

func (s *session) printDesigns(ctx context.Context, c *campaign.Campaign, o *designsOptions) error {
	view, err := s.newDesignView(ctx, c)
	if err != nil {
		return err
	}
	if err := o.compile(append(view.names(), "excluded")...); err != nil {
		return err
	}
	write, flush := view.writer(s.stdout, o.format)
	return finish(c.EachDesign(ctx, func(d *campaign.Design) error {
		if d.Status == store.Pending || o.pareto && !d.Pareto {
			return nil
		}
		row := view.row(d)
		return o.pass(view.lookup(row), func() error { return write(row) })
	}), flush)
}

func (s *session) printAsPreset(ctx context.Context, c *campaign.Campaign, which string) error {
	var found []campaign.Design
	number, err := strconv.ParseInt(which, 10, 62)
	switch {
	case strings.EqualFold(which, "knee"):
		found, err = c.Front(ctx)
		found = slices.DeleteFunc(found, func(d campaign.Design) bool { return !d.Knee })
	case err != nil || number < 1:
		return input.Errorf("--as-preset takes the number of a design, or knee, and not %q", which)
	default:
		found, err = c.Designs(ctx, store.Span{From: number, To: number + 1})
	}
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return input.Errorf("campaign %q has no design %s", c.Plan.Name, which)
	}
	design := c.Plan.Design(found[0].Design)
	if design.Invalid != "" {
		return input.Errorf("design %s is not valid: %s", which, design.Invalid)
	}
	if design.Software != (workload.Software{}) {
		s.warnf("a preset holds hardware only; pass the design's software axes with --set")
	}
	description := fmt.Sprintf("Design %d of campaign %s", found[0].Number, c.Plan.Name)
	_, err = s.stdout.Write(preset.Preset{Description: description, Config: design.Config}.Marshal())
	return err
}
