package campaign

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// analyzeRows is the size from which a campaign can mislead the database's planner.
const analyzeRows = 50_000

// A Conclusion is a revision's findings, with the numbers of the designs that they mark.
type Conclusion struct {
	analysis.Findings
	KneeNumber int64           `json:"knee_number"` // 0 if there is no knee
	TiedWith   map[int64]int64 `json:"tied_with"`
}

// Findings returns a revision's conclusion, or nil unless it is done.
func Findings(ctx context.Context, db *store.Store, id store.RevisionID) (conclusion *Conclusion, err error) {
	document, err := db.Findings(ctx, id)
	if err == nil && document != nil {
		err = json.Unmarshal(document, &conclusion)
	}
	if conclusion != nil && conclusion.Summary == nil {
		conclusion.wordEarlierRelease()
	}
	return conclusion, err
}

// wordEarlierRelease fills in what the findings of the first release lack.
func (c *Conclusion) wordEarlierRelease() {
	text := "None."
	if c.KneeNumber > 0 {
		c.Picks, c.Best = []analysis.Pick{{Role: analysis.Recommended, Number: c.KneeNumber}}, []int64{c.KneeNumber}
		text = fmt.Sprintf("Design %d.", c.KneeNumber)
	}
	text += " An earlier release concluded this campaign, by a rule that did not ask whether a design beats the baseline." +
		" Run its sweep file again for a recommendation with reasons."
	c.Summary = []analysis.Statement{{Topic: string(analysis.Recommended), Text: text}}
}

// Findings is the function Findings for this revision.
func (c *Campaign) Findings(ctx context.Context) (*Conclusion, error) {
	return Findings(ctx, c.db, c.ID)
}

// conclude confirms the finalists of r, all of whose designs are scored, draws its findings and makes it done.
func (c *Campaign) conclude(ctx context.Context, r store.Revision, run runner.Runner) error {
	designs, err := c.Studied(ctx)
	if err != nil {
		return err
	}
	confirmed, err := c.confirm(ctx, r, designs, run)
	if err == nil && confirmed.Epoch != r.Epoch {
		r = confirmed
		designs, err = c.Studied(ctx)
	}
	if err != nil {
		return err
	}
	source := source{Campaign: c, run: run, numbers: make(map[int64]int64), confirmed: make(map[int64]bool)}
	for _, d := range designs {
		source.numbers[d.Design], source.confirmed[d.Design] = d.Number, d.Confirmed != ""
	}
	var conclusion Conclusion
	if conclusion.Findings, err = analysis.Conclude(ctx, c.Plan, Scores(designs), source); err != nil {
		return err
	}
	conclusion.KneeNumber, conclusion.TiedWith = source.numbers[conclusion.Knee], make(map[int64]int64)
	for _, tie := range conclusion.Ties {
		conclusion.TiedWith[source.numbers[tie.Design]] = source.numbers[tie.With]
	}
	if r.Planned*int64(c.Scenarios()) >= analyzeRows {
		if err := c.db.Analyze(ctx); err != nil {
			return err
		}
	}
	return c.finish(ctx, r, &conclusion)
}

func (c *Campaign) finish(ctx context.Context, r store.Revision, conclusion *Conclusion) error {
	document, err := json.Marshal(conclusion)
	if err != nil {
		return err
	}
	row := store.Conclusion{Findings: document, Knee: conclusion.KneeNumber, Tied: slices.Collect(maps.Keys(conclusion.TiedWith))}
	if len(conclusion.Survives) > 0 {
		row.Survival = &conclusion.Survival
	}
	for _, axis := range conclusion.Axes {
		row.Importances = append(row.Importances, store.Importance{Parameter: axis.Name, Share: axis.Importance, Inert: axis.Inert})
	}
	return c.db.Finish(ctx, r, &row)
}

// source is an analysis.Source, which names designs by their index in the space.
type source struct {
	*Campaign
	run       runner.Runner
	numbers   map[int64]int64 // by index
	confirmed map[int64]bool
}

func (s source) Number(index int64) int64   { return s.numbers[index] }
func (s source) Confirmed(index int64) bool { return s.confirmed[index] }

func (s source) Results(ctx context.Context, indices []int64) ([][]simcore.Result, error) {
	numbers := make([]int64, len(indices))
	for i, index := range indices {
		numbers[i] = s.numbers[index]
	}
	designs, err := s.runs(ctx, slices.Compact(slices.Sorted(slices.Values(numbers))))
	if err != nil {
		return nil, err
	}
	results := make([][]simcore.Result, len(indices))
	for i, number := range numbers {
		at := slices.IndexFunc(designs, func(d designRuns) bool { return d.Number == number })
		if at < 0 { // a retry or a deletion came in between
			return nil, store.ErrStale
		}
		results[i] = designs[at].results
	}
	return results, nil
}

// Simulate goes through the stored timings, so a repeated conclusion simulates nothing.
func (s source) Simulate(ctx context.Context, jobs []analysis.Job) ([]simcore.Result, error) {
	results := make([]simcore.Result, len(jobs))
	// Workloads queue for the processors together, but no more than can run: each holds its trace.
	workloads, ctx := errgroup.WithContext(ctx)
	workloads.SetLimit(s.pool.Processors())
	for w, workload := range s.Plan.Workloads {
		var own []int
		var points []sweep.Point
		for i := range jobs {
			if jobs[i].Workload == w {
				own, points = append(own, i), append(points, jobs[i].Point)
			}
		}
		if own == nil {
			continue
		}
		workloads.Go(func() error {
			t, err := s.lookUp(ctx, workload, points)
			if err == nil {
				err = t.Simulate(ctx, s.run, nil)
			}
			if err != nil {
				return err
			}
			for n, i := range own {
				results[i] = t.results[n]
			}
			return t.save(ctx)
		})
	}
	return results, workloads.Wait()
}
