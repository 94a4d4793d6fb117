package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// startOnTerminal is start with a pseudo-terminal as standard error. It also returns a function
// that gives all that the terminal has been sent.
func (u *user) startOnTerminal(args ...string) (p *process, screen func() string) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	must(u, err)
	u.Cleanup(func() { master.Close() })
	must(u, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	must(u, err)
	log, err := os.Create(filepath.Join(u.TempDir(), "terminal"))
	must(u, err)
	onTerminal := *u
	onTerminal.program = append([]string{"sh", "-c", fmt.Sprintf(`exec "$0" "$@" 2>/dev/pts/%d`, number)}, u.program...)
	terminal, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	must(u, err)
	u.Cleanup(func() { terminal.Close() }) // which ends the copy
	go func() {
		defer log.Close()
		_, _ = io.Copy(log, master)
	}()
	return onTerminal.start(args...), func() string { return read(u, log.Name()) }
}

// The kernel would run for hours, so the test passes only if it is stopped.
const endlessKernel = `.version 8.0
.target sm_70
.address_size 64
.visible .entry endless() {
	.reg .b64 %x; .reg .pred %p;
	mov.u64 %x, 1;
again:
	mad.lo.u64 %x, %x, 6364136223846793005, 1442695040888963407;
	setp.ne.u64 %p, %x, 0;
	@%p bra again;
	ret;
}`

func TestLongWorkShowsOnATerminalAndStops(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("endless.ptx", endlessKernel)
	u.write("endless.yaml", "{ptx: endless.ptx, grid: 1, block: 32, limits: {block_instructions: 1e15, launch_instructions: 1e15}}")

	check, screen := u.startOnTerminal("check", "endless.yaml")
	eventually(t, "the terminal shows the kernel", func() bool { return strings.Contains(screen(), "warp instructions") })
	check.signal(syscall.SIGINT)
	if code := check.wait(); code != 1 {
		t.Errorf("the exit status is %d", code)
	}
	eventually(t, "the line is erased", func() bool { return strings.Contains(screen(), "\r\x1b[Ksmfarm: interrupted") })
}
