package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/smfarm/smfarm/internal/farm/localfarm/internal/runfiles"
)

const (
	poll = 25 * time.Millisecond
	// startTimeout leaves room for crash recovery on a slow disk.
	startTimeout = 5 * time.Minute
	stopTimeout  = time.Minute

	undefinedDatabase    = "3D000"
	invalidAuthorization = "28" // a class of codes
)

// supervisor runs the server and asks it for a fast shutdown when descriptor 5, the users' pipe,
// ends. Unlike a parent-death signal, this follows many processes and works on macOS.
const supervisor = `"$@" 5<&- & server=$!
{ read -r _ <&5; kill -INT $server; } 3<&- & reader=$!
wait $server; kill $reader 2>/dev/null`

// settings are given at every start, so that a new release can change them.
var settings = []string{
	"listen_addresses=127.0.0.1",
	"unix_socket_directories=", // a socket's path would limit the length of the directory's
	"max_connections=200",
	"work_mem=32MB",
	"jit=off", // compiling takes longer than the dashboards' queries do
	"log_checkpoints=off",
	"log_min_error_statement=panic", // a statement may hold a password
}

// ensureReady starts the server unless it runs, and waits for its answer.
func (s *Server) ensureReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for started := false; ; {
		lock, err := s.files.TryLock()
		switch {
		case err != nil:
			return err
		case lock != nil && started:
			lock.Close()
			return fmt.Errorf("the server did not start; the end of %s:\n%s", s.files.LogPath(), tail(s.files.LogPath()))
		case lock != nil:
			if err := s.start(ctx, lock); err != nil {
				return err
			}
			started = true
		}
		if s.password == "" {
			if err := s.readAddress(); err != nil {
				return err
			}
		}
		err = s.ping(ctx)
		if err == nil || strings.HasPrefix(sqlState(err), invalidAuthorization) {
			return err
		}
		if cause := runfiles.Sleep(ctx, poll); cause != nil {
			return fmt.Errorf("%w: %w", cause, err)
		}
	}
}

// restartIfDead starts the server if it has died.
func (s *Server) restartIfDead(ctx context.Context) error {
	if running, err := s.running(); running || err != nil {
		return err
	}
	if err := s.ensureReady(ctx); err != nil {
		return err
	}
	fmt.Fprintln(s.notices, "The local Postgres had stopped and was started again.")
	return nil
}

func (s *Server) running() (bool, error) {
	lock, err := s.files.TryLock()
	if lock == nil {
		return err == nil, err
	}
	return false, lock.Close()
}

func (s *Server) readAddress() (err error) {
	if s.port, err = s.files.Port(); err != nil {
		return err
	}
	password, err := os.ReadFile(filepath.Join(s.dir, passwordFile))
	s.password = strings.TrimSpace(string(password))
	return err
}

// start launches the server and hands it the lock file.
func (s *Server) start(ctx context.Context, lock *os.File) error {
	defer lock.Close()
	install, err := s.prepareCluster(ctx, lock)
	if err != nil {
		return err
	}
	port := s.port // once handed out in a URL, it must not move
	if port == 0 {
		if port, err = s.files.ChoosePort(ctx); err != nil {
			return err
		}
	}
	// The lock shows that this file is stale. Postgres itself would refuse to start if another
	// process has since been given the number in it.
	if err := os.Remove(s.pidFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	log, err := s.files.OpenLog()
	if err != nil {
		return err
	}
	defer log.Close()
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	users, err := openPipe(s.usersPipe(), syscall.O_RDONLY)
	if err != nil {
		return err
	}
	defer users.Close()

	args := []string{"-c", supervisor, "smfarm-postgres", install.program("postgres"),
		"-D", filepath.Join(install.account.pathTo(dir), clusterDir), "-p", strconv.Itoa(port)}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	cmd := install.account.command(context.WithoutCancel(ctx), "/bin/sh", args...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.ExtraFiles = []*os.File{lock, dir, users}
	if err := cmd.Start(); err != nil {
		return err
	}
	go reap(cmd)
	return nil
}

// reap ignores how the server ended: its lock tells when it has.
func reap(server *exec.Cmd) { _ = server.Wait() }

// ping connects to the farm's database, and creates it in a new cluster.
func (s *Server) ping(ctx context.Context) error {
	err := execute(ctx, s.URL(), "SELECT 1")
	if sqlState(err) == undefinedDatabase {
		return execute(ctx, s.URLOf("postgres"), "CREATE DATABASE "+database)
	}
	return err
}

// stopIfUnused returns when the server has either a user or no process left.
func (s *Server) stopIfUnused(ctx context.Context) error {
	if used, err := hasUsers(s.usersPipe()); used || err != nil {
		return err
	}
	for {
		running, err := s.running()
		if err != nil {
			return err
		}
		if !running {
			return os.RemoveAll(s.usersPipe())
		}
		s.interrupt()
		if err := runfiles.Sleep(ctx, poll); err != nil {
			return err
		}
	}
}

// interrupt does the supervisor's job, in case that was killed or signalled too early. The server
// may be gone already, or not have written its number yet; the caller tries again.
func (s *Server) interrupt() {
	text, _ := os.ReadFile(s.pidFile())
	line, _, _ := strings.Cut(string(text), "\n")
	if pid, err := strconv.Atoi(line); err == nil && pid > 1 {
		_ = syscall.Kill(pid, syscall.SIGINT)
	}
}

func (s *Server) pidFile() string { return filepath.Join(s.dir, clusterDir, "postmaster.pid") }

func execute(ctx context.Context, url, statement string) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.Exec(ctx, statement).Close()
}

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// tail returns the last lines of a log, or nothing if it cannot be read.
func tail(path string) string {
	text, _ := os.ReadFile(path)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-5):], "\n")
}
