package lower

import (
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	// longestRegion bounds the scheduler's work, which is quadratic in a region's length. At about
	// this length ptxas, too, stops moving instructions past each other.
	longestRegion = 4096
	// symbolSpacing keeps the made-up addresses of variables apart, and aligned.
	symbolSpacing = 1 << 32
)

// reader turns syntax into a function.
type reader struct {
	*function
	entry   *syntax.Function
	carry   trace.Reg
	symbols map[string]int64
}

func read(fn *syntax.Function, source []trace.Inst) *function {
	rd := reader{function: &function{source: source}, entry: fn, symbols: map[string]int64{}}
	for _, r := range fn.Registers {
		rd.newRegister((r.Type.Bits() + 30) / 32)
	}
	rd.carry = rd.newRegister(0)

	code := make([]*inst, len(source))
	for i := range fn.Body {
		code[i] = rd.instruction(&fn.Body[i], i)
	}
	rd.regions = basicBlocks(code)
	rd.count()
	return rd.function
}

func (rd *reader) instruction(written *syntax.Instruction, from int) *inst {
	source := &rd.source[from]
	in := &inst{Instruction: written, from: from, class: source.Class, flops: source.Flops, bytes: source.Bytes}
	if types := in.Types(); len(types) > 0 {
		in.typ = types[0]
	}
	for _, m := range slices.Backward(in.Modifiers) {
		if space := syntax.SpaceNamed(m); space != syntax.SpaceGeneric {
			in.space = space
		}
	}
	if in.Guard != nil {
		in.guards = []trace.Reg{trace.Reg(in.Guard.Reg)}
	}
	in.pinned = in.class == trace.Branch || in.class > trace.AsyncCopy || in.Op == "bar" || in.Op == "barrier"

	operands := in.Operands
	if len(source.Writes) > 0 && len(operands) > 0 && operands[0].Kind != syntax.KindAddress {
		for _, d := range rd.flatten(nil, operands[0]) {
			if d.kind == inRegister {
				in.defs = append(in.defs, d.reg)
			}
		}
		operands = operands[1:]
	}
	for _, o := range operands {
		in.args = rd.flatten(in.args, o)
		if o.Kind == syntax.KindAddress {
			in.offset = o.Offset
		}
		// Code that reads the clock is timing what lies between two readings.
		in.pinned = in.pinned || o.Kind == syntax.KindSpecial && strings.HasPrefix(o.Name, "%clock")
	}
	if in.Has("cc") {
		in.defs = append(in.defs, rd.carry)
	}
	if in.Op == "addc" || in.Op == "subc" || in.Op == "madc" {
		in.args = append(in.args, use(rd.carry))
	}
	rd.selectMove(in)
	return in
}

// selectMove recognises the loads that need no memory access and the moves that are not free.
func (rd *reader) selectMove(in *inst) {
	if len(in.args) != 1 {
		return
	}
	switch a := &in.args[0]; {
	case a.kind == special && in.is("mov", "cvt"):
		in.class, in.machine = trace.Special, "S2R"
	case in.is("ld") && a.kind == immediate && rd.inConstantBank(in):
		*a = operand{kind: constant, value: a.value + in.offset}
		in.class, in.bytes = trace.Move, 0
	case in.is("ld", "st") && in.class == trace.Param && a.kind == immediate:
		in.class = trace.Move // a call's arguments travel in registers
	}
}

func (rd *reader) inConstantBank(load *inst) bool {
	variable := load.Operands[len(load.Operands)-1].Elements[0].Variable
	return load.space == syntax.SpaceConst || rd.entry.Entry && slices.Contains(rd.entry.Params, variable)
}

func (rd *reader) flatten(args []operand, o syntax.Operand) []operand {
	switch o.Kind {
	case syntax.KindRegister:
		return append(args, use(trace.Reg(o.Reg)))
	case syntax.KindInteger, syntax.KindFloat32, syntax.KindFloat64:
		return append(args, operand{kind: immediate, value: int64(o.Bits)})
	case syntax.KindVariable:
		kind := immediate
		if o.Variable.Space == syntax.SpaceGlobal {
			kind = constant // the loader fills its address in
		}
		return append(args, operand{kind: kind, value: rd.symbol(o.Variable.Name) + o.Offset})
	case syntax.KindSpecial:
		kind := special
		if strings.HasPrefix(o.Name, "%ntid") || strings.HasPrefix(o.Name, "%nctaid") || o.Name == "WARP_SZ" {
			kind = constant
		}
		return append(args, operand{kind: kind, value: rd.symbol(o.Name)})
	default:
		for _, e := range o.Elements {
			args = rd.flatten(args, e)
		}
		return args
	}
}

func (rd *reader) symbol(name string) int64 {
	if _, known := rd.symbols[name]; !known {
		rd.symbols[name] = int64(len(rd.symbols)+1) * symbolSpacing
	}
	return rd.symbols[name]
}

// targets returns the source instructions that in may branch to.
func (in *inst) targets() []int {
	var targets []int
	for _, o := range in.Operands {
		for _, label := range append([]syntax.Operand{o}, o.Elements...) {
			if label.Kind == syntax.KindLabel {
				targets = append(targets, label.Target)
			}
		}
	}
	return targets
}

func (in *inst) fallsThrough() bool {
	return in.Guard != nil || !in.is("bra", "brx", "ret", "exit", "trap")
}

func basicBlocks(code []*inst) []*region {
	starts := make([]bool, len(code)+1)
	loopsOpened := make([]int, len(code)+1)
	for i, in := range code {
		starts[i+1] = starts[i+1] || in.pinned
		for _, target := range in.targets() {
			starts[target] = true
			if target <= i {
				loopsOpened[target]++
				loopsOpened[i+1]--
			}
		}
	}
	var regions []*region
	at := map[int]*region{}
	depth, length := 0, 0
	for i, in := range code {
		depth += loopsOpened[i]
		if i == 0 || starts[i] || length == longestRegion {
			at[i] = &region{start: i, inLoop: depth > 0}
			regions, length = append(regions, at[i]), 0
		}
		if !in.is("ld") || in.class != trace.Move { // which becomes an operand
			length++
		}
		last := regions[len(regions)-1]
		last.code = append(last.code, in)
	}
	for _, r := range regions {
		last := r.code[len(r.code)-1]
		successors := last.targets()
		if last.fallsThrough() {
			successors = append(successors, last.from+1)
		}
		for _, s := range successors {
			if at[s] != nil {
				r.next = append(r.next, at[s])
			}
		}
	}
	return regions
}
