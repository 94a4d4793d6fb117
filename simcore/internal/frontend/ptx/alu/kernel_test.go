package alu

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// mnemonics lists instructions, with alternatives between bars, by their number of sources.
var mnemonics = map[int]string{
	1: `mov.pred|b16|u32|f32|s64|f64 not.pred|b16|b32|b64 neg|abs.s16|s32|s64|f32|f64|f16|bf16x2 neg|abs.ftz.f32
		cvt.u8|s8|u16|s16|u32|s32|u64|s64.u8|s8|u16|s16|u32|s32|u64|s64 cvt.sat.u8|s16|u32.s32|s64
		cvt.rn|rz.f32|f64|f16.s16|u32|s32|s64 cvt.rni|rzi|rmi|rpi.s32|u32|s64|f32.f32|f64 cvt.rzi.ftz.s32.f32 cvt.sat.f32.f32
		cvt.rn|rz.f16|bf16|f32.f32|f64 cvt.rn.relu.f16.f32 cvt.f32|f64.f16|bf16|f32 cvt.ftz.f64.f32
		rcp|sqrt.rn|rz|approx.f32|f64 rcp|sqrt|rsqrt|sin|cos|ex2|lg2|tanh.approx.f32|f16 rcp|sqrt|rsqrt|sin|cos|ex2|lg2|tanh.approx.ftz.f32
		rcp.approx.ftz.f64 popc.b32|b64`,
	2: `add|sub|min|max|div|rem.s16|u16|s32|u32|s64|u64 add|min.s16x2 add.sat.s32 min.relu.s32 mul.lo|hi.s16|u32|s32|u64 mul24.lo.s32
		mul.wide.u16|s16|u32|s32 and|or|xor.pred|b16|b32|b64 shl.b16|b32|b64 shr.b16|s16|b32|u32|s32|u64|s64
		setp.eq|ne|lt|le|gt|ge|lo|ls|hi|hs.b32|s16|u32|s32|b64|u64|s64
		setp.eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan.f32|f64|f16 setp.eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan.ftz.f32
		add|sub|mul|min|max.f32|f64|f16|f16x2|bf16|bf16x2 add|sub|mul|min|max.ftz|sat.f32|f16 add|mul.rn|rz.f32|f32x2 max.NaN.f32
		div.rn|approx|full|rz.f32|f64 div.approx.ftz.f32 copysign.f32|f64 cvt.rn.f16x2|bf16x2.f32 mov.b32|b64`,
	3: `mad.lo|hi.s16|u32|s32|s64 mad.wide.s16|u32|s32 selp.b16|u32|f32|s64|f64 prmt.b32 prmt.b32.f4e bfe.u32|s32|u64 dp4a.u32|s32.u32|s32
		fma.rn|rm|rp|rz.f32 fma.rn.f64|f16|f16x2|bf16|bf16x2 fma.rn.ftz|sat.f32 mad.rn.f32 max.f32 setp.lt.and.s32`,
}

// expand returns every combination of a mnemonic's alternatives.
func expand(parts []string) [][]string {
	if len(parts) == 0 {
		return [][]string{nil}
	}
	var all [][]string
	for first := range strings.SplitSeq(parts[0], "|") {
		for _, rest := range expand(parts[1:]) {
			all = append(all, append([]string{first}, rest...))
		}
	}
	return all
}

// awkward draws bits that are often special in some format: zeros, subnormal numbers, infinities,
// NaNs, ties, small integers and the ends of integer ranges.
func awkward(random *rand.Rand) uint64 {
	pick := func(values ...uint64) uint64 { return values[random.IntN(len(values))] }
	half := func() uint64 {
		return pick(0, 1, 0x7f, 0x80, 0x3ff, 0x400, 0x3c00, 0x3f80, 0x7bff, 0x7c00, 0x7f7f, 0x7f80, 0x7fff)
	}
	bits := random.Uint64()
	switch random.IntN(8) {
	case 0:
		return bits&random.Uint64()&random.Uint64() ^ pick(0, 0x3f800000, 0x3c003c00, 0x3ff<<52)
	case 1:
		return uint64(random.IntN(80) - 10)
	case 2:
		return pick(0, 1<<23, 0x7f800000, 1<<31, 0x4f000000, 0x4f800000, 1<<32, 1<<52, 0x7ff<<52, 1<<63) + pick(0, 0, 1, math.MaxUint64) ^ bits&(1<<63|1<<31)
	case 3:
		return half()<<16 | half() | bits&0x80008000
	case 4:
		return bits<<32 | uint64(math.Float32bits(float32(random.NormFloat64()*math.Pow(2, float64(random.IntN(12)-4)))))
	case 5:
		return uint64(math.Float32bits(float32(random.IntN(600)-300) / 2))
	}
	return bits
}

