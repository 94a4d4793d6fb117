package cudart

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"sort"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/record/internal/recording"
)

const (
	deviceBytes = 16 << 30
	tooLarge    = 1 << 40
	pageBytes   = 1 << 16 // the largest that a host has
	pitchUnit   = 512
	// spacing lies unused after each allocation, so that an overrun reaches no other.
	spacing = 1 << 20
	// The strings of errors come first among the addresses, and then the allocations.
	firstAllocation = ptx.FirstMapped + 16*spacing
)

// memoryKind says how memory was allocated. It is also the stem of a buffer's name.
type memoryKind string

const (
	deviceMemory   memoryKind = "buffer"
	managedMemory  memoryKind = "managed"
	pinnedMemory   memoryKind = "pinned"
	arrayMemory    memoryKind = "array"
	variableMemory memoryKind = "variable"
	// mirrorMemory is the device's view of registered host memory, copied around each launch.
	mirrorMemory memoryKind = "registered"
)

// isMapped reports whether the program has such memory at the same address.
func (k memoryKind) isMapped() bool { return k == managedMemory || k == pinnedMemory }

// allocation is a buffer of the recording. Once freed, it serves a later request of about its
// size, so a program that allocates in a loop has few buffers and repeats the same steps.
type allocation struct {
	recording.Buffer
	kind   memoryKind
	device *ptx.Buffer // as kernels see it: with the size that was asked for, and empty once freed
	size   int         // that was asked for; 0 once freed

	version uint64 // rises whenever the content may have changed, unless the buffer is shared
	uniform int    // the value of every byte, or unknown
	viewed  bool   // by a texture, which must never find it shorter

	layout  arrayLayout // of an array
	initial []byte      // of a variable; nil for zeros
}

const unknown = -1

// sizeClass holds freed allocations that can stand in for each other.
type sizeClass struct {
	kind memoryKind
	bits int
}

type memory struct {
	allocations   []*allocation               // in address order
	freed         map[sizeClass][]*allocation // by size, and then address
	registrations []*registration
	end, textsEnd uint64
	used          int
	counts        map[memoryKind]int
	names         map[string]bool
}

func newMemory() memory {
	return memory{
		freed: map[sizeClass][]*allocation{}, end: firstAllocation, textsEnd: ptx.FirstMapped,
		counts: map[memoryKind]int{}, names: map[string]bool{},
	}
}

// find returns the allocation, live or freed, that an address lies in or just past.
func (m *memory) find(address uint64) *allocation {
	above := sort.Search(len(m.allocations), func(i int) bool { return m.allocations[i].Address > address })
	if above > 0 && address-m.allocations[above-1].Address <= uint64(len(m.allocations[above-1].Data)) {
		return m.allocations[above-1]
	}
	return nil
}

// BufferAt implements recording.Device.
func (r *Runtime) BufferAt(address uint64) *recording.Buffer {
	if a := r.find(address); a != nil {
		return &a.Buffer
	}
	return nil
}

// allocate returns size bytes of zeros, or nil if there is no room.
func (r *Runtime) allocate(kind memoryKind, size int) *allocation {
	if size > deviceBytes-r.used {
		return nil
	}
	class := sizeClass{kind, bits.Len(uint(size - 1))}
	freed := r.freed[class]
	best, _ := slices.BinarySearchFunc(freed, size, func(a *allocation, size int) int { return cmp.Compare(len(a.Data), size) })
	var a *allocation
	switch {
	case best < len(freed):
		a = freed[best]
		r.freed[class] = slices.Delete(freed, best, best+1)
		r.fill(a, 0, size, 0)
	case len(freed) > 0: // sizes are growing, so make one that serves the whole class
		a = r.newAllocation(kind, "", 1<<class.bits)
	default:
		a = r.newAllocation(kind, "", size)
	}
	if a != nil {
		r.resize(a, size)
	}
	return a
}

