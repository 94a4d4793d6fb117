package localfarm

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/smfarm/smfarm/internal/farm/localfarm/internal/runfiles"
)

// stopTimeout bounds the wait for the server to stop. Its state survives an abrupt end.
const stopTimeout = 10 * time.Second

// A temporalHost runs the Temporal server in this process whenever no other process does.
type temporalHost struct {
	stateDir string
	files    runfiles.Server
	notices  io.Writer
	port     int
	tls      *tls.Config // of the server and its clients alike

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
	files := runfiles.Of(dataDir, "temporal")
	h := &temporalHost{stateDir: filepath.Join(dataDir, "temporal"), files: files, notices: notices}
	err = files.Exclusively(ctx, func() (err error) {
		if h.tls, err = loadTLS(files); err != nil {
			return err
		}
		if err = h.startIfAbsent(ctx); err == nil {
			h.port, err = files.Port()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("local Temporal server: %w", err)
	}

	ctx, h.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	h.watching.Go(func() {
		files.Watch(ctx, func() error { return h.startIfAbsent(ctx) }, func(err error) {
			fmt.Fprintf(notices, "The local Temporal server is down; still trying to start it: %v\n", err)
		})
	})
	return h, nil
}

// startIfAbsent starts the server here unless a process is running it.
func (h *temporalHost) startIfAbsent(ctx context.Context) error {
	if h.lock != nil {
		return nil
	}
	lock, err := h.files.TryLock()
	if lock == nil {
		return err
	}
	port := h.port // once handed out, it must not move
	if port == 0 {
		port, err = h.files.ChoosePort(ctx)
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
	defer h.lock.Close() // also if Exclusively times out
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	return h.files.Exclusively(ctx, func() error {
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
