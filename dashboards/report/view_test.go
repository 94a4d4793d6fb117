package report

import (
	"bytes"
	"fmt"
	"html"
	"image/png"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/store"
)

// seen is all that a reader sees of the view: the controls, and the charts that follow them.
func (b browser) seen() string {
	b.t.Helper()
	return eval[string](b, `[...document.querySelectorAll("input, select")].map((c) => c.name + c.id + "=" + (c.checked || c.value)).join(" ") +
		["passing", "design-name", "facts", "best", "heat-map", "hiding", "gains", "trade-off-1"].map((id) => document.getElementById(id).textContent).join("\n")`)
}

func TestALinkHoldsTheWholeView(t *testing.T) {
	t.Parallel()
	b, bench := newBrowser(t), campaigntest.New(t)
	bench.Finish(submit(t, bench, space))
	plain := b.open(render(t, bench.DB, hostile), 1300)
	untouched := b.seen()
	if got := b.text("h1"); got != hostile {
		t.Errorf("the title is %q", got)
	}

	b.click(`#trade-off-1 [data-design="0"]`)
	b.await("#design-name", "the baseline")
	b.click("#best tbody tr:nth-child(4) td:last-child")
	b.click("#pin")
	b.click("#best tbody tr:last-child td:last-child")
	b.await("#design-name", b.text("#best .selected a"))
	b.choose("#hiding [name=by]", "by dual_issue")
	b.choose("#hiding select", hostile)

	// A drag over the upper half of an axis keeps 4 and 8 schedulers, and can be read back.
	axis := b.find(`.handle[data-column="schedulers"]`)
	b.drag(axis.X+axis.Width/2, axis.Y+2, axis.Y+axis.Height/2)
	b.await("#passing", "28 of 56")
	if bounds := eval[string](b, `[...document.querySelectorAll("[name^=schedulers-]")].map((input) => input.value).join()`); bounds != "4,8" {
		t.Errorf("the dragged bounds read %q", bounds)
	}
	b.enter("[name=speedup-least]", "0.9")
	b.click("[name=dual_issue][value=true]")
	want := bench.SQL(`SELECT count(*) FROM designs WHERE (params->>'schedulers')::int >= 4 AND speedup >= 0.9 AND (params->>'dual_issue')::boolean`)
	b.await("#passing", want+" of 56")
	if drawn := fmt.Sprint(b.count("#trade-off-1 [data-design]") - 1); drawn != want || want == "0" {
		t.Errorf("%s designs are drawn beside the baseline, want %s", drawn, want)
	}

	view := b.seen()
	b.click("#bar a")
	if top := eval[float64](b, `document.getElementById("one-design").getBoundingClientRect().top`); b.seen() != view || top < 0 || top > 100 {
		t.Errorf("\"Show this design\" scrolled it to %v, and left\n%s\nof\n%s", top, b.seen(), view)
	}
	link := eval[string](b, "location.href")

	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
	if got := b.seen(); got != view {
		t.Errorf("%s in a new tab shows\n%s\nwant\n%s", link, got, view)
	}
	paste := func(address string) {
		t.Helper()
		eval[bool](b, fmt.Sprintf(`new Promise((done) => (addEventListener("hashchange", () => done(true)), location.href = %q))`, address))
	}
	if paste(plain + "#"); b.seen() != untouched {
		t.Error("an address without a view does not reset an open tab")
	}
	if paste(link); b.seen() != view {
		t.Errorf("%s pasted into an open tab shows\n%s\nwant\n%s", link, b.seen(), view)
	}
	b.click("#clear")
	b.await("#passing", "56 designs.")

	paste(plain + "#design=999&where.nothing=1..2")
	b.await("#design-note", "This page has no design 999.")
	b.await("#passing", "no nothing to filter by")
	if n := b.count("#gains, #sm-diagram, tr.selected"); n != 0 {
		t.Errorf("%d parts of the page show another design", n)
	}
	paste(plain + "#design=" + bench.SQL("SELECT min(design) FROM designs WHERE status = 'infeasible'"))
	b.await("#design-note", "Infeasible: compute")
}

