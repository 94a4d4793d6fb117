package campaign

import (
	"context"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// maxConfirmRounds bounds a confirmation whose designs cost so little that the budget does not.
const maxConfirmRounds = 32

// A confirmer simulates a campaign's finalists more fully than its rows were, and ranks them by that.
//
// A search favours the designs whose estimates err upwards, so confirming the leader often hands the
// lead to another. It therefore goes in rounds. Each takes the designs that the recommendation names
// now and that have not been tried; if there are none, it takes those that come closest. It ends
// when the named designs have all been tried and the plan's number of close ones too.
//
// A confirmed design is scored against the confirmed baseline. The others keep their scores against
// the estimated one, since estimates of one workload tend to err the same way.
//
// Work is counted in warp instructions, not seconds, and stored timings count in full. So the
// outcome depends on no machine and no crash.
type confirmer struct {
	*Campaign
	run runner.Runner
	budget

	designs   []Design
	position  map[int64]int // in designs, by index in the space
	tried     map[int64]bool
	estimates []simcore.Result // of the baseline
	base      []simcore.Result // the baseline's, confirmed
}

// confirm confirms the finalists among designs, and stores their scores and the front that follows.
// It returns the revision as that leaves it.
func (c *Campaign) confirm(ctx context.Context, r store.Revision, designs []Design, run runner.Runner) (store.Revision, error) {
	base, err := c.runs(ctx, []int64{baseline})
	if err != nil || len(base) == 0 {
		return r, err
	}
	f := confirmer{Campaign: c, run: run, designs: designs, estimates: base[0].results, position: map[int64]int{}, tried: map[int64]bool{}}
	var earlier []int64 // confirmed before a crash or a retry
	for i, d := range designs {
		if f.position[d.Design] = i; d.Confirmed != "" {
			earlier = append(earlier, d.Number)
		}
	}
	rows, err := c.runs(ctx, earlier)
	for _, d := range rows {
		f.replace(c.scoreDesign(d, f.estimates))
	}
	if err == nil && c.Plan.Finalists > 0 {
		err = f.rounds(ctx, base[0])
	}
	changed := slices.DeleteFunc(slices.Clone(designs), func(d Design) bool { return d.Confirmed == "" && !slices.Contains(earlier, d.Number) })
	if err != nil || len(changed) == 0 {
		return r, err
	}
	if err := c.saveScores(ctx, r, changed, nil); err != nil {
		return r, err
	}
	r.Epoch++
	err = c.markFront(ctx, r)
	r.Epoch++
	return r, err
}

func (f *confirmer) replace(d Design) {
	old := &f.designs[f.position[d.Design]]
	d.Generation = old.Generation
	*old = d
}

func (f *confirmer) rounds(ctx context.Context, base designRuns) error {
	nearLeft := f.Plan.Finalists
	for round := range maxConfirmRounds {
		named, near := analysis.Finalists(f.Plan, Scores(f.designs))
		next := f.untried(named)
		if len(next) == 0 {
			next = f.untried(near)
			next = next[:min(len(next), nearLeft)]
			nearLeft -= len(next)
		}
		finalists, err := f.take(ctx, next)
		if err != nil || len(finalists) == 0 {
			return err
		}
		if round == 0 {
			if f.budget, err = f.planBudget(ctx, base, finalists); err != nil {
				return err
			}
			confirmed, err := f.simulate(ctx, []designRuns{base})
			if err != nil || len(confirmed) == 0 || !allOK(confirmed[0].results) {
				return err
			}
			f.base = confirmed[0].results
		}
		if err := f.confirmAll(ctx, finalists); err != nil {
			return err
		}
	}
	return nil
}

func (f *confirmer) untried(indices []int64) []int64 {
	return slices.DeleteFunc(indices, func(index int64) bool { return f.tried[index] })
}

// take marks designs as tried, and returns their rows in the same order.
func (f *confirmer) take(ctx context.Context, indices []int64) ([]designRuns, error) {
	numbers := make([]int64, len(indices))
	for i, index := range indices {
		numbers[i], f.tried[index] = f.designs[f.position[index]].Number, true
	}
	rows, err := f.runs(ctx, numbers)
	slices.SortFunc(rows, func(a, b designRuns) int { return slices.Index(numbers, a.Number) - slices.Index(numbers, b.Number) })
	return rows, err
}

// confirmAll gives new scores to those of the finalists that rest on estimates and fit the budget.
func (f *confirmer) confirmAll(ctx context.Context, finalists []designRuns) error {
	if !f.isSampled(designRuns{results: f.estimates}) {
		finalists = slices.DeleteFunc(finalists, func(d designRuns) bool { return !f.isSampled(d) })
	}
	confirmed, err := f.simulate(ctx, finalists)
	for _, runs := range confirmed {
		d := f.scoreDesign(runs, f.base)
		d.Confirmed, d.EstimatedSpeedup = ByExact, f.designs[f.position[d.Design]].Speedup
		if d.Estimated {
			d.Confirmed = BySample
		}
		if !d.Ran {
			d.Reason = "when it was simulated more fully, " + d.Reason
		}
		f.replace(d)
	}
	return err
}

// simulate returns those of the designs that fit the budget, in turn, with their estimates simulated again.
func (f *confirmer) simulate(ctx context.Context, designs []designRuns) (confirmed []designRuns, err error) {
	var jobs []analysis.Job
	var replaced []*simcore.Result // by job
	for _, d := range designs {
		own, work, err := f.jobsOf(ctx, d)
		if err != nil {
			return nil, err
		}
		if work > f.left {
			continue
		}
		f.left -= work
		d.results = slices.Clone(d.results)
		for _, scenario := range f.sampledScenarios(d) {
			replaced = append(replaced, &d.results[scenario])
		}
		jobs, confirmed = append(jobs, own...), append(confirmed, d)
	}
	results, err := source{Campaign: f.Campaign, run: f.run}.Simulate(ctx, jobs)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		*replaced[i] = result
	}
	return confirmed, nil
}

