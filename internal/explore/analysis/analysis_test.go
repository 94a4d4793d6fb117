package analysis

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
)

func plan(t *testing.T, text string) *sweep.Plan {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p, _, err := sweep.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// campaign runs a plan in memory, on any simulator.
type campaign struct {
	*sweep.Plan
	run func(Job) simcore.Result
}

func (c campaign) runs(point func(condition int) sweep.Point) (results []simcore.Result) {
	for i := range c.RunsPerDesign() {
		results = append(results, c.run(Job{i % len(c.Workloads), point(i / len(c.Workloads))}))
	}
	return results
}

func (c campaign) of(design int64) []simcore.Result {
	return c.runs(func(condition int) sweep.Point { return c.Point(design, condition) })
}

func (c campaign) scores() (scores []Score) {
	designs, _ := c.Page(0, int(c.Total))
	baseline := c.runs(c.Baseline)
	for _, design := range designs {
		scores = append(scores, ScoreDesign(c.Plan, design, c.of(design), baseline))
	}
	return scores
}

func (c campaign) Results(_ context.Context, designs []int64) (results [][]simcore.Result, _ error) {
	for _, design := range designs {
		results = append(results, c.of(design))
	}
	return results, nil
}

func (c campaign) Simulate(_ context.Context, jobs []Job) (results []simcore.Result, _ error) {
	for _, job := range jobs {
		results = append(results, c.run(job))
	}
	return results, nil
}

// Number makes the summary speak of indices.
func (c campaign) Number(design int64) int64 { return design }

func (c campaign) Confirmed(int64) bool { return false }

func (c campaign) conclude(t *testing.T) Findings {
	t.Helper()
	return conclude(t, c.Plan, c.scores(), c)
}

func conclude(t *testing.T, p *sweep.Plan, scores []Score, source Source) Findings {
	t.Helper()
	f, err := Conclude(t.Context(), p, scores, source)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func lasting(job Job, seconds float64) simcore.Result {
	return simcore.Result{Status: simcore.OK, Seconds: seconds, Cycles: 1000, Copies: job.Config.SMCount, ActiveSMs: job.Config.SMCount}
}

// says fails the test unless the summary has each phrase.
func says(t *testing.T, f Findings, phrases ...string) {
	t.Helper()
	summary := strings.Join(f.Notes(), "\n")
	for _, phrase := range phrases {
		if !strings.Contains(summary, phrase) {
			t.Errorf("the summary does not say %q:\n%s", phrase, summary)
		}
	}
}

func near(a, b float64) bool { return math.Abs(a/b-1) < 1e-12 }

func TestSpeedupIsAWeightedMeanOfThroughputs(t *testing.T) {
	p := plan(t, `
workloads: [{workload: saxpy, weight: 3}, reduce]
space: {schedulers: [4, 8], sm_count: [132, 66]}
conditions: {dram_latency: [100, 400]}`)
	scores := campaign{p, func(job Job) simcore.Result {
		if job.Workload == 0 && job.Config.DRAMLatency == 100 {
			return lasting(job, 1/float64(job.Config.Schedulers))
		}
		return lasting(job, float64(job.Config.DRAMLatency))
	}}.scores()
	gain := math.Pow(2, 3.0/4/2)
	for i, want := range []float64{1, 0.5, gain, gain / 2} {
		if !near(scores[i].Speedup, want) {
			t.Errorf("design %d: speed-up %v, want %v", i, scores[i].Speedup, want)
		}
	}
	if scores[2].WorstSpeedup != 1 {
		t.Errorf("worst speed-up %v, want 1", scores[2].WorstSpeedup)
	}
	// Half the SMs do half the work, which must not pass for saving energy.
	if scores[1].EnergyJ <= scores[0].EnergyJ || scores[1].ChipPowerW >= scores[0].ChipPowerW {
		t.Errorf("half a chip: %+v; a whole one: %+v", scores[1].Metrics, scores[0].Metrics)
	}
}

func TestOnlyCompleteDesignsWithinTheConstraintsAreRanked(t *testing.T) {
	p := plan(t, `
workloads: [saxpy, reduce]
space: {schedulers: [1, 2, 4, 8]}
conditions: {dram_latency: [100, 400]}
constraints: speedup < 2
objectives: {maximize: speedup / area_mm2}`)
	c := campaign{p, func(job Job) simcore.Result {
		if job.Config.Schedulers == 1 && job.Workload == 1 && job.Config.DRAMLatency == 400 {
			return simcore.Result{Status: simcore.Infeasible, Reason: "too small"}
		}
		return lasting(job, 1/float64(job.Config.Schedulers))
	}}
	scores := append(c.scores(),
		ScoreDesign(p, 2, c.of(2)[:3], c.of(2)),
		ScoreDesign(p, 2, c.of(2), c.of(0)))
	for i, want := range []string{
		"infeasible reduce dram_latency=400: too small", "ok ", "ok ", "excluded breaks the constraint speedup < 2",
		"failed reduce dram_latency=400: not simulated", "failed no speed-up, as the baseline h100 cannot run reduce",
	} {
		if got := string(scores[i].Status) + " " + scores[i].Reason; !strings.HasPrefix(got, want) {
			t.Errorf("score %d is %q, want %q", i, got, want)
		}
	}
	if got := Front(scores); !slices.Equal(got, []bool{false, false, true, false, false, false}) {
		t.Errorf("front %v", got)
	}
}

func TestTotalTimeLetsTheLongWorkloadCount(t *testing.T) {
	p := plan(t, "workloads: [{workload: saxpy, weight: 2}, reduce]\nspace: {schedulers: [8], sm_count: [264]}\nscore: total_time")
	scores := campaign{p, func(job Job) simcore.Result {
		return lasting(job, []float64{4 / float64(job.Config.Schedulers), 8}[job.Workload])
	}}.scores()
	// Twice the SMs do twice the work.
	if want := (2*1 + 8) / ((2*0.5 + 8) / 2); !near(scores[0].Speedup, want) {
		t.Errorf("speed-up %v, want %v", scores[0].Speedup, want)
	}
}

func TestDesignsWithinTheScatterAreTied(t *testing.T) {
	p := plan(t, "workloads: saxpy\nspace: {schedulers: [2, 3, 4, 5]}\nobjectives: {maximize: speedup, minimize: area_mm2}")
	f := campaign{p, func(job Job) simcore.Result {
		c := job.Config
		shared := 1 + 0.1*float64(c.DRAMLatency-p.Base.DRAMLatency)
		scatter := 1 + 0.01*math.Sin(float64(c.Schedulers*(c.DRAMLatency-p.Base.DRAMLatency)))
		return lasting(job, []float64{2: 3, 3: 1.1, 4: 1, 5: 0.999}[c.Schedulers]*shared*scatter)
	}}.conclude(t)
	if len(f.Ties) != 2 || f.Ties[0].Design != 2 || f.Ties[1].With != 2 || f.Ties[0].Scatter > 0.05 || f.Knee != 1 {
		t.Errorf("knee %d, ties %+v", f.Knee, f.Ties)
	}
}

func TestOnlyCloseCallsDependOnTheCoefficients(t *testing.T) {
	// The first two spend about the same area on different parts.
	p := plan(t, `
workloads: saxpy
designs:
  - {name: lanes, set: {fp64_lanes: 20}}
  - {name: cache, set: {l1_kb: 320}}
  - {name: small, set: {schedulers: 1}}
objectives: {maximize: speedup, minimize: area_mm2}`)
	larger := int64(0)
	if p.Design(1).Area.SM > p.Design(0).Area.SM {
		larger = 1
	}
	f := campaign{p, func(job Job) simcore.Result {
		if job.Config == p.Design(larger).Config {
			return lasting(job, 0.1)
		}
		return lasting(job, 1/float64(job.Config.Schedulers))
	}}.conclude(t)
	if share := f.Survives[1-larger]; share <= 0 || share >= 1 || f.Survives[larger] != 1 || f.Survives[2] != 1 || !near(f.Survival, (2+share)/3) {
		t.Errorf("survival %v: %v", f.Survival, f.Survives)
	}
}

func TestNothingToConclude(t *testing.T) {
	run := func(job Job) simcore.Result { return lasting(job, 1) }
	if f := (campaign{plan(t, "workloads: saxpy\nconstraints: speedup > 9"), run}).conclude(t); f.Knee != -1 {
		t.Errorf("with no design ranked: %+v", f)
	}
	if f := (campaign{plan(t, "workloads: saxpy"), run}).conclude(t); f.Knee != 0 || f.Ties != nil || f.Survival != 1 {
		t.Errorf("with one design: %+v", f)
	}
}
