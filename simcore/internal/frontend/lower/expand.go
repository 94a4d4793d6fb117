package lower

import (
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// machineClass times the machine instructions that the passes make.
var machineClass = map[string]trace.Class{
	"MOV": trace.Move, "SETP": trace.Logic, "SEL": trace.Logic, "LOP3": trace.Logic, "PLOP3": trace.Logic,
	"SHF": trace.Logic, "IABS": trace.Logic, "LEA": trace.IntAdd, "IADD3": trace.IntAdd, "IMAD": trace.IntMad,
	"FADD": trace.FP32, "FMUL": trace.FP32, "FFMA": trace.FMA, "HFMA2": trace.FP16, "F2FP": trace.FP16,
	"DMUL": trace.FP64, "DFMA": trace.FP64, "DSETP": trace.FP64,
	"MUFU": trace.SFU, "POPC": trace.Convert, "I2F": trace.Convert, "F2I": trace.Convert, "BRA": trace.Branch,
}

// Parts that several expansions share.
const (
	// reciprocal32 leaves in q an estimate of a / b, and in r what remains.
	reciprocal32 = "I2F t b; IADD3 n b; MUFU t t; IADD3 t t; F2I t t; IMAD n n t; IMAD t t n; IMAD q t a; IMAD r q b a; "
	quotient32   = reciprocal32 + "SETP p r b; IADD3 r r b p; IADD3 q q p; SETP p r b; IADD3 q q p; SETP p b; "
	refine64     = "DFMA e b t; DFMA e e; DFMA t t e; DFMA e b t; DFMA t t e; "
	root64       = "MUFU t a; IADD3 x a; SETP p x; DMUL e t; DFMA e a e; DFMA h e; DMUL e t e; "
	// product64 multiplies x by y, keeping the high half in x.
	product64 = "IMAD u x y; IMAD v x y u; IMAD u x y; IADD3 p u v; IADD3 w v; IMAD x x y w p; "
)

// expansions holds the usual path of the sequence that ptxas emits for an operation. A step is a
// machine instruction, its result and its inputs. The operation's inputs are a, b and c, the last
// step's result is its own, and p is a predicate. BRA skips the code for rare inputs.
var expansions = map[string]string{
	"div.f32":        "MUFU t b; SETP p a b; FFMA e b t; FFMA t t e; FFMA q a t; FFMA e b q a; BRA _ p; FFMA d t e q",
	"rcp.f32":        "IADD3 x a; LOP3 x x; SETP p x; BRA _ p; MUFU t a; FFMA e a t; FADD e e; FFMA d t e",
	"sqrt.f32":       "IADD3 x a; MUFU t a; SETP p x; BRA _ p; FMUL s a t; FMUL t t; FFMA e s a; FFMA d e t s",
	"div.full":       "SETP p b; SETP r b; FMUL b b p; FMUL a a p; FMUL b b r; FMUL a a r; MUFU t b; FMUL d t a",
	"div.approx":     "SETP p b; FMUL b b p; FMUL a a p; MUFU t b; FMUL d t a",
	"div.approx.ftz": "MUFU t b; FMUL d t a",
	"rcp.approx":     "SETP p a; SETP r a; SEL s p; SEL s s r; FMUL t a s; MUFU t t; FMUL d t s",
	"subnormal":      "SETP p a; FMUL t a p; MUFU t t; FMUL d t p",
	"cvt.half":       "F2FP d a b",
	"angle":          "FMUL t a; MUFU d t",

	"div.f64":    "MOV z; MUFU t b; SETP r a; " + refine64 + "DMUL q a t; DFMA e b q a; DFMA q t e q; FFMA x q b; SETP p x r; BRA _ p; MOV d q",
	"rcp.f64":    "MUFU t a; IADD3 b a; SETP p b; " + refine64 + "BRA _ p; MOV d t",
	"sqrt.f64":   root64 + "DFMA t h e t; DMUL s a t; IADD3 t t; DFMA e s a; BRA _ p; DFMA d e t s",
	"rsqrt.f64":  root64 + "BRA _ p; DFMA d h e t",
	"minmax.f64": "DSETP p a b; SEL x a b p; LOP3 x x b p; SEL d a b p x",
	"setp.f64":   "DSETP d a b c",

	"div.u32": quotient32 + "LOP3 d q p",
	"div.s32": "LOP3 s a b; IABS a a; IABS b b; SETP s s; " + quotient32 + "IADD3 q q s; LOP3 d q p",
	"div.imm": "IMAD q a; SHF q q; LEA d q a",
	"div.64": "BRA _; I2F t b; MUFU t t; IADD3 t t; F2I x t; " +
		strings.Repeat("IMAD y x b; IMAD y x b y; IMAD y x b y; IADD3 y y; IADD3 y y; "+product64, 2) +
		"MOV y a; " + product64 + "IMAD r x b; IMAD r x b r; IMAD r x b r; IADD3 r a r; IADD3 r a r; " +
		strings.Repeat("SETP p r b; SETP p r b p; IADD3 u r b; IADD3 v r b u; IADD3 w x; IADD3 y x w; SEL r u r p; SEL r v r p; SEL x w x p; SEL x y x p; ", 2) +
		"BRA _; MOV d x",

	"add.64":    "IADD3 t a b c; IADD3 d a b t",
	"mul.64":    "IMAD t a b; IMAD u a b c; IMAD t a b t; IADD3 d u t",
	"mul.hi.64": "MOV x a; MOV y b; " + product64 + "IADD3 d x c",
	"minmax.64": "SETP p a b; SETP p a b p; SEL t a b p; SEL d a b p t",
	"setp.64":   "SETP p a b; SETP d a b c p",
	"shift.64":  "SHF t a b; SHF d a b t",
	"logic.64":  "LOP3 t a b c; LOP3 d a b c t",
	"count.32":  "POPC d a",
	"count.64":  "POPC t a; POPC u a; IADD3 d t u",
}

// expansion names the sequence for an instruction, or none if it is one machine instruction already.
func (in *inst) expansion() string {
	switch {
	case in.machine != "" || len(in.defs) == 0 || len(in.args) == 0 || in.accessesMemory():
		return ""
	case in.is("cvt") && in.convertsHalves():
		return "cvt.half"
	case in.typ == syntax.F32:
		return in.fp32Expansion()
	case in.typ == syntax.F64 && in.is("min", "max"):
		return "minmax.f64"
	case in.typ == syntax.F64 && !in.Has("ftz"):
		return in.Op + ".f64"
	case in.is("div", "rem"):
		return in.divisionExpansion()
	case in.integer(64):
		return in.int64Expansion()
	case in.is("popc", "clz", "brev", "bfind"):
		return "count.32"
	}
	return ""
}

// convertsHalves reports whether in converts between fp32 and a 16-bit float, which needs no
// special-function unit.
func (in *inst) convertsHalves() bool {
	types := in.Types()
	return slices.Contains(types, syntax.F32) &&
		slices.ContainsFunc(types, func(t syntax.Type) bool { return t.Float() && t.Element().Bits() == 16 })
}

func (in *inst) fp32Expansion() string {
	switch {
	case in.is("sin", "cos"):
		return "angle"
	case in.Has("full"):
		return "div.full"
	case !in.Has("approx"):
		return in.Op + ".f32"
	case in.Has("ftz"):
		return in.Op + ".approx.ftz"
	case in.is("sqrt", "rsqrt", "ex2", "lg2"):
		return "subnormal" // the unit flushes tiny numbers, so they are scaled around it
	}
	return in.Op + ".approx"
}

func (in *inst) divisionExpansion() string {
	switch {
	case in.args[len(in.args)-1].kind == immediate:
		return "div.imm"
	case in.integer(64):
		return "div.64"
	case in.typ.Signed():
		return "div.s32"
	}
	return "div.u32"
}

func (in *inst) int64Expansion() string {
	switch in.Op {
	case "add", "sub", "addc", "subc", "neg":
		return "add.64"
	case "mul", "mad", "madc":
		if in.Has("hi") {
			return "mul.hi.64"
		}
		return "mul.64"
	case "min", "max", "abs":
		return "minmax.64"
	case "setp":
		return "setp.64"
	case "shl", "shr", "bfe", "bfi":
		return "shift.64"
	case "and", "or", "xor", "not", "selp":
		return "logic.64"
	case "popc", "clz", "brev", "bfind":
		return "count.64"
	}
	return ""
}

// expand replaces each instruction that has an expansion with its steps.
func (f *function) expand() {
	for _, r := range f.regions {
		var code []*inst
		for _, in := range r.code {
			if steps, ok := expansions[in.expansion()]; ok {
				code = f.appendSteps(code, in, steps)
			} else {
				code = append(code, in)
			}
		}
		r.code = code
	}
	f.count()
}

func (f *function) appendSteps(code []*inst, in *inst, steps string) []*inst {
	named := map[string]operand{}
	for i, a := range in.args[:min(len(in.args), 3)] {
		named[string(rune('a'+i))] = a
	}
	for step := range strings.SplitSeq(steps, ";") {
		words := strings.Fields(step)
		made := in.derive(words[0], nil)
		for _, name := range words[2:] {
			if a, ok := named[name]; ok && a.kind == inRegister {
				made.args = append(made.args, a)
			}
		}
		if made.pinned = made.class == trace.Branch; !made.pinned {
			made.defs = []trace.Reg{f.newRegister(resultWidth(words[0], words[1]))}
			named[words[1]] = use(made.defs[0])
		}
		code = append(code, made)
	}
	last := code[len(code)-1]
	last.defs, last.flops = in.defs, in.flops
	return code
}

func resultWidth(machine, name string) int {
	switch {
	case name == "p" || strings.HasSuffix(machine, "SETP"):
		return 0
	case machineClass[machine] == trace.FP64:
		return 2
	}
	return 1
}

// derive makes a machine instruction that does a part of in's work.
func (in *inst) derive(machine string, defs []trace.Reg, args ...operand) *inst {
	return &inst{
		Instruction: in.Instruction, from: in.from, machine: machine, class: machineClass[machine],
		defs: defs, args: args, guards: slices.Clone(in.guards),
	}
}
