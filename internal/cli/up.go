package cli

import (
	"net/http"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/dashboards/report"
)

func newUpCommand(a *app) *cobra.Command {
	var flags workerFlags
	var grafana grafanaFlags
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Keep the local farm and a worker running",
		Long: `Up runs the data directory's farm and a worker until it is stopped, and serves a
live report of every campaign. Other commands with the same data directory join it.

With --grafana it also lets a Grafana that you already have read the farm.
` + grafanaSignIn,
		Example: `  smfarm up &
  smfarm submit sweep.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.work(cmd.Context(), flags, func(s *session, mux *http.ServeMux, url string) error {
				mux.Handle("GET /{$}", report.Handler(s.db))
				a.logf("the farm is up in %s; reports are at %s", s.dir, url)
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
