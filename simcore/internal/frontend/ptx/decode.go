package ptx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/alu"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// row numbers a value that each lane of a frame has. The function's registers come first, then
// the carry flag, and then its constants and temporaries, so that every operand is a row.
type row int32

const noRow row = -1

// function is decoded code. It depends on neither the device, the entry nor the warp size.
type function struct {
	*syntax.Function
	ops          []op // one for each instruction, and an implied return
	translated   bool // from machine code; see translated.go
	rows         int
	constants    []constant
	constantRows []row
	// sharedConstants lists the constants that are addresses in shared memory, and so differ between the blocks of a cluster.
	sharedConstants []int
	homes           []home // by row
	homeCount       int

	places                  map[*syntax.Variable]uint64 // in the frame's local memory
	frameBytes, frameAlign  uint64
	paramSlots, resultSlots []slot

	symbols       []syntax.Operand // the variables and functions that it names
	indirect      []*callSite      // its calls through pointers
	refusals      []Refusal
	usesWorkspace bool // see cooperative.go
	// The first instructions that rule out narrower and wider warps, if any.
	needsAtLeast32, needsAtMost32 *syntax.Instruction
}

// constant is a number, plus the address of a variable or function if one is set.
type constant struct {
	bits     uint64
	variable *syntax.Variable
	function *syntax.Function
}

// op is a decoded instruction. Either vector or run carries it out.
type op struct {
	compute        alu.Func    // defines an operation between registers
	vector         []vector.Op // one for each result
	in, out        []row
	run            func(w *warp, active uint64)
	prepare        []func(w *warp, active uint64) // fill the temporaries that it reads
	syncPoint      *syncPoint                     // set if lanes must wait for each other first
	gate           *gate                          // set if the warp must wait for others first
	transfer       *transfer                      // set if the vector unit can repeat it
	accesses       []*access                      // whose address is in a register
	guard          row
	invertGuard    uint64
	cost           int
	implied        bool // not in the text
	silent         bool // neither counted nor recorded
	exits          bool // every lane that gets here exits
	racy           bool // its result depends on the order in which threads run
	retries        bool // see findRetryLoops
	recordsItself  bool // with its operands, which keeps it out of straight runs
	readsWorkspace bool // see cooperative.go

	// Of the straight run from here, if there is one: its instructions, their cost, and how many are not silent.
	runLength, runCost, runRecorded int
	index                           int // in the function's part of Entry.Code; if it is silent, that of the first of its run that is not

	reads, writes []row // true registers only
	controlInputs []row // those of reads that decide the path or an address
	jumps         bool  // it is a plain branch, to target
	target        int
	rejoin        int // the immediate post-dominator
	line          int
	inst          trace.Inst
}

// decoder decodes one function.
type decoder struct {
	*function
	module *syntax.Module
	extras map[extra]row

	// Of the current instruction.
	*syntax.Modifiers
	in          *syntax.Instruction
	op          *op
	successors  []int
	temporaries int
	problem     string
}

// families maps each operation to its decoder. Any other name is tried as arithmetic.
var families = map[string]func(*decoder){
	"bra": (*decoder).branch, "brx": (*decoder).indexedBranch, "call": (*decoder).call,
	"ret": (*decoder).ret, "exit": (*decoder).ret, "trap": (*decoder).trap,
	"alloca": (*decoder).alloca, "stacksave": (*decoder).stackSave, "stackrestore": (*decoder).stackRestore,

	"ld": (*decoder).load, "ldu": (*decoder).load, "st": (*decoder).store, "cp": (*decoder).asyncCopy,
	"atom": (*decoder).atomic, "red": (*decoder).atomic, "mbarrier": (*decoder).memoryBarrier,
	"cvta": (*decoder).convertAddress, "isspacep": (*decoder).testSpace,
	"membar": (*decoder).fence, "fence": (*decoder).fence, "createpolicy": (*decoder).cachePolicy,

	"bar": (*decoder).barrier, "barrier": (*decoder).barrier, "activemask": (*decoder).activeMask,
	"shfl": (*decoder).shuffle, "vote": (*decoder).vote, "match": (*decoder).match,
	"redux": (*decoder).reduce, "elect": (*decoder).elect,

	"mma": (*decoder).multiply, "wmma": (*decoder).warpMatrix, "movmatrix": (*decoder).moveMatrix,
	"ldmatrix": (*decoder).sharedMatrix, "stmatrix": (*decoder).sharedMatrix,
	"wgmma": (*decoder).warpgroup, "setmaxnreg": (*decoder).setRegisters, "tensormap": (*decoder).editTensorMap,

	"tex": (*decoder).sample, "tld4": (*decoder).sample, "txq": (*decoder).query, "suq": (*decoder).query,
	"suld": (*decoder).surface, "sust": (*decoder).surface, "sured": (*decoder).surface,

	"prefetch": (*decoder).hint, "prefetchu": (*decoder).hint, "applypriority": (*decoder).hint,
	"discard": (*decoder).hint, "nanosleep": (*decoder).sleep, "pmevent": (*decoder).hint,
	"brkpt": (*decoder).hint, "griddepcontrol": (*decoder).hint,
}