// load gives a register lanes that are unrelated, equal, or a base plus a pattern that the unit knows.
func load(u *vector.Unit, random *rand.Rand, r *vector.Register, patterns bool) {
	if !patterns {
		for lane := range vector.Lanes {
			u.SetLane(r, lane, awkward(random))
		}
		return
	}
	var base, lanes, factor vector.Register
	base.SetUniform(awkward(random))
	factor.SetUniform([]uint64{0, 0, 1, 4, 1 << 26, math.MaxUint64}[random.IntN(6)])
	for lane := range vector.Lanes {
		u.SetLane(&lanes, lane, uint64(lane%16+lane/16*5))
	}
	u.Recognise(&lanes)
	mad := vectorOp("mad.b64", func(a, b, c uint64) uint64 { return a*b + c })
	u.Apply(&mad, r, &lanes, &factor, &base)
}

func checkVector(t *testing.T, name string, op Op) {
	t.Helper()
	random, u := rand.New(rand.NewPCG(1, 2)), vector.NewUnit()
	significant := uint64(math.MaxUint32)
	if op.Wide && !strings.HasPrefix(name, "setp") {
		significant = math.MaxUint64
	}
	for round := range 200 {
		var sources [3]vector.Register
		in, out := make(Rows, len(op.Sources)), make(Rows, op.Results)
		for i := range min(len(in), 3) {
			load(u, random, &sources[i], round%2 == 1)
			copied := sources[i] // so that the source's own planes stay as they are
			for lane := range vector.Lanes {
				in[i] = append(in[i], u.Lane(&copied, lane))
			}
		}
		for i := range out {
			out[i] = make([]uint64, vector.Lanes)
		}
		op.Run(out, in)
		for i := range op.Vector {
			s, last := sources, min(len(in), 3)-1
			d := &s[round/2%3] // results may overwrite sources
			u.Apply(&op.Vector[i], d, &s[0], &s[min(1, last)], &s[last])
			for lane, want := range out[i] {
				if got := u.Lane(d, lane); (got^want)&significant != 0 {
					t.Fatalf("%s of %#x, %#x, %#x is %#x, want %#x", name, in[0][lane], in[min(1, last)][lane], in[last][lane], got&significant, want&significant)
				}
			}
		}
	}
}

func TestVectorOperationsGiveTheBitsOfTheirDefinitions(t *testing.T) {
	untested := map[string]bool{}
	for name := range vector.KernelNames() {
		untested[name] = true
	}
	for sources, list := range mnemonics {
		for pattern := range strings.FieldsSeq(list) {
			for _, parts := range expand(strings.Split(pattern, ".")) {
				in := &syntax.Instruction{Op: parts[0], Modifiers: parts[1:]}
				op, ok := Decode(in, Shape{Results: 1, Sources: sources})
				if !ok || len(op.Sources) != sources || op.Vector == nil {
					t.Errorf("%s has no vector form with %d sources", in.Mnemonic(), sources)
					continue
				}
				checkVector(t, in.Mnemonic(), op)
				delete(untested, kernelName(in, sources))
			}
		}
	}
	for _, size := range []string{"b32", "b64"} {
		op, _ := Decode(&syntax.Instruction{Op: "mov", Modifiers: []string{size}}, Shape{Results: 2, Sources: 1})
		checkVector(t, "unpacking mov."+size, op)
	}
	for name := range untested {
		if !strings.HasPrefix(name, "pack.") && !strings.HasPrefix(name, "upper.") {
			t.Errorf("no instruction reaches the kernel %s", name)
		}
	}
}

func TestLookUpHasTheTruthTableOfItsDefinition(t *testing.T) {
	const a, b, c = 0xf0, 0xcc, 0xaa // between them, these have every row of a table
	for table := range uint64(256) {
		in := &syntax.Instruction{Op: "lop3", Modifiers: []string{"b32"}, Operands: make([]syntax.Operand, 5)}
		in.Operands[4] = syntax.Operand{Kind: syntax.KindInteger, Bits: table}
		op, _ := Decode(in, Shape{Results: 1, Sources: 4})
		want := Rows{{0}}
		op.Run(want, Rows{{a}, {b}, {c}, {table}})
		if got := op.Vector[0].Lane(a, b, c); uint32(got) != uint32(want[0][0]) || got&0xff != table {
			t.Errorf("table %#x gives %#x, want %#x", table, got, want[0][0])
		}
	}
}
