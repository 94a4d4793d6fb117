//go:build slim

package localfarm

import (
	"context"
	"errors"
)

func (*temporalHost) serve(context.Context, int) (stop func() error, err error) {
	return nil, errors.New("this slim build has none; name a farm with --temporal and --database, or use the full build")
}
