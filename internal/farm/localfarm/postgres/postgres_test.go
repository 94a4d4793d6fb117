package postgres

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/smfarm/smfarm/internal/farm/localfarm/internal/runfiles"
)

const holdVariable = "SMFARM_TEST_HOLD"

// TestMain lets the test binary act as another process that holds a data directory.
func TestMain(m *testing.M) {
	if dir := os.Getenv(holdVariable); dir != "" {
		s, err := Join(context.Background(), dir, os.Stderr)
		if err == nil {
			fmt.Println(s.URL())
			_, _ = io.Copy(io.Discard, os.Stdin)
			err = s.Close()
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	goleak.VerifyTestMain(m)
}

// hold starts a process that holds dir until the test ends, and returns the URL that it got.
func hold(t *testing.T, cmd *exec.Cmd, dir string) string {
	cmd.Env, cmd.Stderr = append(os.Environ(), holdVariable+"="+dir), t.Output()
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	must(t, cmd.Start())
	t.Cleanup(func() { stdin.Close(); _ = cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(line)
}

func join(t *testing.T, dir string) (s *Server, leave func()) {
	s, err := Join(t.Context(), dir, t.Output())
	must(t, err)
	leave = sync.OnceFunc(func() { must(t, s.Close()) })
	t.Cleanup(leave)
	return s, leave
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw that %s", what)
		}
	}
}

// TestOneDataDirectory follows one cluster, since making one takes seconds. It lies at a long path
// with awkward characters, below a directory that only its owner may enter.
func TestOneDataDirectory(t *testing.T) {
	t.Parallel()
	private := filepath.Join(t.TempDir(), "private")
	must(t, os.Mkdir(private, 0o700))
	dir := filepath.Join(private, "my farm's $HOME é"+strings.Repeat("-long", 40))

	t.Run("users that start together share one server until the last leaves", func(t *testing.T) {
		var first, second *Server
		var errs [2]error
		var group sync.WaitGroup
		group.Go(func() { first, errs[0] = Join(t.Context(), dir, t.Output()) })
		group.Go(func() { second, errs[1] = Join(t.Context(), dir, t.Output()) })
		group.Wait()
		must(t, errs[0])
		must(t, errs[1])
		must(t, execute(t.Context(), first.URL(), "CREATE TABLE kept ()"))
		must(t, first.Close())
		if url, ok := Peek(dir); !ok || url != second.URL() {
			t.Error("Peek does not find the running server")
		}
		must(t, execute(t.Context(), second.URL(), "SELECT FROM kept"))
		must(t, second.Close())
		if _, ok := Peek(dir); ok || !runfiles.IsFree(second.port) {
			t.Error("the server outlives its last user")
		}
	})

	t.Run("it is private", func(t *testing.T) {
		s, _ := join(t, dir)
		guess, _ := url.Parse(s.URL())
		guess.User = url.User(owner)
		if err := execute(t.Context(), guess.String(), "SELECT 1"); !strings.HasPrefix(sqlState(err), invalidAuthorization) {
			t.Errorf("connecting without the password: %v", err)
		}
		must(t, filepath.Walk(private, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			return nil // the server's temporary files come and go
		}))
	})

	t.Run("a dead server is restarted at its address", func(t *testing.T) {
		s, _ := join(t, dir)
		pid := func() string {
			text, _ := os.ReadFile(s.pidFile())
			line, _, _ := strings.Cut(string(text), "\n")
			return line
		}
		old := pid()
		number, err := strconv.Atoi(old)
		must(t, err)
		must(t, syscall.Kill(number, syscall.SIGKILL))
		eventually(t, "a new server answers", func() bool {
			return pid() != old && execute(t.Context(), s.URL(), "SELECT FROM kept") == nil
		})
	})

	t.Run("a killed user leaves no server behind", func(t *testing.T) {
		cmd := exec.Command(os.Args[0])
		hold(t, cmd, dir)
		must(t, cmd.Process.Kill())
		bystander := &Server{files: runfiles.Of(dir, "postgres")}
		eventually(t, "the server has stopped", func() bool {
			running, err := bystander.running()
			return err == nil && !running
		})
	})

	t.Run("the next user need not wait for that", func(t *testing.T) {
		cmd := exec.Command(os.Args[0])
		hold(t, cmd, dir)
		must(t, cmd.Process.Kill())
		_ = cmd.Wait()
		s, _ := join(t, dir)
		must(t, execute(t.Context(), s.URL(), "SELECT FROM kept"))
	})

	t.Run("a stale pid file and a taken port are no obstacle", func(t *testing.T) {
		s, leave := join(t, dir)
		leave()
		squatter, err := net.Listen("tcp", runfiles.Address(s.port))
		must(t, err)
		defer squatter.Close()
		must(t, os.WriteFile(s.pidFile(), fmt.Appendln(nil, os.Getppid()), 0o600))
		s, _ = join(t, dir)
		must(t, execute(t.Context(), s.URL(), "SELECT FROM kept"))
	})

	t.Run("a copy runs beside the original", func(t *testing.T) {
		duplicate := filepath.Join(private, "copy")
		must(t, exec.Command("cp", "-R", dir, duplicate).Run())
		original, _ := join(t, dir)
		s, _ := join(t, duplicate)
		must(t, execute(t.Context(), s.URL(), "DROP TABLE kept"))
		must(t, execute(t.Context(), original.URL(), "SELECT FROM kept"))
	})
}

func TestOrdinaryUser(t *testing.T) {
	t.Parallel()
	home, err := os.MkdirTemp("", "smfarm") // another user cannot enter t.TempDir
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })
	program := filepath.Join(home, "program")
	must(t, exec.Command("cp", os.Args[0], program).Run())
	user, err := accountFor(home) // root's unprivileged account, or else whoever runs the test
	must(t, err)
	must(t, user.own(home))

	address := hold(t, user.command(context.WithoutCancel(t.Context()), program), filepath.Join(home, "a b"))
	must(t, execute(t.Context(), address, "SELECT 1"))
}
