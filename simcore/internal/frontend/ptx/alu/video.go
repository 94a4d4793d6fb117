package alu

import (
	"math/big"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// video is one of the instructions on bytes and half-words: vadd, vabsdiff4, vset2 and so on.
type video struct {
	apply                     func(a, b int64) int64
	signedD, signedA, signedB bool
	sat                       bool
	second                    string // add, min or max with c, or ""
	d, a, b                   string // selectors
}

func (d *decoder) video() Op {
	if len(d.in.Operands) < 3 {
		return Op{}
	}
	name := strings.TrimRight(d.in.Op, "24")
	v := &video{d: d.in.Operands[0].Name, a: d.in.Operands[1].Name, b: d.in.Operands[2].Name, signedA: d.t.Signed()}
	if name != "vset" {
		v.signedD, v.signedA = v.signedA, d.Type().Signed()
	}
	v.signedB, v.sat, v.second = d.Type().Signed(), d.Take("sat"), d.OneOf("add", "min", "max")
	if name == "vmad" {
		return d.videoMultiplyAdd(v)
	}
	if v.apply = d.videoFunction(name); v.apply == nil {
		return Op{}
	}
	switch d.in.Op[len(name):] {
	case "":
		return d.op(trace.IntMad, 2+int(bit(v.second != "" || v.d != "")), v.scalar())
	case "2":
		return d.op(trace.IntMad, 3, v.parallel(2, "h10", "h32"))
	case "4":
		return d.op(trace.IntMad, 3, v.parallel(4, "b3210", "b7654"))
	}
	return Op{}
}

func (d *decoder) videoFunction(name string) func(a, b int64) int64 {
	switch name {
	case "vadd":
		return func(a, b int64) int64 { return a + b }
	case "vsub":
		return func(a, b int64) int64 { return a - b }
	case "vabsdiff":
		return func(a, b int64) int64 { return max(a-b, b-a) }
	case "vmin":
		return func(a, b int64) int64 { return min(a, b) }
	case "vmax":
		return func(a, b int64) int64 { return max(a, b) }
	case "vavrg":
		return func(a, b int64) int64 { return (a + b + int64(bit(a+b >= 0))) >> 1 }
	case "vshl":
		amount := d.amount()
		return func(a, b int64) int64 { return a << amount(uint64(b)) }
	case "vshr":
		amount := d.amount()
		return func(a, b int64) int64 { return a >> amount(uint64(b)) }
	case "vset":
		if r := d.relation(); r != 0 {
			return func(a, b int64) int64 { return int64(holds(r, a, b)) }
		}
	}
	return nil
}

// part is the place in a word that a selector such as "b2" or "h1" names.
type part struct{ at, size int }

var parts = map[string]part{
	"": {0, 32}, "h0": {0, 16}, "h1": {16, 16}, "b0": {0, 8}, "b1": {8, 8}, "b2": {16, 8}, "b3": {24, 8},
}

func (p part) of(x uint64, signed bool) int64 { return field(x, p.at, p.size, signed) }

func (p part) into(word uint64, x int64) uint64 {
	mask := ones(uint64(p.size)) << p.at
	return word&^mask | uint64(x)<<p.at&mask
}

func (v *video) scalar() laneFunc {
	pd, pa, pb := parts[v.d], parts[v.a], parts[v.b]
	if pd.size*pa.size*pb.size == 0 {
		return nil
	}
	return func(a, b, c uint64) uint64 {
		x := v.apply(pa.of(a, v.signedA), pb.of(b, v.signedB))
		if v.sat {
			x = clamp(x, pd.size, v.signedD)
		}
		switch other := field(c, 0, 32, v.signedD); v.second {
		case "add":
			x += other
		case "min":
			x = min(x, other)
		case "max":
			x = max(x, other)
		}
		return pd.into(c, x)
	}
}

// pick returns the parts, lowest first, that a selector such as "b3210" names among so many.
func pick(selector, fallback string, size, among int) []part {
	if selector == "" {
		selector = fallback
	}
	var picked []part
	for i := len(selector) - 1; i > 0; i-- {
		index := int(selector[i] - '0')
		if selector[0] != fallback[0] || index >= among {
			return nil
		}
		picked = append(picked, part{index * size, size})
	}
	return picked
}

// parallel returns the form with n elements, whose selectors pick from a and b together.
func (v *video) parallel(n int, low, high string) laneFunc {
	size := 32 / n
	written, pa, pb := pick(v.d, low, size, n), pick(v.a, low, size, 2*n), pick(v.b, high, size, 2*n)
	if written == nil || len(pa) != n || len(pb) != n {
		return nil
	}
	return func(a, b, c uint64) uint64 {
		for _, p := range written {
			x := v.apply(pa[p.at/size].of(join(a, b), v.signedA), pb[p.at/size].of(join(a, b), v.signedB))
			if v.sat {
				x = clamp(x, size, v.signedD)
			}
			if v.second == "add" {
				c += uint64(x)
			} else {
				c = p.into(c, x)
			}
		}
		return c
	}
}

func (d *decoder) videoMultiplyAdd(v *video) Op {
	pa, pb, operands := parts[v.a], parts[v.b], d.in.Operands
	if pa.size*pb.size == 0 || len(operands) != 4 {
		return Op{}
	}
	minusProduct, minusC := operands[1].Negated != operands[2].Negated, operands[3].Negated
	signed := v.signedA || v.signedB || minusProduct || minusC
	plusOne := int64(bit(d.Take("po")))
	scale := map[string]uint{"shr7": 7, "shr15": 15}[d.OneOf("shr7", "shr15")]
	op := d.op(trace.IntMad, 3, func(a, b, c uint64) uint64 {
		x, addend := pa.of(a, v.signedA), field(c, 0, 32, signed)
		if minusProduct {
			x = -x
		} else if minusC {
			addend = -addend
		}
		sum := big.NewInt(x) // needs 65 bits
		sum.Mul(sum, big.NewInt(pb.of(b, v.signedB))).Add(sum, big.NewInt(addend+plusOne)).Rsh(sum, scale)
		switch {
		case !v.sat:
			return sum.And(sum, big.NewInt(1<<32-1)).Uint64()
		case !sum.IsInt64():
			sum.SetInt64(int64(sum.Sign()) << 40)
		}
		return uint64(clamp(sum.Int64(), 32, signed))
	})
	op.Cost = costOfBigMath
	return op
}

// TakesSelectors reports whether the instruction gives a meaning of its own to selectors and
// minus signs on its registers.
func TakesSelectors(in *syntax.Instruction) bool { return in.Op[0] == 'v' && in.Op != "vote" }
