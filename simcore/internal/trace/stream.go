package trace

// Header describes a memory access. In a stream it is followed by an index into
// Trace.Sharing if Shared is set, and then by a Line word for each line. The
// commonest access, one line in a pass or two, is its Line word alone, with flags.
type Header uint32

const (
	briefFlag  Header = 1 << 31
	sharedFlag Header = 1 << 30 // of a full header
	secondPass Header = 1 << 30 // of a brief access

	maxLines = 1 << (30 - SectorsPerLine)
)

// ReadHeader decodes the first word of an access, and returns how many words precede its lines.
func ReadHeader(word uint32) (h Header, size uint32) {
	if h = Header(word); h&briefFlag != 0 {
		return newHeader(1+int(h&secondPass/secondPass), 0, 1, 0), 0
	}
	return h, 1 + uint32(h/sharedFlag)
}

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
func (h Header) Collisions() int64 { return int64(h >> 24 & 0x3f) }

// Shared reports whether a sharing index follows.
func (h Header) Shared() bool { return h&sharedFlag != 0 }

// Line is a cache line and the sectors of it that an access touches.
type Line uint32

// Number is the line's dense number; for Local it counts from the warp's own start.
func (l Line) Number() uint32 { return uint32(l>>SectorsPerLine) % maxLines }

// Sectors is a bit mask.
func (l Line) Sectors() uint8 { return uint8(l & (1<<SectorsPerLine - 1)) }

// Arrival is a barrier's word in a stream.
type Arrival uint32

// ID is the barrier's number.
func (a Arrival) ID() int { return int(a % Barriers) }

// Waits is false for a warp that arrives and goes on.
func (a Arrival) Waits() bool { return a&Barriers != 0 }

// Warps is the number of arrivals that complete the barrier, or 0 for every live warp.
func (a Arrival) Warps() int { return int(a / (2 * Barriers)) }
