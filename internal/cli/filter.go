package cli

import (
	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/inspect/fields"
)

// filterFlags are --where and --limit.
type filterFlags struct {
	where []string
	limit positive
}

func (f *filterFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.where, "where", nil, "keep the rows for which an `expression` over columns and parameters holds; can be repeated")
	cmd.Flags().Var(&f.limit, "limit", "stop after this many rows")
}

func (f *filterFlags) filter(names ...string) (*fields.Filter, error) {
	return fields.NewFilter(f.where, int(f.limit), names...)
}
