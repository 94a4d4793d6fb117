package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/store"
)

type runOptions struct {
	sweepFile
	jobs           positive
	dryRun, asJSON bool
}

func newRunCommand(a *app) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run SWEEP.yaml",
		Short: "Run a campaign to its end and show the best designs",
		Long: `Run submits a campaign, works on it, and prints its Pareto front. With no flags it
starts a Temporal server and a Postgres database in the data directory, and
stops them when it ends.

However it was stopped, the same command goes on where it was. A changed file
under the same name is a new revision, which simulates only its new points.`,
		Example: `  smfarm run examples/quickstart.yaml
  smfarm run sweep.yaml --dry-run`,
		PreRunE: func(*cobra.Command, []string) error {
			if o.asJSON && !o.dryRun {
				return errors.New("--json goes with --dry-run; for a campaign's data see status, results and designs")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if err := o.load(ctx, a, args[0]); err != nil {
				return err
			}
			return a.withFarm(ctx, needs{temporal: !o.dryRun}, func(s *session) error {
				pool := s.newPool(int(o.jobs))
				if o.dryRun {
					return s.dryRun(ctx, pool, &o)
				}
				return s.run(ctx, pool, &o)
			})
		},
	}
	o.register(cmd)
	addJobsFlag(cmd, &o.jobs)
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "only count the simulations and estimate the time")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "with --dry-run, print one JSON object")
	return cmd
}

func (s *session) run(ctx context.Context, pool *runner.Pool, o *runOptions) error {
	revision, err := s.submit(ctx, &o.sweepFile)
	if err != nil {
		return err
	}
	for _, w := range o.workloads {
		pool.Keep(w)
	}
	o.workloads = nil // the pool decides how many stay in memory
	if revision.State != store.Done {
		if err := s.noteOtherCampaigns(ctx, revision); err != nil {
			return err
		}
		working, stop := context.WithCancel(ctx)
		worker := s.farm.NewWorker(pool, func(string, ...any) {}) // the meter shows its problems
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		running.Go(func() { worker.Run(working) })
		err := s.follow(ctx, &revision, worker)
		if stop(); errors.Is(err, context.Canceled) {
			return errors.New("interrupted; the same command goes on from here")
		}
		if err != nil {
			return err
		}
	}
	if err := s.printConclusion(ctx, revision); err != nil {
		return err
	}
	s.keepReport(ctx, revision.Campaign)
	return nil
}

// noteOtherCampaigns says what else this process's worker will spend time on.
func (s *session) noteOtherCampaigns(ctx context.Context, own store.Revision) error {
	campaigns, err := s.db.List(ctx, false)
	for _, c := range campaigns {
		if c.State == store.Running && c.Name != own.Campaign && (c.ModelVersion == own.ModelVersion || campaign.IsOlderModel(c.ModelVersion)) {
			s.notef("campaign %q is running too, and shares the processors; %s stops it", c.Name, commandLine("pause", c.Name))
		}
	}
	return err
}

func (s *session) dryRun(ctx context.Context, pool *runner.Pool, o *runOptions) error {
	f, err := campaign.Predict(ctx, s.db, pool, o.plan, o.workloads)
	if err != nil {
		return err
	}
	if o.asJSON {
		return s.printJSON(f)
	}
	about := ""
	if f.Sampled {
		about = "about "
	}
	t := newTable(s.stdout)
	t.row("campaign", o.plan.Name)
	t.row("designs", count(f.Designs))
	t.row("simulations", count(f.Simulations))
	t.row("infeasible", about+count(f.Infeasible))
	reasons := slices.SortedFunc(maps.Keys(f.Reasons), func(a, b string) int {
		return cmp.Or(cmp.Compare(f.Reasons[b], f.Reasons[a]), cmp.Compare(a, b))
	})
	for _, reason := range reasons[:min(len(reasons), 3)] {
		t.row("", "such as "+reason)
	}
	t.row("already known", about+count(f.Known))
	t.row("to simulate", fmt.Sprintf("%s%s, in %s timing runs", about, count(f.ToSimulate), count(f.TimingRuns)))
	t.row("expected time", fmt.Sprintf("about %s on %d processors", duration(f.Seconds), f.Processors))
	return t.flush()
}
