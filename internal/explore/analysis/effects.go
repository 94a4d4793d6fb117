package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
)

// Axis is what one swept parameter did to speed, among designs that differ in nothing else.
type Axis struct {
	Name string `json:"name"`
	// Importance is the variance of the logarithm of its mean effect, as a share of the sum over all axes.
	Importance float64 `json:"importance"`
	// Inert is set if designs that differ only in it were always equally fast.
	Inert     bool `json:"inert"`
	Condition bool `json:"condition"`

	// Levels give the speed at each value, relative to that at the value Reference, over so many Groups.
	Levels    []Level `json:"levels,omitempty"`
	Reference string  `json:"reference,omitempty"`
	Groups    int     `json:"groups,omitempty"`
	// Followers are the derived parameters that change with it.
	Followers []string `json:"followers,omitempty"`
	// Held gives the other axes' values, if there is only one group.
	Held []sweep.Setting `json:"held,omitempty"`
}

// A Level is the relative speed at one value of an axis: its geometric mean, and its range.
type Level struct {
	Value   string  `json:"value"`
	Mean    float64 `json:"mean"`
	Lowest  float64 `json:"lowest"`
	Highest float64 `json:"highest"`
}

// Unmeasured is an axis that has no effect to show, and why.
type Unmeasured struct{ Name, Why string }

const (
	maxLevels = 32 // of an Axis

	// A search leaves few designs that differ in one axis only, so some of its designs
	// are moved along each axis and simulated there.
	probedDesigns   = 3
	minProbedLevels = 3
	maxProbedLevels = 8
)

// Effects measures each axis from the scores alone, as for a campaign that is not finished.
func Effects(p *sweep.Plan, scores []Score) ([]Axis, []Unmeasured) { return effects(p, scores, nil) }

// effects takes an axis that has levels in shown at only those.
func effects(p *sweep.Plan, scores []Score, shown map[string][]int64) (axes []Axis, unmeasured []Unmeasured) {
	var total float64
	for _, axis := range sweptAxes(p) {
		all := groupBy(scores, axis)
		compared := fullest(all, axis)
		if levels := shown[axis.Name]; levels != nil {
			atLevels := filter(scores, func(s Score) bool { return slices.Contains(levels, axis.levelOf(s.Design)) })
			if probed := fullest(groupBy(atLevels, axis), axis); probed != nil {
				compared = probed
			}
		}
		if compared == nil {
			unmeasured = append(unmeasured, Unmeasured{axis.Name, whyUnmeasured(axis, all)})
			continue
		}
		effect := effectOf(p, axis, compared)
		effect.Inert = !slices.ContainsFunc(all, func(group []Score) bool {
			return slices.ContainsFunc(group, func(s Score) bool { return s.Speedup != group[0].Speedup })
		})
		axes, total = append(axes, effect), total+effect.Importance
	}
	for a := range axes {
		axes[a].Importance /= max(total, tiny)
	}
	slices.SortStableFunc(axes, func(a, b Axis) int { return cmp.Compare(b.Importance, a.Importance) })
	return axes, unmeasured
}

func sweptAxes(p *sweep.Plan) []gridAxis {
	return filter(axesOf(p.Axes()), func(a gridAxis) bool { return len(a.Values) > 1 })
}

func whyUnmeasured(axis gridAxis, groups [][]Score) string {
	if len(groups) == 0 {
		return "no design ran"
	}
	level := axis.levelOf(groups[0][0].Design)
	if slices.ContainsFunc(groups, func(g []Score) bool { return axis.levelOf(g[0].Design) != level }) {
		return "no two designs differ in it alone"
	}
	return fmt.Sprintf("only designs with %s ran", axis.Values[level])
}

// effectOf leaves the variance in Importance.
func effectOf(p *sweep.Plan, axis gridAxis, groups [][]Score) Axis {
	var levels []int64
	for _, s := range groups[0] {
		levels = append(levels, axis.levelOf(s.Design))
	}
	reference := slices.Index(levels, slices.MinFunc(levels, p.ByDistanceFromPreset(axis.Axis)))
	effect := Axis{
		Name: axis.Name, Reference: axis.Values[levels[reference]].String(), Groups: len(groups),
		Followers: followers(p, axis, groups[0]),
	}
	for _, other := range sweptAxes(p) {
		if len(groups) == 1 && other.Name != axis.Name {
			effect.Held = append(effect.Held, sweep.Setting{Name: other.Name, Value: other.Values[other.levelOf(groups[0][0].Design)]})
		}
	}
	logMeans := make([]float64, len(levels))
	for i, level := range levels {
		l := Level{Value: axis.Values[level].String(), Lowest: math.Inf(1)}
		for _, group := range groups {
			ratio := group[i].Speedup / group[reference].Speedup
			logMeans[i] += math.Log(ratio) / float64(len(groups))
			l.Lowest, l.Highest = min(l.Lowest, ratio), max(l.Highest, ratio)
		}
		l.Mean = math.Exp(logMeans[i])
		effect.Levels = append(effect.Levels, l)
	}
	effect.Levels, effect.Importance = Spread(effect.Levels, maxLevels), variance(fillGaps(axis, levels, logMeans))
	return effect
}

