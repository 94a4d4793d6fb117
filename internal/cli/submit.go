package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
	"github.com/smfarm/smfarm/store"
)

func newSubmitCommand(a *app) *cobra.Command {
	var file sweepFile
	cmd := &cobra.Command{
		Use:   "submit SWEEP.yaml",
		Short: "Start a campaign and return",
		Long: `Submit stores a campaign for the farm's workers, and prints its name. If no farm
is running, a later up, worker or run does the work.`,
		Example: "  smfarm submit sweep.yaml && smfarm watch quickstart",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if err := file.load(ctx, a, args[0]); err != nil {
				return err
			}
			// The local Temporal server lives inside a worker, which finds the campaign by itself.
			return a.withFarm(ctx, needs{temporal: a.temporalAddress() != ""}, func(s *session) error {
				revision, err := s.submit(ctx, &file)
				if err != nil {
					return err
				}
				a.printf("%s\n", printable(revision.Campaign))
				return s.noteWaiting(ctx, revision.ID)
			})
		},
	}
	file.register(cmd)
	return cmd
}

// A sweepFile is the argument of run and submit.
type sweepFile struct {
	name      string // from --name
	plan      *sweep.Plan
	workloads []*workload.Workload
}

func (f *sweepFile) register(cmd *cobra.Command) {
	cmd.Args = cobra.ExactArgs(1)
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	cmd.Flags().StringVar(&f.name, "name", "", "the campaign's `name`, in place of the file's")
}

// load reads the file and executes each workload once, so that bad input shows before anything starts.
func (f *sweepFile) load(ctx context.Context, a *app, path string) (err error) {
	if f.plan, f.workloads, err = sweep.Load(path); err != nil {
		return err
	}
	if f.name != "" {
		f.plan.Name = strings.ToValidUTF8(f.name, "?")
	}
	if dir, err := a.dataDir(); err == nil { // a farm that needs it says so
		for _, w := range f.workloads {
			w.CacheIn(traceDir(dir))
		}
	}
	if err := campaign.CheckBaseline(ctx, f.plan, f.workloads); err != nil {
		return err
	}
	f.noteLowering(a)
	return nil
}

// noteLowering says why a campaign times an imitation of machine code.
func (f *sweepFile) noteLowering(a *app) {
	if f.plan.Lowered {
		a.notef("note: some designs cannot run machine code (sass_arch, warp_size), so all time lowered PTX")
		return
	}
	for i, w := range f.workloads {
		if why := w.WhyLowered(); why != "" && f.plan.Base.Shape().HasMachineCode() {
			a.notef("note: %s is timed as lowered PTX, since %s", printable(f.plan.Workloads[i].Name), printable(why))
		}
	}
}

// submit stores the file's campaign, or resumes it, and starts its workflow if Temporal is connected.
func (s *session) submit(ctx context.Context, f *sweepFile) (store.Revision, error) {
	submission, err := campaign.Submit(ctx, s.db, f.plan, f.workloads)
	if err != nil {
		return store.Revision{}, err
	}
	s.announce(submission, f.plan)
	s.noteGrafanaLink(ctx, submission.Campaign)
	if s.farm != nil && submission.State == store.Running {
		if err := s.farm.Drive(ctx, submission.ID); err != nil && ctx.Err() == nil {
			s.warnf("%v; the campaign is stored, and starts when it is back", err)
		}
	}
	return submission.Revision, nil
}

// announce says what a submission did.
func (a *app) announce(s campaign.Submission, plan *sweep.Plan) {
	a.notef("campaign %q: %s designs, %s simulations", s.Campaign, count(s.Designs), count(s.Designs*int64(plan.RunsPerDesign())))
	switch {
	case s.Before.ID == 0:
	case s.Before.ID == s.ID && s.State == store.Done:
		a.notef("it is already done")
	case s.Before.ID == s.ID:
		a.notef("resuming it")
	case s.Before.ModelVersion != simcore.ModelVersion:
		a.notef("the model version has changed from %s to %s: this is a new revision, %d; --revision %d reads the old rows",
			s.Before.ModelVersion, simcore.ModelVersion, s.Number, s.Before.Number)
	default:
		a.notef("the sweep has changed: this is a new revision, %d, and only its new points are simulated", s.Number)
	}
}
