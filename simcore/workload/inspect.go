package workload

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// Inspection describes a PTX or CUDA file, or an Accel-Sim trace.
type Inspection struct {
	Version string  `json:"version"`
	Target  string  `json:"target"`
	Entries []Entry `json:"entries"`
	// Trace is set, instead of the rest, for a trace.
	Trace *TraceSummary `json:"trace,omitempty"`
}

// InspectOptions says what [Inspect] lists, and how it compiles CUDA.
type InspectOptions struct {
	Kernel   string   // if not empty, only this one is listed
	Includes []string // directories
	Defines  []string // NAME or NAME=VALUE
}

// Entry describes a kernel.
type Entry struct {
	Name   string  `json:"name"` // as in PTX
	Params []Param `json:"params"`
	// Unsupported lists all that keeps the kernel from running, each with its line.
	Unsupported []string `json:"unsupported"`
	// Registers is the estimate that a manifest without registers gets; 0 if the kernel cannot run.
	Registers int `json:"registers"`
	// SharedBytes is the static shared memory of a block.
	SharedBytes int `json:"shared_bytes"`
	// Manifest is a manifest to fill in.
	Manifest string `json:"manifest"`
	// CPPName is the name as C++ spells it, such as scale<float, 4>.
	CPPName string `json:"cpp_name"`
}

// Param describes a kernel's parameter.
type Param struct {
	Name  string `json:"name"`
	Type  string `json:"type"` // as in PTX: u32, or b8[16] for a struct
	Bytes int    `json:"bytes"`
	// Pointer is a guess from how the kernel uses the parameter.
	Pointer bool `json:"pointer"`
}

// Inspect lists the kernels of a PTX file, of a CUDA file, which it compiles, or of a trace.
func Inspect(ctx context.Context, path string, o InspectOptions) (Inspection, error) {
	source, create := "ptx: "+strconv.Quote(path), textFile
	switch {
	case strings.EqualFold(filepath.Ext(path), ".cu"):
		c := cudaSource{File: input.At[string]{Value: path}, Includes: o.Includes}
		for _, define := range o.Defines {
			c.Defines.add(define)
		}
		source = "cuda: " + strconv.Quote(path) + listKey("includes", o.Includes) + listKey("defines", o.Defines)
		create = func(string) (*file, error) { return c.compile("") }
	case isPython(path):
		return Inspection{}, refusePython(path)
	case len(o.Includes)+len(o.Defines) > 0:
		return Inspection{}, input.Errorf("-I and -D are for compiling a .cu file")
	case namesTrace(path):
		summary, err := summariseTrace(ctx, path, o.Kernel)
		return Inspection{Entries: []Entry{}, Trace: summary}, err
	}
	f, err := create(path)
	if err != nil {
		return Inspection{}, err
	}
	module, err := parseModule(f)
	if err != nil {
		return Inspection{}, err
	}
	var only *ptx.Entry
	if o.Kernel != "" {
		if only, err = findEntry(module, o.Kernel); err != nil {
			return Inspection{}, input.Pos{}.Wrap(err)
		}
	}
	in := Inspection{Version: module.Version, Target: module.Target, Entries: []Entry{}}
	for i, name := range entryNames(module) {
		if e := module.Entries[i]; only == nil || e == only {
			in.Entries = append(in.Entries, inspectEntry(e, name, source))
		}
	}
	return in, nil
}

// listKey returns a manifest's line for a list, after a line break, or nothing for an empty list.
func listKey(key string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	list, _ := json.Marshal(items) // strings always encode, and JSON is YAML
	return fmt.Sprintf("\n%s: %s", key, list)
}

