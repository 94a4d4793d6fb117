package trace

import "math/bits"

// Header describes a memory access. In a stream it is followed by a Line word for each line.
type Header uint32

func newHeader(passes, conflicts, lines, collisions int) Header {
	return Header(passes | conflicts<<8 | lines<<16 | collisions<<24)
}

// Passes is the number of trips through the banks that the access needs.
func (h Header) Passes() int64 { return int64(h & 0xff) }

// Conflicts is, for shared memory, how many of the passes are due to bank conflicts.
func (h Header) Conflicts() int64 { return int64(h >> 8 & 0xff) }

// Lines is the number of cache lines touched.
func (h Header) Lines() int { return int(h >> 16 & 0xff) }

// Collisions is, for an atomic, the most lanes on one address less one.
func (h Header) Collisions() int64 { return int64(h >> 24) }

// Line is a cache line and the sectors of it that an access touches.
type Line uint32

// Number is the line's address over LineBytes; for Local it counts from the warp's own start.
func (l Line) Number() uint32 { return uint32(l >> SectorsPerLine) }

// Sectors is a bit mask.
func (l Line) Sectors() uint8 { return uint8(l & (1<<SectorsPerLine - 1)) }

func (l Line) sectorCount() int64 { return int64(bits.OnesCount8(l.Sectors())) }

// LineRange is the lines from First up to, but not including, End.
type LineRange struct{ First, End uint32 }

// Arrival is a barrier's word in a stream. Read as a Header, it has no passes and no lines.
type Arrival uint32

func newArrival(id, warps int, waits bool) Arrival {
	a := Arrival(id%Barriers<<8 | warps>>8&7<<13 | warps<<24)
	if waits {
		a |= Barriers << 8
	}
	return a
}

// ID is the barrier's number.
func (a Arrival) ID() int { return int(a >> 8 % Barriers) }

// Waits is false for a warp that arrives and goes on.
func (a Arrival) Waits() bool { return a>>8&Barriers != 0 }

// Warps is the number of arrivals that complete the barrier, or 0 for every live warp.
func (a Arrival) Warps() int { return int(a>>13&7<<8 | a>>24) }
