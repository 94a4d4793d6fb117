// Package pareto compares points with several objectives. Smaller is better in
// every coordinate, and all coordinates are finite.
package pareto

import "slices"

// Dominates reports whether a is no worse than b everywhere and better somewhere.
func Dominates(a, b []float64) bool {
	better := false
	for i, x := range a {
		if x > b[i] {
			return false
		}
		better = better || x < b[i]
	}
	return better
}

// Front marks the points that no other dominates. Equal points share their
// mark. An empty point takes no part and is never marked.
func Front(points [][]float64) []bool {
	var t tree
	for i, p := range points {
		if len(p) > 0 {
			t.dims = len(p)
			t.coords = append(t.coords, p...)
			t.ids = append(t.ids, i)
		}
	}
	marks := make([]bool, len(points))
	if len(t.ids) == 0 {
		return marks
	}
	t.build(0, len(t.ids), 0)
	winner := t.point(0)
	for i, id := range t.ids {
		// Neighbours in the tree mostly lose to the same point.
		if Dominates(winner, t.point(i)) {
			continue
		}
		if by := t.dominator(t.point(i), 0, 0, len(t.ids)); by != nil {
			winner = by
		} else {
			marks[id] = true
		}
	}
	return marks
}

// tree is a k-d tree whose nodes know the best corner of their points. A node
// whose corner does not dominate a point holds nothing that does, so a query
// stays near logarithmic even when every point is on the front.
type tree struct {
	dims    int
	coords  []float64 // the points, reordered so that a node is a range
	ids     []int
	corners []float64 // by node, in preorder
	right   []int     // by node; the left child is the next node
}

const leafSize = 12

func (t *tree) point(i int) []float64     { return t.coords[i*t.dims : (i+1)*t.dims] }
func (t *tree) corner(node int) []float64 { return t.corners[node*t.dims : (node+1)*t.dims] }

func (t *tree) build(from, to, depth int) int {
	node := len(t.right)
	t.right = append(t.right, 0)
	t.corners = append(t.corners, t.point(from)...)
	lower := func(p []float64) {
		for d, x := range t.corner(node) {
			t.corners[node*t.dims+d] = min(x, p[d])
		}
	}
	if to-from <= leafSize {
		for i := from; i < to; i++ {
			lower(t.point(i))
		}
		return node
	}
	mid := (from + to) / 2
	t.splitAt(mid, from, to-1, depth%t.dims)
	left, right := t.build(from, mid, depth+1), t.build(mid, to, depth+1)
	t.right[node] = right
	lower(t.corner(left))
	lower(t.corner(right))
	return node
}

// splitAt moves the point of rank k in coordinate dim to position k, by quickselect.
func (t *tree) splitAt(k, lo, hi, dim int) {
	at := func(i int) float64 { return t.coords[i*t.dims+dim] }
	for round := 1; lo < hi; round++ {
		// Grids are periodic, so the pivot comes from a scattered position.
		pivot := at(lo + int(uint64(round+k)*0x9e3779b97f4a7c15>>33)%(hi-lo+1))
		i, j := lo, hi
		for i <= j {
			for at(i) < pivot {
				i++
			}
			for at(j) > pivot {
				j--
			}
			if i <= j {
				t.swap(i, j)
				i, j = i+1, j-1
			}
		}
		if k > j {
			lo = i
		}
		if k < i {
			hi = j
		}
	}
}

func (t *tree) swap(i, j int) {
	a, b := t.point(i), t.point(j)
	for d := range a {
		a[d], b[d] = b[d], a[d]
	}
	t.ids[i], t.ids[j] = t.ids[j], t.ids[i]
}

// dominator returns a point of the node that dominates p, or nil.
func (t *tree) dominator(p []float64, node, from, to int) []float64 {
	if !Dominates(t.corner(node), p) {
		return nil
	}
	if to-from <= leafSize {
		for i := from; i < to; i++ {
			if Dominates(t.point(i), p) {
				return t.point(i)
			}
		}
		return nil
	}
	mid := (from + to) / 2
	if by := t.dominator(p, node+1, from, mid); by != nil {
		return by
	}
	return t.dominator(p, t.right[node], mid, to)
}

// Nearest returns the indices of up to n points: the front, then the front of
// the rest, and so on. Of a layer that does not fit it takes an even spread.
func Nearest(points [][]float64, n int) []int {
	rest := slices.Clone(points)
	var picked []int
	for len(picked) < n {
		var layer []int
		for i, marked := range Front(rest) {
			if marked {
				layer, rest[i] = append(layer, i), nil
			}
		}
		if len(layer) == 0 {
			break
		}
		slices.SortStableFunc(layer, func(a, b int) int { return slices.Compare(points[a], points[b]) })
		take := min(len(layer), n-len(picked))
		for k := range take {
			picked = append(picked, layer[k*(len(layer)-1)/max(take-1, 1)])
		}
	}
	return picked
}
