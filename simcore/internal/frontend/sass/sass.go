// Package sass executes NVIDIA's machine code for sm_70 to sm_90, by translating it for the executor of package ptx.
//
// Each machine instruction becomes a few instructions of PTX. One of them is recorded in its name, with its class,
// its registers and its source line, and the others are silent. So arithmetic, memory, threads and the shortcuts for
// large launches exist once. A kernel goes through these steps:
//
//   - flow.go finds its routines and their basic blocks;
//   - the tables of opcodes.go translate each instruction, in terms of the values that registers hold;
//   - algebra.go and carry.go meanwhile join the halves of 64-bit values;
//   - liveness.go removes what nobody reads;
//   - rename.go separates the unrelated uses of a register, and division.go finds integer divisions;
//   - emit.go writes the executor's syntax tree.
//
// The trace differs from a GPU's in two ways, both of which keep it from depending on data where the PTX does not.
// Predicated arithmetic is recorded with all lanes of its path, and slowpath.go leaves out rare cases of division.
package sass

import (
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

// module is a listing being translated.
type module struct {
	*listing.Module
	tree        *syntax.Module
	opcodes     opcodeTable
	hasPTXLines bool

	variables   *syntax.Variable // the bank of the __constant__ ones
	symbols     map[string]syntax.Operand
	systemCalls []string // those that it names
	files       map[string]int
	mnemonics   map[string][]string
}

// Load translates the named kernels of a listing, or all if none is named. The file is the PTX if the listing
// has its lines, and otherwise the listing. What cannot be executed is no error here: each entry lists it.
func Load(l *listing.Module, file string, kernels ...string) *ptx.Module {
	m := &module{
		Module: l, tree: &syntax.Module{File: file, AddressBits: 64, Sources: map[int]string{}}, opcodes: allOpcodes(),
		symbols: map[string]syntax.Operand{}, files: map[string]int{}, mnemonics: map[string][]string{},
	}
	m.hasPTXLines = slices.ContainsFunc(l.Functions, func(f *listing.Function) bool {
		return slices.ContainsFunc(f.Code, func(in listing.Instruction) bool { return in.PTXLine > 0 })
	})
	m.declareVariables()
	machineCode := map[*syntax.Function]*ptx.MachineCode{}
	for _, f := range l.Functions {
		if f.Kernel && len(f.Code) > 0 && (len(kernels) == 0 || slices.Contains(kernels, f.Name)) {
			entry, code := m.translateKernel(f)
			machineCode[entry] = code
		}
	}
	return ptx.LoadTranslated(m.tree, machineCode)
}

// declareVariables gives the tree the listing's global and constant variables.
func (m *module) declareVariables() {
	contents := map[*syntax.Variable]listing.Data{}
	declare := func(name string, space syntax.Space, align int, data listing.Data) syntax.Operand {
		v := &syntax.Variable{Name: name, Space: space, Align: int64(max(align, 1))}
		m.tree.Variables, contents[v] = append(m.tree.Variables, v), data
		m.symbols[name] = syntax.Operand{Kind: syntax.KindVariable, Variable: v}
		return m.symbols[name]
	}
	for _, g := range m.Globals {
		declare(g.Name, syntax.SpaceGlobal, g.Align, g.Data)
	}
	m.variables = &syntax.Variable{Name: "constant memory", Space: syntax.SpaceConst, Type: syntax.B8, Align: 1, Bank: true}
	for _, bank := range m.Banks {
		for _, r := range bank.Relocations {
			if systemCalls[r.Symbol] != nil {
				m.systemCalls = append(m.systemCalls, r.Symbol)
			}
		}
		for i := 0; bank.Number == variableBank && i < len(bank.Symbols); i++ {
			s := bank.Symbols[i]
			symbol := declare(s.Name, syntax.SpaceConst, 1, partOf(bank.Data, s))
			m.variables.Relocations = append(m.variables.Relocations, syntax.Relocation{Offset: int64(s.Offset), Symbol: symbol})
		}
	}
	slices.SortStableFunc(m.variables.Relocations, func(a, b syntax.Relocation) int { return int(a.Offset - b.Offset) })
	for _, v := range m.tree.Variables {
		m.initialise(v, contents[v])
	}
}

// partOf returns the data of a symbol.
func partOf(whole listing.Data, s listing.Symbol) listing.Data {
	part := listing.Data{Size: s.Size, Bytes: whole.Bytes[min(s.Offset, len(whole.Bytes)):min(s.Offset+s.Size, len(whole.Bytes))]}
	for _, r := range whole.Relocations {
		if r.Offset -= s.Offset; r.Offset >= 0 && r.Offset+r.Size <= s.Size {
			part.Relocations = append(part.Relocations, r)
		}
	}
	return part
}

// initialise gives a variable its size and contents. It is an array of bytes, so an address in it is spelled byte by byte.
func (m *module) initialise(v *syntax.Variable, data listing.Data) {
	v.Type, v.Array, v.Count, v.Data = syntax.B8, true, int64(data.Size), data.Bytes
	for _, r := range data.Relocations {
		for i := range min(r.Size, data.Size-r.Offset) {
			shift := 8*i + either(r.Part == listing.High32, 32, 0)
			v.Relocations = append(v.Relocations, syntax.Relocation{Offset: int64(r.Offset + i), Symbol: m.reference(r.Reference), Shift: shift})
		}
	}
}

// reference returns the operand for an address. A name that is no variable's is taken for that of a function elsewhere.
func (m *module) reference(r listing.Reference) syntax.Operand {
	o, known := m.symbols[r.Symbol]
	if !known {
		o = syntax.Operand{Kind: syntax.KindFunction, Function: &syntax.Function{Name: r.Symbol}}
		m.symbols[r.Symbol], m.tree.Functions = o, append(m.tree.Functions, o.Function)
	}
	o.Offset = r.Addend
	return o
}

// location returns an instruction's place in the source.
func (m *module) location(in *listing.Instruction) syntax.Location {
	if m.files[in.SourceFile] == 0 {
		m.files[in.SourceFile] = len(m.files) + 1
		m.tree.Sources[len(m.files)] = in.SourceFile
	}
	return syntax.Location{File: m.files[in.SourceFile], Line: in.SourceLine}
}

// split returns the operation and the modifiers of a mnemonic.
func (m *module) split(mnemonic string) []string {
	if m.mnemonics[mnemonic] == nil {
		m.mnemonics[mnemonic] = strings.Split(mnemonic, ".")
	}
	return m.mnemonics[mnemonic]
}
