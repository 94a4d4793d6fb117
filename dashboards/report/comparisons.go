package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/input"
)

const (
	maxTradeOffs     = 6
	maxComparedAxes  = 8  // among which there are heat maps, or by which there are curves
	maxHeatMapValues = 16 // of one axis
	maxCurves        = 8
	maxCurvePoints   = 16
)

// A tradeOff is a scatter plot of two columns.
type tradeOff struct {
	X aim `json:"x"`
	Y aim `json:"y"`
}

type aim struct {
	Name     string `json:"name"`
	Maximize bool   `json:"maximize"`
}

// tradeOffs plots the first objective against each other one, and then speed-up against area and energy.
func tradeOffs(p *sweep.Plan) []tradeOff {
	aims := pluck(p.Objectives, func(o sweep.Objective) aim { return aim{o.Expr.String(), o.Maximize} })
	speedup, area := aim{"speedup", true}, aim{Name: "chip_area_mm2"}
	if smArea := (aim{Name: "area_mm2"}); p.ChipAreaMM2 > 0 || slices.Contains(aims, smArea) {
		area = smArea
	}
	if len(aims) == 1 {
		aims = append(aims, area)
	}
	var plots []tradeOff
	add := func(x, y aim) {
		if plot := (tradeOff{x, y}); x.Name != y.Name && !slices.Contains(plots, plot) && len(plots) < maxTradeOffs {
			plots = append(plots, plot)
		}
	}
	for _, other := range aims[1:] {
		add(other, aims[0])
	}
	add(area, speedup)
	add(aim{Name: "energy_j"}, speedup)
	return plots
}

// valueOf returns a design's value of one of the plan's columns.
func valueOf(p *sweep.Plan, score analysis.Score, name string) input.Value {
	return p.Design(score.Design).Values[slices.Index(p.Columns(), name)]
}

// valuesOf returns the distinct values that designs have: numbers by size, and words as they come.
func valuesOf(p *sweep.Plan, scores []analysis.Score, name string) []input.Value {
	var values []input.Value
	seen := map[input.Value]bool{}
	for _, score := range scores {
		if v := valueOf(p, score, name); !seen[v] {
			values, seen[v] = append(values, v), true
		}
	}
	slices.SortStableFunc(values, func(a, b input.Value) int { return cmp.Compare(a.Number, b.Number) })
	return values
}

// A heatMap has the mean speed-up at pairs of values, each over the same Groups of designs.
type heatMap struct {
	X      string   `json:"x"`
	Y      string   `json:"y"`
	Xs     []string `json:"xs"`
	Ys     []string `json:"ys"`
	Groups int      `json:"groups"`
	Cells  []cell   `json:"cells"`
}

type cell struct {
	X       int   `json:"x"`
	Y       int   `json:"y"`
	Speedup value `json:"speedup"`
}

func heatMaps(s *source, effects []analysis.Axis) []heatMap {
	effects = slices.DeleteFunc(slices.Clone(effects), func(a analysis.Axis) bool { return a.Inert })
	effects = effects[:min(len(effects), maxComparedAxes)]
	maps := []heatMap{}
	for i, x := range effects {
		for _, y := range effects[i+1:] {
			if m, worthShowing := newHeatMap(s, x.Name, y.Name); worthShowing {
				maps = append(maps, m)
			}
		}
	}
	return maps
}

func newHeatMap(s *source, x, y string) (m heatMap, worthShowing bool) {
	groups := analysis.Groups(s.Plan, s.comparable, x, y)
	if groups == nil {
		return m, false
	}
	xs, ys := valuesOf(s.Plan, groups[0], x), valuesOf(s.Plan, groups[0], y)
	// Words are easier to read down the side. Of two numbers, the longer axis runs across.
	if xIsWords, yIsWords := xs[0].Word != "", ys[0].Word != ""; xIsWords && !yIsWords || xIsWords == yIsWords && len(ys) > len(xs) {
		x, y, xs, ys = y, x, ys, xs
	}
	xs, ys = analysis.Spread(xs, maxHeatMapValues), analysis.Spread(ys, maxHeatMapValues)
	m = heatMap{X: x, Y: y, Xs: pluck(xs, input.Value.String), Ys: pluck(ys, input.Value.String), Groups: len(groups)}
	for i, score := range groups[0] {
		c := cell{X: slices.Index(xs, valueOf(s.Plan, score, x)), Y: slices.Index(ys, valueOf(s.Plan, score, y))}
		if c.X < 0 || c.Y < 0 {
			continue
		}
		var logMean float64
		for _, group := range groups {
			logMean += math.Log(group[i].Speedup) / float64(len(groups))
		}
		c.Speedup = value(math.Exp(logMean))
		m.Cells = append(m.Cells, c)
	}
	// A search leaves a few scattered cells, which show no interaction.
	return m, min(len(xs), len(ys)) > 1 && len(m.Cells) >= 4 && 2*len(m.Cells) > len(xs)*len(ys)
}

