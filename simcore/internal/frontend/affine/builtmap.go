package affine

import (
	"encoding/binary"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// A kernel may build its own tensor maps: one warp writes a map in shared memory, and copies it to the
// block's part of a buffer. The stores up to the last such copy are then in the slice, and the words that they
// write are remembered. Each word belongs to the warp that writes it. Other warps may read only one in global
// memory that is written once, so the order of warps does not matter.

// mostScratchBytes is the size of the largest buffer that maps are followed through.
const mostScratchBytes = 64 << 20

// wordPlace is the place of a word in the template's origin.
type wordPlace struct {
	buffer *ptx.Buffer // nil for shared memory
	offset uint64
}

type builtWord struct {
	value     uint32
	moved     variation // of its place
	warp      int
	rewritten bool
}

// lastPublication returns the last instruction that writes a tensor map, or -1. In machine code that is an
// exchange whose result is dropped.
func lastPublication(e *ptx.Entry, described []trace.Inst) int {
	if !slices.ContainsFunc(e.Body, func(in syntax.Instruction) bool { return in.Op == "cp" && in.Has("tensor") }) {
		return -1
	}
	for pc, in := range slices.Backward(e.Body) {
		isRead := func(inst trace.Inst) bool { return slices.Contains(inst.Reads, described[pc].Writes[0]) }
		if in.Op == "tensormap" || e.Machine != nil && isExchangeOfWord(&in) && !slices.ContainsFunc(described, isRead) {
			return pc
		}
	}
	return -1
}

func isExchangeOfWord(in *syntax.Instruction) bool {
	return in.Op == "atom" && in.Has("exch") && in.Has("u32")
}

// buildsMap reports whether an instruction may write a part of a tensor map.
func (k *Kernel) buildsMap(pc int) bool {
	in := &k.entry.Body[pc]
	return pc <= k.lastPublication && (in.Op == "tensormap" || in.Op == "st" && in.Has("shared") || isExchangeOfWord(in))
}

// mapStore decodes an instruction of which buildsMap holds.
func (d *decoder) mapStore(inst *trace.Inst) {
	in, modifiers := d.in, d.in.ReadModifiers()
	in.action = access
	switch {
	case in.Has("cp_fenceproxy"):
		to, from := d.address(0, syntax.SpaceGlobal, wordBytes), d.address(1, syntax.SpaceShared, wordBytes)
		to.laneStride, from.laneStride, to.writes, from.recorded = wordBytes, wordBytes, true, false
		word := d.newSlot(syntax.Operand{Kind: syntax.KindRegister, Reg: d.localWord(mostLocalBytes)})
		from.move = func(w *warp, at wordPlace, moved variation, lane int) {
			w.registers[word].values[lane] = uint64(w.builtWord(in, at, moved))
		}
		to.move = storeOf(in, []slot{word}, wordBytes)
		in.accesses, in.meets, in.needsAllLanes = []memoryOperand{from, to}, true, true
	case in.Op == "tensormap":
		a := d.address(0, modifiers.Space(), tma.MapBytes)
		a.align, a.writes, a.move = tma.MapAlignment, true, d.replacement(modifiers)
		in.accesses = []memoryOperand{a}
	default:
		i, _ := addressOperand(in.Instruction, inst)
		a, t := d.address(i, modifiers.Space(), uint64(inst.Bytes)), modifiers.Type()
		var values []slot
		for _, o := range flatten(in.Operands[i+1]) {
			values = append(values, d.source(o, t).slot)
		}
		a.writes, a.move = true, storeOf(in, values, t.Bytes())
		in.accesses, d.refused = []memoryOperand{a}, d.refused || t.Bytes() < wordBytes
	}
}

// mover moves the values of one lane, whose bytes start at a place that varies.
type mover func(w *warp, at wordPlace, moved variation, lane int)

// storeOf returns the mover that stores some slots, of so many bytes each.
func storeOf(in *instruction, values []slot, size int) mover {
	return func(w *warp, at wordPlace, moved variation, lane int) {
		for _, s := range values {
			for shift := 0; shift < 8*size; shift += 8 * wordBytes {
				w.build(in, at, moved, uint32(w.fixed(s, 1<<lane)[lane]>>shift))
				at.offset += wordBytes
			}
		}
	}
}

// replacement returns the mover of tensormap.replace.
func (d *decoder) replacement(modifiers *syntax.Modifiers) mover {
	in, axis := d.in, 0
	field, t := tma.Fields[modifiers.First(func(name string) bool { return tma.Fields[name].Set != nil })], modifiers.Type()
	if field.Axes > 0 {
		axis = int(in.Operands[1].Bits)
	}
	value := d.source(in.Operands[len(in.Operands)-1], t).slot
	return func(w *warp, at wordPlace, moved variation, lane int) {
		encoded := w.builtMap(in, at, moved)
		field.Set(encoded, axis, t.Extend(w.fixed(value, 1<<lane)[lane]))
		for i := 0; i < len(encoded); i, at.offset = i+wordBytes, at.offset+wordBytes {
			w.build(in, at, moved, binary.LittleEndian.Uint32(encoded[i:]))
		}
	}
}

// build remembers a word that the warp writes.
func (w *warp) build(in *instruction, at wordPlace, moved variation, value uint32) {
	old, rewritten := w.built[at]
	switch {
	case rewritten && old.warp != w.index:
		w.giveUp(in, "writes a part of a tensor map that another warp writes too")
	case at.buffer == nil:
		w.fix(&moved)
	case len(at.buffer.Data) > mostScratchBytes:
		w.giveUp(in, "writes a tensor map to a large buffer")
	default:
		w.scratchBuffers[at.buffer] = true
	}
	if rewritten {
		w.bound(w.add(moved, old.moved, -1), onlyZero)
	}
	w.proof.periods = 0 // words are no part of a proof
	w.built[at] = builtWord{value, variation{form: moved.form}, w.index, rewritten}
}

// builtWord returns a word that the block has written.
func (w *warp) builtWord(in *instruction, at wordPlace, moved variation) uint32 {
	word, known := w.built[at]
	if !known || word.warp != w.index && (word.rewritten || at.buffer == nil) {
		w.giveUp(in, "takes addresses or branches from memory that other warps may write")
	}
	w.bound(w.add(moved, word.moved, -1), onlyZero)
	return word.value
}

func (w *warp) builtMap(in *instruction, at wordPlace, moved variation) *tma.Encoded {
	encoded := new(tma.Encoded)
	for i := 0; i < len(encoded); i, at.offset = i+wordBytes, at.offset+wordBytes {
		binary.LittleEndian.PutUint32(encoded[i:], w.builtWord(in, at, moved))
	}
	return encoded
}

// loadOfBuilt returns the mover of a load in the slice, of whole words of shared memory.
func loadOfBuilt(in *instruction) mover {
	return func(w *warp, at wordPlace, moved variation, lane int) {
		values := w.scratchRows(1)[0]
		for _, s := range in.results {
			values[lane], at.offset = uint64(w.builtWord(in, at, moved)), at.offset+wordBytes
			w.write(s, 1<<lane, values, nil)
		}
	}
}

// keepScratch returns a function that undoes what executing a slice then writes.
func (r *recorder) keepScratch() (restore func()) {
	before := map[*ptx.Buffer][]byte{}
	for b := range r.scratchBuffers {
		b.Fill(0, int64(len(b.Data)))
		before[b] = slices.Clone(b.Data)
	}
	return func() {
		for b, data := range before {
			copy(b.Data, data)
		}
	}
}
