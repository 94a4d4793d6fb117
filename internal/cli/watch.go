package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/farm"
	"github.com/smfarm/smfarm/internal/progress"
	"github.com/smfarm/smfarm/store"
)

func newWatchCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch NAME",
		Short: "Follow a campaign until it ends",
		Long: `Watch shows a campaign's progress and then its best designs. It does no work
itself. It exits with 1 if the campaign is cancelled, replaced or deleted.`,
		Example: "  smfarm submit sweep.yaml && smfarm watch quickstart",
	}
	return a.onCampaign(cmd, func(ctx context.Context, s *session, revision store.Revision) error {
		if err := s.follow(ctx, &revision, nil); err != nil {
			return err
		}
		return s.printConclusion(ctx, revision)
	})
}

// follow shows a revision's progress until it is done, through any outage, and moves revision on
// if a newer model version restarts it. If this process has a worker, own, that knows best why nothing moves.
func (s *session) follow(ctx context.Context, revision *store.Revision, own *farm.Worker) error {
	meter := meter{out: s.stderr, line: s.line}
	defer meter.finish()
	var st status
	for {
		switch latest, err := s.status(ctx, revision.ID); {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, store.ErrNotFound):
			return fmt.Errorf("campaign %q was deleted", revision.Campaign)
		case err != nil:
			st.Waiting = err.Error()
		default:
			if st = latest; own != nil && st.State == store.Running {
				st.Waiting = own.Problem()
			}
		}
		meter.show(&st)
		switch st.State {
		case store.Done:
			return nil
		case store.Cancelled:
			return fmt.Errorf("campaign %q was cancelled; %s continues it", st.Name, commandLine("resume", st.Name))
		case store.Superseded:
			next, err := s.db.FindRevision(ctx, revision.Campaign, revision.Number+1)
			if err != nil || next.ModelVersion == revision.ModelVersion {
				return fmt.Errorf("revision %d of campaign %q was replaced by a later one", st.Revision, st.Name)
			}
			s.notef("it goes on as revision %d, under model version %s", next.Number, next.ModelVersion)
			*revision, st = next, status{}
		}
		select {
		case <-ctx.Done():
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// A meter draws a progress bar on a terminal, and writes a line now and then to anything else.
type meter struct {
	out     io.Writer
	line    *progress.Line // nil unless out is a terminal
	bar     string
	shownAt time.Time
	waiting bool
}

func (m *meter) show(st *status) {
	const barWidth, logInterval = 24, 5 * time.Second
	share := float64(st.Done) / float64(max(st.Total, 1))
	line := fmt.Sprintf("%3d%%  %s/%s", int(100*share), count(st.Done), count(st.Total))
	waiting := st.Waiting != ""
	switch {
	case waiting:
		line += "  waiting: " + printable(st.Waiting)
	case st.State == store.Running && st.Pending == 0:
		line += "  confirming and ranking the designs"
	case st.SecondsLeft != nil:
		line += fmt.Sprintf("  %s/s  %s left", number(st.Rate), duration(*st.SecondsLeft))
	}

	if m.line != nil {
		filled := int(barWidth * share)
		m.bar = strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled) + " " + line
		m.line.SetHeadline(m.bar)
	} else if waiting != m.waiting || st.State == store.Done || !waiting && time.Since(m.shownAt) > logInterval {
		fmt.Fprintln(m.out, line)
		m.shownAt, m.waiting = time.Now(), waiting
	}
}

func (m *meter) finish() {
	if m.bar != "" {
		m.line.SetHeadline("")
		fmt.Fprintln(m.out, m.bar)
	}
}
