package report

import (
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/internal/testenv"
)

// A browser is a Chromium tab. Any script error or request fails its test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	const patience = 3 * time.Minute
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Tool(t, "chromium")), chromedp.NoSandbox, chromedp.WSURLReadTimeout(patience))
	ctx, stopTimer := context.WithTimeout(context.WithoutCancel(t.Context()), patience)
	ctx, stopProcess := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithErrorf(func(string, ...any) {})) // events newer than the library

	var mu sync.Mutex
	var problems []string
	chromedp.ListenTarget(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			problems = append(problems, e.ExceptionDetails.Error())
		case *log.EventEntryAdded:
			if e.Entry.Level == log.LevelError {
				problems = append(problems, e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			if address := e.Request.URL; e.Type != network.ResourceTypeDocument && !strings.HasPrefix(address, "blob:") && !strings.HasPrefix(address, "data:") {
				problems = append(problems, "a request for "+address)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		stopProcess()
		stopTimer()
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

func (b browser) open(page string, width int64) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.EmulateViewport(width, 900), chromedp.Navigate("file://"+path))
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

func TestInChromium(t *testing.T) {
	b, bench := newBrowser(t), campaigntest.New(t)
	bench.Finish(submit(t, bench, hostile, space))
	page := render(t, bench.DB, hostile)
	b.open(page, 1300)

	if n := eval[int](b, `[...document.querySelectorAll("figure svg")].filter(s => s.getBoundingClientRect().height > 100).length`); n < 12 {
		t.Errorf("only %d charts are drawn on load", n)
	}
	if got := b.text("h1"); got != hostile {
		t.Errorf("the title is %q", got)
	}

	// A click on a point shows that design.
	knee, diagram := b.text("#design-name"), b.text("#diagram")
	b.click(`#speedup-area [data-design="0"]`)
	if got := b.text("#design-name"); !strings.Contains(knee, "knee") || got != "the baseline" || b.text("#diagram") == diagram {
		t.Errorf("the page began with %q, and shows %q after a click on the baseline", knee, got)
	}
	b.click("#best tbody tr:last-child td:last-child")
	if row, name := b.text("#best .selected a"), b.text("#design-name"); !strings.HasPrefix(name+" ", "design "+row[1:]+" ") {
		t.Errorf("a click on row %s shows %q", row, name)
	}
	for _, id := range []string{"gains", "stalls", "utilization", "occupancy", "roofline", "area", "energy"} {
		if b.count("#"+id+" .marks *") == 0 {
			t.Errorf("chart %s has no marks", id)
		}
	}

	// A brush over the upper half of the first axis keeps 4 and 8 schedulers.
	axis := b.find("#parallel .handle")
	b.drag(axis.X+axis.Width/2, axis.Y+2, axis.Y+axis.Height/2)
	if got, dimmed := b.text("#brushed"), b.count("#speedup-area .dimmed"); !strings.HasPrefix(got, "24 of 48") || dimmed != 24 {
		t.Errorf("the brush leaves %q and dims %d points", got, dimmed)
	}
	b.click("#clear")
	if n := b.count(".dimmed"); n != 0 {
		t.Errorf("%d marks stay dimmed after clearing", n)
	}

	// Every chart saves as SVG that needs no style sheet.
	background := `getComputedStyle(document.body).backgroundColor`
	light := eval[string](b, background)
	b.do(emulation.SetEmulatedMedia().WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}))
	if eval[string](b, background) == light {
		t.Error("there is no dark theme")
	}
	for _, file := range eval[[]string](b, `{
		const saved = [];
		URL.createObjectURL = (blob) => (saved.push(blob.text()), "#");
		HTMLAnchorElement.prototype.click = () => {};
		document.querySelectorAll(".save").forEach((button) => button.click());
		Promise.all(saved);
	}`) {
		var root struct{ XMLName xml.Name }
		if err := xml.Unmarshal([]byte(file), &root); err != nil || root.XMLName.Space != "http://www.w3.org/2000/svg" || !strings.Contains(file, `fill="rgb(`) {
			t.Errorf("a saved chart is not SVG with colours of its own (%v): %.300s", err, file)
		}
	}

	// Campaigns of other shapes, on a phone.
	pages := []string{page}
	for name, keys := range map[string]string{
		"one":        "space: {schedulers: [4]}",
		"none":       "space: {warp_slots: [1]}",
		"conditions": "designs: [{name: <b>, set: {schedulers: 2}}, {name: '7'}]\nconditions: {dram_latency: [400, 800]}",
	} {
		bench.Finish(submit(t, bench, name, keys))
		pages = append(pages, render(t, bench.DB, name))
	}
	for _, page := range pages {
		b.open(page, 375)
		if width := eval[int](b, "document.documentElement.scrollWidth"); width > 375 || strings.Contains(eval[string](b, "document.querySelector('main').innerHTML"), "NaN") {
			t.Errorf("campaign %q is %d pixels wide, or shows a NaN", b.text("h1"), width)
		}
	}
}
