package listing

import "slices"

// Instruction is one machine instruction.
type Instruction struct {
	Address   int      // in bytes from the start of its function
	Guard     Operand  // a Predicate or UniformPredicate; PT if the listing shows none
	Opcode    string   // such as IMAD
	Modifiers []string // such as WIDE and U32
	Operands  []Operand
	Targets   []int     // the addresses that an indirect branch may go to
	Encoding  [2]uint64 // bits 0 to 63, and 64 to 127
	Text      string    // as listed, without the semicolon

	Line       int    // in the listing
	PTXLine    int    // in the PTX that was assembled, or 0
	SourceFile string // that the PTX was compiled from, or ""
	SourceLine int
}

// Has reports whether the instruction has a modifier.
func (in *Instruction) Has(modifier string) bool { return slices.Contains(in.Modifiers, modifier) }

// Kind is a kind of operand.
type Kind uint8

// The kinds of operand, each with an example and the fields of [Operand] that describe it.
const (
	Register         Kind = iota + 1 // R4 or RZ: Number
	UniformRegister                  // UR4 or URZ: Number
	Predicate                        // P0 or PT: Number
	UniformPredicate                 // UP0 or UPT: Number
	Barrier                          // B0, a convergence barrier: Number
	Scoreboard                       // SB0: Number
	Integer                          // -0x10: Int
	Float                            // 0.5, -1, +INF or -QNAN: Float; a NaN's bits are only in the encoding
	Constant                         // c[0x3][R2+0x10]: Bank and Address
	Memory                           // [R2.X4+UR4+0x10] or desc[UR4][R2.64]: Address
	Descriptor                       // gdesc[UR4], or desc[UR4] with no address: Name, and Number of the uniform register
	Label                            // `(.L_x_3), in the same function: Name, and its address in Int
	Symbolic                         // `(vprintf) or 32@lo(table), outside the function: Reference
	Set                              // {3,1}: a bit of Int for each member
	Word                             // SR_TID.X, SRZ, PR, 2D, gsb0 and any other: Name, with its dots
)

// The numbers of the registers that hold constants, and of none.
const (
	RZ   = 255 // zero
	URZ  = 63  // zero
	PT   = 7   // true; UPT has the same number
	None = -1
)

// Operand is an operand of an instruction. Destinations come first.
type Operand struct {
	Kind     Kind
	Negate   bool // -R0; a number has its sign in its value instead
	Absolute bool // |R0|
	Not      bool // !P0 or ~R0
	Reuse    bool // R0.reuse

	Number    int
	Int       int64
	Float     float64
	Name      string
	Bank      int
	Address   Address
	Reference Reference
	Suffixes  []string // such as H0_H0, B1, 64, ROW or tnspB; never reuse
}

// Has reports whether the operand has a suffix.
func (o *Operand) Has(suffix string) bool { return slices.Contains(o.Suffixes, suffix) }

// Address is Base*Scale + Uniform + Offset.
type Address struct {
	Base       int  // a register; RZ if the listing shows none
	Wide       bool // R2.64: the base is a pair. Before sm_80 only the instruction's E says so
	Narrow     bool // R2.U32: the base is one register, although Uniform is a pair
	Scale      int  // 4 for R2.X4, and otherwise 1
	Uniform    int  // a uniform register; URZ if the listing shows none
	Offset     int64
	Descriptor int // the uniform register of desc[UR4][...] or of cx[UR4][...], or None
	// Reference, if it names a symbol, is added too. Only relocatable and debug code has one.
	Reference Reference
}
