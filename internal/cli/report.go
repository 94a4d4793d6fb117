package cli

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/dashboards/report"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/output"
	"github.com/smfarm/smfarm/store"
)

func newReportCommand(a *app) *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "report NAME",
		Short: "Write a campaign as one self-contained HTML page",
		Long: `Write a campaign's charts to one HTML file that needs no network: the Pareto front,
parallel coordinates, each parameter's effect, and any design in detail. A campaign
that is still running is shown as it stands.`,
		Example: "  smfarm report quickstart -o quickstart.html",
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "the `file` to write, or - for standard output (default: NAME.html)")
	return a.onCampaign(cmd, func(ctx context.Context, s *session, revision store.Revision) error {
		switch path {
		case "-":
			return report.Write(ctx, s.stdout, s.db, revision.Campaign)
		case "":
			path = output.ReportName(revision.Campaign)
		}
		if err := s.files.Reserve(path, output.Report); err != nil {
			return err
		}
		return s.writeReport(ctx, revision.Campaign, path, 0o666)
	})
}

// keepReport puts a finished campaign's report in the data directory. The campaign
// has succeeded even if that fails.
func (s *session) keepReport(ctx context.Context, campaign string) {
	if err := s.writeReport(ctx, campaign, filepath.Join(s.dir, "reports", output.ReportName(campaign)), 0o600); err != nil {
		s.warnf("no report was written: %v", err)
	}
}

func (s *session) writeReport(ctx context.Context, campaign, path string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return input.Pos{}.Wrap(err)
	}
	if err := output.Replace(path, mode, func(w io.Writer) error { return report.Write(ctx, w, s.db, campaign) }); err != nil {
		return err
	}
	s.printf("Report: %s\n", printable(path))
	return nil
}
