package host

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Streams are a program's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Process is a running program.
type Process struct {
	*Channel

	socket, sharedMemory *os.File
	mappings             [][]byte
	ended                chan struct{}
	state                *os.ProcessState
	kill                 func() error
}

// Start builds the stand-in in dir, and starts the program with it. args begins with the name that
// the program sees as its own. The program is killed when ctx ends, and onExit is called when it has ended.
func (p *Program) Start(ctx context.Context, dir string, args []string, streams Streams, onExit func()) (*Process, error) {
	if err := p.buildStandIn(ctx, dir); err != nil {
		return nil, err
	}
	ours, theirs, sharedMemory, err := connect()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()

	// Only the terminal's own process group may read it, and Ctrl-C reaches all of that group.
	in, isFile := streams.In.(*os.File)
	cmd := command(ctx, !isFile || !term.IsTerminal(int(in.Fd())), p.path)
	cmd.Args, cmd.Stdin, cmd.Stdout, cmd.Stderr = args, streams.In, streams.Out, streams.Err
	cmd.ExtraFiles = []*os.File{theirs, sharedMemory}
	cmd.Env = append(os.Environ(), prepend("LD_PRELOAD", filepath.Join(dir, standInName)), prepend("LD_LIBRARY_PATH", dir))

	process := &Process{Channel: newChannel(ours), socket: ours, sharedMemory: sharedMemory, ended: make(chan struct{}), kill: cmd.Cancel}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the program is killed when the thread that started it ends
		err := cmd.Start()
		if started <- err; err != nil {
			return
		}
		_ = cmd.Wait()   // ProcessState tells how it went
		_ = cmd.Cancel() // whatever it has left running
		process.state = cmd.ProcessState
		onExit()
		_ = unix.Shutdown(int(ours.Fd()), unix.SHUT_RDWR) // in case a process that it started holds the other end
		close(process.ended)
	}()
	if err := <-started; err != nil {
		return nil, errors.Join(err, ours.Close(), sharedMemory.Close())
	}
	return process, nil
}

func prepend(variable, path string) string {
	return variable + "=" + strings.TrimSuffix(path+":"+os.Getenv(variable), ":")
}

// command returns a command that ends with ctx and with this process. In a process group of its
// own, so does all that it starts.
func command(ctx context.Context, ownGroup bool, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.SysProcAttr, cmd.WaitDelay = endWithParent(), time.Second
	if cmd.SysProcAttr.Setpgid = ownGroup; ownGroup {
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	}
	return cmd
}

// tool returns a command for a compiler, which leaves its temporary files in dir.
func tool(ctx context.Context, dir, path string, args ...string) *exec.Cmd {
	cmd := command(ctx, true, path, args...)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	return cmd
}

// Quit ends the program within the call under way, once it has written what it has printed.
func (p *Process) Quit() {
	const patience = 5 * time.Second
	p.send(commandQuit, 0, 0, nil)
	_ = p.out.Flush() // it may have ended already
	select {
	case <-p.ended:
	case <-time.After(patience):
		_ = p.kill()
	}
}

// Wait returns the program's exit status as a shell gives it, and the signal that ended it, or 0.
func (p *Process) Wait() (int, syscall.Signal) {
	<-p.ended
	if status, ok := p.state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), status.Signal()
	}
	return p.state.ExitCode(), 0
}

// Share returns zeroed memory that the program has too, at an address that starts a page.
func (p *Process) Share(address uint64, size int) ([]byte, error) {
	data, err := p.mmap(int(p.sharedMemory.Fd()), int64(address), size, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	var mapped uint64
	p.send(commandMap, address, size, nil)
	if p.receiveWords(&mapped); mapped == 0 {
		return nil, errors.New("the program cannot map the memory")
	}
	return data, nil
}

// Private returns zeroed memory that the program cannot reach. Unlike make, it can fail.
func (p *Process) Private(size int) ([]byte, error) {
	const worthMapping = 1 << 20
	if size < worthMapping {
		return make([]byte, size), nil
	}
	return p.mmap(-1, 0, size, unix.MAP_PRIVATE|unix.MAP_ANON)
}

func (p *Process) mmap(fd int, offset int64, size, flags int) ([]byte, error) {
	data, err := unix.Mmap(fd, offset, size, unix.PROT_READ|unix.PROT_WRITE, flags)
	if err == nil {
		p.mappings = append(p.mappings, data)
	}
	return data, err
}

// Close frees the memory from Share and Private. Call it after Wait.
func (p *Process) Close() error {
	errs := []error{p.socket.Close(), p.sharedMemory.Close()}
	for _, data := range p.mappings {
		errs = append(errs, unix.Munmap(data))
	}
	return errors.Join(errs...)
}
