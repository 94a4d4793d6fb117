package cli

import (
	"net/http"
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/dashboards/report"
	"github.com/smfarm/smfarm/internal/farm/localfarm"
	"github.com/smfarm/smfarm/internal/farm/signin"
)

func newUpCommand(a *app) *cobra.Command {
	var flags workerFlags
	var grafana grafanaFlags
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Keep the local farm and a worker running",
		Long: `Up runs the data directory's farm and a worker until it is stopped, and serves a
live report of every campaign. Other commands with the same data directory join it.
The address that it prints holds a token, without which nobody can read the reports.

With --grafana it also lets a Grafana that you already have read the farm.
` + grafanaSignIn,
		Example: `  smfarm up &
  smfarm submit sweep.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.work(cmd.Context(), flags, func(s *session, mux *http.ServeMux, address netip.AddrPort) error {
				token, err := localfarm.ReportToken(s.dir)
				if err != nil {
					return err
				}
				guard := signin.New(token, flags.listen, address)
				reports := http.NewServeMux()
				reports.Handle("GET /{$}", report.Handler(s.db))
				mux.Handle("/", guard.Protect(reports))
				a.logf("the farm is up in %s; reports are at %s", s.dir, guard.URL())
				if !grafana.wanted() {
					return nil
				}
				return s.pushDashboards(cmd.Context(), &grafana)
			})
		},
	}
	flags.register(cmd, "reports, metrics and the health check")
	grafana.register(cmd)
	return cmd
}
