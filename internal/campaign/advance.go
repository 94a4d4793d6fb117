package campaign

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/smfarm/smfarm/internal/engine"
	"github.com/smfarm/smfarm/internal/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// pageDesigns is how much of a grid or random search is written out at a time.
const pageDesigns = 20000

// Advance scores what is stored, and returns the span of designs that wait for rows.
// If none waits, it chooses more. After the last it concludes the campaign, rerunning
// finalists with run, and returns ErrNotRunning.
func (c *Campaign) Advance(ctx context.Context, run engine.Runner) (waiting store.Span, err error) {
	if err := c.Score(ctx); err != nil {
		return waiting, err
	}
	for {
		r, err := c.db.Revision(ctx, c.ID)
		if err != nil {
			return waiting, err
		}
		if r.State != store.Running {
			return waiting, ErrNotRunning
		}
		// At first only the baseline waits. It gets no round of its own.
		if waiting, err = c.db.PendingSpan(ctx, c.ID); err != nil || waiting.From < waiting.To && r.Planned > 0 {
			return waiting, err
		}
		designs, nextPoint, err := c.choose(ctx, r)
		switch {
		case err != nil:
		case len(designs) > 0:
			err = c.addDesigns(ctx, r, designs, nextPoint)
		default:
			err = c.conclude(ctx, r, run)
		}
		if err != nil && !errors.Is(err, store.ErrStale) {
			return waiting, err
		}
	}
}

// choose returns the designs that follow those of r, all of which are scored. It is a pure
// function of the plan and the scores, so no crash and no number of workers can change it.
func (c *Campaign) choose(ctx context.Context, r store.Revision) (designs []store.Design, nextPoint int64, err error) {
	var points []int64
	var generation int
	switch left := r.Designs - r.Planned; {
	case left == 0:
	case c.Plan.Adaptive():
		var earlier []sweep.Outcome
		err = c.eachDesign(ctx, store.Span{From: 1, To: r.Planned + 1}, func(d *store.Design) error {
			earlier = append(earlier, d.Outcome)
			return nil
		})
		if err != nil {
			return nil, 0, err
		}
		points, generation = c.Plan.Generation(earlier), r.Generations
	default:
		points, nextPoint = c.Plan.Page(r.NextPoint, int(min(left, pageDesigns)))
	}
	for _, point := range c.likeWithLike(points) {
		d := store.Design{Generation: generation}
		d.Design = point
		designs = append(designs, d)
	}
	return designs, nextPoint, nil
}

func (c *Campaign) addDesigns(ctx context.Context, r store.Revision, designs []store.Design, nextPoint int64) error {
	columns := c.Plan.Columns()
	for i := range designs {
		designs[i].Params = params(columns, c.Plan.Design(designs[i].Design).Values)
	}
	return c.db.AddDesigns(ctx, r, designs, nextPoint)
}

// likeWithLike puts designs next to each other if they differ only in what many
// workloads cannot notice. They then fall into one batch, and so into one worker's memo.
func (c *Campaign) likeWithLike(points []int64) []int64 {
	families := make(map[store.Key]int)
	familyOf := make(map[int64]int, len(points))
	for _, index := range points {
		p := c.Plan.Point(index, 0)
		forgetSlack(&p.Config)
		key := timingKey("", &p)
		if _, ok := families[key]; !ok {
			families[key] = len(families)
		}
		familyOf[index] = families[key]
	}
	slices.SortStableFunc(points, func(a, b int64) int { return cmp.Compare(familyOf[a], familyOf[b]) })
	return points
}

// forgetSlack clears capacities that a workload may not fill, and units that it may not use.
func forgetSlack(c *simcore.Config) {
	c.WarpSlots, c.BlockSlots, c.Registers, c.SharedKB, c.ProcessNM = 0, 0, 0, 0, 0
	c.FP64Lanes, c.FP64Latency, c.FP64Pool = 0, 0, 0
	c.SFULanes, c.SFULatency, c.SFUPool = 0, 0, 0
	c.TensorFMAs, c.TensorLatency, c.TensorPool = 0, 0, 0
	c.SharedLatency, c.ConstantLatency, c.TextureLatency, c.TextureLanes = 0, 0, 0, 0
}
