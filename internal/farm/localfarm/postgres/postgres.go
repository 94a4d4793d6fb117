// Package postgres runs the Postgres server of a data directory for as long as any process uses
// it.
//
// The server belongs to no one process. Each user holds a named pipe open, and a small shell
// script beside the server reads that pipe: it sees the end of the file when the last user has
// left, or was killed, and shuts the server down. The server's processes inherit the
// server's lock file, so a free lock proves that all of them are gone, and any user then starts it again.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/smfarm/smfarm/internal/farm/localfarm/internal/runfiles"
)

// The role that owns the cluster, and the database that is made for it.
const (
	owner    = "smfarm"
	database = "smfarm"
)

// A Server is one process's use of the server.
type Server struct {
	dir      string // holds the cluster and its password
	files    runfiles.Server
	notices  io.Writer
	port     int
	password string

	userPipe     *os.File
	stopWatching context.CancelFunc
	watching     sync.WaitGroup
}

// Join returns once the server of dataDir answers, having created and started it if need be.
// Until Close it restarts a server that dies. Events worth a user's notice go to notices.
func Join(ctx context.Context, dataDir string, notices io.Writer) (*Server, error) {
	dataDir, err := filepath.Abs(dataDir)
	if err != nil {
		return nil, err
	}
	files := runfiles.Of(dataDir, "postgres")
	s := &Server{dir: filepath.Join(dataDir, "postgres"), files: files, notices: notices}
	if err := files.Exclusively(ctx, func() error { return s.enter(ctx) }); err != nil {
		return nil, fmt.Errorf("local Postgres: %w", err)
	}

	// The server outlasts ctx: an interrupted command still has rows to store.
	ctx, s.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	s.watching.Go(func() {
		files.Watch(ctx, func() error { return s.restartIfDead(ctx) }, func(err error) {
			fmt.Fprintf(notices, "The local Postgres is down; still trying to start it: %v\n", err)
		})
	})
	return s, nil
}

// Peek returns the URL of the server of dataDir if somebody is using it. It starts nothing and
// does not count as a user, so the server may stop at any moment.
func Peek(dataDir string) (url string, ok bool) {
	s := &Server{dir: filepath.Join(dataDir, "postgres"), files: runfiles.Of(dataDir, "postgres")}
	if used, _ := hasUsers(s.usersPipe()); !used || s.readAddress() != nil {
		return "", false
	}
	return s.URL(), true
}

// URL is the address of the farm's database, with its password.
func (s *Server) URL() string { return s.URLOf(database) }

// URLOf is the address of another database on the same server.
func (s *Server) URLOf(name string) string {
	address := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(owner, s.password),
		Host:     runfiles.Address(s.port),
		Path:     name,
		RawQuery: "sslmode=disable",
	}
	return address.String()
}

// Close stops using the server. For the last user it returns when the server has stopped.
func (s *Server) Close() error {
	s.stopWatching()
	s.watching.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	defer s.userPipe.Close() // also if Exclusively times out
	if err := s.files.Exclusively(ctx, func() error { return s.leave(ctx) }); err != nil {
		return fmt.Errorf("stop the local Postgres: %w", err)
	}
	return nil
}

func (s *Server) enter(ctx context.Context) error {
	// A server without users is on its way down, and would drop us a moment after answering.
	err := s.stopIfUnused(ctx)
	if err != nil {
		return err
	}
	if s.userPipe, err = addUser(s.usersPipe()); err != nil {
		return err
	}
	if err := s.ensureReady(ctx); err != nil {
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
		defer cancel()
		return errors.Join(err, s.leave(cleanup))
	}
	return nil
}

func (s *Server) leave(ctx context.Context) error {
	return errors.Join(s.userPipe.Close(), s.stopIfUnused(ctx))
}

func (s *Server) usersPipe() string { return s.files.File("users") }
