package campaign

import (
	"context"
	"errors"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// pageDesigns is how much of a grid or random search is written out at a time.
const pageDesigns = 20000

// Advance scores what is stored, and returns the span of designs that wait for rows.
// If none waits, it chooses more. After the last it concludes the campaign, rerunning
// finalists with run, and returns ErrNotRunning.
func (c *Campaign) Advance(ctx context.Context, run runner.Runner) (waiting store.Span, err error) {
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
			err = c.db.AddDesigns(ctx, r, designs, nextPoint)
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
		err = c.eachDesign(ctx, store.Span{From: 1, To: r.Planned + 1}, func(d *Design) error {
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
	return c.groupByTimingKey(points, generation), nextPoint, nil
}

// groupByTimingKey returns the designs at the given points, with those side by side that probably
// share a timing run. They then fall into one batch, and so into one worker's memo.
func (c *Campaign) groupByTimingKey(points []int64, generation int) []store.Design {
	var groups [][]store.Design
	groupOf := make(map[sweep.Point]int)
	columns := c.Plan.Columns()
	for _, point := range points {
		built := c.Plan.Design(point)
		clearOftenUnused(&built.Config)
		group, known := groupOf[built.Point]
		if !known {
			group, groupOf[built.Point], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[group] = append(groups[group], store.Design{Place: store.Place{Point: point}, Generation: generation, Params: params(columns, built.Values)})
	}
	return slices.Concat(groups...)
}

// clearOftenUnused clears capacities that a workload may not fill, and units that it may not use.
func clearOftenUnused(c *simcore.Config) {
	c.WarpSlots, c.BlockSlots, c.Registers, c.SharedKB, c.ProcessNM = 0, 0, 0, 0, 0
	c.FP64Lanes, c.FP64Latency, c.FP64Pool = 0, 0, 0
	c.SFULanes, c.SFULatency, c.SFUPool = 0, 0, 0
	c.TensorFMAs, c.TensorLatency, c.TensorPool = 0, 0, 0
	c.SharedLatency, c.ConstantLatency, c.TextureLatency, c.TextureLanes = 0, 0, 0, 0
}
