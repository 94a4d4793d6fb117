package localfarm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/smfarm/smfarm/internal/farm/localfarm/internal/claim"
)

// stopTimeout bounds the wait for the server to stop. Its state survives an abrupt end.
const stopTimeout = 10 * time.Second

// A temporalHost runs the Temporal server in this process whenever no other process does.
type temporalHost struct {
	stateDir string
	seat     claim.Seat
	notices  io.Writer
	port     int

	// Both are set while the server runs here.
	lock *os.File
	stop func() error

	stopWatching context.CancelFunc
	watching     sync.WaitGroup
}

func joinTemporal(ctx context.Context, dataDir string, notices io.Writer) (*temporalHost, error) {
	dataDir, err := filepath.Abs(dataDir)
	if err != nil {
		return nil, err
	}
	seat := claim.SeatOf(dataDir, "temporal")
	h := &temporalHost{stateDir: filepath.Join(dataDir, "temporal"), seat: seat, notices: notices}
	err = seat.Guard(ctx, func() (err error) {
		if err = h.fill(ctx); err == nil {
			h.port, err = seat.Port()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("local Temporal server: %w", err)
	}

	ctx, h.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	h.watching.Go(func() {
		seat.Watch(ctx, func() error { return h.fill(ctx) }, func(err error) {
			fmt.Fprintf(notices, "The local Temporal server is down; still trying to start it: %v\n", err)
		})
	})
	return h, nil
}

func (h *temporalHost) address() string { return claim.Address(h.port) }

// fill starts the server here if the seat is vacant.
func (h *temporalHost) fill(ctx context.Context) error {
	if h.lock != nil {
		return nil
	}
	lock, err := h.seat.Take()
	if lock == nil {
		return err
	}
	port := h.port // once handed out, it must not move
	if port == 0 {
		port, err = h.seat.ChoosePort(ctx)
	}
	if err == nil {
		h.stop, err = h.serve(ctx, port)
	}
	if err != nil {
		return errors.Join(err, lock.Close())
	}
	h.lock = lock
	return nil
}

func (h *temporalHost) close() error {
	h.stopWatching()
	h.watching.Wait()
	if h.lock == nil {
		return nil
	}
	defer h.lock.Close() // also if the guard is never had
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	return h.seat.Guard(ctx, func() error {
		stopped := make(chan error, 1)
		go func() { stopped <- h.stop() }()
		select {
		case err := <-stopped:
			return errors.Join(err, h.lock.Close())
		case <-ctx.Done():
			return errors.New("the local Temporal server did not stop in time")
		}
	})
}
