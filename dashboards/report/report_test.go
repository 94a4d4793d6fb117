package report

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/store"
)

// hostile names a campaign and a workload.
const hostile = `</script><img src=x onerror="boom()"> o'é & {{.}}`

// Two warp slots hold no block, so 8 of these 56 designs are infeasible.
const space = `
space:
  schedulers: [1, 2, 4, 8]
  warp_slots: [2, 4, 8, 16, 24, 32, 64]
  dual_issue: [false, true]
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// submit starts the hostile campaign, over two small workloads.
func submit(t *testing.T, b *campaigntest.Bench, keys string) *campaign.Campaign {
	t.Helper()
	manifest := filepath.Join(t.TempDir(), "load.yaml")
	text := fmt.Sprintf("{name: %q, grid: 16, block: 128, launch: per_sm, synthetic: {instructions: 16, mix: {fma: 3, load: 1}}}", hostile)
	campaigntest.Check(t, os.WriteFile(manifest, []byte(text), 0o600))
	return b.Submit(fmt.Sprintf("name: %q\npreset: a100\nworkloads: [compute.yaml, %q]\n%s", hostile, manifest, keys))
}

func render(t *testing.T, db *store.Store, name string) string {
	t.Helper()
	var out bytes.Buffer
	if err := Write(t.Context(), &out, db, name); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func dataOf(t *testing.T, page string) (data scriptData) {
	t.Helper()
	text := []byte(regexp.MustCompile(`<script id="data"[^>]*>(.*)</script>`).FindStringSubmatch(page)[1])
	if compressed := []byte{}; json.Unmarshal(text, &compressed) == nil {
		text = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(compressed)))))
	}
	if err := json.Unmarshal(text, &data); err != nil {
		t.Fatal(err)
	}
	return data
}

// says fails the test unless the page's text has each phrase.
func says(t *testing.T, page string, phrases ...string) {
	t.Helper()
	text := html.UnescapeString(page[strings.Index(page, "<body"):strings.Index(page, `<script id="data"`)])
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			header, _, _ := strings.Cut(text, "</header>")
			t.Errorf("the page does not say %q:\n%s", phrase, header)
		}
	}
}

func columnOf(data scriptData, name string) []value {
	return data.Columns[slices.IndexFunc(data.Columns, func(c *column) bool { return c.Name == name })].Values
}

func TestNumbersAreThoseOfTheViews(t *testing.T) {
	t.Parallel()
	bench := campaigntest.New(t)
	bench.Finish(submit(t, bench, space))
	page := render(t, bench.DB, hostile)
	if strings.Contains(page, "<img") {
		t.Error("a name became markup")
	}
	says(t, page, "48 ranked, 8 infeasible", "warp_slots is 2")
	says(t, page, strings.Split(bench.SQL("SELECT string_agg(text, E'\\n') FROM recommendations"), "\n")...)

	data := dataOf(t, page)
	if len(data.Numbers) != 56+1 || len(data.Details) != 48+1 {
		t.Fatalf("the page has %d designs and the results of %d", len(data.Numbers), len(data.Details))
	}
	check := func(what string, got float64, query string, args ...any) {
		t.Helper()
		if want := must(strconv.ParseFloat(bench.SQL(fmt.Sprintf(query, args...)), 64)); math.Abs(got-want) > 1e-3*max(1, want) {
			t.Errorf("the page has %v for %s of %v, and the views %v", got, what, args, want)
		}
	}
	for _, number := range analysis.Spread(slices.Sorted(maps.Keys(data.Details)), 4) {
		d, row := data.Details[number], slices.Index(data.Numbers, number)
		for _, score := range usualScores {
			check("a score", float64(columnOf(data, score.name)[row]), "SELECT %s FROM all_designs WHERE design = %d", score.name, number)
		}
		check("the workloads' mean", math.Sqrt(float64(d.Runs[0].Speedup*d.Runs[1].Speedup)), "SELECT speedup FROM all_designs WHERE design = %d", number)
		for i, part := range data.Parts {
			check("an area", float64(d.Area[i]), "SELECT area_mm2 FROM area_parts WHERE design = %d AND part = '%s'", number, part)
		}
		const share = "SELECT value FROM result_parts WHERE design = %d AND workload = 'compute' AND kind = '%s' AND part = '%s'"
		check("a stall", float64(d.Runs[0].Stalls[slices.Index(data.Stalls, "dependency")]), share, number, "stalls", "dependency")
		check("a unit", float64(d.Runs[0].Units[slices.Index(data.Units, "fp32")]), share, number, "utilization", "fp32")
	}
	for _, effect := range data.Effects {
		for _, level := range effect.Levels {
			check("an effect", level.Mean, "SELECT mean FROM effects WHERE parameter = '%s' AND setting = '%s'", effect.Name, level.Value)
		}
	}
}

// fill simulates the first designs of a campaign, and scores none.
func fill(t *testing.T, bench *campaigntest.Bench, c *campaign.Campaign, designs int64) {
	t.Helper()
	_, err := c.Advance(t.Context(), bench.Pool.Run)
	campaigntest.Check(t, err)
	for scenario := range c.Scenarios() {
		bench.Fill(c, scenario, store.Span{To: designs + 1})
	}
}

func TestCancelledCampaignShowsItsFinishedDesignsAndNoCliff(t *testing.T) {
	t.Parallel()
	bench := campaigntest.New(t)
	c := bench.Submit("name: cut\nworkloads: compute.yaml\nspace: {sfu_latency: [10, 20, 30], schedulers: [1, 2, 3, 4], fp64_latency: [8]}")
	fill(t, bench, c, 5)
	campaigntest.Check(t, bench.DB.SetState(t.Context(), c.ID, store.Cancelled))
	page := render(t, bench.DB, "cut")
	says(t, page, "None yet, as the campaign is cancelled", "5 ranked, 7 not yet scored")
	// The designs that were simulated have more of the slow ones at some values of sfu_latency.
	effects := dataOf(t, page).Effects
	if len(effects) != 2 || effects[1].Name != "sfu_latency" || !effects[1].Inert {
		t.Errorf("the effects are %+v", effects)
	}
}

func TestCampaignsOfTheFirstReleaseStillShow(t *testing.T) {
	t.Parallel()
	database := testenv.Postgres(t)
	campaigntest.SQL(t, database, string(must(os.ReadFile("../../store/testdata/v1.sql"))))
	db := campaigntest.At(t, database).DB
	page := render(t, db, "finished")
	says(t, page, "An earlier release concluded this campaign")
	if data := dataOf(t, page); len(data.Picks) != 1 || data.Details[data.First].Runs[0].IPC == 0 || len(data.Effects) == 0 {
		t.Errorf("it has the picks %v and the effects %v", data.Picks, data.Effects)
	}
	says(t, render(t, db, "in flight"), "None yet")
}

// BenchmarkLargeCampaign writes the report of 100,000 designs. Run it with
// -artifacts to keep the page.
func BenchmarkLargeCampaign(b *testing.B) {
	bench := campaigntest.New(b)
	c := bench.Submit(`
