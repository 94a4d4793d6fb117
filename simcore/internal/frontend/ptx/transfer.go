package ptx

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/alu"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// The most that one lane moves at once.
const (
	maxAccessBytes = 32
	maxElements    = 8
)

// skipOrdering drops the modifiers about caching and about the order in which other threads see
// accesses. Here every access takes effect at once, which any of them allows.
func (d *decoder) skipOrdering() {
	d.Skip(func(m string) bool {
		return strings.HasPrefix(m, "L1::") || strings.HasPrefix(m, "L2::") || slices.Contains([]string{
			"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "mmio", "cta", "cluster", "gpu", "sys",
			"ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc",
		}, m)
	})
}

// payload takes the type and vector size of an access, and returns its elements of up to 64 bits.
func (d *decoder) payload() (t syntax.Type, n int) {
	t, n = d.Type(), d.Vector()
	if t == syntax.B128 {
		t, n = syntax.B64, 2*n
	}
	if !d.require(t.Bits() >= 8 && n <= maxElements && n*t.Bytes() <= maxAccessBytes) {
		return syntax.B8, 1
	}
	d.op.inst.Bytes = uint8(n * t.Bytes())
	return t, n
}

// classOf returns how a load or store is timed. Parameters live in registers and constant banks.
func (d *decoder) classOf(a *access, otherwise trace.Class) trace.Class {
	if a.space != syntax.SpaceParam {
		return otherwise
	}
	if a.unrecorded, d.op.cost = true, 1; a.inFrame || !d.Entry {
		return trace.Move
	}
	return trace.Param
}

// transfer is a load or a store of consecutive elements.
type transfer struct {
	*access
	t         syntax.Type
	registers []row      // one for each element; noRow for one that a store leaves alone
	widen     *vector.Op // extends 32 loaded bits to 64, if a register has room for them
	// everyLaneAlike marks a load of the kernel's parameter by name.
	everyLaneAlike bool
}

func (d *decoder) load() {
	in := d.in
	d.op.racy = in.Has("volatile") || in.Has("relaxed") || in.Has("acquire") || in.Has("cv")
	d.op.inst.BypassL1 = d.op.racy || in.Has("cg")
	d.skipOrdering()
	t, n := d.payload()
	x := &transfer{access: d.address(1, d.Space(), n*t.Bytes()), t: t}
	x.reads, x.registers = true, d.results(n)
	x.everyLaneAlike = len(d.op.reads) == 0 && d.Entry && x.space == syntax.SpaceParam && !x.inFrame
	d.does(d.classOf(x.access, trace.Load), x.load)
	switch narrow := d.allNarrow(d.op.writes); {
	case t.Bits() <= 32 && !narrow && t.Signed():
		x.widen = &alu.Named("cvt.s64.s32", 1).Vector[0]
	case t.Bits() <= 32 && !narrow:
		x.widen = &alu.Named("cvt.u64.u32", 1).Vector[0]
	case t.Bits() == 32 && len(d.op.writes) == 1 && n == 1:
		d.op.run = x.loadWord
	}
	if x.widen == nil && (t.Bits() >= 32 || !t.Signed()) {
		d.op.transfer = x
	}
}

func (x *transfer) describe(homes []home, inst int) vector.Access {
	a := vector.Access{
		Base: x.basePlace, Offset: x.offset, Significant: x.significant, ElementBytes: x.t.Bytes(),
		Stores: x.writes, Data: x.t.Float() && !x.unrecorded, Recorded: !x.unrecorded, Inst: inst, Kind: x.kind,
	}
	for _, r := range x.registers {
		a.Elements = append(a.Elements, homes[r].place)
	}
	return a
}

// loadWord is load for the commonest case: 32 bits into a register of that size.
func (x *transfer) loadWord(w *warp, active uint64) {
	f := w.frame
	if active != f.lanes && !w.task.runLocal {
		x.load(w, active)
	} else if span, ok := w.locate(x.access, active); !ok {
		x.loadByLane(w, active)
	} else if !w.task.skipped {
		span.LoadWord(w.task.d.In(f.origin))
	}
}

func (x *transfer) load(w *warp, active uint64) {
	span, ok := w.locate(x.access, active)
	if !ok {
		x.loadByLane(w, active)
	}
	if !ok || w.task.skipped {
		return
	}
	f, whole := w.frame, active == w.frame.lanes || w.task.runLocal
	targets := w.operands[:0]
	for i, r := range x.registers {
		if whole {
			targets = append(targets, f.register(r))
		} else {
			targets = append(targets, &w.loaded[i])
		}
	}
	w.operands = targets
	x.fill(w, targets, span)
	for i := 0; i < len(targets) && !whole; i++ {
		w.unit.Blend(f.register(x.registers[i]), targets[i], uint32(active))
	}
}

