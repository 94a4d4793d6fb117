package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/smfarm/smfarm/internal/input"
)

const (
	exitDone     = 0
	exitFailed   = 1
	exitBadInput = 2
)

// Main runs the command that args name and returns the process's exit status.
// The first interrupt cancels the command's context; a second ends the process.
func Main(args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	a := &app{stdout: stdout, stderr: stderr}
	finished := make(chan struct{})
	defer close(finished)
	ctx, endProgress := a.showProgress(ctx)
	go a.exitIfStuck(ctx.Done(), finished)
	root := newRootCommand(a)
	root.SetArgs(args)
	started := false
	onStart(root, func() { started = true })

	cmd, err := root.ExecuteContextC(ctx)
	endProgress()
	if err == nil {
		return exitDone
	}
	passedOn, isPassedOn := errors.AsType[*statusError](err)
	if isPassedOn && passedOn.cause == nil {
		return passedOn.status
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(stderr, "smfarm:", strings.TrimSpace(err.Error()))
	switch {
	case !started: // cobra refused the command, a flag or the arguments
		fmt.Fprintf(stderr, "Usage: %s\nRun '%s --help' for more.\n", cmd.UseLine(), cmd.CommandPath())
		return exitBadInput
	case isPassedOn:
		return passedOn.status
	case input.IsBad(err):
		return exitBadInput
	default:
		return exitFailed
	}
}

// exitIfStuck ends the process soon after an interrupt, if the command is in a step that cannot be
// cancelled, such as hashing a huge file. A command that holds a farm has rows to store, and is left to end.
func (a *app) exitIfStuck(interrupted, finished <-chan struct{}) {
	const grace = 1500 * time.Millisecond
	<-interrupted // at the latest when Main returns
	select {
	case <-finished:
	case <-time.After(grace):
		if !a.holdsFarm.Load() {
			a.notef("smfarm: interrupted")
			os.Exit(exitFailed)
		}
	}
}

// statusError makes smfarm end with another program's exit status. Its cause may be nil.
type statusError struct {
	status int
	cause  error
}

// withStatus adds an exit status to a command's result, unless the status is 0.
func withStatus(status int, err error) error {
	if status == exitDone {
		return err
	}
	return &statusError{status, err}
}

func (e *statusError) Error() string {
	if e.cause == nil {
		return fmt.Sprint("exit status ", e.status)
	}
	return e.cause.Error()
}

// onStart makes every command under cmd call started once its command line has
// been accepted. Cobra's usage errors have no type to tell them by.
func onStart(cmd *cobra.Command, started func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			started()
			if err := setTraceMemory(); err != nil {
				return err
			}
			return run(cmd, args)
		}
	} else if cmd.HasParent() && cmd.HasSubCommands() {
		// Left alone, cobra answers a misspelt subcommand with help and success.
		cmd.Args = cobra.NoArgs
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		onStart(sub, started)
	}
}
