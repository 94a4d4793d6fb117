package listing_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/smfarm/smfarm/internal/input"
	. "github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const header = ".target sm_80\n.section .text.k,\"ax\",@progbits\nk:\n"

// kernel returns a listing whose first instruction is on line 4, and which ends with the label .L_x_0.
func kernel(instructions ...string) []byte {
	text := []byte(header)
	for i, in := range instructions {
		text = fmt.Appendf(text, "/*%04x*/ %s ; /* 0x1 */\n/* 0x2 */\n", i*InstructionBytes, in)
	}
	return append(text, ".L_x_0:\n"...)
}

func address(change func(*Address)) Address {
	a := Address{Base: RZ, Scale: 1, Uniform: URZ, Descriptor: None}
	change(&a)
	return a
}

var operands = map[string]Operand{
	"RZ":                 {Kind: Register, Number: RZ},
	"-|R7|.reuse.H0_H1":  {Kind: Register, Number: 7, Negate: true, Absolute: true, Reuse: true, Suffixes: []string{"H0_H1"}},
	"~UR5":               {Kind: UniformRegister, Number: 5, Not: true},
	"!UPT":               {Kind: UniformPredicate, Number: PT, Not: true},
	"B15":                {Kind: Barrier, Number: 15},
	"SB1":                {Kind: Scoreboard, Number: 1},
	"-0x10":              {Kind: Integer, Int: -16},
	"0xffffffffffffffff": {Kind: Integer, Int: -1},
	"-1":                 {Kind: Float, Float: -1},
	"1.5e+10":            {Kind: Float, Float: 1.5e10},
	"-INF":               {Kind: Float, Float: math.Inf(-1)},
	"2D":                 {Kind: Word, Name: "2D"},
	"SR_TID.X":           {Kind: Word, Name: "SR_TID.X"},
	"PR":                 {Kind: Word, Name: "PR"},
	"{3,1}":              {Kind: Set, Int: 0b1010},
	"`(.L_x_0)":          {Kind: Label, Name: ".L_x_0", Int: 16},
	"`(vprintf)":         {Kind: Symbolic, Reference: Reference{Symbol: "vprintf"}},
	"gdesc[UR4].tnspB":   {Kind: Descriptor, Name: "gdesc", Number: 4, Suffixes: []string{"tnspB"}},

	"32@hi((k + .L_x_0@srel))": {Kind: Symbolic, Reference: Reference{Symbol: "k", Addend: 16, Part: High32}},
	"-|c[0x3] [R2+0x8]|.H1_H1": {
		Kind: Constant, Bank: 3, Negate: true, Absolute: true, Suffixes: []string{"H1_H1"},
		Address: address(func(a *Address) { a.Base, a.Offset = 2, 8 }),
	},
	"[R2.X4+UR6+-0x10]": {Kind: Memory, Address: address(func(a *Address) { a.Base, a.Scale, a.Uniform, a.Offset = 2, 4, 6, -16 })},
	"[R2.U32+UR6]":      {Kind: Memory, Address: address(func(a *Address) { a.Base, a.Narrow, a.Uniform = 2, true, 6 })},
	"desc[UR4][R2.64]":  {Kind: Memory, Address: address(func(a *Address) { a.Base, a.Wide, a.Descriptor = 2, true, 4 })},
	"[`((tile + 0x8))]": {Kind: Memory, Address: address(func(a *Address) { a.Reference = Reference{Symbol: "tile", Addend: 8} })},
}

func TestOperands(t *testing.T) {
	for text, want := range operands {
		m, err := Parse("k.sass", kernel("MOV R0, "+text))
		must(t, err)
		got := m.Function("k").Code[0].Operands
		equal(t, []Operand{{Kind: Register}, want}, got)
	}
}

func TestInstruction(t *testing.T) {
	m, err := Parse("k.sass", kernel("NOP", `@!UP1  BRX.U.ANY  R6 -0x20   (*"BRANCH_TARGETS k,.L_x_0"*)`))
	must(t, err)
	code := m.Function("k").Code
	equal(t, Operand{Kind: Predicate, Number: PT}, code[0].Guard)
	equal(t, Instruction{
		Address: 16, Guard: Operand{Kind: UniformPredicate, Number: 1, Not: true}, Opcode: "BRX", Modifiers: []string{"U", "ANY"},
		Operands: []Operand{{Kind: Register, Number: 6}, {Kind: Integer, Int: -32}}, Targets: []int{0, 32},
		Encoding: [2]uint64{1, 2}, Text: "@!UP1 BRX.U.ANY R6 -0x20", Line: 6,
	}, code[1])
}

var mistakes = map[string]string{
	"":                                     "k.sass: this is no listing",
	".target sm_100a":                      "k.sass:1: this is code for sm_100",
	`.elftype @"ET_REL"`:                   "k.sass:1: this is relocatable code",
	header + "/*0000*/ NOP;":               "k.sass:4: an instruction lacks its encoding",
	header + "/*0000*/ NOP; /* 0x1 */":     "k.sass:4: the listing ends in the middle",
	header + "/*0020*/ NOP; /* 0x1 */":     "k.sass:4: expected the instruction at /*0000*/",
	header + "NOP":                         `k.sass:4: "NOP" is no instruction`,
	string(kernel("@R0 NOP")):              `k.sass:4: the guard "@R0"`,
	string(kernel("BRA `(.L_x_9)")):        "the label is not in this function",
	string(kernel("LDS R0, [R1+R2]")):      `k.sass:4: operand "[R1+R2]" of LDS`,
	string(kernel("LDC R0, c[0x40][0x0]")): "no such constant bank",

	header + ".section .nv.global\n.size v,0x10\nv:\n.zero 4":    `k.sass:5: "0x10" is no size for v`,
	header + ".section .nv.info\n/*0000*/ .byte 0x4,0x2f,0x8,0":  "k.sass:4: attribute 0x2f is cut short",
	header + ".section .nv.constant3\n/*0000*/ .word (a - b)":    `k.sass:5: cannot evaluate "(a - b)"`,
	header + ".section .nv.constant3\n.zero 9999999999999999999": "k.sass:5: .zero needs a number of bytes",
}

func TestMistakes(t *testing.T) {
	for text, want := range mistakes {
		_, err := Parse("k.sass", []byte(text))
		if !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

// FuzzParse checks that no text panics, and that what is accepted is consistent and survives Compact.
func FuzzParse(f *testing.F) {
	for text := range operands {
		f.Add(kernel("MOV R0, " + text))
	}
	for text := range mistakes {
		f.Add([]byte(text))
	}
	f.Add([]byte(header + `.section .nv.info.k
		/*0000*/ .byte 0x04, 0x17
		/*0002*/ .short (.L_1 - .L_0)
		.L_0:
		/*0004*/ .word 0x0, 0x80001, 0x21f000
		.L_1:
		.section .nv.global.init
		.size p,(.L_2 - p)
		p:
		/*0000*/ .dword fun@R_CUDA_G64((p + 0x4))
		.L_2:`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Parse("k.sass", text)
		if err != nil {
			equal(t, true, input.IsBad(err))
			return
		}
		for _, v := range m.Globals {
			equal(t, true, len(v.Bytes) <= v.Size)
			for _, r := range v.Relocations {
				equal(t, true, r.Offset+r.Size <= len(v.Bytes))
			}
		}
		again, err := Parse("k.sass", Compact(text, ""))
		must(t, err)
		equal(t, len(m.Functions), len(again.Functions))
		for i, function := range m.Functions {
			equal(t, len(function.Code), len(again.Functions[i].Code))
		}
	})
}
