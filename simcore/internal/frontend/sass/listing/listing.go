// Package listing reads machine code as NVIDIA's disassembler prints it (nvdisasm -hex, with -g and
// -gp for lines), for sm_70 to sm_90a. A listing holds all that is needed to run its kernels:
// code, constant banks, global variables and each kernel's attributes.
//
// The package knows the syntax of operands, and nothing of what an opcode does.
package listing

// InstructionBytes is the size of every instruction.
const InstructionBytes = 16

// Module is the listing of one cubin.
type Module struct {
	Arch    int    // the compute capability, such as 80; sm_90a is 90
	Toolkit string // the version of ptxas, such as 12.6.85, or "" if the listing does not say

	Functions []*Function
	Banks     []Bank     // the constant banks that all functions share: 3 holds __constant__ variables, and 4 addresses
	Globals   []Variable // in global memory
}

// Function returns the function of that name, or nil.
func (m *Module) Function(name string) *Function {
	for _, f := range m.Functions {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Function is one section of code: a kernel followed by the routines that it calls, or in a debug
// build a device function by itself.
type Function struct {
	Name   string
	Kernel bool // whether it can be launched

	Code     []Instruction // Code[i] is at address i*InstructionBytes
	Routines []Symbol      // the routines that follow the kernel's own code, by address

	Registers   int // of each thread
	Barriers    int // how many of a block's named barriers it uses
	FrameBytes  int // of its own stack frame
	StackBytes  int // of the frames of its deepest chain of calls; recursion needs more
	SharedBytes int // of static shared memory; from sm_90 on, with the first 1,024 bytes, which the system keeps
	SharedAlign int
	Shared      []Symbol // shared variables; only a debug build names them

	ParamBase  int     // where the parameters start in constant bank 0
	ParamBytes int     // their size
	Params     []Param // in the order of their declaration
	Banks      []Bank  // its own constant banks but for bank 0, which the driver fills; 2 holds literals and jump tables

	MaxThreads      [3]int // from .maxntid, or zeros
	RequiredThreads [3]int // from .reqntid, or zeros
	Cluster         [3]int // blocks of a cluster, from .reqnctapercluster, or zeros
	ExplicitCluster bool   // whether it must be launched in clusters
	MaxClusterSize  int    // from .maxclusterrank, or 0
}

// Param is a kernel's parameter. Its offset counts from [Function.ParamBase].
type Param struct{ Offset, Size int }

// Symbol names a part of a section.
type Symbol struct {
	Name         string
	Offset, Size int
}

// Data is the initial content of memory.
type Data struct {
	Size        int
	Bytes       []byte // the first bytes; the rest, up to Size, are zero
	Relocations []Relocation
}

// Relocation says that the loader writes an address into data.
type Relocation struct {
	Offset int
	Size   int // 4 or 8
	Reference
}

// Reference is an address that only the loader knows.
type Reference struct {
	// Symbol is a global or constant variable, a function, or a service of the driver such as vprintf.
	Symbol string
	Addend int64
	Part   Part
}

// Part says which bits of an address are meant.
type Part uint8

// The parts of an address.
const (
	Whole Part = iota
	Low32
	High32
)

// Bank is a bank of constant memory.
type Bank struct {
	Number int
	Data
	Symbols []Symbol
}

// Variable is a variable in global memory.
type Variable struct {
	Name  string
	Align int
	Data
}
