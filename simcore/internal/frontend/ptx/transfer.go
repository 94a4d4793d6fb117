package ptx

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// maxAccessBytes is the most that one lane moves at once.
const maxAccessBytes = 32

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
	if !d.require(t.Bits() >= 8 && n*t.Bytes() <= maxAccessBytes) {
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

func (d *decoder) load() {
	in := d.in
	d.op.racy = in.Has("volatile") || in.Has("relaxed") || in.Has("acquire") || in.Has("cv")
	d.op.inst.BypassL1 = d.op.racy || in.Has("cg")
	d.skipOrdering()
	t, n := d.payload()
	a := d.address(1, d.Space(), n*t.Bytes())
	a.reads = true
	results := d.results(n)
	uniform := len(d.op.reads) == 0 && d.Entry && a.space == syntax.SpaceParam && !a.inFrame
	d.does(d.classOf(a, trace.Load), func(w *warp, active uint64) {
		if uniform && active == w.frame.lanes {
			w.broadcast(a, results, t)
			return
		}
		w.reach(a, active, func(data []byte, reached uint64) {
			w.gather(results, t, data, reached)
		})
	})
}

// broadcast is a load of the kernel's parameter by name, which every lane would do alike.
func (w *warp) broadcast(a *access, results []row, t syntax.Type) {
	w.pointers[0] = (w.frame.row(a.base)[0] + a.offset) & a.significant
	w.follow(a, 1, func(data []byte, _ uint64) {
		size := uint64(t.Bytes())
		for i, r := range results {
			fill(w.frame.row(r), t.Extend(loadBytes(data[w.offsets[0]+uint64(i)*size:], size)))
		}
	})
}

// gather loads consecutive elements from each lane's offset.
func (w *warp) gather(results []row, t syntax.Type, data []byte, reached uint64) {
	size, signed := uint64(t.Bytes()), t.Signed()
	for i, r := range results {
		values, data := w.frame.row(r), data[uint64(i)*size:]
		switch {
		case size == 4 && !signed && reached == w.allLanes():
			for lane, offset := range w.offsets[:len(values)] {
				values[lane] = uint64(binary.LittleEndian.Uint32(data[offset : offset+4]))
			}
		case signed:
			for lane := range each(reached) {
				values[lane] = t.Extend(loadBytes(data[w.offsets[lane]:], size))
			}
		default:
			for lane := range each(reached) {
				values[lane] = loadBytes(data[w.offsets[lane]:], size)
			}
		}
	}
}

func (d *decoder) store() {
	d.skipOrdering()
	t, n := d.payload()
	a := d.address(0, d.Space(), n*t.Bytes())
	a.writes = true
	sources := d.sources(1, n, t)
	for i, o := range d.elements(1, n) {
		if o.Kind == syntax.KindSink {
			sources[i] = noRow
		}
	}
	d.does(d.classOf(a, trace.Store), func(w *warp, active uint64) {
		w.reach(a, active, func(data []byte, reached uint64) {
			w.scatter(sources, t, data, reached)
		})
	})
}

// scatter is the reverse of gather. Of lanes with one address, the highest wins.
func (w *warp) scatter(sources []row, t syntax.Type, data []byte, reached uint64) {
	size := uint64(t.Bytes())
	for i, r := range sources {
		if r == noRow {
			continue
		}
		values, data := w.frame.row(r), data[uint64(i)*size:]
		for lane := range each(reached) {
			storeBytes(data[w.offsets[lane]:], size, values[lane])
		}
	}
}

// asyncCopy decodes cp.async and its kin. A copy is done at once; only the trace waits for it.
func (d *decoder) asyncCopy() {
	nothing := func(*warp, uint64) {}
	switch {
	case !d.require(d.Take("async") && !d.in.Has("bulk")):
	case d.Take("commit_group"):
		d.does(trace.AsyncCommit, nothing)
	case d.Take("wait_group"):
		d.op.inst.Work = uint32(d.operand(0).Bits)
		d.does(trace.AsyncWait, nothing)
	case d.Take("wait_all"):
		d.does(trace.Fence, nothing)
	case d.Take("mbarrier"):
		d.arriveAfterCopies()
	default:
		d.copyToShared()
	}
}

func (d *decoder) copyToShared() {
	d.op.inst.BypassL1 = d.in.Has("cg")
	d.skipOrdering()
	size, target, source := d.operand(2).Bits, d.Space(), d.Space()
	if !d.require(target == syntax.SpaceShared && source == syntax.SpaceGlobal && (size == 4 || size == 8 || size == 16)) {
		return
	}
	to, from := d.address(0, target, int(size)), d.address(1, source, int(size))
	to.writes, to.unrecorded, from.reads = true, true, true
	d.op.inst.Bytes, d.op.cost = uint8(size), slowCost
	wanted := d.bytesWanted(size)
	d.does(trace.AsyncCopy, func(w *warp, active uint64) {
		var staged [trace.MaxWarpSize][16]byte // what is not read is zero
		w.aim(from)
		for left := active; left != 0; {
			n, same := firstGroup(w.frame.row(wanted), left, 1<<32-1)
			left &^= same
			part := *from
			if part.size = min(n, size); n == 0 {
				continue
			}
			w.follow(&part, same, func(data []byte, reached uint64) {
				for lane := range each(reached) {
					copy(staged[lane][:part.size], data[w.offsets[lane]:])
				}
			})
		}
		w.reach(to, active, func(data []byte, reached uint64) {
			for lane := range each(reached) {
				copy(data[w.offsets[lane]:], staged[lane][:size])
			}
		})
	})
}

// bytesWanted returns the row that says how much of a copy comes from its source.
func (d *decoder) bytesWanted(size uint64) row {
	operands := len(d.in.Operands)
	if d.in.Has("L2::cache_hint") {
		operands--
	}
	if operands < 4 {
		return d.number(size)
	}
	if o := d.operand(3); o.Kind != syntax.KindRegister || d.Registers[o.Reg].Type != syntax.Pred {
		return d.source(3, syntax.U32)
	}
	ignore := d.source(3, syntax.Pred)
	return d.computed(func(w *warp, into []uint64) {
		for lane, p := range w.frame.row(ignore) {
			into[lane] = size * (1 - p&1)
		}
	})
}

func windowOf(space syntax.Space) uint64 {
	switch space {
	case syntax.SpaceShared:
		return sharedWindow
	case syntax.SpaceLocal:
		return localWindow
	}
	return 0
}

// convertAddress decodes cvta. Only shared and local memory have addresses of their own.
func (d *decoder) convertAddress() {
	space := d.Space()
	d.require(space != syntax.SpaceGeneric && d.Type().Integer())
	if _, inFrame := d.places[d.operand(1).Variable]; inFrame {
		space = syntax.SpaceLocal
	}
	shift, significant := windowOf(space), ^uint64(0)
	if d.Take("to") {
		shift = -shift
	} else if shift != 0 {
		significant >>= 32
	}
	d.op.in = []row{d.source(1, syntax.U64)}
	d.result()
	d.op.inst.Class = trace.Move
	d.op.compute = func(out, in [][]uint64) {
		results := out[0]
		for lane, pointer := range in[0][:len(results)] {
			results[lane] = pointer&significant + shift
		}
	}
}

func (d *decoder) testSpace() {
	space, result, pointer := d.Space(), d.result(), d.source(1, syntax.U64)
	generic := &access{significant: 1<<d.module.AddressBits - 1}
	d.does(trace.Logic, func(w *warp, active uint64) {
		for lane := range each(active) {
			found := syntax.SpaceGlobal
			switch r := w.regionAt(generic, w.frame.row(pointer)[lane]&generic.significant); {
			case r.buffer != nil:
				found = r.buffer.space
			case r.space == trace.Shared:
				found = syntax.SpaceShared
			case r.space == trace.Local:
				found = syntax.SpaceLocal
			}
			w.frame.row(result)[lane] = bit(found == space || found == syntax.SpaceParam && space == syntax.SpaceGlobal)
		}
	})
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (d *decoder) fence() {
	d.hint()
	d.op.inst.Class = trace.Fence
}

func (d *decoder) cachePolicy() {
	d.hint()
	result := d.result()
	d.does(trace.Move, func(w *warp, active uint64) { w.setAll(result, active, 0) })
}