func TestALivePageKeepsItsReadersChoices(t *testing.T) {
	t.Parallel()
	b, bench := newBrowser(t), campaigntest.New(t)
	var down atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler) // drops the connection
		}
		Handler(bench.DB).ServeHTTP(w, r)
	}))
	defer server.Close()

	b.do(chromedp.EmulateViewport(1300, 900), chromedp.Navigate(server.URL))
	b.await("main", "none yet")
	c := submit(t, bench, "space: {schedulers: [1, 2, 4, 8], warp_slots: [4, 8, 16]}")
	b.await("main", hostile)

	fill(t, bench, c, 6)
	b.do(chromedp.Navigate(server.URL + "/?campaign=" + url.QueryEscape(hostile)))
	b.enter("[name=warp_slots-least]", "8")
	b.click("#best tbody tr:last-child td:last-child")
	b.choose("#hiding select", hostile)
	b.await("#passing", "4 of 6")
	// What is half typed is lost by a reload, and by a rebuilding of the fields.
	b.do(chromedp.Focus("[name=speedup-most]", chromedp.ByQuery), chromedp.KeyEvent("77"))
	choices := func() string {
		return eval[string](b, `[location.hash, document.getElementById("design-name").textContent, document.querySelector("#hiding select").value, document.activeElement.value].join()`)
	}
	before := choices()
	step := func(selector, phrase string) {
		t.Helper()
		if b.await(selector, phrase); choices() != before {
			t.Fatalf("once %q is shown, the choices are %s, want %s", phrase, choices(), before)
		}
	}

	campaigntest.Check(t, bench.DB.SetState(t.Context(), c.ID, store.Paused))
	step(".tiles", "Simulations: paused")
	campaigntest.Check(t, bench.DB.SetState(t.Context(), c.ID, store.Running))
	fill(t, bench, c, 9)
	step("#passing", "6 of 9")

	down.Store(true)
	step("#offline", "The server does not answer")
	bench.Finish(c)
	down.Store(false)
	step("#passing", "8 of 12")
	step("#offline", "")
	step(".summary", "Certainty")

	campaigntest.Check(t, bench.DB.DeleteCampaign(t.Context(), hostile))
	step("#offline", "has been deleted")
	step("#passing", "8 of 12")
}

func TestSavedChartsStandAlone(t *testing.T) {
	t.Parallel()
	renderer := testenv.Tool(t, "rsvg-convert")
	b, bench := newBrowser(t), campaigntest.New(t)
	bench.Finish(submit(t, bench, `
set: {l1_kb: 128}
chip_area_mm2: 700
designs: [{name: <b>narrow, set: {simd_width: 8}}, {name: '7'}]
space: {warp_slots: [4, 8, 16]}`))
	b.open(render(t, bench.DB, hostile), 1300)
	b.checkLayout()
	const background = `getComputedStyle(document.body).backgroundColor`
	light := eval[string](b, background)
	b.do(emulation.SetEmulatedMedia().WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}))
	if eval[string](b, background) == light {
		t.Error("there is no dark theme")
	}

	files, design := b.save(), b.text("#design-name")
	for id, phrases := range map[string][]string{
		"trade-off-1":          {"Speed-up against energy (J)", "<b>narrow", "a100, the baseline"},
		"parallel-coordinates": {"warp_slots", "<b>narrow"},
		"effect-warp_slots":    {"warp_slots (warps)", "geometric mean"},
		"effect-design_name":   {"Speed of each named design", "<b>narrow"},
		"importance":           {"warp_slots"},
		"heat-map":             {"Speed-up by warp_slots and design_name"},
		"hiding":               {"resident warps on compute", "<b>narrow"},
		"sm-diagram":           {design, "Scheduler 0"},
		"gains":                {design, "compute", "a100 (the baseline)"},
		"stalls":               {design, "compute", "issued"},
		"utilization":          {design, "compute", "fp32"},
		"occupancy":            {design, "compute", "warp slots"},
		"area":                 {design, "area (mm²)", "has warp_slots="},
		"energy":               {design, "share of the energy"},
		"roofline":             {design, "compute", "GFLOP/s"},
	} {
		file := files[id]
		text := html.UnescapeString(markup.ReplaceAllString(file, " "))
		for _, phrase := range append(phrases, "l1_kb=128", "700 mm²") {
			if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
				t.Errorf("the saved %s does not say %q", id, phrase)
			}
		}
		for _, unportable := range []string{"var(", "currentColor", "<style", "light-dark"} {
			if strings.Contains(file, unportable) {
				t.Errorf("the saved %s has %s", id, unportable)
			}
		}
		if white, dark, coloured := draw(t, renderer, file); white < 0.3 || dark < 0.002 || dark > 0.1 || coloured == 0 {
			t.Errorf("the saved %s is drawn %.1f%% white, %.1f%% dark and %.2f%% in colour", id, 100*white, 100*dark, 100*coloured)
		}
	}
}

// draw renders SVG with a program that is not a browser, and returns the shares of three kinds of pixel.
func draw(t *testing.T, renderer, svg string) (white, dark, coloured float64) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), renderer)
	cmd.Stdin = strings.NewReader(svg)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v in %.300s", err, svg)
	}
	picture := must(png.Decode(bytes.NewReader(out)))
	size := picture.Bounds().Size()
	pixel := 1 / float64(size.X*size.Y)
	for i := range size.X * size.Y {
		red, green, blue, _ := picture.At(i%size.X, i/size.X).RGBA()
		switch least, most := min(red, green, blue), max(red, green, blue); {
		case most-least > 0x3000:
			coloured += pixel
		case least > 0xf000:
			white += pixel
		case most < 0x8000:
			dark += pixel
		}
	}
	return white, dark, coloured
}
