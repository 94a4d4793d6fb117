package analysis

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
)

// A gridAxis reads one axis out of a design's index. A level is a position in its Values.
type gridAxis struct {
	sweep.Axis
	stride int64
}

func axesOf(axes []sweep.Axis) []gridAxis {
	grid, stride := make([]gridAxis, len(axes)), int64(1)
	for a, axis := range slices.Backward(axes) {
		grid[a] = gridAxis{axis, stride}
		stride *= int64(len(axis.Values))
	}
	return grid
}

func (a gridAxis) levelOf(index int64) int64 { return index / a.stride % int64(len(a.Values)) }

// moved returns the index of the design that differs only in having this axis at a level.
func (a gridAxis) moved(index, level int64) int64 { return index + (level-a.levelOf(index))*a.stride }

// byValue orders levels: numbers by size, and words as the file lists them.
func (a gridAxis) byValue(i, j int64) int {
	return cmp.Or(cmp.Compare(a.Values[i].Number, a.Values[j].Number), cmp.Compare(i, j))
}

// Groups sorts the designs that ran into groups whose members differ only in the named axes, and in
// what the plan derives from those. It returns the groups that cover the most values, all of them
// the same values in the same order: rising, with the last axis fastest.
//
// Comparing within these groups is comparing like with like. A mean over all designs with a value
// is not, once a filter, a search, an infeasible design or a cancellation has left gaps.
func Groups(p *sweep.Plan, scores []Score, names ...string) [][]Score {
	var axes []gridAxis
	for _, name := range names {
		axes = append(axes, filter(axesOf(p.Axes()), func(a gridAxis) bool { return a.Name == name })...)
	}
	return fullest(groupBy(scores, axes...), axes...)
}

// groupBy returns every group of designs that ran and differ only in the axes, in the order of the space.
func groupBy(scores []Score, axes ...gridAxis) [][]Score {
	byRest := map[int64][]Score{}
	for _, s := range scores {
		rest := s.Design
		for _, a := range axes {
			rest = a.moved(rest, 0)
		}
		if s.Ran {
			byRest[rest] = append(byRest[rest], s)
		}
	}
	var groups [][]Score
	for _, rest := range slices.Sorted(maps.Keys(byRest)) {
		groups = append(groups, byRest[rest])
	}
	return groups
}

// fullest keeps the largest groups, and of those the ones that cover the commonest set of values.
func fullest(groups [][]Score, axes ...gridAxis) [][]Score {
	most := 2
	for _, group := range groups {
		most = max(most, len(group))
	}
	var best [][]Score
	byLevels := map[string][][]Score{}
	for _, group := range filter(groups, func(g []Score) bool { return len(g) == most }) {
		slices.SortFunc(group, func(x, y Score) (c int) {
			for _, a := range axes {
				c = cmp.Or(c, a.byValue(a.levelOf(x.Design), a.levelOf(y.Design)))
			}
			return c
		})
		var levels []byte
		for _, s := range group {
			for _, a := range axes {
				levels = binary.AppendVarint(levels, a.levelOf(s.Design))
			}
		}
		key := string(levels)
		byLevels[key] = append(byLevels[key], group)
		if len(byLevels[key]) > len(best) {
			best = byLevels[key]
		}
	}
	return best
}
