package cudart

import (
	"cmp"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/record/internal/host"
)

// The values of cudaMemcpyKind.
const (
	hostToHost = iota
	hostToDevice
	deviceToHost
	deviceToDevice
	inferredKind
)

// transfer is a copy or a fill of a box: depth slices of height rows of width bytes.
type transfer struct {
	to, from             box
	width, height, depth int
	kind                 int

	isFill bool
	value  byte
}

// box is where one side of a transfer lies.
type box struct {
	address     uint64
	pitch, rows int // bytes from row to row, and rows from slice to slice

	allocation *allocation // once resolved; nil for the host's own memory
}

// A transferReader makes a transfer from a call's arguments.
type transferReader func(*Runtime, *call) (transfer, status)

// blocking serves a transfer in the default stream.
func blocking(read transferReader) function {
	return func(r *Runtime, c *call) status { return r.transfer(c, read, 0, true) }
}

// inStream serves a transfer whose i-th argument is a stream.
func inStream(i int, read transferReader) function {
	return func(r *Runtime, c *call) status { return r.transfer(c, read, c.Args[i], false) }
}

func (r *Runtime) transfer(c *call, read transferReader, streamHandle uint64, blocks bool) status {
	s := r.stream(c, streamHandle)
	if s == nil {
		return invalidResourceHandle
	}
	t, result := read(r, c)
	switch {
	case result != success:
		return result
	case t.kind < hostToHost || t.kind > inferredKind:
		return invalidMemcpyDirection
	case product(t.width, t.height, t.depth) == 0:
		return success
	}
	if result = r.resolve(&t.to, &t, t.kind == hostToDevice || t.kind == deviceToDevice); !t.isFill {
		result = cmp.Or(result, r.resolve(&t.from, &t, t.kind == deviceToHost || t.kind == deviceToDevice))
	}
	if result != success {
		return result
	}
	// The host waits for a blocking copy that it takes part in, and for any copy into pageable memory.
	after, pageable := r.enqueue(s), t.to.allocation == nil && r.registrationOf(t.to.address, 1) == nil
	if pageable || blocks && (t.to.isOnHost() || !t.isFill && t.from.isOnHost()) {
		if result := r.synchronize(after); result != success {
			return result
		}
	}
	r.seconds += float64(product(t.width, t.height, t.depth)) / (r.Config.DRAMGBps * 1e9)
	r.move(t)
	return success
}

func (b *box) isOnHost() bool { return b.allocation == nil || b.allocation.Shared }

// resolve finds the allocation of a box, and checks that the box lies within it.
func (r *Runtime) resolve(b *box, t *transfer, isDevice bool) status {
	if t.height*t.depth == 1 {
		b.pitch = t.width
	}
	if b.pitch < t.width {
		return invalidPitchValue
	}
	extent := product(b.pitch, product(b.rows, t.depth-1)+t.height-1) + t.width
	a := r.find(b.address)
	switch {
	case t.depth > 1 && b.rows < t.height:
		return invalidValue
	case a == nil:
		inDeviceRange := b.address >= ptx.FirstMapped && b.address < ptx.EndMapped
		if b.address == 0 || inDeviceRange || extent > deviceBytes || isDevice && r.registrationOf(b.address, 1) == nil {
			return invalidValue
		}
	case int(b.address-a.Address)+extent > a.size:
		return invalidValue
	case a.kind == mirrorMemory:
		b.address = r.hostPointer(a, b.address)
	default:
		b.allocation = a
	}
	return success
}

// row returns the address of a row, and its offset in the allocation.
func (b *box) row(y, z int) (address uint64, offset int) {
	address = b.address + uint64((z*b.rows+y)*b.pitch)
	if b.allocation != nil {
		offset = int(address - b.allocation.Address)
	}
	return address, offset
}

func (t *transfer) isDense(b *box) bool {
	return b.pitch == t.width && (t.depth == 1 || b.rows == t.height)
}

func (r *Runtime) move(t transfer) {
	if t.isDense(&t.to) && (t.isFill || t.isDense(&t.from)) {
		t.width, t.height, t.depth = t.width*t.height*t.depth, 1, 1
	}
	to, from := t.to.allocation, t.from.allocation
	var reads []host.Piece
	for z := range t.depth {
		for y := range t.height {
			toAddress, toOffset := t.to.row(y, z)
			fromAddress, fromOffset := t.from.row(y, z)
			switch {
			case to == nil && from != nil:
				r.process.Write(toAddress, from.Data[fromOffset:][:t.width])
			case to == nil:
				data := make([]byte, t.width)
				if fillBytes(data, t.value); !t.isFill {
					r.process.Read(host.Piece{Address: fromAddress, Data: data})
				}
				r.process.Write(toAddress, data)
			case t.isFill:
				r.fill(to, toOffset, t.width, t.value)
			case from == nil:
				r.willWrite(to, toOffset, t.width)
				reads = append(reads, host.Piece{Address: fromAddress, Data: to.Data[toOffset:][:t.width]})
			default:
				r.copyWithinDevice(to, toOffset, from, fromOffset, t.width)
			}
		}
	}
	r.process.Read(reads...)
}

