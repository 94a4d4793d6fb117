package ptx

// never is where the lanes of a branch meet if only the end of the function post-dominates it.
const never = -1

// postDominators returns each instruction's immediate post-dominator, given its successors.
// The index after the last instruction stands for the end of the function. A way that cannot reach
// the end, such as one into a trap, does not count.
//
// It is the iterative algorithm of Cooper, Harvey and Kennedy, on the reversed graph.
func postDominators(successors [][]int) []int {
	end := len(successors)
	order, rank := postorderFromEnd(successors)
	parent := make([]int, end+1)
	for i := range parent {
		parent[i] = never
	}
	parent[end] = end
	intersect := func(a, b int) int {
		for a != b {
			if rank[a] < rank[b] {
				a = parent[a]
			} else {
				b = parent[b]
			}
		}
		return a
	}
	for changed := true; changed; {
		changed = false
		for i := len(order) - 2; i >= 0; i-- {
			node, nearest := order[i], never
			for _, s := range successors[node] {
				switch {
				case parent[s] == never:
				case nearest == never:
					nearest = s
				default:
					nearest = intersect(nearest, s)
				}
			}
			changed = changed || parent[node] != nearest
			parent[node] = nearest
		}
	}
	for i := range parent {
		if parent[i] == end {
			parent[i] = never
		}
	}
	return parent
}

// postorderFromEnd walks the graph backward, and returns the nodes and each one's place among them.
func postorderFromEnd(successors [][]int) (order, rank []int) {
	end := len(successors)
	unvisited := make([][]int, end+1) // predecessors
	for node, list := range successors {
		for _, s := range list {
			unvisited[s] = append(unvisited[s], node)
		}
	}
	rank = make([]int, end+1)
	seen := make([]bool, end+1)
	for stack := []int{end}; len(stack) > 0; {
		node := stack[len(stack)-1]
		if len(unvisited[node]) == 0 {
			rank[node] = len(order)
			order, stack = append(order, node), stack[:len(stack)-1]
			continue
		}
		next := unvisited[node][0]
		if unvisited[node] = unvisited[node][1:]; !seen[next] {
			seen[next] = true
			stack = append(stack, next)
		}
	}
	return order, rank
}
