package ptx

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/tape"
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
	unrecorded    bool // no access in the trace
}

// region is a stretch of memory with one owner.
type region struct {
	data   []byte
	size   uint64 // as a lane sees it
	stride uint64 // from one lane's part of data to the next's; 0 if lanes share it
	origin uint64 // the pointer to its start
	place  uint64 // the trace's address of its start
	space  tape.Space
	buffer *Buffer
}

// address decodes the i-th operand as the address of size bytes.
func (d *decoder) address(i int, space syntax.Space, size int) *access {
	o := d.operand(i)
	a := &access{space: space, offset: uint64(o.Offset), significant: 1<<d.module.AddressBits - 1}
	a.size, a.align = uint64(size), uint64(size)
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
	a.base = d.steering(d.value(base, syntax.U64))
	return a
}

// regionAt returns the memory that a pointer is meant for; it is empty if there is none.
func (w *warp) regionAt(a *access, pointer uint64) region {
	space, origin := a.space, uint64(0)
	switch window := pointer &^ (windowBytes - 1); {
	case space == syntax.SpaceGeneric && window == sharedWindow:
		space, origin = syntax.SpaceShared, window
	case space == syntax.SpaceGeneric && window == localWindow:
		space, origin = syntax.SpaceLocal, window
	case space == syntax.SpaceParam && window == 0: // a device function's, not the kernel's
		space = syntax.SpaceLocal
	}
	switch space {
	case syntax.SpaceShared:
		return region{data: w.block.shared, size: uint64(len(w.block.shared)), origin: origin, space: tape.Shared}
	case syntax.SpaceLocal:
		return region{data: w.local, size: w.frame.top, stride: w.localStride, origin: origin, space: tape.Local}
	}
	b, origin := w.device.owner(pointer, a.significant>>32 == 0)
	if b == nil {
		return region{}
	}
	r := region{data: b.Data, size: uint64(len(b.Data)), origin: origin, place: b.place(), space: tape.Global, buffer: b}
	if b.space != syntax.SpaceGlobal {
		r.space = tape.Constant
	}
	return r
}

// aim works out every lane's pointer.
func (w *warp) aim(a *access) {
	offset := a.offset
	if a.inFrame {
		offset += w.frame.base
	}
	base := w.frame.row(a.base)
	for lane, pointer := range base[:min(len(base), len(w.pointers))] {
		w.pointers[lane] = (pointer + offset) & a.significant
	}
}

// reach aims an access and then is follow.
func (w *warp) reach(a *access, active uint64) iter.Seq2[[]byte, uint64] {
	w.aim(a)
	return w.follow(a, active)
}

// follow checks the lanes' pointers, and yields each memory that they reach with the lanes that
// reach it; nearly always there is one. Each lane's place in it is then in w.offsets.
func (w *warp) follow(a *access, active uint64) iter.Seq2[[]byte, uint64] {
	return func(yield func([]byte, uint64) bool) {
		for left := active; left != 0; {
			data, reached := w.locate(a, left)
			if reached == 0 || !yield(data, reached) {
				return
			}
			left &^= reached
		}
	}
}

// locate finds the memory that the lowest of some lanes points into, and the lanes that do likewise.
func (w *warp) locate(a *access, among uint64) (data []byte, reached uint64) {
	first := lowest(among)
	r := w.regionAt(a, w.pointers[first])
	if r.size >= a.size && !(a.writes && r.space == tape.Constant) {
		last, misaligned := r.size-a.size, a.align-1
		for lane := range each(among) {
			if offset := w.pointers[lane] - r.origin; offset <= last && offset&misaligned == 0 {
				w.offsets[lane] = offset + uint64(lane)*r.stride
				reached |= 1 << lane
			}
		}
	}
	if reached>>first&1 == 0 {
		w.failAccess(a, &r, first)
		return nil, 0
	}
	if w.tracking {
		w.trackMemory(a, &r, reached)
	}
	if w.log != nil && !a.unrecorded && (w.recordedLanes == 0 || w.recordedSpace == r.space) {
		for lane := range each(reached) {
			w.recorded[lane] = w.pointers[lane] - r.origin + r.place
		}
		w.recordedSpace, w.recordedLanes = r.space, w.recordedLanes|reached
	}
	return r.data, reached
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
	case r.space == tape.NoSpace:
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
	case r.space == tape.Shared:
		return "the block's shared memory"
	case r.space == tape.Local:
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
