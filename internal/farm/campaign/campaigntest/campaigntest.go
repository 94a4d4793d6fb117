// Package campaigntest sets up small campaigns on a real database, for tests.
package campaigntest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/workload"
	"github.com/smfarm/smfarm/store"
)

// Sweep has 12 designs, the preset among them, and 24 simulations of well under a millisecond.
const Sweep = `
name: small
preset: h100
workloads: [compute.yaml, stream.yaml]
space:
  schedulers: [1, 2, 4]
  warp_slots: [8, 64]
  alu_latency: [4, 8]
`

var manifests = map[string]string{
	"compute.yaml": "{name: compute, grid: 4, block: 128, launch: per_sm, synthetic: {instructions: 32, ilp: 1, mix: {fma: 1}}}",
	"long.yaml":    "{name: long, grid: 4000, block: 32, synthetic: {instructions: 1100, mix: {fma: 1}}}",
	"huge.yaml":    "{name: huge, grid: 8000, block: 256, synthetic: {instructions: 1000, mix: {fma: 1}}}",
	"stream.yaml":  "{name: stream, grid: 4, block: 128, launch: per_sm, synthetic: {instructions: 16, ilp: 2, mix: {fma: 1, load: 1}}}",
}

// A Bench is an empty database with a pool.
type Bench struct {
	URL  string
	DB   *store.Store
	Pool *runner.Pool
	t    testing.TB
}

// New returns a bench that lasts as long as the test.
func New(t testing.TB) *Bench {
	t.Helper()
	return At(t, testenv.Postgres(t))
}

// At is New for a database that the test has prepared.
func At(t testing.TB, url string) *Bench {
	t.Helper()
	db, err := store.Open(t.Context(), url)
	Check(t, err)
	t.Cleanup(db.Close)
	return &Bench{URL: url, DB: db, Pool: runner.New(runner.Options{}), t: t}
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Load reads the text of a sweep file, which may use the workloads of Sweep.
func Load(t testing.TB, text string) (*sweep.Plan, []*workload.Workload) {
	t.Helper()
	dir := t.TempDir()
	for name, manifest := range manifests {
		Check(t, os.WriteFile(filepath.Join(dir, name), []byte(manifest), 0o600))
	}
	path := filepath.Join(dir, "sweep.yaml")
	Check(t, os.WriteFile(path, []byte(text), 0o600))
	plan, workloads, err := sweep.Load(path)
	Check(t, err)
	return plan, workloads
}

// Submit submits the text of a sweep file.
func (b *Bench) Submit(text string) *campaign.Campaign {
	b.t.Helper()
	plan, workloads := Load(b.t, text)
	Check(b.t, campaign.CheckBaseline(b.t.Context(), plan, workloads))
	submission, err := campaign.Submit(b.t.Context(), b.DB, plan, workloads)
	Check(b.t, err)
	return b.Open(submission.Revision)
}

// Open opens a revision.
func (b *Bench) Open(r store.Revision) *campaign.Campaign {
	b.t.Helper()
	c, err := campaign.Open(b.t.Context(), b.DB, b.Pool, r)
	Check(b.t, err)
	return c
}

// Fill simulates and stores what a span lacks in one scenario.
func (b *Bench) Fill(c *campaign.Campaign, scenario int, span store.Span) {
	b.t.Helper()
	batch, err := c.Missing(b.t.Context(), scenario, span)
	Check(b.t, err)
	Check(b.t, batch.Simulate(b.t.Context(), b.Pool.Run, nil))
	if _, err = batch.Store(b.t.Context(), "test", store.Running); !errors.Is(err, store.ErrStale) {
		Check(b.t, err)
	}
}

// Finish does a campaign's work in the test's own goroutine, with no Temporal.
func (b *Bench) Finish(c *campaign.Campaign) *campaign.Campaign {
	b.t.Helper()
	for {
		span, err := c.Advance(b.t.Context(), b.Pool.Run)
		if errors.Is(err, campaign.ErrNotRunning) {
			return c
		}
		Check(b.t, err)
		for scenario := range c.Scenarios() {
			b.Fill(c, scenario, span)
		}
	}
}

// Progress returns a campaign's counts.
func (b *Bench) Progress(c *campaign.Campaign) store.Progress {
	b.t.Helper()
	p, err := b.DB.Progress(b.t.Context(), c.ID)
	Check(b.t, err)
	return p
}

// Records returns a campaign's rows in the order of export.
func (b *Bench) Records(c *campaign.Campaign) (records []fields.Record) {
	b.t.Helper()
	Check(b.t, c.EachResult(b.t.Context(), func(r *campaign.Result) error {
		records = append(records, r.Record)
		return nil
	}))
	return records
}

// Designs returns a campaign's designs by number.
func (b *Bench) Designs(c *campaign.Campaign) (designs []campaign.Design) {
	b.t.Helper()
	Check(b.t, c.EachDesign(b.t.Context(), func(d *campaign.Design) error {
		designs = append(designs, *d)
		return nil
	}))
	return designs
}

// SQL is the function SQL on the bench's database.
func (b *Bench) SQL(statements string) string {
	b.t.Helper()
	return SQL(b.t, b.URL, statements)
}

// SQL runs statements, and returns the first column of the last one's first row as text, or "".
func SQL(t testing.TB, url, statements string) string {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	Check(t, err)
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), statements).ReadAll()
	Check(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}
