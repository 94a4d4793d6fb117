package trace

import "math/bits"

// Variable numbers a quantity that is the same for all threads of a block. After the ones named
// here come the values of a list of formulas, in order.
type Variable uint32

// The variables that need no formula. The axes count from a template's origin.
const (
	One Variable = iota
	AxisX
	AxisY
	AxisZ
	FirstFormula
)

// Term is the product of a factor and two variables.
type Term struct {
	Factor int64
	A, B   Variable
}

// Formula is the sum of Start and some terms of earlier variables, over Divisor, rounded down.
type Formula struct {
	Terms          []Term
	Start, Divisor int64
}

// Value evaluates the formula. The sum wraps around at 64 bits.
func (f *Formula) Value(variables []int64) int64 {
	sum := f.Start
	for _, t := range f.Terms {
		sum += t.Factor * variables[t.A] * variables[t.B]
	}
	if f.Divisor&(f.Divisor-1) == 0 {
		return sum >> bits.TrailingZeros64(uint64(f.Divisor))
	}
	quotient := sum / f.Divisor
	if sum < quotient*f.Divisor {
		quotient--
	}
	return quotient
}

// Position returns the coordinates of a block, of which x varies fastest with the index.
func Position(index int, grid [3]int) [3]int {
	row := index / grid[0]
	return [3]int{index % grid[0], row % grid[1], row / grid[1]}
}

// AppendAxes appends the variables before FirstFormula, for the block at a position.
func AppendAxes(variables []int64, position, origin [3]int) []int64 {
	return append(variables, 1, int64(position[0]-origin[0]), int64(position[1]-origin[1]), int64(position[2]-origin[2]))
}
