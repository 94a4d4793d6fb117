package affine

import (
	"encoding/binary"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tensor"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// memoryOperand is how an instruction reaches memory.
type memoryOperand struct {
	space       syntax.Space
	base        slot
	offset      uint64
	significant uint64 // the bits of a pointer
	size, align uint64 // of each lane's bytes
	lanes       uint64 // those that have an address
	writes      bool
	recorded    bool
	clusterWide bool // it may reach the shared memory of other blocks

	// Of cp.async: how many of the bytes are read, or a predicate that says that none are.
	wanted source
	// Of wmma: each lane has a piece of a matrix whose lines are stride elements apart.
	stride            slot
	line, elementBits int
	// Of a load or store in the slice.
	element syntax.Type

	// Of an access to a tensor map that the kernel builds.
	move       mover
	laneStride uint64 // from each lane's bytes to the next's, if all have one pointer
}

// addressOperand returns which operand is an instruction's one address, if it has one.
func addressOperand(in *syntax.Instruction, inst *trace.Inst) (int, bool) {
	switch in.Op {
	case "ld", "ldu", "atom", "ldmatrix":
		return 1, true
	case "st", "red", "stmatrix":
		return 0, true
	case "wmma":
		return map[trace.Class]int{trace.Load: 1}[inst.Class], inst.Class != trace.Tensor
	}
	return 0, false
}

func (d *decoder) access(inst *trace.Inst) {
	in, modifiers := d.in, d.in.ReadModifiers()
	in.action = access
	size := uint64(inst.Bytes)
	if inst.Class == trace.AsyncCopy {
		to, from := d.address(0, modifiers.Space(), size), d.address(1, modifiers.Space(), size)
		to.writes, to.recorded = true, false
		if operands := in.Operands; len(operands) > 4 || len(operands) == 4 && !in.Has("L2::cache_hint") {
			t := syntax.U32
			if o := operands[3]; o.Kind == syntax.KindRegister && d.entry.Registers[o.Reg].Type == syntax.Pred {
				t = syntax.Pred
			}
			from.wanted = d.source(operands[3], t)
		}
		in.accesses = []memoryOperand{from, to}
		return
	}
	i, _ := addressOperand(in.Instruction, inst)
	a := d.address(i, modifiers.Space(), size)
	a.writes, a.recorded = i == 0 || inst.Class == trace.Atomic, a.space != syntax.SpaceParam && !in.Silent
	switch in.Op {
	case "ldmatrix", "stmatrix":
		a.lanes = 1<<(8*len(flatten(in.Operands[1-i]))) - 1
	case "wmma":
		d.matrix(&a, modifiers)
	}
	if d.needed {
		isRacy := slices.ContainsFunc([]string{"volatile", "relaxed", "acquire", "cv"}, in.Has)
		if a.element = modifiers.Type(); isLocal(in.Instruction, "st") {
			for _, o := range flatten(in.Operands[1]) {
				in.sources = append(in.sources, d.source(o, a.element))
			}
		} else {
			in.results, d.refused = d.results(), d.refused || in.Op != "ld" && in.Op != "ldu"
		}
		d.refused = d.refused || isRacy || a.element.Bits() > 64
		if d.lastPublication >= 0 && a.space == syntax.SpaceShared && a.element.Bytes() == wordBytes {
			a.move = loadOfBuilt(in)
		}
	}
	in.accesses = []memoryOperand{a}
}

func (d *decoder) address(i int, space syntax.Space, size uint64) memoryOperand {
	o := d.in.Operands[i]
	a := memoryOperand{
		space: space, offset: uint64(o.Offset), significant: 1<<d.entry.AddressBits() - 1, size: size, align: size,
		lanes: ^uint64(0), recorded: true, wanted: source{slot: none}, stride: none,
		clusterWide: space == syntax.SpaceGeneric || d.in.Has("shared::cluster"),
	}
	base := o
	if base.Offset = 0; o.Kind == syntax.KindAddress {
		base = o.Elements[0]
	}
	if base.Variable != nil && space == syntax.SpaceGeneric {
		a.space = base.Variable.Space
	}
	if a.base = d.source(base, syntax.U64).slot; base.Kind == syntax.KindRegister {
		a.significant = 1<<d.bits(a.base) - 1
	}
	if space == syntax.SpaceShared || space == syntax.SpaceLocal {
		a.significant &= 1<<32 - 1
	}
	return a
}

func (d *decoder) matrix(a *memoryOperand, modifiers *syntax.Modifiers) {
	name, layout := modifiers.OneOf("a", "b", "c", "d"), modifiers.OneOf("row", "col")
	shape, _ := tensor.ReadShape(modifiers)
	f := tensor.NewFragment(shape, name, modifiers.Type(), true)
	if a.line = f.Columns; layout == "col" != (name == "b") {
		a.line = f.Rows
	}
	a.elementBits, a.align, a.stride = f.Type.Bits(), uint64(f.Type.Bytes()), d.number(uint64(a.line))
	if len(d.in.Operands) > 2 {
		a.stride = d.source(d.in.Operands[2], syntax.U32).slot
	}
}

// reached is the lanes of an access that go into the trace.
type reached struct {
	lanes uint64
	space trace.Space
	variation
	remote bool // some are in the shared memory of another block
}

// access checks and records an instruction's addresses, and reports whether it recorded anything.
func (w *warp) access(in *instruction, active uint64) bool {
	var r reached
	for i := range in.accesses {
		a := &in.accesses[i]
		if a.wanted.slot == none {
			w.follow(in, a, active&a.lanes, a.size, &r)
			continue
		}
		wanted := operand{values: w.fixed(a.wanted.slot, active), Type: a.wanted.Type}
		for n, lanes := range wanted.groups(active) {
			if a.wanted.Type == syntax.Pred {
				n = int64(a.size) * (n ^ 1 ^ int64(bit(a.wanted.negated)))
			}
			if n > 0 {
				w.follow(in, a, lanes, min(uint64(n), a.size), &r)
			}
		}
	}
	if r.lanes == 0 || w.err != nil {
		return false
	}
	var motion trace.Motion
	switch {
	case r.remote:
		r.space = trace.Cluster
		w.fix(&r.variation)
	case r.space == trace.Shared: // moving all lanes by whole words only renames the banks
		w.keepMultiple(r.variation, wordBytes)
		for lane := range each(r.lanes) {
			w.addresses[lane] -= trace.ClusterAddress(w.rank, 0)
		}
	case r.space == trace.Local:
		w.fix(&r.variation)
	default:
		motion = w.motion(r.variation)
	}
	w.template.Access(in.index, r.space, active, r.lanes, w.addresses, motion)
	return true
}

// motion makes sure that an address varies by whole lines, and returns by how many.
func (w *warp) motion(v variation) trace.Motion {
	lines := w.keepMultiple(v, trace.LineBytes)
	motion := trace.Motion{Step: int32(lines.step)}
	if lines.form != 0 {
		motion.Offset = w.algebra.variable(quotient{lines.form, 0, 1})
		w.offsets[motion.Offset] = true
	}
	return motion
}

// follow keeps some lanes' pointers aligned and within their memory, and adds them to r.
func (w *warp) follow(in *instruction, a *memoryOperand, lanes, size uint64, r *reached) {
	base := w.read(a.base, lanes)
	for lane := range each(lanes) {
		w.pointers[lane] = (base.values[lane] + a.offset + uint64(lane)*a.laneStride) & a.significant
	}
	if a.stride != none {
		stride, piece := int(uint32(w.fixed(a.stride, lanes)[0])), int(a.size)*8/a.elementBits
		for lane := range each(lanes) {
			w.pointers[lane] += uint64((lane*piece/a.line*stride + lane*piece%a.line) * a.elementBits / 8)
		}
	}
	for lanes != 0 && w.err == nil {
		v, same := variationAt(base.parts, lowest(lanes))
		m := w.locate(a, w.pointers[lowest(lanes)])
		group, span := w.within(&m, lanes&same, size, a.align)
		if group>>lowest(lanes)&1 == 0 || a.writes && m.Space == trace.Constant {
			w.fail(errFault)
			return
		}
		lanes &^= group
		w.bound(v, interval{-span.least, int64(m.Size-size) - span.most})
		w.keepMultiple(v, int64(a.align))
		if a.writes && m.Buffer != nil {
			w.noteWrite(in, m.Buffer)
		}
		switch isInSlice := a.element != syntax.NoType; {
		case a.move != nil && (m.Buffer != nil || m.Space == trace.Shared && m.Rank == w.rank):
			for lane := range each(group) {
				a.move(w, wordPlace{m.Buffer, w.pointers[lane] - m.Origin}, v, lane)
			}
		case a.move != nil, a.writes && w.scratchBuffers[m.Buffer]:
			w.giveUp(in, "may write a tensor map")
		case m.Space == trace.Local && w.kernel.localWords != nil && isInSlice:
			w.fix(&v)
			w.accessLocal(in, a, m.Origin, group)
		case m.Space == trace.Local && w.kernel.localWords != nil && a.writes:
			w.giveUp(in, "writes local memory that addresses or branches come from")
		case isInSlice:
			w.fix(&v)
			w.load(in, a, &m, group)
		}
		if !a.recorded {
			continue
		}
		if r.lanes == 0 {
			r.space, r.variation = m.Space, v
		} else if r.space != m.Space {
			w.giveUp(in, "reaches several kinds of memory at once")
		}
		w.bound(w.add(v, r.variation, -1), onlyZero)
		r.lanes |= group
		if m.Space == trace.Shared {
			m.TraceAddress, r.remote = trace.ClusterAddress(m.Rank, 0), r.remote || m.Rank != w.rank
		}
		for lane := range each(group) {
			w.addresses[lane] = w.pointers[lane] - m.Origin + m.TraceAddress
		}
	}
}

// within returns those of some lanes whose bytes lie aligned in a memory, and the span of their offsets.
func (w *warp) within(m *ptx.Memory, lanes, size, align uint64) (inside uint64, span interval) {
	span.least = everything.most
	for lane := range each(lanes) {
		if offset := w.pointers[lane] - m.Origin; m.Size >= size && offset <= m.Size-size && offset&(align-1) == 0 {
			inside |= 1 << lane
			span = interval{min(span.least, int64(offset)), max(span.most, int64(offset))}
		}
	}
	return inside, span
}

// finalContent returns the bytes of a memory that the slice reads. It can read only one that holds its final values.
func (w *warp) finalContent(in *instruction, m *ptx.Memory) []byte {
	if m.Buffer != nil {
		w.noteRead(in, m.Buffer)
		return m.Buffer.Data
	}
	if m.Params == nil {
		w.giveUp(in, "takes addresses or branches from shared or local memory")
	}
	return m.Params
}

// load executes a load in the slice.
func (w *warp) load(in *instruction, a *memoryOperand, m *ptx.Memory, lanes uint64) {
	data := w.finalContent(in, m)
	if w.err != nil {
		return
	}
	size, values := uint64(a.element.Bytes()), w.scratchRows(1)[0]
	for i, s := range in.results {
		for lane := range each(lanes) {
			offset := w.pointers[lane] - m.Origin + uint64(i)*size
			if m.Buffer != nil {
				m.Buffer.Fill(int64(offset), int64(size))
			}
			var word [8]byte
			copy(word[:size], data[offset:])
			values[lane] = a.element.Extend(binary.LittleEndian.Uint64(word[:]))
		}
		w.write(s, lanes, values, nil)
	}
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