func (r *Runtime) copyWithinDevice(to *allocation, toOffset int, from *allocation, fromOffset, size int) {
	if r.isRecording() {
		r.recorder.Copy(&to.Buffer, toOffset, &from.Buffer, fromOffset, size)
		to.changed()
	} else {
		r.willWrite(to, toOffset, size)
	}
	copy(to.Data[toOffset:][:size], from.Data[fromOffset:])
}

func linear(to, from uint64, size, kind int) transfer {
	return transfer{to: box{address: to}, from: box{address: from}, width: size, height: 1, depth: 1, kind: kind}
}

func memcpy(_ *Runtime, c *call) (transfer, status) {
	return linear(c.Args[0], c.Args[1], c.size(2), c.int(3)), success
}

func memcpy2D(_ *Runtime, c *call) (transfer, status) {
	to, from := box{address: c.Args[0], pitch: c.size(1)}, box{address: c.Args[2], pitch: c.size(3)}
	return transfer{to: to, from: from, width: c.size(4), height: c.size(5), depth: 1, kind: c.int(6)}, success
}

func memcpyToSymbol(r *Runtime, c *call) (transfer, status) {
	address, result := r.symbolAt(c.Args[0], c.size(3))
	if c.int(4) == hostToHost || c.int(4) == deviceToHost {
		result = cmp.Or(result, invalidMemcpyDirection)
	}
	return linear(address, c.Args[1], c.size(2), c.int(4)), result
}

func memcpyFromSymbol(r *Runtime, c *call) (transfer, status) {
	address, result := r.symbolAt(c.Args[1], c.size(3))
	if c.int(4) == hostToHost || c.int(4) == hostToDevice {
		result = cmp.Or(result, invalidMemcpyDirection)
	}
	return linear(c.Args[0], address, c.size(2), c.int(4)), result
}

func memcpyToArray(r *Runtime, c *call) (transfer, status) {
	to, result := r.arrayBox(c.Args[0], c.size(1), c.size(2), 0)
	return linear(to.address, c.Args[3], c.size(4), c.int(5)), result
}

func memcpyFromArray(r *Runtime, c *call) (transfer, status) {
	from, result := r.arrayBox(c.Args[1], c.size(2), c.size(3), 0)
	return linear(c.Args[0], from.address, c.size(4), c.int(5)), result
}

func memcpy2DToArray(r *Runtime, c *call) (transfer, status) {
	to, result := r.arrayBox(c.Args[0], c.size(1), c.size(2), 0)
	return transfer{to: to, from: box{address: c.Args[3], pitch: c.size(4)}, width: c.size(5), height: c.size(6), depth: 1, kind: c.int(7)}, result
}

func memcpy2DFromArray(r *Runtime, c *call) (transfer, status) {
	from, result := r.arrayBox(c.Args[2], c.size(3), c.size(4), 0)
	return transfer{to: box{address: c.Args[0], pitch: c.size(1)}, from: from, width: c.size(5), height: c.size(6), depth: 1, kind: c.int(7)}, result
}

func memcpy3D(r *Runtime, c *call) (transfer, status) {
	type side struct {
		Array                   uint64
		X, Y, Z                 uint64
		Address, Pitch, _, Rows uint64
	}
	var p struct { // cudaMemcpy3DParms
		From, To             side
		Width, Height, Depth uint64
		Kind                 int32
	}
	r.load(c.Args[0], &p)
	unit := 1 // an array counts in texels, and a pointer in bytes
	locate := func(s side) (box, status) {
		if s.Array == 0 {
			return box{address: s.Address + (s.Z*s.Rows+s.Y)*s.Pitch + s.X, pitch: toSize(s.Pitch), rows: toSize(s.Rows)}, success
		}
		if a := r.array(s.Array); a != nil {
			unit = a.layout.format.texelBytes()
		}
		return r.arrayBox(s.Array, product(toSize(s.X), unit), toSize(s.Y), toSize(s.Z))
	}
	to, toResult := locate(p.To)
	from, fromResult := locate(p.From)
	t := transfer{to: to, from: from, width: product(toSize(p.Width), unit), height: toSize(p.Height), depth: toSize(p.Depth), kind: int(p.Kind)}
	return t, cmp.Or(toResult, fromResult)
}

func filling(to box, value, width, height, depth int) transfer {
	return transfer{to: to, width: width, height: height, depth: depth, kind: hostToDevice, isFill: true, value: byte(value)}
}

func memset(_ *Runtime, c *call) (transfer, status) {
	return filling(box{address: c.Args[0]}, c.int(1), c.size(2), 1, 1), success
}

func memset2D(_ *Runtime, c *call) (transfer, status) {
	return filling(box{address: c.Args[0], pitch: c.size(1)}, c.int(2), c.size(3), c.size(4), 1), success
}

func memset3D(_ *Runtime, c *call) (transfer, status) {
	return filling(box{address: c.Args[0], pitch: c.size(1), rows: c.size(2)}, c.int(3), c.size(4), c.size(5), c.size(6)), success
}
