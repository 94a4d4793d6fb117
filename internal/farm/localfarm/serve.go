//go:build !slim

package localfarm

import (
	"context"
	"errors"

	"github.com/smfarm/smfarm/internal/farm/localfarm/internal/runfiles"
	"github.com/smfarm/smfarm/internal/farm/localfarm/internal/temporalserver"
)

// serve starts a server that listens on port.
func (h *temporalHost) serve(ctx context.Context, port int) (stop func() error, err error) {
	log, err := h.files.OpenLog()
	if err != nil {
		return nil, err
	}
	server, err := temporalserver.Start(ctx, temporalserver.Options{
		Address: runfiles.Address(port), TLS: h.tls, Namespace: namespace,
		StateDir: h.stateDir, Log: log, Notices: h.notices,
	})
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return func() error { return errors.Join(server.Stop(), log.Close()) }, nil
}
