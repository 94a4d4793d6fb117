package ptx

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// This file tells an analysis what it must know to follow a kernel as the executor would.

// Rejoin returns where lanes that part at one of the entry's instructions meet again, or -1.
func (e *Entry) Rejoin(pc int) int { return e.module.functions[e.Function].ops[pc].rejoin }

// AddressBits returns the width of the entry's pointers.
func (e *Entry) AddressBits() int { return e.module.AddressBits }

// LocalBytes returns the size of the entry's own frame.
func (e *Entry) LocalBytes() int { return int(e.module.functions[e.Function].frameBytes) }

// IsRacy reports whether the result of one of the entry's instructions depends on the order in which threads run.
func (e *Entry) IsRacy(pc int) bool { return e.module.functions[e.Function].ops[pc].racy }

// Errorf returns an input error at a line of the entry's file.
func (e *Entry) Errorf(line int, format string, args ...any) error {
	return e.module.errorf(line, format, args...)
}

// Window returns what a generic address has more than an address in a space.
func Window(space syntax.Space) uint64 { return windowOf(space) }

// Layout is where a launch finds its memory.
type Layout struct {
	device *Device
	launch *Launch
	params []byte
}

// Layout checks a launch as Run would, and gives its module's variables their memory.
func (d *Device) Layout(l *Launch, warpSize int) (*Layout, error) {
	if err := l.validate(warpSize); err != nil {
		return nil, err
	}
	m := &machine{device: d, module: l.Entry.module, warpSize: warpSize}
	if err := m.bind(l.Entry); err != nil {
		return nil, err
	}
	params := make([]byte, l.Entry.paramBytes)
	for i, p := range l.Entry.Params {
		copy(params[l.Entry.offsets[p]:], l.Args[i])
	}
	return &Layout{d, l, params}, nil
}

// Symbol returns the address, in its own space, of a variable or function that the entry names in a block of some rank.
func (y *Layout) Symbol(o syntax.Operand, rank int) (uint64, error) {
	e := y.launch.Entry
	if place, inFrame := e.module.functions[e.Function].places[o.Variable]; inFrame {
		return place + uint64(o.Offset), nil
	}
	m := &machine{device: y.device, module: e.module}
	c := constant{bits: uint64(o.Offset), variable: o.Variable, function: o.Function}
	if c.inShared() {
		c.bits += uint64(rank) << rankShift
	}
	return m.valueOf(e, c)
}

// Memory is a stretch of memory with one owner.
type Memory struct {
	Space        trace.Space // NoSpace if a pointer is meant for none
	Origin, Size uint64      // the pointer to its start, and its bytes
	TraceAddress uint64
	Rank         int     // of its block in the cluster, if it is shared memory
	Buffer       *Buffer // if it is one
	Params       []byte  // if it is the kernel's parameters
}

// Locate returns the memory that a pointer of the entry's own code is meant for. A narrow pointer has 32 bits.
func (y *Layout) Locate(space syntax.Space, pointer uint64, narrow bool) Memory {
	e, origin := y.launch.Entry, uint64(0)
	switch window, windows := pointer&^(windowBytes-1), pointer&^(clusterWindowBytes-1); {
	case space == syntax.SpaceGeneric && (windows == sharedWindow || windows == MachineSharedWindow):
		space, origin = syntax.SpaceShared, windows
	case space == syntax.SpaceGeneric && window == localWindow:
		space, origin = syntax.SpaceLocal, window
	case space == syntax.SpaceParam && window == 0:
		space = syntax.SpaceLocal
	}
	switch space {
	case syntax.SpaceShared:
		rank := min((pointer-origin)>>rankShift, uint64(volume(y.launch.ClusterShape()))-1)
		return Memory{Space: trace.Shared, Origin: origin + rank<<rankShift, Size: uint64(e.sharedBytes(y.launch.SharedBytes)), Rank: int(rank)}
	case syntax.SpaceLocal:
		return Memory{Space: trace.Local, Origin: origin, Size: e.module.functions[e.Function].frameBytes}
	}
	switch b, origin := y.device.owner(pointer, narrow); {
	case b == nil:
		return Memory{}
	case b.space == syntax.SpaceParam:
		return Memory{Space: trace.Constant, Origin: origin, Size: uint64(len(y.params)), Params: y.params}
	case b.space == syntax.SpaceGlobal:
		return Memory{Space: trace.Global, Origin: origin, Size: uint64(len(b.Data)), TraceAddress: b.TraceAddress(), Buffer: b}
	default:
		return Memory{Space: trace.Constant, Origin: origin, Size: uint64(len(b.Data)), TraceAddress: b.TraceAddress(), Buffer: b}
	}
}

// Writable returns the buffers that a kernel could write.
func (d *Device) Writable() []*Buffer {
	return slices.DeleteFunc(slices.Concat(d.buffers, d.mapped), func(b *Buffer) bool { return b.space != syntax.SpaceGlobal })
}

// HoldsRacyValues reports whether any memory holds a value that depends on the order of threads.
func (d *Device) HoldsRacyValues() bool { return len(d.tainted) > 0 }
