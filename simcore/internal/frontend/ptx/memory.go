package ptx

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// access is how an instruction reaches memory.
type access struct {
	space         syntax.Space
	base          row
	offset        uint64
	significant   uint64 // the bits of an address; a 32-bit one has no buffer number
	inFrame       bool   // the offset counts from the frame's local memory
	size, align   uint64 // of each lane's bytes
	reads, writes bool
	updates       bool // what it writes depends on what was there, although that is not its result
	clusterWide   bool // it may reach the shared memory of other blocks
	unrecorded    bool // no access in the trace

	// For locate.
	locatable bool
	wideBase  bool // the base has more than 32 bits
	basePlace vector.Place
	kind      trace.AccessKind
}

// region is a stretch of memory with one owner.
type region struct {
	data   []byte
	size   uint64 // as a lane sees it
	stride uint64 // from one lane's part of data to the next's; 0 if lanes share it
	origin uint64 // the pointer to its start
	place  uint64 // the trace's address of its start
	space  trace.Space
	buffer *Buffer
	block  *block // if it is shared memory
}

// isRemote reports whether a region is the shared memory of another block.
func (w *warp) isRemote(r *region) bool { return r.block != nil && r.block != w.block }

// address decodes the i-th operand as the address of size bytes.
func (d *decoder) address(i int, space syntax.Space, size int) *access {
	return d.addressOf(d.operand(i), space, size)
}

func (d *decoder) addressOf(o syntax.Operand, space syntax.Space, size int) *access {
	a := &access{space: space, offset: uint64(o.Offset), significant: 1<<d.module.AddressBits - 1}
	a.size, a.align = uint64(size), uint64(size)
	a.clusterWide = space == syntax.SpaceGeneric || d.in.Has("shared::cluster")
	d.op.cost = accessCost
	base := o
	switch {
	case o.Kind == syntax.KindVariable: // an element of an array, as in a[1]
		base.Offset = 0
	case o.Kind == syntax.KindAddress && len(o.Elements) == 1:
		base = o.Elements[0]
	default:
		d.refuseOperands()
		return a
	}
	if v := base.Variable; v != nil && space == syntax.SpaceGeneric {
		a.space = v.Space
	}
	if place, ours := d.places[base.Variable]; ours {
		a.base, a.offset, a.inFrame = d.number(0), a.offset+place, true
		return a
	}
	if base.Kind == syntax.KindRegister {
		a.significant = maskOf(d.Registers[base.Reg].Type)
	}
	if space == syntax.SpaceShared || space == syntax.SpaceLocal {
		a.significant &= 1<<32 - 1
	}
	a.base = d.asControlInput(d.value(base, syntax.U64))
	a.locatable, a.wideBase = a.significant >= math.MaxUint32, !d.narrow(a.base)
	d.op.accesses = append(d.op.accesses, a)
	return a
}

// findRegion sets an empty region to the memory that a pointer is meant for, if there is one.
func (w *warp) findRegion(r *region, a *access, pointer uint64) {
	space := a.space
	switch window, windows := pointer&^(windowBytes-1), pointer&^(clusterWindowBytes-1); {
	case space == syntax.SpaceGeneric && (windows == sharedWindow || windows == MachineSharedWindow):
		space, r.origin = syntax.SpaceShared, windows
	case space == syntax.SpaceGeneric && window == localWindow:
		space, r.origin = syntax.SpaceLocal, window
	case space == syntax.SpaceParam && window == 0: // a device function's, not the kernel's
		space = syntax.SpaceLocal
	}
	switch space {
	case syntax.SpaceShared:
		w.findShared(r, a, pointer-r.origin)
	case syntax.SpaceLocal:
		r.data, r.size, r.stride, r.space = w.local, w.frame.top, w.localStride, trace.Local
	default:
		b, origin := w.device.owner(pointer, a.significant>>32 == 0)
		if b == nil {
			return
		}
		r.data, r.size, r.origin, r.place, r.space, r.buffer = b.Data, uint64(len(b.Data)), origin, b.TraceAddress(), trace.Global, b
		if b.space != syntax.SpaceGlobal {
			r.space = trace.Constant
		}
	}
}

