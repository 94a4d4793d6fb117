package affine

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/alu"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// unfollowed lists the operations that only the executor can follow.
var unfollowed = []string{"call", "brx", "trap", "alloca", "stackrestore", "tensormap", "tex", "tld4", "txq", "suq", "suld", "sust", "sured"}

func (k *Kernel) decode(pc int, inst *trace.Inst) {
	in := &k.code[pc]
	*in = instruction{Instruction: &k.entry.Body[pc], index: pc, guard: none, members: none}
	if k.entry.Machine != nil {
		in.index = in.MachineInst
	}
	d := decoder{Kernel: k, in: in, needed: !k.skip[pc]}
	if in.Guard != nil {
		in.guard = d.register(in.Guard.Reg)
	}
	_, isAccess := addressOperand(in.Instruction, inst)
	in.needsAllLanes = slices.Contains([]string{"mma", "wmma", "ldmatrix", "stmatrix", "movmatrix"}, in.Op)
	in.meets = in.needsAllLanes
	switch {
	case k.isOptional(pc) && !d.needed && in.Op != "bra":
	case k.buildsMap(pc):
		d.mapStore(inst)
	case slices.Contains(unfollowed, in.Op), inst.Class == trace.MBarrier && k.entry.IsRacy(pc):
		d.refused = true
	case inst.Class.IsAsync():
		d.async(inst.Class)
	case in.Op == "bra":
		in.action, in.target, in.rejoin = branch, in.Operands[0].Target, k.entry.Rejoin(pc)
	case in.Op == "bssy":
		in.action, in.target = expectJoin, in.Operands[0].Target
	case in.Op == "bsync":
		in.action = awaitJoin
	case in.Op == "ret" || in.Op == "exit":
		in.action = exit
	case in.Op == "bar" || in.Op == "barrier":
		d.barrier()
	case isAccess || inst.Class == trace.AsyncCopy:
		d.access(inst)
	case isExchange(in.Instruction):
		d.exchange()
	case !d.needed, copiesClock(in.Instruction, k.clocks):
	case in.Op == "activemask":
		in.action, in.results = activeMask, d.results()
	case in.Op == "livemask":
		in.action, in.results = liveMask, d.results()
	case in.Op == "cvta":
		d.convertAddress()
	default:
		d.arithmetic()
	}
	if d.refused {
		in.action = giveUp
	}
}

// decoder decodes one instruction, which the executor has already found to be well formed.
type decoder struct {
	*Kernel
	in      *instruction
	needed  bool // its results are in the slice
	refused bool
}

// carry is the register number of the carry flag.
func (k *Kernel) carry() int { return len(k.entry.Registers) }

// bits returns the width of a slot.
func (k *Kernel) bits(s slot) int {
	if o := k.slots[s]; o.Kind == syntax.KindRegister && o.Reg < k.carry() {
		return k.entry.Registers[o.Reg].Type.Bits()
	} else if o.Kind == syntax.KindRegister && o.Reg >= k.localWord(0) {
		return 8 * wordBytes
	}
	return 64
}

func (d *decoder) newSlot(o syntax.Operand) slot {
	d.slots = append(d.slots, o)
	return slot(len(d.slots) - 1)
}

func (d *decoder) register(number int) slot {
	s, known := d.slotOf[number]
	if !known {
		s = d.newSlot(syntax.Operand{Kind: syntax.KindRegister, Reg: number})
		d.slotOf[number] = s
	}
	d.refused = d.refused || d.bits(s) > 64 || slices.Contains(d.clocks, number)
	return s
}

func (d *decoder) number(bits uint64) slot {
	return d.fixed(syntax.Operand{Kind: syntax.KindInteger, Bits: bits})
}

// fixed returns the slot of an operand that is no register.
func (d *decoder) fixed(o syntax.Operand) slot {
	i := slices.IndexFunc(d.slots, func(s syntax.Operand) bool {
		return s.Kind == o.Kind && s.Bits == o.Bits && s.Name == o.Name && s.Offset == o.Offset && s.Variable == o.Variable && s.Function == o.Function
	})
	if i < 0 {
		return d.newSlot(o)
	}
	return slot(i)
}

