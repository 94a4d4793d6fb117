package cli

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/store"
)

// designColumn holds a design's number, which joins results with designs.
const designColumn = "design"

func newResultsCommand(a *app) *cobra.Command {
	var rows filterFlags
	format := fields.CSV
	cmd := &cobra.Command{
		Use:   "results NAME",
		Short: "Export a row for each simulation",
		Example: `  smfarm results quickstart > results.csv
  smfarm results quickstart --format jsonl --where 'workload == "saxpy" and schedulers >= 4'`,
	}
	cmd.Flags().Var(&format, "format", "JSON Lines has the stalls, events and whole configuration too")
	rows.register(cmd)
	addRevisionFlag(cmd)
	return a.onCampaign(cmd, func(ctx context.Context, s *session, revision store.Revision) error {
		c, err := s.open(ctx, revision)
		if err != nil {
			return err
		}
		columns := append(c.Columns(), designColumn)
		names := slices.Concat(columns, fields.FieldNames())
		for _, w := range c.Plan.Workloads {
			names = append(names, w.Name)
		}
		filter, err := rows.filter(names...)
		if err != nil {
			return err
		}
		s.noteUnfinished(revision)

		out := fields.NewWriter(a.stdout, format, columns)
		values := make([]string, len(columns))
		return filter.Finish(c.EachResult(ctx, func(r *campaign.Result) error {
			lookup := func(name string) input.Value {
				if name == designColumn {
					return input.Value{Number: float64(r.Number)}
				}
				if field := fields.Field(name); field != nil {
					return field(&r.Record)
				}
				return r.Design.Lookup(name)
			}
			return filter.Pass(lookup, func() error {
				for i, value := range r.Design.Values {
					values[i] = value.String()
				}
				values[len(values)-1] = strconv.FormatInt(r.Number, 10)
				return out.Write(values, &r.Record)
			})
		}), out.Flush)
	})
}

func (a *app) noteUnfinished(revision store.Revision) {
	if revision.State != store.Done {
		a.notef("campaign %q is %s, so this is only a part of it", revision.Campaign, revision.State)
	}
}
