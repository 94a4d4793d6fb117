// Package syntax parses PTX text into a tree whose names are resolved.
//
// It knows the whole grammar and nothing of what instructions mean, so a file parses even when
// it holds operations that cannot be executed. Scopes do not survive parsing: every register
// that a function uses has a number of its own, and every label is an instruction index.
package syntax

import (
	"fmt"
	"slices"
	"strings"
)

// Error is a fault in PTX text.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

// Module is one PTX file.
type Module struct {
	File        string
	Version     string
	Target      string // such as sm_80
	AddressBits int
	Sources     map[int]string // the .file table, which Location.File refers to
	Variables   []*Variable
	Functions   []*Function
}

// Function is a kernel entry or a device function.
type Function struct {
	Name    string
	Line    int
	Entry   bool
	Defined bool      // false if the file only declares it
	Alias   *Function // the function that this is another name for, if any

	Params    []*Variable
	Results   []*Variable
	Variables []*Variable // declared in the body, in any scope; no registers
	Registers []Register  // those that are used, in order of first use
	Body      []Instruction

	// Performance directives; zero where absent.
	MaxThreads      [3]int // .maxntid
	RequiredThreads [3]int // .reqntid
	ClusterBlocks   [3]int // .reqnctapercluster
	MaxRegisters    int    // .maxnreg
	MinBlocks       int    // .minnctapersm
}

// Register is a scalar virtual register. A vector register is one Register per element.
type Register struct {
	Name string
	Type Type
}

// Variable is a parameter or a piece of named memory.
type Variable struct {
	Name    string
	Line    int
	Space   Space
	Type    Type
	Count   int64 // elements of Type, over all dimensions; 0 for an array of unstated size
	Array   bool
	Align   int64
	Extern  bool
	Pointer bool // a kernel parameter marked .ptr

	Register Operand // of a parameter in SpaceReg: a register, or a vector of them

	Data        []byte       // the leading bytes of the initial value; the rest are zero
	Relocations []Relocation // addresses within the initial value
	// Bank marks a constant bank of machine code. It has no memory: its addresses lead to the variables
	// of its Relocations, each of which starts at its Offset.
	Bank bool
}

// Size returns the variable's size in bytes.
func (v *Variable) Size() int64 { return v.Count * int64(v.Type.Bytes()) }

// Relocation places the address of a variable or function in an initial value.
type Relocation struct {
	Offset  int64   // in the initialised variable; the address fills one element
	Symbol  Operand // of KindVariable or KindFunction
	Generic bool    // a generic address, not one within the symbol's space
	Shift   int     // bits to drop first: compilers spell unaligned pointers byte by byte
}

// Location is a place in the source that the PTX was compiled from. Line is 0 if unknown.
type Location struct{ File, Line int }

// Instruction is one statement such as "@!%p1 ld.global.f32 %f1, [%rd1+4]".
type Instruction struct {
	Line      int
	Source    Location
	Text      string   // as written, with single spaces and no semicolon
	Guard     *Operand // the predicate register, or nil
	Op        string   // "ld"
	Modifiers []string // "global", "f32"
	Operands  []Operand

	// In code that was translated from machine code, MachineInst is the index of the machine instruction
	// that this is a part of. All of its parts but one are Silent: neither counted nor recorded.
	MachineInst int
	Silent      bool
}

// Has reports whether the instruction carries the modifier, given without its dot.
func (in *Instruction) Has(modifier string) bool { return slices.Contains(in.Modifiers, modifier) }

// Mnemonic returns the operation with its modifiers, such as "ld.global.f32".
func (in *Instruction) Mnemonic() string {
	return strings.Join(append([]string{in.Op}, in.Modifiers...), ".")
}

// Types returns the modifiers that name types, in order.
func (in *Instruction) Types() []Type {
	var types []Type
	for _, m := range in.Modifiers {
		if t := TypeNamed(m); t != NoType {
			types = append(types, t)
		}
	}
	return types
}

// Kind tells which fields of an Operand are meaningful.
type Kind uint8

// The kinds of operand.
const (
	KindSink     Kind = iota // "_"
	KindRegister             // Reg, Negated, and in Name a selector such as "b0" or "h10"
	KindInteger              // Bits, in two's complement
	KindFloat32              // Bits
	KindFloat64              // Bits
	KindSpecial              // Name, such as "%tid.x" or "WARP_SZ"
	KindVariable             // Variable and Offset
	KindFunction             // Function
	KindLabel                // Target
	KindTargets              // Elements: the labels or functions of a table; none for a call prototype
	KindAddress              // "[base+Offset, ...]": Elements holds the base, then any texture coordinates
	KindVector               // "{a, b}": Elements
	KindList                 // "(a, b)" in a call: Elements
	KindPair                 // "a|b": Elements
)

// Operand is one argument of an instruction.
type Operand struct {
	Kind     Kind
	Negated  bool // "!p", or "-a" in a video instruction
	Reg      int  // index in Function.Registers
	Target   int  // index in Function.Body, or its length
	Bits     uint64
	Offset   int64
	Name     string
	Variable *Variable
	Function *Function
	Elements []Operand
}
