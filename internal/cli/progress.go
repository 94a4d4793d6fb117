package cli

import (
	"context"
	"os"

	"golang.org/x/term"

	"github.com/smfarm/smfarm/internal/progress"
)

// showProgress gives long work the last line of the terminal, if standard error is one, until end is called.
func (a *app) showProgress(ctx context.Context) (_ context.Context, end func()) {
	terminal, ok := a.stderr.(*os.File)
	if !ok || !isTerminal(terminal) {
		return ctx, func() {}
	}
	a.line = progress.NewLine(terminal, func() int {
		width, _, _ := term.GetSize(int(terminal.Fd()))
		return width
	})
	a.stderr = a.line.Above(a.stderr)
	if isTerminal(a.stdout) {
		a.stdout = a.line.Above(a.stdout)
	}
	return progress.With(ctx, &a.line.Tracker), a.line.Close
}
