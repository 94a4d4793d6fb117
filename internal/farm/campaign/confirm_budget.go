package campaign

import (
	"context"
	"math"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/runner"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

const (
	// confirmShare of a campaign's own work may go to confirming its finalists.
	confirmShare = 0.25
	// leastConfirmWork, in warp instructions, is a few seconds. A small campaign gets that in any case.
	leastConfirmWork = 200_000_000
	// challengers is the number of designs, beyond those first named, for which a budget keeps room.
	challengers = 2
)

// A level is how fully a scenario is simulated: an index into sampleFactors, or one of these.
type level int

const (
	asPlanned level = -1
	exact           = level(len(sampleFactors))
)

// sampleFactors are the larger samples that are considered, as multiples of the campaign's own.
var sampleFactors = [...]int{2, 4, 8, 16, 32, 64}

// A budget says how fully each scenario is confirmed, and how much work is left for that.
type budget struct {
	levels []level
	left   int64
}

// levelWork holds the work of one design in one scenario, by level.
type levelWork [exact + 1]float64

// planBudget chooses levels at which the baseline, the named designs and a few more can be confirmed.
func (c *Campaign) planBudget(ctx context.Context, base designRuns, named []designRuns) (budget, error) {
	designs := append([]designRuns{base}, named...)
	sampled, anySampled := make([]bool, c.Scenarios()), false
	for _, d := range designs {
		for _, scenario := range c.sampledScenarios(d) {
			sampled[scenario], anySampled = true, true
		}
	}
	work := make([]levelWork, c.Scenarios()) // the mean over the designs
	var ownWork float64                      // of one design, as the campaign ran it
	for scenario := 0; scenario < len(work) && anySampled; scenario++ {
		for _, d := range designs {
			for l := asPlanned; l <= exact && (l == asPlanned || sampled[scenario]); l++ {
				point := c.pointAt(d.Place, scenario, l)
				n, err := c.work(ctx, scenario, &point)
				if err != nil {
					return budget{}, err
				}
				if mean := float64(n) / float64(len(designs)); l == asPlanned {
					ownWork += mean
				} else {
					work[scenario][l] += mean
				}
			}
		}
	}
	total := min(max(confirmShare*ownWork*float64(c.Plan.Total), leastConfirmWork), math.MaxInt64/2)
	count := min(int64(len(designs)+challengers), c.Plan.Total+1)
	return budget{levels: chooseLevels(work, total/float64(count)), left: int64(total)}, nil
}

// chooseLevels returns the levels whose work fits in room, or the lowest if none do. It starts
// from the lowest, and keeps raising the scenario for which that adds the least.
func chooseLevels(work []levelWork, room float64) []level {
	levels := make([]level, len(work))
	for scenario := range work {
		for l := range exact { // a sample that costs as much as exact is only a step to it
			work[scenario][l] = min(work[scenario][l], work[scenario][exact])
		}
		room -= work[scenario][0]
	}
	for {
		cheapest, least := -1, math.Inf(1)
		for scenario, l := range levels {
			if l < exact && work[scenario][l+1]-work[scenario][l] < least {
				cheapest, least = scenario, work[scenario][l+1]-work[scenario][l]
			}
		}
		if least > max(room, 0) {
			return levels
		}
		levels[cheapest], room = levels[cheapest]+1, room-least
	}
}

// pointAt returns a design in a scenario, to be simulated at a level.
func (c *Campaign) pointAt(at store.Place, scenario int, l level) sweep.Point {
	_, condition := c.scenario(scenario)
	point := c.point(at, condition)
	switch l {
	case asPlanned:
	case exact:
		point.Config.Fidelity = simcore.Exact
	default:
		larger := point.Config
		if larger.SampleScale *= sampleFactors[l]; larger.Validate() == nil {
			point.Config = larger
		} else { // no sample is that large
			point.Config.Fidelity = simcore.Exact
		}
	}
	return point
}

// work returns about how many warp instructions simulating a point would time.
func (c *Campaign) work(ctx context.Context, scenario int, point *sweep.Point) (int64, error) {
	planned, _ := c.scenario(scenario)
	w, err := c.workload(ctx, planned)
	if err != nil {
		return 0, err
	}
	tr, err := runner.Trace(ctx, w, point)
	if err != nil {
		return 0, err
	}
	return simcore.Work(point.Config, tr), nil
}