// computePointers works out every lane's pointer.
func (w *warp) computePointers(a *access) {
	offset, significant := a.offset, a.significant
	if a.inFrame {
		offset += w.frame.base
	}
	pointers := w.read(w.frame, a.base, &w.pointers)
	for lane, pointer := range pointers {
		pointers[lane] = (pointer + offset) & significant
	}
}

// pointerOf returns one lane's pointer.
func (w *warp) pointerOf(a *access, lane int) uint64 {
	pointer := w.frame.get(a.base, lane) + a.offset
	if a.inFrame {
		pointer += w.frame.base
	}
	return pointer & a.significant
}

// accessByLane checks, performs and records any access, one lane at a time. See locate for the quick way.
func (w *warp) accessByLane(a *access, active uint64, move func(data []byte, reached uint64)) {
	w.computePointers(a)
	w.resolveLanes(a, active, move)
	w.recordLanes()
}

// resolveLanes checks the lanes' pointers, and calls move for each memory that they reach; nearly always
// there is one. Each lane's place in that memory is then in w.offsets.
func (w *warp) resolveLanes(a *access, active uint64, move func(data []byte, reached uint64)) {
	for active != 0 {
		first := lowest(active)
		var r region
		w.findRegion(&r, a, w.pointers[first])
		reached := w.within(a, &r, active)
		if reached>>first&1 == 0 {
			w.failAccess(a, &r, first)
			return
		}
		if w.tracking {
			w.trackMemory(a, &r, reached)
		}
		if w.log != nil && !a.unrecorded {
			w.recordPointers(&r, reached)
		}
		if data, ok := w.open(a, &r, reached); ok {
			move(data, reached)
		}
		active &^= reached
	}
}

// open returns the bytes in which some lanes' offsets count, or false if no data is to move.
func (w *warp) open(a *access, r *region, reached uint64) ([]byte, bool) {
	b := r.buffer
	if w.task.skipped || b == nil {
		return r.data, !w.task.skipped
	}
	if b.lazy != nil {
		for lane := range vector.Each(reached) {
			b.Fill(int64(w.offsets[lane]), int64(a.size))
		}
	}
	if w.inPlace(b, a.use()) {
		return r.data, true
	}
	return w.openPrivately(a, b, reached)
}

// within returns those of the active lanes that may access the region, and sets their offsets.
func (w *warp) within(a *access, r *region, active uint64) (reached uint64) {
	if r.size < a.size || a.writes && r.space == trace.Constant {
		return 0
	}
	origin, last, misaligned, stride := r.origin, r.size-a.size, a.align-1, r.stride
	if n := bits.Len64(active); stride == 0 && active == 1<<n-1 { // the usual case, checked at one go
		var highest, union uint64
		offsets := w.offsets[:n]
		for lane, pointer := range w.pointers[:n] {
			offset := pointer - origin
			offsets[lane], highest, union = offset, max(highest, offset), union|offset
		}
		if highest <= last && union&misaligned == 0 {
			return active
		}
	}
	for lane := range vector.Each(active) {
		if offset := w.pointers[lane] - origin; offset <= last && offset&misaligned == 0 {
			w.offsets[lane] = offset + uint64(lane)*stride
			reached |= 1 << lane
		}
	}
	return reached
}