// fill loads each element into every lane of its register.
func (x *transfer) fill(w *warp, targets []*vector.Register, span vector.Span) {
	size := int64(x.size) / int64(len(targets))
	switch {
	case span.Least == span.Most:
		for i, r := range targets {
			r.SetUniform(x.t.Extend(loadBytes(span.Bytes()[int64(i)*size:], uint64(size))))
		}
		return
	case size < 4:
		for _, r := range targets {
			span.LoadNarrow(r, size, x.t.Signed())
			span = span.After(size)
		}
	default:
		w.planes = w.planes[:0]
		for _, r := range targets {
			low, high := r.Overwrite()
			if w.planes = append(w.planes, low); size == 8 {
				w.planes = append(w.planes, high)
			}
		}
		span.LoadWords(w.planes)
	}
	for i := 0; i < len(targets) && x.widen != nil; i++ {
		w.unit.Apply(x.widen, targets[i], targets[i], targets[i], targets[i])
	}
}

func (x *transfer) loadByLane(w *warp, active uint64) {
	size, signed := uint64(x.t.Bytes()), x.t.Signed()
	if x.everyLaneAlike && active == w.frame.lanes {
		w.pointers[0] = (w.frame.get(x.base, 0) + x.offset) & x.significant
		w.resolveLanes(x.access, 1, func(data []byte, _ uint64) {
			for i, r := range x.registers {
				w.frame.fill(r, x.t.Extend(loadBytes(data[w.offsets[0]+uint64(i)*size:], size)))
			}
		})
		return
	}
	w.accessByLane(x.access, active, func(data []byte, reached uint64) {
		for i, r := range x.registers {
			element, values := data[uint64(i)*size:], &w.values
			if size == 4 && !signed && reached == w.allLanes() {
				for lane, offset := range w.offsets[:w.warpSize] {
					values[lane] = uint64(binary.LittleEndian.Uint32(element[offset : offset+4]))
				}
			} else {
				for lane := range vector.Each(reached) {
					values[lane] = x.t.Extend(loadBytes(element[w.offsets[lane]:], size))
				}
			}
			w.write(r, reached, values)
		}
	})
}

func (d *decoder) store() {
	d.skipOrdering()
	t, n := d.payload()
	x := &transfer{access: d.address(0, d.Space(), n*t.Bytes()), t: t}
	x.writes, x.registers = true, d.sources(1, n, t)
	d.does(d.classOf(x.access, trace.Store), x.store)
	d.op.transfer = x
	for i, o := range d.elements(1, n) {
		if o.Kind == syntax.KindSink || t.Bits() > 32 && d.narrow(x.registers[i]) {
			d.op.run, d.op.transfer = x.storeByLane, nil
		}
		if o.Kind == syntax.KindSink {
			x.registers[i], x.updates = noRow, true
		}
	}
	if d.Take("async") {
		d.signalsPeer(x.access)
	}
}

func (x *transfer) store(w *warp, active uint64) {
	span, ok := w.locate(x.access, active)
	if !ok {
		x.storeByLane(w, active)
	}
	if !ok || w.task.skipped {
		return
	}
	size := int64(x.t.Bytes())
	w.planes = w.planes[:0]
	for _, r := range x.registers {
		low, high := w.unit.Planes(w.frame.register(r))
		if w.planes = append(w.planes, low); size == 8 {
			w.planes = append(w.planes, high)
		}
	}
	if size >= 4 {
		span.StoreWords(w.planes)
		return
	}
	for _, plane := range w.planes {
		span.StoreNarrow(plane, size)
		span = span.After(size)
	}
}

// storeByLane lets the highest of the lanes with one address win.
func (x *transfer) storeByLane(w *warp, active uint64) {
	w.accessByLane(x.access, active, func(data []byte, reached uint64) {
		size := uint64(x.t.Bytes())
		for i, r := range x.registers {
			if r == noRow {
				continue
			}
			values, element := w.read(w.frame, r, &w.values), data[uint64(i)*size:]
			for lane := range vector.Each(reached) {
				storeBytes(element[w.offsets[lane]:], size, values[lane])
			}
		}
	})
}
