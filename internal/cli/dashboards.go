package cli

import (
	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/dashboards"
)

func newDashboardsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "dashboards", Short: "Export the Grafana dashboards, or push them into a Grafana"}
	cmd.AddCommand(newExportCommand(a), newPushCommand(a))
	return cmd
}

func newExportCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "export DIR",
		Short: "Write the dashboards as JSON files",
		Long: `Export writes four dashboards into DIR and prints their paths. They expect a
PostgreSQL data source with the uid smfarm. No farm is needed.`,
		Example: "  smfarm dashboards export grafana/",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			paths, err := dashboards.Export(args[0])
			for _, path := range paths {
				a.printf("%s\n", path)
			}
			return err
		},
	}
}

func newPushCommand(a *app) *cobra.Command {
	var grafana grafanaFlags
	cmd := &cobra.Command{
		Use:   "push --grafana URL",
		Short: "Put the dashboards, their folder and their data source into a Grafana",
		Long: `Push creates a database role that can only read the farm's views, and gives Grafana
a data source with that role and the four dashboards. It is safe to repeat, and
replaces what an earlier push left.

` + grafanaSignIn,
		Example: "  GRAFANA_TOKEN=glsa_... smfarm dashboards push --grafana http://localhost:3000",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withDatabase(cmd.Context(), func(s *session) error {
				err := s.pushDashboards(cmd.Context(), &grafana)
				if err == nil && a.databaseURL() == "" {
					a.notef("Grafana can read the local farm while `smfarm up` or `smfarm run` keeps it running.")
				}
				return err
			})
		},
	}
	grafana.register(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("grafana"))
	return cmd
}
