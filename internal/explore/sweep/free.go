package sweep

import (
	"cmp"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/search"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
)

// IsFree reports whether a name is that of a hardware parameter which has no cost.
// One that an objective names is not free: the user has put a price on it.
func (p *Plan) IsFree(name string) bool {
	parameter, err := simcore.LookupParameter(name)
	isObjective := slices.ContainsFunc(p.Objectives, func(o Objective) bool { return slices.Contains(o.Expr.Names(), name) })
	return err == nil && !isObjective && p.Cost.IsFree(parameter, p.Base)
}

// ByDistanceFromPreset orders positions in an axis's values, the nearest to the preset's value first.
// Of words, that is the preset's own, and then the order of the file.
func (p *Plan) ByDistanceFromPreset(a Axis) func(i, j int64) int {
	own, _ := p.Base.Get(a.Name) // "" for an axis that is not hardware
	number, _ := input.ParseFloat(own)
	distance := func(level int64) float64 {
		switch v := a.Values[level]; {
		case v.Word != "" && v.Word == own:
			return 0
		case v.Word != "" || own == "":
			return math.MaxFloat64
		default:
			return math.Abs(v.Number - number)
		}
	}
	return func(i, j int64) int { return cmp.Or(cmp.Compare(distance(i), distance(j)), cmp.Compare(i, j)) }
}

// heldShare is the last part of an adaptive search's budget, which it spends with each free axis
// at the value nearest the preset's. Only such designs can be recommended, and left to itself
// the search would try hardly any.
const heldShare = 0.4

// holdFreeAxes keeps a search to those values once it is that far, unless the plan's filters rule them out.
func (p *Plan) holdFreeAxes(a *search.Adaptive, earlier []Outcome) {
	if float64(len(earlier)) < (1-heldShare)*float64(p.Total) {
		return
	}
	type heldAxis struct{ stride, levels, level int64 }
	var axes []heldAxis
	stride := int64(1)
	for _, axis := range slices.Backward(p.Space) {
		held := heldAxis{stride: stride, levels: int64(len(axis.Values))}
		stride *= held.levels
		if !p.IsFree(axis.Name) {
			continue
		}
		nearer := p.ByDistanceFromPreset(axis)
		for level := range held.levels {
			if nearer(level, held.level) < 0 {
				held.level = level
			}
		}
		axes = append(axes, held)
	}
	hold := func(index int64) int64 {
		for _, axis := range axes {
			index += (axis.level - index/axis.stride%axis.levels) * axis.stride
		}
		return index
	}
	judge := a.Judge
	if slices.ContainsFunc(earlier, func(o Outcome) bool { return p.Contains(hold(o.Design)) && judge(hold(o.Design)) != nil }) {
		a.Judge = func(index int64) search.Judge {
			if hold(index) != index {
				return nil
			}
			return judge(index)
		}
	}
}