func inspectEntry(e *ptx.Entry, cppName, source string) Entry {
	entry := Entry{Name: e.Name, CPPName: cppName, Params: []Param{}, Unsupported: []string{}, SharedBytes: e.SharedBytes}
	for _, refusal := range e.Unsupported {
		entry.Unsupported = append(entry.Unsupported, fmt.Sprintf("line %d: %s", refusal.Line, refusal.What))
	}
	if len(entry.Unsupported) == 0 {
		entry.Registers = estimateRegisters(e)
	}
	block := e.RequiredThreads
	if block[0] == 0 {
		block = e.MaxThreads
	}
	if block[0] == 0 {
		block[0] = 256
	}
	var text strings.Builder
	fmt.Fprintf(&text, "name: %q\n%s\nkernel: %[1]q\nvars: {n: 65536} # sizes and types are guesses\n", cppName, source)
	fmt.Fprintf(&text, "grid: n / block.x # rounded up\nblock: [%d, %d, %d]\n", block[0], max(block[1], 1), max(block[2], 1))
	fmt.Fprintf(&text, "# registers: %d # an estimate; ptxas -v gives the real number\n", entry.Registers)
	for _, v := range namedVariables(e) {
		switch {
		case v.Space == syntax.SpaceShared && v.Count == 0 && !strings.Contains(text.String(), "\nshared_bytes"):
			fmt.Fprintf(&text, "shared_bytes: 16384 # the size of %s, which is dynamic\n", v.Name)
		case v.Type.Opaque():
			fmt.Fprintf(&text, "# textures: {%s: {buffer: NAME}}\n", v.Name)
		case v.Space == syntax.SpaceConst && len(v.Data) == 0:
			fmt.Fprintf(&text, "# constants: {%s: {type: f32, fill: random}} # %d bytes, zero unless set\n", v.Name, v.Size())
		}
	}
	if len(e.Params) > 0 {
		text.WriteString("args:\n")
	}
	uses := findUses(e.Function)
	for i, p := range e.Params {
		param := Param{Name: p.Name, Type: p.Type.String(), Bytes: int(p.Size()), Pointer: uses[p].isPointer(p)}
		if p.Array {
			param.Type += fmt.Sprintf("[%d]", p.Count)
		}
		entry.Params = append(entry.Params, param)
		fmt.Fprintf(&text, "  - %s # %s\n", uses[p].example(p, i+1), p.Name)
	}
	entry.Manifest = text.String()
	return entry
}

// namedVariables returns the variables that an entry's code names, each once.
func namedVariables(e *ptx.Entry) []*syntax.Variable {
	var variables []*syntax.Variable
	seen := map[*syntax.Variable]bool{nil: true}
	for _, fn := range e.Functions {
		for _, in := range fn.Body {
			for _, operand := range in.Operands {
				for _, o := range append([]syntax.Operand{operand}, operand.Elements...) {
					if !seen[o.Variable] {
						seen[o.Variable], variables = true, append(variables, o.Variable)
					}
				}
			}
		}
	}
	return variables
}

// use is what a kernel does with a parameter.
type use struct {
	addressed, computed bool
	element             syntax.Type // of the first access through it
}

// findUses follows parameters through copies and additions, in the order of the text.
func findUses(fn *syntax.Function) map[*syntax.Variable]*use {
	uses := map[*syntax.Variable]*use{}
	for _, p := range fn.Params {
		uses[p] = &use{addressed: p.Pointer}
	}
	origin := map[int]*use{} // by register
	for _, in := range fn.Body {
		var source *use
		for i, o := range in.Operands {
			isAddress := o.Kind == syntax.KindAddress && len(o.Elements) > 0
			if isAddress {
				o = o.Elements[0]
			}
			u := origin[o.Reg]
			switch {
			case o.Kind == syntax.KindVariable && in.Op == "ld":
				source = uses[o.Variable]
			case o.Kind != syntax.KindRegister || u == nil || i == 0 && !isAddress:
			case isAddress:
				if u.addressed = true; u.element == syntax.NoType && len(in.Types()) > 0 {
					u.element = in.Types()[0]
				}
			case in.Op == "cvta":
				u.addressed, source = true, u
			case in.Op == "mov" || in.Op == "add" || in.Op == "mad" && i == 3:
				if source == nil || u.addressed {
					source = u
				}
			default:
				u.computed = u.computed || in.Op != "st"
			}
		}
		if source != nil && in.Operands[0].Kind == syntax.KindRegister {
			origin[in.Operands[0].Reg] = source
		}
	}
	return uses
}

func (u *use) isPointer(p *syntax.Variable) bool {
	return !p.Array && p.Size() == pointerBytes && !p.Type.Float() && (u.addressed || !u.computed)
}

// example returns an argument that suits the parameter.
func (u *use) example(p *syntax.Variable, seed int) string {
	switch of := typeFor(p.Type); {
	case p.Array:
		return fmt.Sprintf("{struct: [{u8: [%s0]}]}", strings.Repeat("0, ", int(min(max(p.Size(), 1), 1<<15))-1))
	case u.isPointer(p) && typeFor(u.element).IsFloat():
		return fmt.Sprintf("{buffer: %s, count: n, fill: random, seed: %d}", typeFor(u.element), seed)
	case u.isPointer(p):
		return fmt.Sprintf("{buffer: %s, count: n, fill: zero}", typeFor(u.element))
	case of.IsFloat() || of.Size() < 4:
		return fmt.Sprintf("{%s: 1}", of)
	default:
		return fmt.Sprintf("{%s: n}", of)
	}
}

// typeFor returns the likeliest type of a value that PTX gives the type t, or f32.
func typeFor(t syntax.Type) array.Type {
	name := t.Element().String()
	if !t.Float() {
		name = fmt.Sprint("i", t.Bits())
	}
	if i := slices.Index(array.TypeNames, strings.Replace(name, "i8", "u8", 1)); i >= 0 {
		return array.I8 + array.Type(i)
	}
	return array.F32
}