// A hiding is a family of curves of throughput against resident warps. The designs of a
// curve differ only in the axis Along, and the curves only in the axis By.
type hiding struct {
	Along  string  `json:"along"`
	By     string  `json:"by"`
	Held   string  `json:"held"`   // the other axes' values
	Values int     `json:"values"` // of By, which may be more than there are curves
	Curves []curve `json:"curves"`
}

type curve struct {
	Name    string  `json:"name"`
	Designs []int64 `json:"designs"`
}

// residencyAxes are the parameters that change how many warps are resident, the most direct first.
var residencyAxes = []string{"warp_slots", "block_slots", "register_file", "block_size"}

// hidingCurves holds the other axes as near as it can to the values of one design.
func hidingCurves(s *source, near int64) []hiding {
	var axes []string
	for _, axis := range s.Plan.Axes() {
		if len(axis.Values) > 1 {
			axes = append(axes, axis.Name)
		}
	}
	families := []hiding{}
	i := slices.IndexFunc(residencyAxes, func(name string) bool { return slices.Contains(axes, name) })
	if i < 0 || s.design(near) == nil {
		return families
	}
	along, target := residencyAxes[i], s.built(s.design(near))
	others := slices.DeleteFunc(axes, func(name string) bool { return name == along })
	if len(others) == 0 {
		for _, group := range analysis.Groups(s.Plan, s.comparable, along) {
			families = append(families, hiding{Along: along, Values: 1, Curves: []curve{s.curve("", group)}})
		}
	}
	for _, by := range others[:min(len(others), maxComparedAxes)] {
		groups := analysis.Groups(s.Plan, s.comparable, by, along)
		if groups == nil {
			continue
		}
		held := slices.DeleteFunc(slices.Clone(others), func(name string) bool { return name == by })
		matches := func(group []analysis.Score) (n int) {
			design := s.Plan.Design(group[0].Design)
			for _, name := range held {
				if design.Lookup(name) == target.Lookup(name) {
					n++
				}
			}
			return n
		}
		byGroup := pluck(groups, matches)
		group := groups[slices.Index(byGroup, slices.Max(byGroup))]
		family := hiding{Along: along, By: by, Held: settings(pluck(held, func(name string) sweep.Setting {
			return sweep.Setting{Name: name, Value: valueOf(s.Plan, group[0], name)}
		}))}
		if family.Curves = s.curves(by, group); len(family.Curves) > 0 {
			family.Values, family.Curves = len(family.Curves), analysis.Spread(family.Curves, maxCurves)
			families = append(families, family)
		}
	}
	return families
}

// curves cuts a group, which is in the order of an axis, into a curve for each of that axis's values.
func (s *source) curves(by string, group []analysis.Score) []curve {
	var curves []curve
	for len(group) > 0 {
		v := valueOf(s.Plan, group[0], by)
		end := slices.IndexFunc(group, func(score analysis.Score) bool { return valueOf(s.Plan, score, by) != v })
		if end < 0 {
			end = len(group)
		}
		name := by + "=" + v.String()
		if by == "design_name" {
			name = v.String()
		}
		if end > 1 {
			curves = append(curves, s.curve(name, group[:end]))
		}
		group = group[end:]
	}
	return curves
}

func (s *source) curve(name string, scores []analysis.Score) curve {
	return curve{name, pluck(analysis.Spread(scores, maxCurvePoints), func(score analysis.Score) int64 { return s.numbers[score.Design] })}
}