func (r *Runtime) newAllocation(kind memoryKind, name string, capacity int) *allocation {
	a := &allocation{kind: kind, Buffer: recording.Buffer{Address: r.end, Shared: kind.isMapped() || kind == mirrorMemory}}
	var err error
	if kind.isMapped() {
		a.Data, err = r.process.Share(a.Address, capacity)
	} else {
		a.Data, err = r.process.Private(capacity)
	}
	if err == nil {
		a.device, err = r.device.Map("", a.Address, a.Data)
	}
	if err != nil {
		return nil
	}
	for a.Name = name; a.Name == "" || r.names[a.Name]; {
		r.counts[kind]++
		a.Name = fmt.Sprint(cmp.Or(name, string(kind)), r.counts[kind])
	}
	r.names[a.Name], a.device.Name = true, a.Name
	r.end += uint64(roundUp(capacity, spacing) + spacing)
	r.allocations = append(r.allocations, a)
	r.watch(a)
	return a
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// resize sets how much of an allocation the program may use.
func (r *Runtime) resize(a *allocation, size int) {
	r.used += size - a.size
	a.size = size
	a.version++
	if a.device.Data, a.device.Name = a.Data[:size], a.Name; size == 0 {
		a.device.Name += " (freed)"
	}
	if a.viewed {
		a.device.Data = a.Data
	}
}

func (r *Runtime) release(a *allocation) {
	r.resize(a, 0)
	class := sizeClass{a.kind, bits.Len(uint(len(a.Data) - 1))}
	i, _ := slices.BinarySearchFunc(r.freed[class], a, func(a, b *allocation) int {
		return cmp.Or(cmp.Compare(len(a.Data), len(b.Data)), cmp.Compare(a.Address, b.Address))
	})
	r.freed[class] = slices.Insert(r.freed[class], i, a)
}

// willWrite must be called before the runtime changes some of an allocation's bytes.
func (r *Runtime) willWrite(a *allocation, offset, size int) {
	r.recorder.WillWrite(&a.Buffer, offset, size)
	a.changed()
}

func (a *allocation) changed() { a.version, a.uniform = a.version+1, unknown }

// fill sets bytes to a value. Benchmarks clear one large buffer before every launch, to empty the
// L2, so setting what is already there is free.
func (r *Runtime) fill(a *allocation, offset, size int, value byte) {
	if !a.Shared && a.uniform == int(value) {
		r.recorder.WillWrite(&a.Buffer, offset, size)
		return
	}
	r.willWrite(a, offset, size)
	fillBytes(a.Data[offset:][:size], value)
	if size == len(a.Data) {
		a.uniform = int(value)
	}
}

func fillBytes(data []byte, value byte) {
	for done := copy(data, []byte{value}); done < len(data); {
		done += copy(data[done:], data[:done])
	}
}

// allocator serves a function such as cudaMalloc.
func allocator(kind memoryKind) function {
	return func(r *Runtime, c *call) status {
		_, result := r.malloc(kind, c.Args[0], c.size(1))
		return result
	}
}

// malloc allocates memory and stores its address, which is null for no bytes or no room.
func (r *Runtime) malloc(kind memoryKind, result uint64, size int) (*allocation, status) {
	if size == 0 || result == 0 {
		return nil, r.store(result, uint64(0))
	}
	a := r.allocate(kind, size)
	if a == nil {
		r.store(result, uint64(0))
		return nil, memoryAllocation
	}
	return a, r.store(result, a.Address)
}

// product multiplies sizes without overflow.
func product(sizes ...int) int {
	total := 1.0
	for _, size := range sizes {
		total *= float64(size)
	}
	return int(min(total, tooLarge))
}

func (r *Runtime) mallocPitch(c *call) status {
	pitch := roundUp(c.size(2), pitchUnit)
	_, result := r.malloc(deviceMemory, c.Args[0], product(pitch, c.size(3)))
	return cmp.Or(result, r.store(c.Args[1], uint64(pitch)))
}

func (r *Runtime) malloc3D(c *call) status {
	pitch := roundUp(c.size(1), pitchUnit)
	_, result := r.malloc(deviceMemory, c.Args[0], product(pitch, c.size(2), c.size(3)))
	if result != success {
		return result
	}
	return r.store(c.Args[0]+8, [...]uint64{uint64(pitch), c.Args[1], c.Args[2]}) // the rest of a cudaPitchedPtr
}

// releaser serves a function such as cudaFree, which waits for the device first.
func releaser(kinds ...memoryKind) function {
	return func(r *Runtime, c *call) status {
		if c.Args[0] == 0 {
			return success
		}
		return cmp.Or(r.deviceSynchronize(c), r.free(c.Args[0], kinds...))
	}
}

func (r *Runtime) free(address uint64, kinds ...memoryKind) status {
	if address == 0 {
		return success
	}
	a := r.find(address)
	if a == nil || a.Address != address || a.size == 0 || a.Module != nil || !slices.Contains(kinds, a.kind) {
		return invalidValue
	}
	r.release(a)
	return success
}

func (r *Runtime) memGetInfo(c *call) status {
	return cmp.Or(r.store(c.Args[0], uint64(deviceBytes-r.used)), r.store(c.Args[1], uint64(deviceBytes)))
}