// refusedFeatures names what is left out on purpose, by a part of the mnemonic.
var refusedFeatures = []struct{ mark, name string }{
	{"tcgen05", "Blackwell's tensor memory"},
	{"cta_group", "Blackwell's pairs of blocks"},
	{"clusterlaunchcontrol", "Blackwell's cancelling of clusters"},
	{"im2col", "tensor copies for convolutions"},
	{"tile::", "Blackwell's gathering and scattering copies"},
	{"mma.sp", "sparse matrices"},
	{"mma_async.sp", "sparse matrices"},
	{"multimem", "memory of several GPUs"},
}

func decodeFunction(module *syntax.Module, source *syntax.Function, translated bool) *function {
	f := &function{Function: source, translated: translated, ops: make([]op, len(source.Body)+1), rows: len(source.Registers) + 1}
	d := decoder{function: f, module: module, extras: map[extra]row{}}
	d.layOutFrame()
	f.paramSlots, f.resultSlots = d.ownSlots(source.Params), d.ownSlots(source.Results)
	successors := make([][]int, len(source.Body))
	for pc := range source.Body {
		d.successors = []int{pc + 1}
		d.decode(&source.Body[pc], &f.ops[pc])
		successors[pc], f.ops[pc].index = d.successors, pc
		if translated {
			d.placeInMachineCode()
		}
	}
	last := &f.ops[len(source.Body)]
	d.decode(&syntax.Instruction{Op: "ret", Line: source.Line}, last)
	last.implied, last.silent = true, true
	for pc, rejoin := range postDominators(successors) {
		f.ops[pc].rejoin = rejoin
	}
	if translated {
		f.rejoinAtWaits()
	}
	f.findGridBarriers()
	f.findRetryLoops(successors)
	f.ignoreUnusedRaces()
	f.findLockstep()
	f.findRuns(successors)
	f.assignHomes()
	return f
}

func (d *decoder) layOutFrame() {
	d.places, d.frameAlign = map[*syntax.Variable]uint64{}, 16
	variables := d.Variables
	if !d.Entry {
		variables = slices.Concat(d.Params, d.Results, variables)
	}
	for _, v := range variables {
		if v.Space == syntax.SpaceShared { // it takes room even if no instruction names it
			d.symbols = append(d.symbols, syntax.Operand{Variable: v})
		}
		if v.Space != syntax.SpaceLocal && v.Space != syntax.SpaceParam {
			continue
		}
		d.places[v] = alignUp(d.frameBytes, uint64(v.Align))
		d.frameBytes, d.frameAlign = d.places[v]+uint64(v.Size()), max(d.frameAlign, uint64(v.Align))
		if d.frameBytes > maxLocalBytes {
			d.refusals = append(d.refusals, Refusal{v.Line, tooLarge(v, maxLocalBytes)})
			d.frameBytes = 0
		}
	}
}

func (d *decoder) decode(in *syntax.Instruction, o *op) {
	*o = op{guard: noRow, cost: 1, line: in.Line, inst: trace.Inst{File: d.module.File, Line: in.Line, Text: in.Text}}
	if file, known := d.module.Sources[in.Source.File]; known && in.Source.Line > 0 {
		o.inst.File, o.inst.Line = file, in.Source.Line
	}
	d.in, d.op, d.Modifiers, d.temporaries, d.problem = in, o, in.ReadModifiers(), 0, ""
	family := families[in.Op]
	if family == nil && d.translated {
		family = translatedFamilies[in.Op]
	}
	if family == nil {
		d.arithmetic()
	} else if family(d); !d.Done() {
		d.problem = in.Mnemonic()
	}
	if in.Guard != nil {
		o.guard = d.read(row(in.Guard.Reg))
		if in.Guard.Negated {
			o.invertGuard = ^uint64(0)
		}
		if o.compute == nil {
			o.controlInputs = append(o.controlInputs, o.guard)
		}
	}
	if d.problem == "" {
		return
	}
	if d.translated {
		d.problem = fmt.Sprintf("%s (as %s)", in.Text, d.problem)
	}
	for _, feature := range refusedFeatures {
		if strings.Contains(in.Mnemonic(), feature.mark) {
			d.problem = fmt.Sprintf("%s (%s)", in.Mnemonic(), feature.name)
			break
		}
	}
	d.refusals = append(d.refusals, Refusal{in.Line, d.problem})
}

