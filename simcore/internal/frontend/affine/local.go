package affine

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// Compilers keep small arrays that are indexed at run time in local memory, such as one with a pointer to
// each stage of a pipeline. If the slice loads from there, each word of it is a slot like a register's,
// and all stores to it are in the slice too.

const (
	wordBytes = 4
	// mostLocalBytes is the largest frame whose words become slots.
	mostLocalBytes = 1 << 10
)

func isLocal(in *syntax.Instruction, op string) bool { return in.Op == op && in.Has("local") }

// localWord returns the register number of a word of local memory. They come after the carry flag.
func (k *Kernel) localWord(word int) int { return k.carry() + 1 + word }

// addLocalWords gives each word of the frame a slot.
func (k *Kernel) addLocalWords() {
	d := decoder{Kernel: k}
	for word := range (k.entry.LocalBytes() + wordBytes - 1) / wordBytes {
		k.localWords = append(k.localWords, d.register(k.localWord(word)))
	}
}

// accessLocal moves the values of a load or store in the slice, for some lanes whose pointers have been fixed.
func (w *warp) accessLocal(in *instruction, a *memoryOperand, origin, lanes uint64) {
	size := uint64(a.element.Bytes())
	if size < wordBytes {
		w.giveUp(in, "takes addresses or branches from parts of words in local memory")
		return
	}
	pointers := operand{values: w.pointers, Type: syntax.U64}
	for pointer, group := range pointers.groups(lanes) {
		words, each := w.kernel.localWords[(uint64(pointer)-origin)/wordBytes:], size/wordBytes
		for _, s := range in.sources {
			w.storeWords(words[:each], s.slot, group)
			words = words[each:]
		}
		for _, s := range in.results {
			w.loadWords(s, words[:each], a.element, group)
			words = words[each:]
		}
	}
}

// storeWords keeps the variation of a value of one word, and fixes a longer one.
func (w *warp) storeWords(words []slot, from slot, lanes uint64) {
	values, parts := w.scratchRows(1)[0], w.partsOf(from, lanes, len(words) == 1)
	for i, word := range words {
		for lane := range each(lanes) {
			values[lane] = uint64(uint32(w.registers[from].values[lane] >> (32 * i)))
		}
		w.write(word, lanes, values, parts)
	}
}

func (w *warp) loadWords(into slot, words []slot, t syntax.Type, lanes uint64) {
	values := w.scratchRows(1)[0]
	clear(values)
	var parts []part
	for i, word := range words {
		parts = w.partsOf(word, lanes, into != none && w.kernel.bits(into) == 32)
		for lane := range each(lanes) {
			values[lane] = t.Extend(values[lane] | uint64(uint32(w.registers[word].values[lane]))<<(32*i))
		}
	}
	w.write(into, lanes, values, parts)
}

// partsOf reads a slot, and returns how some of its lanes vary. Unless they may, it fixes them.
func (w *warp) partsOf(s slot, lanes uint64, mayVary bool) []part {
	w.derived = w.derived[:0]
	if !mayVary {
		w.fixed(s, lanes)
		return nil
	}
	for _, p := range w.read(s, lanes).parts {
		w.derive(p.lanes&lanes, p.variation)
	}
	return w.derived
}
