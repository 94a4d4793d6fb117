package ptx

import (
	"encoding/binary"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// slot is where a frame holds an argument or a result: in rows, or in its local memory.
type slot struct {
	row         row
	parts       []row // instead of row, for a vector or a 128-bit register
	place, size uint64
}

// part returns the i-th of n equal parts of the slot.
func (s slot) part(i, n int) slot {
	if len(s.parts) > 0 {
		return slot{row: s.parts[i%len(s.parts)]}
	}
	s.size /= uint64(n)
	s.place += uint64(i) * s.size
	return s
}

// callSite is the caller's side of a call.
type callSite struct{ results, args []slot }

func (d *decoder) call() {
	d.Take("uni")
	site, next := &callSite{}, 0
	if d.operand(0).Kind == syntax.KindList {
		site.results, next = d.slots(d.operand(0), d.target), 1
	}
	if len(d.in.Operands) > next+1 && d.operand(next+1).Kind == syntax.KindList {
		site.args = d.slots(d.operand(next+1), func(o syntax.Operand) row { return d.value(o, syntax.B64) })
	}
	d.op.out = nil // results arrive with the return
	d.op.cost = slowCost
	if callee := d.operand(next); callee.Kind == syntax.KindFunction {
		d.directCall(site, callee)
	} else {
		d.indirectCall(site, d.asControlInput(d.value(callee, syntax.U64)))
	}
}

func (d *decoder) slots(list syntax.Operand, rowOf func(syntax.Operand) row) []slot {
	var slots []slot
	for _, o := range list.Elements {
		if place, ours := d.places[o.Variable]; ours {
			slots = append(slots, slot{row: noRow, place: place, size: uint64(o.Variable.Size())})
		} else {
			slots = append(slots, d.registerSlot(o, rowOf))
		}
	}
	return slots
}

func (d *decoder) registerSlot(o syntax.Operand, rowOf func(syntax.Operand) row) slot {
	var rows []row
	for _, element := range d.flatten(o) {
		rows = append(rows, rowOf(element))
	}
	switch len(rows) {
	case 0:
		d.refuseOperands()
		return slot{}
	case 1:
		return slot{row: rows[0]}
	}
	return slot{row: rows[0], parts: rows}
}

// ownSlots returns the callee's side of its parameters or results.
func (d *decoder) ownSlots(variables []*syntax.Variable) []slot {
	slots := make([]slot, len(variables))
	for i, v := range variables {
		if v.Space == syntax.SpaceReg {
			slots[i] = d.registerSlot(v.Register, func(o syntax.Operand) row { return row(o.Reg) })
		} else {
			slots[i] = slot{row: noRow, place: d.places[v], size: uint64(v.Size())}
		}
	}
	return slots
}

func (s *callSite) fits(f *syntax.Function) bool {
	return len(s.args) == len(f.Params) && len(s.results) <= len(f.Results) && !f.Entry
}

func (d *decoder) directCall(site *callSite, symbol syntax.Operand) {
	callee := definition(symbol.Function)
	switch {
	case !callee.Defined:
		d.systemCall(site, callee.Name)
	case !site.fits(callee):
		d.refuse("a call of %s that does not fit its parameters", callee.Name)
	default:
		d.symbols = append(d.symbols, symbol)
		d.does(trace.Branch, func(w *warp, active uint64) { w.call(site, w.routines[callee], active) })
	}
}

func (d *decoder) indirectCall(site *callSite, pointer row) {
	d.indirect = append(d.indirect, site)
	significant := uint64(1)<<d.module.AddressBits - 1
	d.does(trace.Branch, func(w *warp, active uint64) {
		w.openJoin(w.pc)
		for pointers := w.read(w.frame, pointer, &w.values); active != 0; {
			address, same := firstGroup(pointers, active, significant)
			callee := w.routines[w.module.functionAt(address)]
			if callee == nil || !site.fits(callee.Function) {
				w.failLane(lowest(same), "calls %#x, which is no function that takes these arguments", address)
				return
			}
			w.descend(site, callee, same)
			active &^= same
		}
	})
}

func (w *warp) call(site *callSite, callee *routine, active uint64) {
	w.openJoin(w.pc)
	w.descend(site, callee, active)
}

// descend moves some lanes of the current path, whose join is the place to return to, into a callee.
func (w *warp) descend(site *callSite, callee *routine, mask uint64) {
	f := w.enter(callee, w.frame, mask)
	if f == nil {
		return
	}
	f.site, f.back = site, w.join
	for i, arg := range site.args {
		w.pass(f, callee.paramSlots[i], w.frame, arg, mask)
	}
	w.ready = append(w.ready, path{frame: f, mask: mask, join: w.join})
	w.mask &^= mask
}

func (w *warp) ret(mask uint64) {
	f := w.frame
	for i, result := range f.site.results {
		w.pass(f.caller, result, f, f.resultSlots[i], mask)
	}
	w.mask &^= mask
	w.leave(w.join, f.back, mask)
	w.arrive(f.back, mask)
	f.release(mask)
}

// pass copies an argument or a result from one frame to another.
func (w *warp) pass(to *frame, target slot, from *frame, source slot, mask uint64) {
	if n := max(len(target.parts), len(source.parts)); n > 0 {
		for i := range n {
			w.pass(to, target.part(i, n), from, source.part(i, n), mask)
		}
		return
	}
	for lane := range vector.Each(mask) {
		if target.row == noRow && source.row == noRow {
			copy(w.bytesOf(to, target, lane), w.bytesOf(from, source, lane))
		} else {
			w.setSlot(to, target, lane, w.slotValue(from, source, lane))
		}
	}
	if !w.tracking {
		return
	}
	for at := uint64(0); at < max(target.size, source.size, 1); at += shadowWord {
		tainted := source.row != noRow && from.tainted[source.row] ||
			source.row == noRow && w.tainted.any(from.base+source.place+at, 1)
		if target.row != noRow {
			to.tainted[target.row] = to.tainted[target.row] || tainted
		} else {
			w.tainted.set(to.base+target.place+at, min(target.size, shadowWord), tainted)
		}
	}
}

func (w *warp) bytesOf(f *frame, s slot, lane int) []byte {
	return w.stack(lane)[f.base+s.place:][:s.size]
}

func (w *warp) slotValue(f *frame, s slot, lane int) uint64 {
	if s.row != noRow {
		return f.get(s.row, lane)
	}
	var value [8]byte
	copy(value[:], w.bytesOf(f, s, lane))
	return binary.LittleEndian.Uint64(value[:])
}

func (w *warp) setSlot(f *frame, s slot, lane int, value uint64) {
	if s.row != noRow {
		f.set(s.row, lane, value)
		return
	}
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], value)
	copy(w.bytesOf(f, s, lane), bytes[:])
}
