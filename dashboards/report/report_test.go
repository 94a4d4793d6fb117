package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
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

// submit starts a campaign over two small workloads.
func submit(t *testing.T, b *campaigntest.Bench, name, keys string) *campaign.Campaign {
	t.Helper()
	manifest := filepath.Join(t.TempDir(), "load.yaml")
	text := fmt.Sprintf("{name: %q, grid: 16, block: 128, launch: per_sm, synthetic: {instructions: 16, mix: {fma: 3, load: 1}}}", hostile)
	campaigntest.Check(t, os.WriteFile(manifest, []byte(text), 0o600))
	return b.Submit(fmt.Sprintf("name: %q\npreset: a100\nworkloads: [compute.yaml, %q]\n%s", name, manifest, keys))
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
	text := regexp.MustCompile(`<script id="data"[^>]*>(.*)</script>`).FindStringSubmatch(page)[1]
	if err := json.Unmarshal([]byte(text), &data); err != nil {
		t.Fatal(err)
	}
	return data
}

func TestNumbersAreThoseOfTheDashboards(t *testing.T) {
	bench := campaigntest.New(t)
	db := bench.DB
	bench.Finish(submit(t, bench, hostile, space))
	page := render(t, db, hostile)
	if strings.Contains(page, "<img") {
		t.Error("a name became markup")
	}
	if !strings.Contains(page, "warp_slots is 2") {
		t.Error("the page does not say why designs are infeasible")
	}
	data := dataOf(t, page)
	if len(data.Designs) != 48+1 {
		t.Fatalf("the page has %d designs, want the 48 that ran and the baseline", len(data.Designs))
	}

	type part struct {
		Workload, Part string
		Value          float64
	}
	type area struct {
		Part    string
		AreaMM2 float64
	}
	s := must(openSource(t.Context(), db, hostile))
	for _, d := range spread(data.Designs, 5) {
		vars := store.PanelVars{Design: must(strconv.ParseInt(d.ID, 10, 64))}
		var got, want []float64
		for _, p := range panel[part](s, "stalls", vars) {
			got, want = append(got, float64(d.Runs[slices.Index(data.Scenarios, p.Workload)].Stalls[slices.Index(data.Stalls, p.Part)])), append(want, p.Value)
		}
		for _, p := range panel[part](s, "utilization", vars) {
			got, want = append(got, float64(d.Runs[slices.Index(data.Scenarios, p.Workload)].Units[slices.Index(data.Units, p.Part)])), append(want, p.Value)
		}
		for _, p := range panel[area](s, "area", vars) {
			got, want = append(got, float64(d.Area[slices.Index(data.Parts, p.Part)])), append(want, p.AreaMM2)
		}
		got, want = append(got, math.Sqrt(float64(d.Runs[0].Speedup*d.Runs[1].Speedup))), append(want, float64(d.Metrics[0]))
		near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-3*max(1, b) }
		if s.err != nil || len(got) < 50 || !slices.EqualFunc(got, want, near) {
			t.Errorf("%s has %v, and the dashboards %v (%v)", d.Name, got, want, s.err)
		}
	}
}

func TestSizeIsBounded(t *testing.T) {
	points := make([]point, 2500)
	for i := range points {
		points[i] = point{Design: int64(i), Pareto: i%3 == 1, Knee: i == 1000, Speedup: float64(i % 1700)}
	}
	kept := pluck(thin(points, 100), func(p point) int64 { return p.Design })
	if len(kept) != 103 || !slices.Contains(kept, baseline) || !slices.Contains(kept, 1000) || !slices.Contains(kept, 1699) {
		t.Errorf("kept %v, want 100 and the baseline, the knee and the fastest", kept)
	}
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
	bench := campaigntest.New(t)
	db := bench.DB
	get := func(query string, status int) string {
		t.Helper()
		reply := httptest.NewRecorder()
		Handler(db).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/"+query, nil))
		if reply.Code != status {
			t.Fatalf("%s: status %d, want %d: %s", query, reply.Code, status, reply.Body)
		}
		return reply.Body.String()
	}
	query := "?campaign=" + url.QueryEscape(hostile)
	get(query, http.StatusNotFound)
	get("?campaign=%00%ff", http.StatusNotFound)

	c := submit(t, bench, hostile, "space: {schedulers: [2, 4]}")
	if index := get("", http.StatusOK); strings.Contains(index, "<img") || !strings.Contains(index, `href="?campaign=%3c%2fscript`) {
		t.Errorf("the index does not link to the campaign, as text:\n%s", index)
	}
	if data := dataOf(t, get(query, http.StatusOK)); data.ReloadSeconds == 0 || len(data.Designs) != 0 {
		t.Errorf("before any work, the page has %d designs and reloads after %d s", len(data.Designs), data.ReloadSeconds)
	}
	bench.Finish(c)
	if data := dataOf(t, get(query, http.StatusOK)); data.ReloadSeconds != 0 || len(data.Designs) != 3 {
		t.Errorf("at the end, the page has %d designs and reloads after %d s", len(data.Designs), data.ReloadSeconds)
	}
}
