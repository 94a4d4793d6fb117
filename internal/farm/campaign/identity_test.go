package campaign_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore"
)

// A project is a user's folder, which they edit between runs on one farm.
type project struct {
	*campaigntest.Bench
	t             *testing.T
	dir, traceDir string
}

// newProject starts from a copy of a folder of testdata.
func newProject(t *testing.T, folder string) *project {
	p := &project{Bench: campaigntest.New(t), t: t, dir: t.TempDir(), traceDir: t.TempDir()}
	check(t, os.CopyFS(p.dir, os.DirFS(filepath.Join("testdata", folder))))
	p.Pool = runner.New(runner.Options{TraceDir: p.traceDir})
	return p
}

func (p *project) edit(name, from, to string) {
	path := filepath.Join(p.dir, name)
	text, err := os.ReadFile(path)
	if check(p.t, err); !strings.Contains(string(text), from) {
		p.t.Fatalf("%s has no %q", name, from)
	}
	check(p.t, os.WriteFile(path, []byte(strings.Replace(string(text), from, to, 1)), 0o600))
}

// submit does what the command does before the work starts.
func (p *project) submit(name string) (*campaign.Campaign, error) {
	plan, workloads, err := sweep.Load(filepath.Join(p.dir, name))
	check(p.t, err)
	for _, w := range workloads {
		w.CacheIn(p.traceDir)
	}
	if err := campaign.CheckBaseline(p.t.Context(), plan, workloads); err != nil {
		return nil, err
	}
	submission, err := campaign.Submit(p.t.Context(), p.DB, plan, workloads)
	check(p.t, err)
	return p.Open(submission.Revision), nil
}

func (p *project) run(name string) *campaign.Campaign {
	c, err := p.submit(name)
	check(p.t, err)
	return p.Finish(c)
}

// expectFresh compares every row with a simulation of the folder's files that uses nothing stored.
func (p *project) expectFresh(c *campaign.Campaign) {
	p.t.Helper()
	_, workloads, err := sweep.Load(filepath.Join(p.dir, "sweep.yaml"))
	check(p.t, err)
	rows := int64(0)
	check(p.t, c.EachResult(p.t.Context(), func(r *campaign.Result) error {
		w, err := workloads[r.Scenario].With(r.Design.Software)
		check(p.t, err)
		trace, err := w.Trace(p.t.Context(), r.Config)
		check(p.t, err)
		want, err := simcore.Run(p.t.Context(), r.Config, trace)
		if rows++; r.Result != want || r.WorkloadHash != w.Hash() || want.Status != simcore.OK {
			p.t.Errorf("%s with %+v: the row is %s with %d cycles, and sim gives %s with %d", r.Workload, r.Design.Software, r.Status, r.Cycles, want.Status, want.Cycles)
		}
		return err
	}))
	if total := p.Progress(c).Total; rows != total {
		p.t.Errorf("%d of %d rows", rows, total)
	}
}

func TestAnEditedOrAddedVariantIsSimulatedAnew(t *testing.T) {
	t.Parallel()
	p := newProject(t, "variant-edit")
	before := p.Records(p.run("sweep.yaml"))

	p.edit("k.yaml", "instructions: 50", "instructions: 400")
	c := p.run("sweep.yaml")
	p.expectFresh(c)
	if after := p.Records(c); after[1].Cycles < 3*before[1].Cycles || p.Progress(c).Reused != 1 {
		t.Errorf("tuned went from %d to %d cycles, with %+v", before[1].Cycles, after[1].Cycles, p.Progress(c))
	}

	p.edit("k.yaml", "variants:\n", "variants:\n  added: {synthetic: {instructions: 7}}\n")
	p.edit("sweep.yaml", "tuned", "tuned, added")
	c = p.run("sweep.yaml")
	p.expectFresh(c)
	checked, mismatches, err := c.Verify(t.Context(), 10, rand.New(rand.NewPCG(1, 1)))
	if checked != 3 || mismatches != nil || err != nil {
		t.Errorf("verify checked %d rows: %v, %v", checked, mismatches, err)
	}
}