// refuse rules the instruction out. Decoding goes on harmlessly, since it will never run.
func (d *decoder) refuse(format string, args ...any) {
	if d.problem == "" {
		d.problem = fmt.Sprintf(format, args...)
	}
}

// require refuses the instruction by name unless the condition, which it returns, holds.
func (d *decoder) require(condition bool) bool {
	if !condition {
		d.refuse("%s", d.in.Mnemonic())
	}
	return condition
}

func (d *decoder) refuseOperands() { d.refuse("%s with these operands", d.in.Mnemonic()) }

// does sets what the instruction is and does.
func (d *decoder) does(class trace.Class, run func(w *warp, active uint64)) {
	d.op.inst.Class, d.op.run = class, run
}

// arithmetic decodes an operation between registers.
func (d *decoder) arithmetic() {
	var results, sources []syntax.Operand
	for i, o := range d.in.Operands {
		if i == 0 {
			results = d.flatten(o)
		} else {
			sources = append(sources, d.flatten(o)...)
		}
	}
	found, ok := alu.Decode(d.in, alu.Shape{Results: len(results), Sources: len(sources)})
	if !d.require(ok) {
		return
	}
	if len(results) != found.Results || len(sources) != len(found.Sources) {
		d.refuseOperands()
		return
	}
	o, carry := d.op, row(len(d.Registers))
	o.cost, o.inst.Class, o.inst.Flops = found.Cost, found.Class, uint16(found.Flops)
	for i, source := range sources {
		o.in = append(o.in, d.value(source, found.Sources[i]))
	}
	for _, result := range results {
		d.target(result)
	}
	if found.ReadsCarry {
		o.in = append(o.in, d.read(carry))
	}
	if found.WritesCarry {
		d.write(carry)
	}
	d.computes(found)
}

// computes sets the operation of an instruction whose rows have been decoded. The vector form
// serves unless a register is not as wide as its use: PTX allows that only in conversions.
func (d *decoder) computes(found alu.Op) {
	o := d.op
	o.compute, o.run = found.Run, (*warp).computeByLane
	for i, t := range found.Sources {
		if t.Bits() > 32 && d.narrow(o.in[i]) {
			return
		}
	}
	overwritesSource := len(o.out) > 1 && slices.Contains(o.in, o.out[0])
	if (found.Wide || d.allNarrow(o.writes)) && !overwritesSource {
		o.vector = found.Vector
	}
}

// hint decodes an instruction that changes no value.
func (d *decoder) hint() {
	d.Skip(func(string) bool { return true })
	d.does(trace.Nop, func(*warp, uint64) {})
}

// ignoreUnusedRaces spares kernels such as histograms, which drop what their atomics return, the
// cost of tracking.
func (f *function) ignoreUnusedRaces() {
	used := make([]bool, f.rows)
	for i := range f.ops {
		for _, r := range f.ops[i].reads {
			used[r] = true
		}
	}
	for i := range f.ops {
		o := &f.ops[i]
		o.racy = o.racy && slices.ContainsFunc(o.writes, func(r row) bool { return used[r] })
	}
}

// assumeWarpOf32 notes that the current instruction is right for no other warp size.
func (d *decoder) assumeWarpOf32() {
	if d.needsAtLeast32 == nil {
		d.needsAtLeast32 = d.in
	}
	d.assumeWarpOfAtMost32()
}

func (d *decoder) assumeWarpOfAtMost32() {
	if d.needsAtMost32 == nil {
		d.needsAtMost32 = d.in
	}
}

// findLockstep looks for the old idiom in which 32 lanes pass values through volatile shared
// memory with no barrier: a volatile store and then a volatile load in straight-line code.
func (f *function) findLockstep() {
	stored := false
	for pc := range f.Body {
		in, class := &f.Body[pc], f.ops[pc].inst.Class
		switch volatile := in.Has("volatile") && in.Has("shared"); {
		case class == trace.Barrier || class == trace.Branch:
			stored = false
		case volatile && class == trace.Store:
			stored = true
		case volatile && stored && f.needsAtLeast32 == nil:
			f.needsAtLeast32 = in
		}
	}
}
