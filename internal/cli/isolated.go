package cli

import (
	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/farm/runner"
)

// isolatedCommand is how a worker starts the child in which it tries simulations that may kill it.
const isolatedCommand = "isolated"

func newIsolatedCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    isolatedCommand,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runner.New(runner.Options{Processors: 1, BeforeEach: injectFault}).Serve(cmd.InOrStdin(), a.stdout)
		},
	}
}
