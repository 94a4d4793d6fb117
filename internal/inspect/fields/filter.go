package fields

import (
	"errors"
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

// A Filter picks the rows of an export.
type Filter struct {
	conditions    []*input.Expr
	limit, passed int
}

// errLimitReached ends an export early.
var errLimitReached = errors.New("the limit of rows is reached")

// NewFilter returns the filter that passes up to limit rows, or all if that is 0, for which every
// condition holds. Conditions may use the parameters and the given names, of columns or of words in them.
func NewFilter(conditions []string, limit int, names ...string) (*Filter, error) {
	names = append(slices.Clone(names), "ok", "infeasible", "failed")
	for _, p := range simcore.Parameters() {
		names = append(append(names, p.Name), p.Choices...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	f := &Filter{limit: limit}
	for _, source := range conditions {
		expr, err := input.ParseExpr(source)
		if err == nil {
			err = expr.Check(names)
		}
		if err != nil {
			return nil, fmt.Errorf("--where: %w", err)
		}
		f.conditions = append(f.conditions, expr)
	}
	return f, nil
}

// Pass calls write if the row that lookup describes is wanted. Its error should end the export.
func (f *Filter) Pass(lookup input.Lookup, write func() error) error {
	for _, expr := range f.conditions {
		v, err := expr.Eval(lookup)
		if err == nil && v.Word != "" {
			err = fmt.Errorf("%q is a word, not a condition; compare it with == or !=", expr)
		}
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
	if f.passed++; f.passed == f.limit {
		return errLimitReached
	}
	return nil
}

// Finish flushes an export whose rows ended with err. Reaching the limit is no error.
func (*Filter) Finish(err error, flush func() error) error {
	if errors.Is(err, errLimitReached) {
		err = nil
	}
	return errors.Join(err, flush())
}
