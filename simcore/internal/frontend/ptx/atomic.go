package ptx

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/fp"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// atomic decodes atom, and red, which has no result. Lanes take effect from the lowest up.
func (d *decoder) atomic() {
	d.skipOrdering()
	d.Take("noftz")
	t, n := d.payload()
	name, first := d.OneOf("add", "inc", "dec", "min", "max", "and", "or", "xor", "exch", "cas"), 0
	var results, compared []row
	if d.in.Op == "atom" {
		results, first, d.op.racy = d.results(n), 1, true
	}
	a := d.address(first, d.Space(), n*t.Bytes())
	a.reads, a.writes = true, true
	operands := d.sources(first+1, n, t)
	if name == "cas" {
		name, compared, operands = "exch", operands, d.sources(first+2, n, t)
	}
	combine := combination(name, t)
	d.require(combine != nil)
	size, significant := uint64(t.Bytes()), maskOf(t)
	update := func(cell []byte, operand uint64) {
		storeBytes(cell, size, combine(loadBytes(cell, size), operand&significant))
	}
	d.op.cost = 2 * slowCost
	d.does(trace.Atomic, func(w *warp, active uint64) {
		f := w.frame
		if w.overlay != nil && compared == nil && w.deferAtomic(a, active, operands, update) {
			return
		}
		w.accessByLane(a, active, func(data []byte, reached uint64) {
			var old [8]uint64 // as long as a vector can be
			for lane := range vector.Each(reached) {
				cell := data[w.offsets[lane]:]
				matches := true
				for i := range uint64(n) {
					old[i] = loadBytes(cell[i*size:], size)
					matches = matches && (compared == nil || old[i] == f.get(compared[i], lane)&significant)
				}
				for i := 0; i < n && matches; i++ {
					value := combine(old[i], f.get(operands[i], lane)&significant) & significant
					storeBytes(cell[uint64(i)*size:], size, value)
					w.changedMemory = w.changedMemory || value != old[i]
				}
				for i, r := range results {
					f.set(r, lane, old[i])
				}
			}
		})
	})
	if d.in.Op == "red" && d.Take("async") {
		d.signalsPeer(a)
	}
}

// combination returns a reduction of two values of type t whose upper bits are zero, or nil.
func combination(name string, t syntax.Type) func(old, b uint64) uint64 {
	if t.Float() && name != "exch" {
		return floatCombination(name, t)
	}
	less := func(a, b uint64) bool { return a < b }
	if t.Signed() {
		less = func(a, b uint64) bool { return int64(t.Extend(a)) < int64(t.Extend(b)) }
	}
	pick := func(keep bool, old, b uint64) uint64 { return b ^ (old^b)&-bit(keep) }
	return map[string]func(old, b uint64) uint64{
		"add":  func(old, b uint64) uint64 { return old + b },
		"inc":  func(old, b uint64) uint64 { return pick(old < b, old+1, 0) },
		"dec":  func(old, b uint64) uint64 { return pick(old > 0 && old <= b, old-1, b) },
		"min":  func(old, b uint64) uint64 { return pick(less(old, b), old, b) },
		"max":  func(old, b uint64) uint64 { return pick(less(b, old), old, b) },
		"and":  func(old, b uint64) uint64 { return old & b },
		"or":   func(old, b uint64) uint64 { return old | b },
		"xor":  func(old, b uint64) uint64 { return old ^ b },
		"exch": func(_, b uint64) uint64 { return b },
	}[name]
}

func floatCombination(name string, t syntax.Type) func(old, b uint64) uint64 {
	if !slices.Contains([]string{"add", "min", "max"}, name) {
		return nil
	}
	f := t.Format()
	element := func(old, b uint64) uint64 {
		x, y := f.Decode(old), f.Decode(b)
		if name == "add" {
			return f.Encode(f.FMA(x, 1, y, fp.Nearest), fp.Nearest)
		}
		return f.Encode(fp.Extreme(x, y, name == "max"), fp.Nearest)
	}
	if !t.Packed() {
		return element
	}
	half := t.Bits() / 2
	return func(old, b uint64) uint64 { return element(old>>half, b>>half)<<half | element(old, b) }
}
