//go:build !slim

package farm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"go.temporal.io/sdk/client"

	"github.com/smfarm/smfarm/internal/farm/localfarm"
)

var localOptions client.Options

// temporalOptions lead to one real server, which the tests' farms share as farms may.
func temporalOptions(*testing.T) client.Options { return localOptions }

func TestMain(m *testing.M) {
	if err := runWithTemporal(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithTemporal(m *testing.M) error {
	dir, err := os.MkdirTemp("", "smfarm-farm-test")
	if err != nil {
		return err
	}
	local := localfarm.New(dir, io.Discard)
	if localOptions, err = local.Temporal(context.Background()); err == nil {
		m.Run()
	}
	return errors.Join(err, local.Close(), os.RemoveAll(dir))
}
