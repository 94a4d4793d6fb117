package ptx

import (
	"encoding/binary"
	"slices"
	"sort"
	"sync"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// The generic address space. Buffers lie side by side from firstBuffer, which is address 0 in the
// trace. The pointers that kernels see also carry the buffer's number, above the address, so
// that running off one buffer is caught even where another begins.
const (
	windowBytes        = 1 << rankShift
	clusterWindowBytes = trace.MaxClusterBlocks * windowBytes // each block of a cluster has a window
	sharedWindow       = clusterWindowBytes
	localWindow        = 2 * windowBytes
	functionWindow     = 3 * windowBytes
	paramAddress       = 4 * windowBytes
	firstBuffer        = 1 << 30
	bufferAlignment    = 256
	largePageBytes     = 2 << 20 // as cudaMalloc does, a buffer of over half of this gets whole pages
	paramRoom          = 4 << 10 // before the first buffer, where the trace has the kernel's parameters

	tagShift  = 40
	tagMiddle = 1 << (tagShift - 1) // keeps the number intact when a pointer strays below its buffer
)

// MachineSharedWindow is a second window on shared memory, for machine code, which sets only the upper half of such a pointer.
const MachineSharedWindow = FirstMapped / 2

// Device is the memory that launches run on. It is not safe for concurrent use.
type Device struct {
	buffers   []*Buffer // in address order; the first holds the kernel's parameters
	mapped    []*Buffer // those from Map, in address order
	end       uint64
	variables map[*syntax.Variable]*Buffer
	defined   map[*syntax.Variable]*Buffer // memory that variables get once they are needed
	textures  []*Texture                   // by handle, less one
	named     map[*syntax.Variable]uint64
	machines  map[machineKey]*machine
	tainted   shadow
	workspace *Buffer // of cooperative launches, once there is one

	launches uint64 // so far, with the one under way

	variableBytes, heapBytes uint64
	usedHeap                 bool
	reporting                sync.Mutex
}

// Buffer is a piece of global or constant memory.
type Buffer struct {
	Name    string
	Address uint64 // the low half alone serves a kernel with 32-bit addresses
	Data    []byte

	space   syntax.Space
	start   uint64 // among the buffers that lie side by side
	watch   *watch
	members []bankMember // by offset, if it is a bank; see syntax.Variable.Bank
	lazy    *lazyPages   // nil if Data is ready

	readIn, writtenIn uint64 // the latest launches in which a block that ran in order did so
	everTainted       bool
}

// place returns where the buffer lies among the others.
func (b *Buffer) place() uint64 { return b.start }

// TraceAddress returns where the trace has the buffer.
func (b *Buffer) TraceAddress() uint64 { return max(b.place(), firstBuffer) - firstBuffer }

// NewDevice returns a device with no buffers.
func NewDevice() *Device {
	return &Device{
		buffers:   []*Buffer{{Name: "the kernel's parameters", Address: tagMiddle + paramAddress, start: paramAddress, space: syntax.SpaceParam}},
		end:       firstBuffer + paramRoom,
		variables: map[*syntax.Variable]*Buffer{},
		defined:   map[*syntax.Variable]*Buffer{},
		named:     map[*syntax.Variable]uint64{},
		machines:  map[machineKey]*machine{},
		tainted:   shadow{},
	}
}

// Alloc adds a buffer of zeros after the last one. The name is for messages.
func (d *Device) Alloc(name string, size int64) *Buffer { return d.add(name, make([]byte, size)) }

func (d *Device) add(name string, data []byte) *Buffer {
	start := d.makeRoom(len(data))
	b := &Buffer{Name: name, Data: data, space: syntax.SpaceGlobal, Address: uint64(len(d.buffers))<<tagShift + tagMiddle + start, start: start}
	d.buffers = append(d.buffers, b)
	return b
}

// makeRoom returns the place of a new buffer among the others.
func (d *Device) makeRoom(size int) (start uint64) {
	alignment := uint64(bufferAlignment)
	if size > largePageBytes/2 {
		alignment = largePageBytes
	}
	start = alignUp(d.end, alignment)
	d.end = start + alignUp(max(uint64(size), 1), alignment)
	return start
}

// owner returns the buffer that a pointer was derived from, and the pointer to its start.
// A narrow pointer has lost the number, and is taken to belong to the buffer at or below it.
func (d *Device) owner(address uint64, narrow bool) (*Buffer, uint64) {
	if narrow {
		above := sort.Search(len(d.buffers), func(i int) bool { return d.buffers[i].place() > address })
		if above > 0 {
			return d.buffers[above-1], d.buffers[above-1].place()
		}
	} else if i := address >> tagShift; i < uint64(len(d.buffers)) && address >= tagMiddle {
		return d.buffers[i].memberAt(address)
	} else if b := d.mappedOwner(address); b != nil {
		return b, b.Address
	}
	return nil, 0
}

// bankMember is a variable in a constant bank.
type bankMember struct {
	*Buffer
	offset uint64
}

// memberAt returns the variable of a bank that a pointer leads to, and the pointer to its start. Any other buffer returns itself.
func (b *Buffer) memberAt(address uint64) (*Buffer, uint64) {
	for _, m := range slices.Backward(b.members) {
		if address >= b.Address+m.offset {
			return m.Buffer, b.Address + m.offset
		}
	}
	return b, b.Address
}

// Symbol returns the memory of one of the module's global or constant variables.
func (d *Device) Symbol(m *Module, name string) (*Buffer, error) {
	v, err := m.Variable(name)
	if err != nil {
		return nil, err
	}
	return d.variable(m, v)
}

// Variable returns the global or constant variable of that name.
func (m *Module) Variable(name string) (*syntax.Variable, error) {
	return m.variable("global or constant variable", name, InDeviceMemory)
}

// InDeviceMemory reports whether a variable is a piece of global or constant memory.
func InDeviceMemory(v *syntax.Variable) bool {
	return !v.Type.Opaque() && (v.Space == syntax.SpaceGlobal || v.Space == syntax.SpaceConst)
}

func (m *Module) variable(kind, name string, fits func(*syntax.Variable) bool) (*syntax.Variable, error) {
	var names []string
	for _, v := range m.Variables {
		if fits(v) && v.Name == name {
			return v, nil
		} else if fits(v) {
			names = append(names, v.Name)
		}
	}
	return nil, input.Unknown(kind, name, names)
}

// variable allocates and initialises a variable when it is first needed.
func (d *Device) variable(m *Module, v *syntax.Variable) (*Buffer, error) {
	if b := d.variables[v]; b != nil {
		return b, nil
	}
	if d.variableBytes+uint64(v.Size()) > maxVariableBytes {
		return nil, m.errorf(v.Line, "%s", tooLarge(v, maxVariableBytes))
	}
	d.variableBytes += uint64(v.Size())
	b := d.defined[v]
	if b == nil {
		d.end = alignUp(d.end, uint64(v.Align))
		b = d.Alloc(v.Name, v.Size())
	}
	b.space, d.variables[v] = v.Space, b
	copy(b.Data, v.Data)
	for _, r := range v.Relocations {
		address, err := d.addressOf(m, r.Symbol)
		if err != nil {
			return nil, err
		}
		if v.Bank {
			b.members = append(b.members, bankMember{d.variables[r.Symbol.Variable], uint64(r.Offset)})
			continue
		}
		copy(b.Data[r.Offset:][:v.Type.Bytes()], binary.LittleEndian.AppendUint64(nil, address>>r.Shift))
	}
	return b, nil
}

// addressOf returns the value of a name whose meaning is the same in every launch.
func (d *Device) addressOf(m *Module, symbol syntax.Operand) (uint64, error) {
	v := symbol.Variable
	switch {
	case v == nil:
		return functionWindow + uint64(slices.Index(m.Functions, symbol.Function))*functionSpacing, nil
	case v.Type.Opaque():
		return d.handleOf(v), nil
	case v.Space != syntax.SpaceGlobal && v.Space != syntax.SpaceConst:
		return 0, m.errorf(v.Line, "the address of %s variable %s cannot be an initial value", v.Space, v.Name)
	}
	b, err := d.variable(m, v)
	if err != nil {
		return 0, err
	}
	return b.Address + uint64(symbol.Offset), nil
}

// functionSpacing keeps function addresses aligned, since C++ marks virtual methods in the low bit.
const functionSpacing = 16

func (m *Module) functionAt(address uint64) *syntax.Function {
	if i := (address - functionWindow) / functionSpacing; i < uint64(len(m.Functions)) && address%functionSpacing == 0 {
		return definition(m.Functions[i])
	}
	return nil
}
