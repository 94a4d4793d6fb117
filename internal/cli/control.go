package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// The control commands only write to Postgres. Workers notice within a second.

func newPauseCommand(a *app) *cobra.Command {
	return a.onCampaign(&cobra.Command{
		Use:     "pause NAME",
		Short:   "Stop work on a campaign until it is resumed",
		Long:    "Pause stops a campaign at once. A run or watch of it waits until it is resumed.",
		Example: "  smfarm pause quickstart",
	}, func(ctx context.Context, s *session, revision store.Revision) error {
		return s.setState(ctx, revision, store.Paused)
	})
}

func newCancelCommand(a *app) *cobra.Command {
	return a.onCampaign(&cobra.Command{
		Use:     "cancel NAME",
		Short:   "End a campaign early and keep its rows",
		Long:    "Cancel stops a campaign at once. A run or watch of it exits with 1. Its rows stay readable.",
		Example: "  smfarm cancel quickstart",
	}, func(ctx context.Context, s *session, revision store.Revision) error {
		return s.setState(ctx, revision, store.Cancelled)
	})
}

func newResumeCommand(a *app) *cobra.Command {
	return a.onCampaign(&cobra.Command{
		Use:   "resume NAME",
		Short: "Continue a paused or cancelled campaign",
		Long: `Resume lets workers go on with the rows that a campaign lacks. If the campaign
was begun under another model version, it starts a new revision under this one.`,
		Example: "  smfarm resume quickstart",
	}, func(ctx context.Context, s *session, revision store.Revision) error {
		if revision.ModelVersion == simcore.ModelVersion || revision.State == store.Done {
			return s.setState(ctx, revision, store.Running)
		}
		return s.restart(ctx, revision)
	})
}

// restart runs a revision of another model version again, as a new revision under this one.
func (s *session) restart(ctx context.Context, revision store.Revision) error {
	c, err := s.open(ctx, revision)
	if err != nil {
		return err
	}
	submission, err := c.Restart(ctx)
	if err != nil {
		return err
	}
	s.announce(submission, c.Plan)
	return s.noteWaiting(ctx, submission.ID)
}

func (s *session) setState(ctx context.Context, revision store.Revision, state store.State) error {
	err := s.db.SetState(ctx, revision.ID, state)
	if errors.Is(err, store.ErrStale) {
		s.notef("campaign %q is already done", revision.Campaign)
		return nil
	}
	if err != nil {
		return err
	}
	s.notef("campaign %q is %s", revision.Campaign, state)
	if state == store.Running {
		return s.noteWaiting(ctx, revision.ID)
	}
	c, err := s.open(ctx, revision)
	if err == nil {
		err = c.Score(ctx)
	}
	if err != nil {
		s.warnf("the latest rows are not scored: %v", err)
	}
	return nil
}

// noteWaiting says why a revision will not move, if it will not.
func (s *session) noteWaiting(ctx context.Context, id store.RevisionID) error {
	st, err := s.status(ctx, id)
	if err == nil && st.Waiting != "" {
		s.notef("waiting: %s", printable(st.Waiting))
	}
	return err
}

func newRetryCommand(a *app) *cobra.Command {
	return a.onCampaign(&cobra.Command{
		Use:     "retry NAME",
		Short:   "Simulate a campaign's failed rows again",
		Long:    "Retry removes a campaign's failed rows, and no others, for workers to simulate again.",
		Example: "  smfarm retry quickstart && smfarm watch quickstart",
	}, func(ctx context.Context, s *session, revision store.Revision) error {
		if revision.ModelVersion != simcore.ModelVersion { // new rows could not be ranked with its old ones
			return input.Errorf("campaign %q has model version %s, and this smfarm has %s; run its sweep file again for a new revision",
				revision.Campaign, revision.ModelVersion, simcore.ModelVersion)
		}
		requeued, err := s.db.RequeueFailed(ctx, revision.ID)
		if err != nil {
			return err
		}
		if requeued == 0 {
			s.notef("campaign %q has no failed simulations", revision.Campaign)
			return nil
		}
		s.notef("%s failed simulations of %q will run again", count(requeued), revision.Campaign)
		return s.noteWaiting(ctx, revision.ID)
	})
}

func newDeleteCommand(a *app) *cobra.Command {
	var purge bool
	cmd := &cobra.Command{
		Use:   "delete NAME",
		Short: "Remove a campaign with all its revisions",
		Long: `Delete removes a campaign, running or not. Its timings stay for later campaigns
to reuse, unless --purge is given.`,
		Example: "  smfarm delete quickstart --purge",
	}
	cmd.Flags().BoolVar(&purge, "purge", false, "also remove all timings and workload files that no campaign uses")
	return a.onCampaign(cmd, func(ctx context.Context, s *session, revision store.Revision) error {
		if err := s.db.DeleteCampaign(ctx, revision.Campaign); err != nil {
			return err
		}
		s.notef("campaign %q is deleted", revision.Campaign)
		if !purge {
			return nil
		}
		timings, err := s.db.Purge(ctx)
		if err == nil {
			s.notef("%s timings are removed", count(timings))
		}
		return err
	})
}