// recordPointers notes the addresses for the trace, which has one space for an access.
func (w *warp) recordPointers(r *region, reached uint64) {
	shift, space := r.place-r.origin, r.space
	if w.isRemote(r) || r.block != nil && w.recordedLanes != 0 && w.recordedSpace == trace.Cluster {
		shift, space = shift+trace.ClusterAddress(r.block.rank, 0), trace.Cluster
	}
	if space == trace.Cluster && w.recordedSpace == trace.Shared { // the lanes so far are in the own block
		for lane := range vector.Each(w.recordedLanes) {
			w.recorded[lane] += trace.ClusterAddress(w.block.rank, 0)
		}
		w.recordedSpace = space
	}
	switch {
	case w.recordedLanes == 0:
		for lane, pointer := range w.pointers[:w.warpSize] {
			w.recorded[lane] = pointer + shift
		}
	case w.recordedSpace == space:
		for lane := range vector.Each(reached) {
			w.recorded[lane] = w.pointers[lane] + shift
		}
	default:
		return
	}
	w.recordedSpace, w.recordedLanes = space, w.recordedLanes|reached
}

// recordLanes logs the current instruction, if its lanes have noted any addresses.
func (w *warp) recordLanes() {
	if w.recordedLanes != 0 && w.log != nil {
		w.log.Addresses(w.task.inst, w.recordedSpace, w.recordedLanes, w.recorded[:w.warpSize])
	}
	w.recordedLanes = 0
}

func (w *warp) failAccess(a *access, r *region, lane int) {
	verb := "reads"
	if a.writes {
		verb = "writes"
	}
	pointer := w.pointers[lane]
	offset := pointer - r.origin
	shown := int64(offset)
	if r.buffer == nil {
		shown = int64(int32(offset))
	}
	switch {
	case r.space == trace.NoSpace:
		w.failLane(lane, "%s %d bytes out of bounds at address %#x, which is in no buffer", verb, a.size, pointer)
	case offset >= r.size || r.size-offset < a.size:
		w.failLane(lane, "%s %d bytes out of bounds at offset %d of %s, which has %d bytes", verb, a.size, shown, w.describe(r), r.size)
	case offset%a.align != 0:
		w.failLane(lane, "%s %d bytes at the misaligned offset %d of %s", verb, a.size, offset, w.describe(r))
	default:
		w.failLane(lane, "writes to %s, which is read-only", w.describe(r))
	}
}

// describe names a region, and the kernel's parameters that point into it.
func (w *warp) describe(r *region) string {
	switch {
	case w.isRemote(r):
		return "the shared memory of block " + point(r.block.position)
	case r.space == trace.Shared && w.Entry.dynamicShared:
		return "the block's shared memory (shared_bytes sets the dynamic part)"
	case r.space == trace.Shared:
		return "the block's shared memory"
	case r.space == trace.Local:
		return "the thread's local memory"
	case r.buffer.space == syntax.SpaceParam:
		return r.buffer.Name
	}
	var users []string
	width := w.module.AddressBits / 8
	for i, arg := range w.Args {
		for ; len(arg) >= width; arg = arg[width:] {
			if b, _ := w.device.owner(loadBytes(arg, uint64(width)), width < 8); b == r.buffer {
				users = append(users, fmt.Sprintf("parameter %s, argument %d", w.Entry.Params[i].Name, i+1))
				break
			}
		}
	}
	if len(users) == 0 {
		return fmt.Sprintf("buffer %q", r.buffer.Name)
	}
	return fmt.Sprintf("buffer %q (%s)", r.buffer.Name, strings.Join(users, "; "))
}

// loadBytes returns the little-endian number of 1, 2, 4 or 8 bytes at the start of data.
func loadBytes(data []byte, size uint64) uint64 {
	switch size {
	case 4:
		return uint64(binary.LittleEndian.Uint32(data))
	case 8:
		return binary.LittleEndian.Uint64(data)
	case 2:
		return uint64(binary.LittleEndian.Uint16(data))
	}
	return uint64(data[0])
}

// storeBytes is the reverse of loadBytes.
func storeBytes(data []byte, size, value uint64) {
	switch size {
	case 4:
		binary.LittleEndian.PutUint32(data, uint32(value))
	case 8:
		binary.LittleEndian.PutUint64(data, value)
	case 2:
		binary.LittleEndian.PutUint16(data, uint16(value))
	default:
		data[0] = byte(value)
	}
}
