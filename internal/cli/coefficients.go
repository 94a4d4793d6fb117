package cli

import (
	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/simcore/cost"
)

func newCoefficientsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "coefficients",
		Short: "Print the area and energy coefficients, with their sources",
		Example: `  smfarm coefficients > mine.yaml   # edit it, and keep only what differs
  smfarm sim saxpy --cost mine.yaml`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			a.printf("%s", cost.DefaultFile())
			return nil
		},
	}
}
