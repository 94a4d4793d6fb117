package listing_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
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
		text = fmt.Appendf(text, "/*%04x*/ %s ; /* 0x1 */\n/* 0x2 */\n", i*listing.InstructionBytes, in)
	}
	return append(text, ".L_x_0:\n"...)
}

func address(change func(*listing.Address)) listing.Address {
	a := listing.Address{Base: listing.RZ, Scale: 1, Uniform: listing.URZ, Descriptor: listing.None}
	change(&a)
	return a
}

var operands = map[string]listing.Operand{
	"RZ":                 {Kind: listing.Register, Number: listing.RZ},
	"-|R7|.reuse.H0_H1":  {Kind: listing.Register, Number: 7, Negate: true, Absolute: true, Reuse: true, Suffixes: []string{"H0_H1"}},
	"~UR5":               {Kind: listing.UniformRegister, Number: 5, Not: true},
	"!UPT":               {Kind: listing.UniformPredicate, Number: listing.PT, Not: true},
	"B15":                {Kind: listing.Barrier, Number: 15},
	"SB1":                {Kind: listing.Scoreboard, Number: 1},
	"-0x10":              {Kind: listing.Integer, Int: -16},
	"0xffffffffffffffff": {Kind: listing.Integer, Int: -1},
	"-1":                 {Kind: listing.Float, Float: -1},
	"1.5e+10":            {Kind: listing.Float, Float: 1.5e10},
	"-INF":               {Kind: listing.Float, Float: math.Inf(-1)},
	"2D":                 {Kind: listing.Word, Name: "2D"},
	"SR_TID.X":           {Kind: listing.Word, Name: "SR_TID.X"},
	"PR":                 {Kind: listing.Word, Name: "PR"},
	"{3,1}":              {Kind: listing.Set, Int: 0b1010},
	"`(.L_x_0)":          {Kind: listing.Label, Name: ".L_x_0", Int: 16},
	"`(vprintf)":         {Kind: listing.Symbolic, Reference: listing.Reference{Symbol: "vprintf"}},
	"gdesc[UR4].tnspB":   {Kind: listing.Descriptor, Name: "gdesc", Number: 4, Suffixes: []string{"tnspB"}},

	"32@hi((k + .L_x_0@srel))": {Kind: listing.Symbolic, Reference: listing.Reference{Symbol: "k", Addend: 16, Part: listing.High32}},
	"-|c[0x3] [R2+0x8]|.H1_H1": {
		Kind: listing.Constant, Bank: 3, Negate: true, Absolute: true, Suffixes: []string{"H1_H1"},
		Address: address(func(a *listing.Address) { a.Base, a.Offset = 2, 8 }),
	},
	"[R2.X4+UR6+-0x10]": {Kind: listing.Memory, Address: address(func(a *listing.Address) { a.Base, a.Scale, a.Uniform, a.Offset = 2, 4, 6, -16 })},
	"[R2.U32+UR6]":      {Kind: listing.Memory, Address: address(func(a *listing.Address) { a.Base, a.Narrow, a.Uniform = 2, true, 6 })},
	"desc[UR4][R2.64]":  {Kind: listing.Memory, Address: address(func(a *listing.Address) { a.Base, a.Wide, a.Descriptor = 2, true, 4 })},
	"[`((tile + 0x8))]": {Kind: listing.Memory, Address: address(func(a *listing.Address) { a.Reference = listing.Reference{Symbol: "tile", Addend: 8} })},
}

func TestOperands(t *testing.T) {
	for text, want := range operands {
		m, err := listing.Parse("k.sass", kernel("MOV R0, "+text))
		must(t, err)
		got := m.Function("k").Code[0].Operands
		equal(t, []listing.Operand{{Kind: listing.Register}, want}, got)
	}
}

func TestInstruction(t *testing.T) {
	m, err := listing.Parse("k.sass", kernel("NOP", `@!UP1  BRX.U.ANY  R6 -0x20   (*"BRANCH_TARGETS k,.L_x_0"*)`))
	must(t, err)
	code := m.Function("k").Code
	equal(t, listing.Operand{Kind: listing.Predicate, Number: listing.PT}, code[0].Guard)
	equal(t, listing.Instruction{
		Address: 16, Guard: listing.Operand{Kind: listing.UniformPredicate, Number: 1, Not: true}, Opcode: "BRX", Modifiers: []string{"U", "ANY"},
		Operands: []listing.Operand{{Kind: listing.Register, Number: 6}, {Kind: listing.Integer, Int: -32}}, Targets: []int{0, 32},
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
		_, err := listing.Parse("k.sass", []byte(text))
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
		m, err := listing.Parse("k.sass", text)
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
		again, err := listing.Parse("k.sass", listing.Compact(text, ""))
		must(t, err)
		equal(t, len(m.Functions), len(again.Functions))
		for i, function := range m.Functions {
			equal(t, len(function.Code), len(again.Functions[i].Code))
		}
	})
}