// jobsOf returns the simulations that would confirm a design, and their work.
func (f *confirmer) jobsOf(ctx context.Context, d designRuns) (jobs []analysis.Job, total int64, err error) {
	for _, scenario := range f.sampledScenarios(d) {
		point := f.pointAt(d.Place, scenario, f.levels[scenario])
		work, err := f.work(ctx, scenario, &point)
		if err != nil {
			return nil, 0, err
		}
		jobs, total = append(jobs, analysis.Job{Workload: scenario % len(f.Plan.Workloads), Point: point}), total+work
	}
	return jobs, total, nil
}

// sampledScenarios returns the scenarios in which sampling took a shortcut for a design.
func (c *Campaign) sampledScenarios(d designRuns) (scenarios []int) {
	for scenario := range d.results {
		if d.results[scenario].Estimated && c.pointAt(d.Place, scenario, asPlanned).Config.Fidelity == simcore.Sampled {
			scenarios = append(scenarios, scenario)
		}
	}
	return scenarios
}

func (c *Campaign) isSampled(d designRuns) bool { return c.sampledScenarios(d) != nil }

func allOK(results []simcore.Result) bool {
	return !slices.ContainsFunc(results, func(r simcore.Result) bool { return r.Status != simcore.OK })
}

// markFront finds the front among all designs anew: one whose score fell may no longer hide others.
func (c *Campaign) markFront(ctx context.Context, r store.Revision) error {
	var front []Design
	for chunk := range split(store.Span{From: 1, To: r.Planned + 1}, chunkRows) {
		designs, err := c.Designs(ctx, chunk)
		if err != nil {
			return err
		}
		front, _ = joinFront(front, designs)
	}
	numbers := make([]int64, len(front))
	for i, d := range front {
		numbers[i] = d.Number
	}
	return c.db.SetFront(ctx, r, numbers)
}
