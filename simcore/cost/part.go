package cost

import "strconv"

// A Part is a piece of the chip that area and energy are charged to.
type Part int

// The parts. Those before Network are in the SMs.
const (
	FP32Lanes Part = iota
	IntLanes
	FP64Lanes
	SFULanes
	TensorUnits
	Schedulers
	WarpState
	Fetch     // with the instruction cache and the branch units
	Crossbar  // between schedulers and pooled lanes
	LoadStore // with the texture units
	CopyEngine
	Registers
	L1Shared // L1 and shared memory
	Network  // between the SMs and L2, and among the SMs of a group
	L2
	DRAM // the interfaces' area; their energy and that of the memory
	partCount
)

var partNames = [partCount]string{
	"fp32", "int", "fp64", "sfu", "tensor", "schedulers", "warp_state", "fetch", "crossbar", "load_store",
	"copy_engine",
	"registers", "l1_shared", "network", "l2", "dram",
}

// String returns the part's key in results.
func (p Part) String() string { return partNames[p] }

// A Breakdown holds an amount for each [Part], over the whole chip.
type Breakdown [partCount]float64

// MarshalJSON encodes the amounts as an object keyed by part.
func (b Breakdown) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for part, amount := range b {
		out = append(strconv.AppendQuote(out, partNames[part]), ':')
		out = append(strconv.AppendFloat(out, amount, 'g', -1, 64), ',')
	}
	return append(out[:len(out)-1], '}'), nil
}

// A Split divides what the SMs cost into shares that add up to 1.
type Split struct {
	Arithmetic float64 `json:"arithmetic"`
	Control    float64 `json:"control"`
	Storage    float64 `json:"storage"`
}

// Split returns the shares of the SMs' parts, or zeros if they cost nothing.
func (b *Breakdown) Split() Split {
	whole := sum(b[:Network])
	if whole == 0 {
		return Split{}
	}
	return Split{sum(b[:Schedulers]) / whole, sum(b[Schedulers:Registers]) / whole, sum(b[Registers:Network]) / whole}
}

// add charges a part with n units, each costing the product of the factors.
func (b *Breakdown) add(part Part, n float64, factors ...coefficient) {
	b[part] += float64(product(coefficient(n), factors...))
}

// product converts, and so rounds, at each step. That keeps the compiler from fusing it with a
// later addition, which would give other bits on arm64.
func product(first coefficient, factors ...coefficient) coefficient {
	for _, factor := range factors {
		first = coefficient(first * factor)
	}
	return first
}

func sum(amounts []float64) float64 {
	var total float64
	for _, amount := range amounts {
		total += amount
	}
	return total
}
