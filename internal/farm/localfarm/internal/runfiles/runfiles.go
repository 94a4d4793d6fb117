// Package runfiles keeps the files in a data directory through which its processes agree on who
// runs a server, on which port, and with which secret.
//
// Everything rests on file locks, which the kernel drops when their holder dies. No state is
// left to go stale after a crash.
package runfiles

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	lockPoll  = 20 * time.Millisecond
	watchPoll = 250 * time.Millisecond
	// retryPause spaces the attempts to start a server that keeps failing, as on a full disk.
	retryPause = 2 * time.Second
	// maxLogBytes is the size at which a log is begun afresh when its server starts.
	maxLogBytes = 16 << 20

	// Ports come from below the range that systems hand to outgoing connections, so that none
	// takes a server's port while it restarts.
	firstPort, portCount = 20000, 12000
)

// A Server names the run-time files of one server of a data directory.
type Server struct {
	dir, name string
}

// Of returns the files of the named server.
func Of(dataDir, name string) Server { return Server{dataDir, name} }

// File returns the path of one of the files.
func (s Server) File(extension string) string {
	return filepath.Join(s.dir, "run", s.name+"."+extension)
}

// Exclusively runs change while no other process starts or stops the server. If TryLock fails
// inside it, the server has therefore finished starting.
func (s Server) Exclusively(ctx context.Context, change func() error) error {
	if err := os.MkdirAll(filepath.Dir(s.File("guard")), 0o700); err != nil {
		return err
	}
	for {
		lock, err := tryLock(s.File("guard"))
		if err != nil {
			return err
		}
		if lock != nil {
			defer lock.Close()
			return change()
		}
		if err := Sleep(ctx, lockPoll); err != nil {
			return err
		}
	}
}

// TryLock returns the lock that is held while the server runs, or nil if another process has it.
// The lock is released when the file is closed here and in every process that inherited it.
func (s Server) TryLock() (*os.File, error) { return tryLock(s.File("lock")) }

// Watch calls restart inside Exclusively, again and again until ctx ends, so that a dead server is
// soon replaced. A failure is passed to report once, however often it repeats.
func (s Server) Watch(ctx context.Context, restart func() error, report func(error)) {
	failing := false
	for pause := watchPoll; Sleep(ctx, pause) == nil; {
		err := s.Exclusively(ctx, restart)
		if err != nil && !failing && ctx.Err() == nil {
			report(err)
		}
		failing, pause = err != nil, watchPoll
		if failing {
			pause = retryPause
		}
	}
}

// Port returns the port that was last chosen for the server.
func (s Server) Port() (int, error) {
	text, err := os.ReadFile(s.File("port"))
	if err != nil {
		return 0, err
	}
	port, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, fmt.Errorf("%s: %w", s.File("port"), err)
	}
	return port, nil
}

// ChoosePort returns the port for a server about to start. It keeps the last one if that is
// free, because clients and Grafana know the server by it.
func (s Server) ChoosePort(ctx context.Context) (int, error) {
	if port, err := s.Port(); err == nil {
		// A killed process may lose its lock a moment before its socket.
		for range 25 {
			if IsFree(port) {
				return port, nil
			}
			if err := Sleep(ctx, lockPoll); err != nil {
				return 0, err
			}
		}
	}
	port, err := freePort()
	if err != nil {
		return 0, err
	}
	return port, os.WriteFile(s.File("port"), []byte(strconv.Itoa(port)+"\n"), 0o600)
}

// LogPath names the server's log.
func (s Server) LogPath() string { return filepath.Join(s.dir, "log", s.name+".log") }

// OpenLog opens the server's log for appending.
func (s Server) OpenLog() (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(s.LogPath()), 0o700); err != nil {
		return nil, err
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(s.LogPath()); err == nil && info.Size() > maxLogBytes {
		flags |= os.O_TRUNC
	}
	return os.OpenFile(s.LogPath(), flags, 0o600)
}

// freePort returns a loopback port on which nothing listens.
func freePort() (int, error) {
	for range 100 {
		if port := firstPort + rand.IntN(portCount); IsFree(port) {
			return port, nil
		}
	}
	return 0, errors.New("cannot listen on 127.0.0.1: is the loopback interface up?")
}

// Address is the loopback address of a port.
func Address(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// IsFree reports whether a server could listen on a loopback port.
func IsFree(port int) bool {
	// A child forked meanwhile would hold the socket, and so the port, until it had started its
	// program. Package net cannot be used under this lock, since on macOS it takes it too.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(socket)
	return syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1) == nil &&
		syscall.Bind(socket, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}) == nil
}

func tryLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, fmt.Errorf("lock %s: %w", path, err)
}
