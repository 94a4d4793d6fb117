package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/designtable"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
	"github.com/smfarm/smfarm/store"
)

type designsOptions struct {
	filterFlags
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
	cmd.Flags().StringVar(&o.asPreset, "as-preset", "", "print one `design`, given by its number or as knee for the recommended one, as a preset file")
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
	designs, err := designtable.New(ctx, c)
	if err != nil {
		return err
	}
	filter, err := o.filter(append(designs.Names(), "excluded")...)
	if err != nil {
		return err
	}
	write, flush := designWriter(s.stdout, designs, o.format)
	return filter.Finish(c.EachDesign(ctx, func(d *campaign.Design) error {
		if d.Status == store.Pending || o.pareto && !d.Pareto {
			return nil
		}
		row := designs.Row(d)
		return filter.Pass(designs.Lookup(row), func() error { return write(row) })
	}), flush)
}

// designWriter returns the functions that write rows in a format and end the output.
func designWriter(w io.Writer, designs *designtable.Table, format string) (write func(*designtable.Row) error, flush func() error) {
	switch format {
	case "csv":
		return designs.CSV(w)
	case "table":
		// It lines up a thousand rows at a time, so that a table streams too.
		t, rows := newTable(w, designs.BriefNames()...), 0
		return func(r *designtable.Row) error {
			t.row(designs.Brief(r, number)...)
			if rows++; rows%1000 == 0 {
				return t.flush()
			}
			return nil
		}, t.flush
	default:
		return designs.JSONLines(w)
	}
}

func (s *session) printAsPreset(ctx context.Context, c *campaign.Campaign, which string) error {
	chip, software, err := c.Preset(ctx, which)
	if err != nil {
		return err
	}
	if software != (workload.Software{}) {
		s.warnf("a preset holds hardware only; pass the design's software axes with --set")
	}
	_, err = s.stdout.Write(chip.Marshal())
	return err
}
