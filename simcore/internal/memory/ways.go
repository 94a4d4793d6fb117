package memory

import "math"

// survival holds, for lines of rising luck, how many others can pass through L2
// before they are evicted.
//
// Lines are hashed onto sets, and one goes when as many others as there are ways
// have fallen into its set. That count follows a gamma distribution around the
// capacity, so the hit rate fades as a footprint grows instead of dropping at once.
type survival [2*luckSteps - 1]int64

// A line's luck is the sum of two dice with this many sides, which is nearly normal.
const luckSteps = 8

func newSurvival(lines int64, ways int) (s survival) {
	spread := 1 / (3 * math.Sqrt(float64(ways)))
	for luck := range s {
		z := float64(luck-(luckSteps-1)) / math.Sqrt((luckSteps*luckSteps-1)/6.0)
		root := 1 - float64(spread*spread) + float64(spread*z) // Wilson and Hilferty's approximation
		s[luck] = int64(float64(lines) * root * root * root)
	}
	return s
}

func (s *survival) of(line uint32) int64 {
	dice := line * 0x9e3779b9 >> 26
	return s[dice/luckSteps+dice%luckSteps]
}
