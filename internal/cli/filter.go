package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

// A filter picks the rows of an export.
type filter struct {
	sources []string
	limit   positive

	exprs  []*input.Expr
	passed int
}

// errEnough ends an export that has reached its limit.
var errEnough = errors.New("enough rows")

func (f *filter) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.sources, "where", nil, "keep the rows for which an `expression` over columns and parameters holds; can be repeated")
	cmd.Flags().Var(&f.limit, "limit", "stop after this many rows")
}

// compile checks the expressions against the parameters and the given names, of columns or of the words in them.
func (f *filter) compile(names ...string) error {
	names = append(names, "ok", "infeasible", "failed")
	for _, p := range simcore.Parameters() {
		names = append(append(names, p.Name), p.Choices...)
	}
	slices.Sort(names)
	for _, source := range f.sources {
		expr, err := input.ParseExpr(source)
		if err == nil {
			err = expr.Check(slices.Compact(slices.Clone(names)))
		}
		if err != nil {
			return fmt.Errorf("--where: %w", err)
		}
		f.exprs = append(f.exprs, expr)
	}
	return nil
}

// pass calls write if the row that lookup describes is wanted.
func (f *filter) pass(lookup input.Lookup, write func() error) error {
	for _, expr := range f.exprs {
		v, err := expr.Eval(lookup)
		if err != nil {
			return input.Errorf("--where: %w", err)
		}
		if v.Number == 0 {
			return nil
		}
	}
	if err := write(); err != nil {
		return err
	}
	if f.passed++; f.passed == int(f.limit) {
		return errEnough
	}
	return nil
}

// finish ends an export whose rows ended with err.
func finish(err error, flush func() error) error {
	if errors.Is(err, errEnough) {
		err = nil
	}
	return errors.Join(err, flush())
}