// Each place below holds a digit that changes what a kernel executes.
func TestAnyEditGivesWhatSimDoesAndNoMoveSimulates(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "clang")
	p := newProject(t, "dependencies")
	type place struct{ file, format string }
	digits := map[place]int{
		{"count.yaml", "trips: %d0, "}:          1, // a var
		{"count.yaml", "{vars: {extra: %d0}}"}:  1, // a variant
		{"count.yaml", "DEFINED: %d0"}:          1,
		{"count.cu", "%d0 /* in the source */"}: 1,
		{"include/header.h", "INCLUDED %d0"}:    1,
		{"trips.txt", "%d0"}:                    1,
		{"kernel.traceg", "0000 000000%d1"}:     0, // the lanes of an instruction
	}
	places := slices.SortedFunc(maps.Keys(digits), func(a, b place) int { return strings.Compare(a.format, b.format) })
	random := rand.New(rand.NewPCG(11, 1))
	last := p.run("sweep.yaml")
	for _, i := range random.Perm(len(places)) {
		at, digit := places[i], 2+random.IntN(8)
		p.edit(at.file, fmt.Sprintf(at.format, digits[at]), fmt.Sprintf(at.format, digit))
		c := p.run("sweep.yaml")
		p.expectFresh(c)
		if slices.EqualFunc(p.Records(c), p.Records(last), func(a, b fields.Record) bool { return a.Result == b.Result }) || p.Progress(c).Reused < 2 {
			t.Errorf("after an edit of %v no row changed, or the other workload was simulated again: %+v", at, p.Progress(c))
		}
		last = c
	}

	moved := filepath.Join(t.TempDir(), "moved")
	check(t, os.Rename(p.dir, moved))
	p.dir = moved
	for _, rename := range [][3]string{
		{"count.cu", "other.cu", "count.yaml"}, {"include", "headers", "count.yaml"}, {"trips.txt", "other.txt", "count.yaml"},
		{"kernel.traceg", "other.traceg", "traced.yaml"}, {"count.yaml", "other.yaml", "sweep.yaml"},
	} {
		check(t, os.Rename(filepath.Join(moved, rename[0]), filepath.Join(moved, rename[1])))
		p.edit(rename[2], rename[0]+",", rename[1]+",")
	}
	p.Pool = runner.New(runner.Options{BeforeEach: func(*simcore.Config) { t.Error("a renamed file was simulated anew") }})
	c := p.run("sweep.yaml")
	if p.expectFresh(c); c.ID == last.ID || p.Progress(c).Reused != 4 {
		t.Errorf("after the move: %+v", p.Progress(c))
	}
}

func TestWrongAnswersAreNotRanked(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ folder, sweep, right, reason string }{
		{"wrong-variant-wins", "sweep.yaml", "params->>'variant' = 'default'", "the results are wrong"},
		{"unchecked-block-size", "sweep.yaml", "params->>'block_size' = '256'", "the results are wrong"},
		{"unchecked-block-size", "noexpect-sweep.yaml", "params->>'block_size' = '256'", "differ from those of the manifest as written"},
	} {
		t.Run(test.folder+"/"+test.sweep, func(t *testing.T) {
			if test.folder == "unchecked-block-size" {
				testenv.Tool(t, "clang")
			}
			p := newProject(t, test.folder)
			for _, d := range p.Designs(p.run(test.sweep)) {
				right := p.SQL(fmt.Sprintf("SELECT %s FROM designs WHERE design = %d", test.right, d.Number)) == "t"
				if right != (d.Status == analysis.OK) || !right && (d.Ran || d.Pareto || d.Knee || !strings.Contains(d.Reason, test.reason)) {
					t.Errorf("design %+v", d)
				}
			}
			if got := p.SQL(fmt.Sprintf("SELECT bool_and((%s) <> (status = 'infeasible' AND reason LIKE '%%%s%%')) FROM results", test.right, test.reason)); got != "t" {
				t.Error("the view of results does not say why")
			}
		})
	}
}

func TestABaselineThatMissesItsExpectIsRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t, "wrong-variant-wins")
	p.edit("k.yaml", "sum: 3 * n", "sum: 4 * n")
	if _, err := p.submit("sweep.yaml"); !input.IsBad(err) || !strings.Contains(err.Error(), "k.yaml: the results are wrong") {
		t.Errorf("got %v", err)
	}
}