// fillGaps interpolates the values of a numeric axis that lie between those measured,
// so that an axis measured at a few points weighs as it would in a full grid.
func fillGaps(axis gridAxis, levels []int64, measured []float64) []float64 {
	if axis.Values[0].Word != "" {
		return measured
	}
	all := axis.sortedLevels()
	place := make([]int, len(all))
	for i, level := range all {
		place[level] = i
	}
	filled := []float64{measured[0]}
	for i := 1; i < len(levels); i++ {
		steps := place[levels[i]] - place[levels[i-1]]
		for step := 1; step <= steps; step++ {
			filled = append(filled, measured[i-1]+(measured[i]-measured[i-1])*float64(step)/float64(steps))
		}
	}
	return filled
}

func (a gridAxis) sortedLevels() []int64 {
	levels := make([]int64, len(a.Values))
	for i := range levels {
		levels[i] = int64(i)
	}
	slices.SortFunc(levels, a.byValue)
	return levels
}

func variance(values []float64) float64 {
	var mean, sum float64
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for _, v := range values {
		sum += (v - mean) * (v - mean) / float64(len(values))
	}
	return sum
}

func followers(p *sweep.Plan, axis gridAxis, group []Score) []string {
	var names []string
	first := p.Design(group[0].Design)
	for i, column := range p.Columns() {
		differs := func(s Score) bool { return p.Design(s.Design).Values[i] != first.Values[i] }
		if column != axis.Name && !p.Implied(column) && slices.ContainsFunc(Spread(group, maxLevels), differs) {
			names = append(names, column)
		}
	}
	return names
}

func (s *study) measureEffects(ctx context.Context) error {
	// A confirmed score would differ from its neighbours by its method alone.
	scores := slices.Clone(s.ran)
	for i, score := range scores {
		if s.source.Confirmed(score.Design) {
			scores[i] = s.score(s.simulated[score.Design])
		}
	}

	var probes []*simulated
	var probedLevels map[string][]int64
	if s.Search.Strategy != sweep.Grid && s.Total < s.Size() || s.Total > SampleSize {
		probes, probedLevels = s.probes()
	}
	if err := s.simulate(ctx, probes...); err != nil {
		return err
	}
	for _, probe := range probes {
		scores = append(scores, s.score(probe))
	}
	s.Findings.Axes, s.unmeasured = effects(s.Plan, scores, probedLevels)
	for _, condition := range axesOf(s.Conditions) {
		if len(condition.Values) > 1 && s.isInertCondition(condition) {
			s.Findings.Axes = append(s.Findings.Axes, Axis{Name: condition.Name, Inert: true, Condition: true})
		}
	}
	return nil
}

// probes returns the designs that complete a few lines along each axis, and the levels on those
// lines. Where that leaves more than the least, they are about half as many as the search's own.
func (s *study) probes() (probes []*simulated, levels map[string][]int64) {
	starts := slices.Clone(Spread(s.ran, probedDesigns))
	if knee, found := s.picks[Recommended]; found {
		starts[len(starts)/2] = knee
	}
	known := map[int64]bool{}
	for _, score := range s.all {
		known[score.Design] = true
	}
	axes := sweptAxes(s.Plan)
	levels = map[string][]int64{}
	for _, axis := range axes {
		count := min(max(s.Total/int64(2*probedDesigns*len(axes)), minProbedLevels), maxProbedLevels)
		if axis.Values[0].Word != "" {
			count = maxProbedLevels // nothing lies between two words
		}
		levels[axis.Name] = Spread(axis.sortedLevels(), int(count))
		if i := slices.IndexFunc(s.Held, func(held sweep.Setting) bool { return held.Name == axis.Name }); i >= 0 {
			levels[axis.Name] = append(levels[axis.Name], int64(slices.Index(axis.Values, s.Held[i].Value)))
		}
		for _, start := range starts {
			for _, level := range levels[axis.Name] {
				index := axis.moved(start.Design, level)
				if known[index] || !s.Contains(index) {
					continue
				}
				known[index] = true
				probe := newSimulated(s.Plan, index, nil)
				if !slices.ContainsFunc(probe.points, func(p sweep.Point) bool { return p.Invalid != "" }) {
					probes = append(probes, probe)
				}
			}
		}
	}
	return probes, levels
}

// isInertCondition compares the times of the baseline and of every design whose results were read.
func (s *study) isInertCondition(condition gridAxis) bool {
	condition.stride *= int64(len(s.Workloads))
	unmoved := func(d *simulated) bool {
		for i := range d.runs {
			if first := &d.runs[condition.moved(int64(i), 0)]; d.runs[i].Seconds != first.Seconds || d.runs[i].Copies != first.Copies {
				return false
			}
		}
		return true
	}
	for _, d := range s.simulated {
		if !unmoved(d) {
			return false
		}
	}
	return unmoved(s.baseline)
}
