package report

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/smfarm/smfarm/internal/testenv/chromium"
)

// A browser is a Chromium tab. A script error fails its test, and so does any request but to the served page itself.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	ctx := chromium.NewTab(t)
	var mu sync.Mutex
	var problems []string
	chromedp.ListenTarget(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			problems = append(problems, e.ExceptionDetails.Error())
		case *log.EventEntryAdded:
			if e.Entry.Level == log.LevelError && e.Entry.Source != log.SourceNetwork {
				problems = append(problems, e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			address := e.Request.URL
			isUpdate := e.Type == network.ResourceTypeFetch && strings.HasPrefix(e.DocumentURL, "http:") && strings.HasPrefix(address, e.DocumentURL)
			if e.Type != network.ResourceTypeDocument && !isUpdate && !strings.HasPrefix(address, "data:") {
				problems = append(problems, "a request for "+address)
			}
		}
	})
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		for _, problem := range problems {
			t.Error(problem)
		}
	})
	return browser{t, ctx}
}

func (b browser) do(actions ...chromedp.Action) {
	b.t.Helper()
	if err := chromedp.Run(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// open shows a page from a file, and returns its address.
func (b browser) open(page string, width int64) string {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.EmulateViewport(width, 900), chromedp.Navigate("file://"+path))
	b.do(chromedp.Poll("view !== undefined", nil))
	return "file://" + path
}

func eval[T any](b browser, script string) (result T) {
	b.t.Helper()
	b.do(chromedp.Evaluate(script, &result, func(p *runtime.EvaluateParams) *runtime.EvaluateParams { return p.WithAwaitPromise(true) }))
	return result
}

func (b browser) count(selector string) int {
	b.t.Helper()
	return eval[int](b, fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

func (b browser) text(selector string) string {
	b.t.Helper()
	return eval[string](b, fmt.Sprintf("document.querySelector(%q).textContent", selector))
}

type box struct{ X, Y, Width, Height float64 }

// find scrolls to an element and returns its place in the window.
func (b browser) find(selector string) box {
	b.t.Helper()
	return eval[box](b, fmt.Sprintf(`(e => (e.scrollIntoView({block: "center"}), e.getBoundingClientRect().toJSON()))(document.querySelector(%q))`, selector))
}

func (b browser) click(selector string) {
	b.t.Helper()
	at := b.find(selector)
	b.do(chromedp.MouseClickXY(at.X+at.Width/2, at.Y+at.Height/2))
}

func (b browser) drag(x, fromY, toY float64) {
	b.t.Helper()
	mouse := func(kind input.MouseType, y float64) chromedp.Action {
		return input.DispatchMouseEvent(kind, x, y).WithButton(input.Left).WithButtons(1).WithClickCount(1)
	}
	b.do(mouse(input.MousePressed, fromY), mouse(input.MouseMoved, toY), mouse(input.MouseReleased, toY))
}

// enter types into a field and leaves it.
func (b browser) enter(selector, text string) {
	b.t.Helper()
	b.do(chromedp.Focus(selector, chromedp.ByQuery), chromedp.KeyEvent(text+"\t"))
}

func (b browser) choose(selector, option string) {
	b.t.Helper()
	b.do(chromedp.Evaluate(fmt.Sprintf(`(s => (s.value = %q, s.dispatchEvent(new Event("change"))))(document.querySelector(%q))`, option, selector), nil))
}

// await waits until an element's text has a phrase, or is empty if the phrase is.
func (b browser) await(selector, phrase string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		text := b.text(selector)
		if strings.Contains(text, phrase) && (phrase != "" || text == "") {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s has %q, want %q", selector, text, phrase)
		}
	}
}

// save presses every button that saves a chart, and returns the files by the figure's id.
func (b browser) save() map[string]string {
	b.t.Helper()
	return eval[map[string]string](b, `{
		const saved = [];
		HTMLAnchorElement.prototype.click = () => {};
		for (const button of document.querySelectorAll(".save")) {
			URL.createObjectURL = (blob) => (saved.push(blob.text().then((text) => [button.closest("figure").id, text])), "#");
			button.click();
		}
		Promise.all(saved).then(Object.fromEntries);
	}`)
}

// checkLayout fails the test if the page is wider than its window, or if a chart's text is small, cut off or overprinted.
func (b browser) checkLayout() {
	b.t.Helper()
	for _, problem := range eval[[]string](b, `{
		const problems = [];
		if (document.documentElement.scrollWidth > innerWidth) problems.push("the page is too wide");
		if (/NaN|undefined|Infinity|no room/.test(document.querySelector("main").innerHTML)) problems.push("a value or a name is missing");
		for (const picture of document.querySelectorAll(".picture > svg")) {
			const frame = picture.getBoundingClientRect();
			const texts = [...picture.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]).filter(([text]) => text);
			const say = (...words) => problems.push([picture.closest("figure").id + ":", ...words].join(" "));
			if (frame.width < picture.viewBox.baseVal.width - 1) say("is scaled down");
			texts.forEach(([text, a], i) => {
				if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1) say(text, "is cut off");
				for (const [other, b] of texts.slice(0, i)) {
					if (a.left + 1 < b.right && b.left + 1 < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom) say(text, "overprints", other);
				}
			});
		}
		problems;
	}`) {
		b.t.Errorf("%s at %d pixels: %s", b.text("h1"), eval[int](b, "innerWidth"), problem)
	}
}