name: large
preset: a100
workloads: [compute.yaml, stream.yaml]
space:
  schedulers: {from: 1, to: 10, step: 1}
  warp_slots: {from: 4, to: 200, step: 4}
  simd_width: [2, 4, 8, 16, 32]
  alu_latency: {from: 2, to: 20, step: 2}
  fp64_lanes: [0, 4, 16, 32]`)
	const batch = 1000
	for {
		span, err := c.Advance(b.Context(), bench.Pool.Run)
		if errors.Is(err, campaign.ErrNotRunning) {
			break
		}
		campaigntest.Check(b, err)
		for from := span.From; from < span.To; from += batch {
			for scenario := range c.Scenarios() {
				bench.Fill(c, scenario, store.Span{From: from, To: min(from+batch, span.To)})
			}
		}
	}
	var page bytes.Buffer
	for b.Loop() {
		page.Reset()
		campaigntest.Check(b, Write(b.Context(), &page, bench.DB, "large"))
	}
	b.ReportMetric(float64(page.Len())/1e6, "MB")
	campaigntest.Check(b, os.WriteFile(filepath.Join(b.ArtifactDir(), "large.html"), page.Bytes(), 0o600))
}

func TestHandlerServesCampaignsAsTheyStand(t *testing.T) {
	t.Parallel()
	bench := campaigntest.New(t)
	get := func(query, version string, status int) *httptest.ResponseRecorder {
		t.Helper()
		reply, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/"+query, nil)
		request.Header.Set("If-None-Match", version)
		Handler(bench.DB).ServeHTTP(reply, request)
		if reply.Code != status {
			t.Fatalf("%s: status %d, want %d: %.300s", query, reply.Code, status, reply.Body)
		}
		return reply
	}
	query := "?campaign=" + url.QueryEscape(hostile)
	get(query, "", http.StatusNotFound)
	get("?campaign=%00%ff", "", http.StatusNotFound)

	c := submit(t, bench, "space: {schedulers: [2, 4]}")
	if index := get("", "", http.StatusOK).Body.String(); strings.Contains(index, "<img") || !strings.Contains(index, `href="?campaign=%3c%2fscript`) {
		t.Errorf("the index does not link to the campaign, as text:\n%s", index)
	}
	version := get(query, "", http.StatusOK).Header().Get("ETag")
	get(query, version, http.StatusNotModified)
	bench.Finish(c)
	if data := dataOf(t, get(query, version, http.StatusOK).Body.String()); len(data.Numbers) != 3 {
		t.Errorf("at the end, the page has the designs %v", data.Numbers)
	}
}
