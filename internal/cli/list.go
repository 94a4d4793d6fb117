package cli

import (
	"time"

	"github.com/spf13/cobra"
)

func newListCommand(a *app) *cobra.Command {
	var asJSON, all bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the campaigns",
		Example: `  smfarm list
  smfarm list --all --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withDatabase(cmd.Context(), func(s *session) error {
				campaigns, err := s.db.List(cmd.Context(), all)
				if err != nil {
					return err
				}
				if asJSON {
					for _, c := range campaigns {
						if err := a.printJSON(c); err != nil {
							return err
						}
					}
					return nil
				}
				t := newTable(a.stdout, "name", "revision", "state", "done", "total", "reused", "failed", "submitted")
				for _, c := range campaigns {
					t.row(c.Name, count(c.Revision), string(c.State), count(c.Done), count(c.Total), count(c.Reused),
						count(c.Failed), c.CreatedAt.Local().Format(time.DateTime))
				}
				return t.flush()
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each campaign")
	cmd.Flags().BoolVar(&all, "all", false, "list earlier revisions too")
	return cmd
}
