package campaign

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
	"github.com/smfarm/smfarm/store"
)

const (
	// inspectedRows is the most simulations that a forecast looks at one by one.
	inspectedRows = 100_000
	// trialTime is about how long a forecast simulates to measure the speed.
	trialTime = time.Second
	// rowSeconds is the processor time to store and score a row, about what BenchmarkRow measures.
	rowSeconds = 200e-6
)

// A Forecast says what running a plan would take. Simulations = Infeasible + Known + ToSimulate.
type Forecast struct {
	Designs     int64 `json:"designs"`
	Simulations int64 `json:"simulations"`
	Infeasible  int64 `json:"infeasible"`
	Known       int64 `json:"known"` // feasible, and computed by an earlier campaign
	ToSimulate  int64 `json:"to_simulate"`
	// TimingRuns is what is left of ToSimulate when equivalent designs share a run.
	TimingRuns int64 `json:"timing_runs"`
	// Sampled means that the split of Simulations is scaled up from a random sample.
	Sampled    bool    `json:"sampled"`
	Processors int     `json:"processors"`
	Seconds    float64 `json:"seconds"`
	// Reasons counts the infeasible simulations that were looked at, by their reason.
	Reasons map[string]int64 `json:"reasons"`
}

// Predict forecasts a plan on the pool's processors, and stores nothing.
func Predict(ctx context.Context, db *store.Store, pool *runner.Pool, plan *sweep.Plan, workloads []*workload.Workload) (Forecast, error) {
	c := &Campaign{Plan: plan, db: db, pool: pool}
	f := Forecast{
		Designs: plan.Total, Simulations: plan.Total * int64(c.Scenarios()),
		Processors: pool.Processors(), Reasons: make(map[string]int64),
	}
	// A random search's first designs are a fair sample of itself, or of any other strategy.
	sampler, inspected := *plan, min(plan.Total, int64(max(inspectedRows/c.Scenarios(), 1)))
	if f.Sampled = inspected < plan.Total || plan.Adaptive(); f.Sampled {
		sampler.Search.Strategy = sweep.Random
	}
	designs, _ := sampler.Page(0, int(inspected))
	for scenario := range c.Scenarios() {
		if err := c.inspect(ctx, scenario, workloads[scenario%len(workloads)], designs, &f); err != nil {
			return f, err
		}
	}
	scale := float64(plan.Total) / float64(max(len(designs), 1))
	for _, count := range []*int64{&f.Infeasible, &f.Known, &f.TimingRuns} {
		*count = int64(math.Floor(float64(*count) * scale))
	}
	f.ToSimulate = f.Simulations - f.Infeasible - f.Known
	f.Seconds = (f.Seconds*scale + rowSeconds*float64(f.Simulations)) / float64(f.Processors)
	return f, nil
}

// inspect adds one scenario of the given designs to the counts and processor seconds of f.
func (c *Campaign) inspect(ctx context.Context, scenario int, w *workload.Workload, designs []int64, f *Forecast) error {
	planned, condition := c.scenario(scenario)
	var runs []int64 // a design for each timing run
	seen := make(map[runner.TimingID]bool)
	for chunk := range slices.Chunk(designs, chunkRows) {
		points := make([]sweep.Point, len(chunk))
		for i, index := range chunk {
			points[i] = c.Plan.Point(index, condition)
		}
		t, err := c.lookUp(ctx, planned, points)
		if err != nil {
			return err
		}
		for i := range points {
			p, reason := &points[i], points[i].Invalid
			var tr *trace.Trace
			if reason == "" {
				if tr, err = runner.Trace(ctx, w, p); err != nil {
					return err
				}
				if reason, err = simcore.Check(p.Config, tr); err != nil {
					return err
				}
			}
			if reason != "" {
				f.Infeasible++
				f.Reasons[planned.Name+": "+reason]++
			} else if t.results[i].Status != "" {
				f.Known++
			} else if id := runner.IdentifyTiming(&p.Config, tr); !seen[id] {
				seen[id], runs = true, append(runs, chunk[i])
			}
		}
	}
	f.TimingRuns += int64(len(runs))
	each, err := c.timeTrials(ctx, w, runs, condition)
	f.Seconds += each * float64(len(runs))
	return err
}

// timeTrials returns the mean seconds of as many of the designs, in random order, as one scenario has time for.
func (c *Campaign) timeTrials(ctx context.Context, w *workload.Workload, designs []int64, condition int) (float64, error) {
	var spent time.Duration
	timed := 0
	for _, i := range rand.Perm(len(designs)) {
		if spent > trialTime/time.Duration(c.Scenarios()) {
			break
		}
		point := c.Plan.Point(designs[i], condition)
		tr, err := runner.Trace(ctx, w, &point)
		if err != nil {
			return 0, err
		}
		start := time.Now()
		if _, err := simcore.Run(ctx, point.Config, tr); err != nil {
			return 0, err
		}
		spent, timed = spent+time.Since(start), timed+1
	}
	return spent.Seconds() / float64(max(timed, 1)), nil
}
