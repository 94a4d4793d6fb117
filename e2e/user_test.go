package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/smfarm/smfarm/internal/farm/localfarm"
)

// A user runs the program in an empty directory, with a data directory of their own.
type user struct {
	testing.TB
	program      []string // with whatever must come before it
	dir, dataDir string
	env          []string
}

func newUser(t testing.TB) *user {
	program, err := install()
	must(t, err)
	return &user{TB: t, program: []string{program}, dir: t.TempDir(), dataDir: filepath.Join(t.TempDir(), "farm data")}
}

// with returns the same user with more variables set.
func (u *user) with(env ...string) *user {
	v := *u
	v.env = slices.Concat(u.env, env)
	return &v
}

func (u *user) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, u.program[0], slices.Concat(u.program[1:], args)...)
	cmd.Dir, cmd.Env = u.dir, slices.Concat(cleanEnv(), []string{"SMFARM_DATA_DIR=" + u.dataDir}, u.env)
	return cmd
}

// run returns what a command printed, and ends the test if it fails.
func (u *user) run(args ...string) (stdout, stderr string) {
	u.Helper()
	ctx, cancel := context.WithTimeout(u.Context(), patience)
	defer cancel()
	var out, errOut bytes.Buffer
	cmd := u.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); err != nil {
		u.Fatalf("smfarm %q: %v\n%s", args, err, &errOut)
	}
	return out.String(), errOut.String()
}

func (u *user) start(args ...string) *process {
	return startProcess(u, func() *exec.Cmd { return u.command(context.Background(), args...) })
}

func (u *user) write(name, text string) string {
	must(u, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o600))
	return name
}

type status struct {
	State                       string
	Total, Done, Reused, Failed int
}

func (u *user) status(campaign string) (s status) {
	u.Helper()
	stdout, _ := u.run("status", campaign, "--json")
	must(u, json.Unmarshal([]byte(stdout), &s))
	return s
}

func (u *user) table(command, campaign string) []row {
	u.Helper()
	stdout, _ := u.run(command, campaign, "--format", "csv")
	return parseCSV(u, stdout)
}

// An outcome is all that a finished campaign tells its user.
type outcome struct{ Results, Designs []row }

func (u *user) outcome(campaign string) outcome {
	u.Helper()
	o := outcome{u.table("results", campaign), u.table("designs", campaign)}
	if s := u.status(campaign); s.State != "done" || s.Done != s.Total || len(o.Results) != s.Total {
		u.Fatalf("%d rows with status %+v", len(o.Results), s)
	}
	return o
}

func (u *user) expect(campaign string, want outcome) {
	u.Helper()
	if diff := cmp.Diff(want, u.outcome(campaign)); diff != "" {
		u.Fatalf("the rows differ from those of an undisturbed run (-want +got):\n%.4000s", diff)
	}
}

// localDatabase returns the address of the local farm's database, or "" while it is not running.
func (u *user) localDatabase() string {
	url, _ := localfarm.RunningDatabaseURL(u.dataDir)
	return url
}

// progress reads a campaign's status from the database, which is cheap enough to poll and keeps
// no farm running. It returns nothing while there is no database or no campaign.
func progress(ctx context.Context, url, campaign string) (s status) {
	if url == "" {
		return s
	}
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return s
	}
	defer conn.Close(ctx)
	_ = conn.QueryRow(ctx, "SELECT state, total, done FROM campaigns WHERE campaign = $1", campaign).Scan(&s.State, &s.Total, &s.Done)
	return s
}

// A process runs in the background until the test ends, and can be killed and started again.
type process struct {
	t       testing.TB
	prepare func() *exec.Cmd
	logPath string
	cmd     *exec.Cmd
	exited  chan struct{}
}

func startProcess(t testing.TB, prepare func() *exec.Cmd) *process {
	p := &process{t: t, prepare: prepare, logPath: filepath.Join(t.TempDir(), "log")}
	p.start()
	t.Cleanup(func() {
		p.kill()
		if log := p.log(); t.Failed() {
			t.Logf("the end of the output of %q:\n%s", p.cmd.Args, log[max(0, len(log)-3000):])
		}
	})
	return p
}

func (p *process) start() {
	log, err := os.OpenFile(p.logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(p.t, err)
	defer log.Close()
	cmd, exited := p.prepare(), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(p.t, cmd.Start())
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // wait reports the status
		close(exited)
	}()
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// signal reaches the whole process group, as a terminal's does.
func (p *process) signal(sig syscall.Signal) {
	if p.running() {
		_ = syscall.Kill(-p.cmd.Process.Pid, sig) // it may just have ended
	}
}

// wait returns the exit status, which is -1 after a signal.
func (p *process) wait() int {
	p.t.Helper()
	eventually(p.t, "the process ends", func() bool { return !p.running() })
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	p.wait()
}

// stop asks the process to end, and fails the test unless it ends well.
func (p *process) stop() {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	if code := p.wait(); code != 0 {
		p.t.Errorf("%q ended with status %d on SIGTERM", p.cmd.Args, code)
	}
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text)
}

func (p *process) await(text string) {
	p.t.Helper()
	eventually(p.t, "the process prints "+text, func() bool { return !p.running() || strings.Contains(p.log(), text) })
	if !strings.Contains(p.log(), text) {
		p.t.Fatalf("the process ended without printing %q", text)
	}
}
