// Package chromium gives tests a real browser.
package chromium

import (
	"context"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/smfarm/smfarm/internal/testenv"
)

// patience bounds a tab's life. It is long, because other tests may be loading the machine.
const patience = 10 * time.Minute

// NewTab returns the context for chromedp of a new browser, which is closed when the test ends.
func NewTab(t testing.TB) context.Context {
	ctx, stopTimer := context.WithTimeout(context.WithoutCancel(t.Context()), patience)
	ctx, stopProcess := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Tool(t, "chromium")), chromedp.NoSandbox, chromedp.WSURLReadTimeout(patience))...)
	tab, closeTab := chromedp.NewContext(ctx, chromedp.WithErrorf(func(string, ...any) {})) // events newer than the library
	t.Cleanup(func() {
		closeTab()
		stopProcess()
		stopTimer()
	})
	return tab
}