func (d *decoder) source(o syntax.Operand, t syntax.Type) source {
	s := source{Type: t}
	switch o.Kind {
	case syntax.KindRegister:
		s.slot, s.negated = d.register(o.Reg), o.Negated && t == syntax.Pred
		d.refused = d.refused || o.Offset != 0
	case syntax.KindInteger, syntax.KindFloat32, syntax.KindFloat64:
		if s.slot = d.number(o.As(t)); t == syntax.Pred {
			s.slot = d.number(min(o.Bits, 1))
		}
	case syntax.KindSpecial:
		s.slot = d.fixed(o)
		d.refused = d.refused || specialValue(o.Name) == nil
	case syntax.KindVariable, syntax.KindFunction:
		s.slot = d.fixed(o)
	default:
		s.slot = d.number(0)
	}
	return s
}

func flatten(operands ...syntax.Operand) (flat []syntax.Operand) {
	for _, o := range operands {
		if o.Kind == syntax.KindVector || o.Kind == syntax.KindPair {
			flat = append(flat, flatten(o.Elements...)...)
		} else {
			flat = append(flat, o)
		}
	}
	return flat
}

// results returns the slots of the first operand, with none for one that is discarded.
func (d *decoder) results() (slots []slot) {
	for _, o := range flatten(d.in.Operands[0]) {
		if o.Kind == syntax.KindRegister {
			slots = append(slots, d.register(o.Reg))
		} else {
			slots = append(slots, none)
		}
	}
	return slots
}

func (d *decoder) arithmetic() {
	in := d.in
	if len(in.Operands) == 0 {
		d.refused = true
		return
	}
	sources := flatten(in.Operands[1:]...)
	in.results = d.results()
	op, ok := alu.Decode(in.Instruction, alu.Shape{Results: len(in.results), Sources: len(sources)})
	if !ok || len(op.Sources) != len(sources) || op.Results != len(in.results) {
		d.refused = true
		return
	}
	for i, o := range sources {
		in.sources = append(in.sources, d.source(o, op.Sources[i]))
	}
	in.action, in.run, in.rule = compute, op.Run, d.rule()
	if op.ReadsCarry {
		in.sources, in.rule = append(in.sources, source{slot: d.register(d.carry())}), nil
	}
	if op.WritesCarry {
		in.results, in.rule = append(in.results, d.register(d.carry())), nil
	}
}

// convertAddress decodes cvta, which adds a window's address to a 32-bit offset, or takes it away.
func (d *decoder) convertAddress() {
	in, modifiers := d.in, d.in.ReadModifiers()
	space := modifiers.Space()
	if v := in.Operands[1].Variable; v != nil && slices.Contains(d.entry.Variables, v) && v.Space == syntax.SpaceParam {
		space = syntax.SpaceLocal
	}
	shift, from := ptx.Window(space), syntax.U64
	in.rule = same
	if in.Has("to") {
		shift = -shift
	} else if shift != 0 {
		from, in.rule = syntax.U32, widened
	}
	in.action, in.results, in.sources = compute, d.results(), []source{d.source(in.Operands[1], from)}
	in.run = func(out, sources alu.Rows) {
		for lane, pointer := range sources[0] {
			out[0][lane] = from.Extend(pointer) + shift
		}
	}
}

func (d *decoder) barrier() {
	in := d.in
	in.meets, d.refused = true, d.needed
	for _, o := range barrierOperands(in.Instruction) {
		in.sources = append(in.sources, d.source(o, syntax.U32))
	}
	if in.Has("warp") {
		in.members = in.sources[0].slot
	} else {
		in.action = barrier
	}
}

// exchange decodes an instruction in which lanes see each other's values. The slice may have only
// elections, votes, and the shuffle that tells a compiler that a value is the same in all lanes.
func (d *decoder) exchange() {
	in := d.in
	if in.meets, in.members = true, d.number(0); in.Has("sync") {
		in.members = d.source(in.Operands[len(in.Operands)-1], syntax.B32).slot
	}
	if !d.needed {
		return
	}
	if in.Op == "elect" || in.Op == "vote" {
		if in.action, in.results = poll, d.results(); in.Op == "vote" {
			in.sources = []source{d.source(in.Operands[1], syntax.Pred)}
		}
	} else if d.refused = d.refused || in.Op != "shfl" || !in.Has("idx"); !d.refused {
		in.action, in.results = broadcast, d.results()
		for _, o := range in.Operands[1:4] {
			in.sources = append(in.sources, d.source(o, syntax.B32))
		}
	}
}
