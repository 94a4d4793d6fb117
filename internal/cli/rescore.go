package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/store"
)

func newRescoreCommand(a *app) *cobra.Command {
	var file string
	model := cost.Default()
	cmd := &cobra.Command{
		Use:   "rescore NAME",
		Short: "Price a campaign with other cost coefficients, without simulating it again",
		Long: `Rescore makes a new revision with the same designs, priced from their stored
event counts. At a fixed chip area, new coefficients can change a design's
sm_count; rescore then says how many simulations must be rerun, and leaves the
revision paused for resume.`,
		Example: "  smfarm rescore quickstart --cost coefficients.yaml",
		PreRunE: func(*cobra.Command, []string) (err error) {
			if file != "" {
				model, err = cost.Load(file)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&file, "cost", "", "YAML `file` of cost coefficients (default: the built-in ones)")
	return a.onCampaign(cmd, func(ctx context.Context, s *session, revision store.Revision) error {
		c, err := s.open(ctx, revision)
		if err != nil {
			return err
		}
		if c.Plan.Cost.Hash() == model.Hash() {
			a.notef("campaign %q has these coefficients already", revision.Campaign)
			return nil
		}
		rescored, err := c.Rescore(ctx, revision, model)
		if errors.Is(err, store.ErrStale) {
			return fmt.Errorf("%w; rescore it again", err)
		}
		if err != nil {
			return err
		}
		a.notef("revision %d of %q has the new coefficients; --revision %d reads the old scores", rescored.Number, rescored.Campaign, revision.Number)
		if rescored.State == store.Done {
			return s.printConclusion(ctx, rescored.Revision)
		}
		progress, err := s.db.Progress(ctx, rescored.ID)
		if err == nil && rescored.Moved > 0 {
			a.printf("At this chip area, sm_count moves in %s of %s designs, so %s simulations must be rerun.\n",
				count(rescored.Moved), count(rescored.Designs), count(progress.Pending))
		}
		return cmp.Or(err, s.noteWaiting(ctx, rescored.ID))
	})
}
