package vector

import (
	"math"
	"math/bits"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

type offsets = [Lanes]int32

// Pattern is the distance of each active lane's value from that of the lowest active lane.
//
// A kernel's indices and addresses follow a handful of patterns, whatever their values: lane times
// four, two rows of sixteen, and so on. All that an access needs to know of its lanes is worked
// out once for each pattern. That is its bounds and alignment here, and its cache lines and bank
// conflicts in the embedded trace.Pattern. Idle lanes have an offset of zero.
type Pattern struct {
	trace.Pattern
	Least, Most int64  // of the offsets
	Union       uint64 // the offsets' bitwise or, which tells their alignment

	form         form // varying unless the pattern is kept and has all lanes
	contiguous   bool // lane i is at 4*i
	windows      windows
	windowsEnd   int64 // bytes from the least offset to the end of the last window; noWindows if there are none
	stretches    []Stretch
	stretchesFor uint64 // the size of a lane's bytes
	next         *Pattern
}

// Stretch is active lanes that follow each other, and whose bytes do too.
type Stretch struct{ First, Lanes uint64 }

// Stretches cuts the active lanes into stretches, for accesses of a size.
func (p *Pattern) Stretches(size uint64) []Stretch {
	if p.stretchesFor == size {
		return p.stretches
	}
	p.stretches, p.stretchesFor = p.stretches[:0], size
	for lane := range Each(p.Active) {
		if lane > 0 && p.Active>>(lane-1)&1 != 0 && int64(p.Offsets[lane])-int64(p.Offsets[lane-1]) == int64(size) {
			p.stretches[len(p.stretches)-1].Lanes++
		} else {
			p.stretches = append(p.stretches, Stretch{uint64(lane), 1})
		}
	}
	return p.stretches
}

// windows describes a load of words in which each group of eight lanes reads within 32 bytes.
type windows struct {
	word  Plane    // by lane, which word of its group's window
	start [4]int32 // by group, in bytes from the least offset
}

const noWindows = math.MaxInt64

// maxPatterns bounds a unit's memory for a kernel whose addresses come from data.
const maxPatterns = 1 << 12

// patternTable holds the patterns that have been met more than once.
type patternTable struct {
	patterns     []*Pattern // by form; only those with all lanes
	kept         int
	buckets      [maxPatterns]*Pattern
	metOnce      [maxPatterns]uint32 // hashes
	transient    Pattern
	strided      [33]*Pattern
	combinations [256]combination
}

// Full reports whether the unit can keep no more patterns, and so has become slower.
func (u *Unit) Full() bool { return u.kept >= maxPatterns }

// Reset forgets all patterns. Registers that are not uniform must be set anew before they are used.
func (u *Unit) Reset() {
	u.patternTable = patternTable{patterns: []*Pattern{varying: nil}}
	u.find(new(Plane), AllLanes, true)
}

// Recognise finds the pattern of a register, so that arithmetic on it becomes scalar. The values
// must be below 2^31.
func (u *Unit) Recognise(r *Register) {
	low, _ := u.Planes(r)
	r.base, r.state = uint64(low[0]), u.find(low, AllLanes, true).form
}

// Strided returns the pattern in which lane i is at i times a size of up to 32 bytes.
func (u *Unit) Strided(size uint64) *Pattern {
	if p := u.strided[size]; p != nil && !p.Transient {
		return p
	}
	var values Plane
	for lane := range values {
		values[lane] = uint32(lane) * uint32(size)
	}
	u.strided[size] = u.find(&values, AllLanes, true)
	return u.strided[size]
}

// Addresses returns the value of the lowest active lane of r, and the pattern of the active lanes.
// If wide is false, only the low 32 bits count. The pattern is nil if the lanes are too far apart
// for one, and is otherwise valid until the next use of the unit.
func (u *Unit) Addresses(r *Register, active uint32, wide bool) (uint64, *Pattern) {
	if r.form() != varying && active == AllLanes {
		return r.base, u.patterns[r.form()]
	}
	return u.findAddresses(r, active, wide)
}

func (u *Unit) findAddresses(r *Register, active uint32, wide bool) (uint64, *Pattern) {
	low, high := u.Planes(r)
	first := bits.TrailingZeros32(active) % Lanes
	if wide && !host.agree(high, high[first], active) {
		return 0, nil
	}
	p := u.find(low, active, false)
	if start := int64(low[first]); start+p.Least < 0 || start+p.Most > math.MaxUint32 {
		return 0, nil
	}
	if p.form != varying {
		r.base, r.state = r.lane(0), p.form
	}
	return r.lane(first), p
}

// find returns the pattern of some lanes. One that is new is kept only if the caller insists or
// it has been met before, since addresses that come from data seldom repeat.
func (u *Unit) find(values *Plane, active uint32, insist bool) *Pattern {
	p := &u.transient
	hash := host.subtract(&p.Offsets, values, values[bits.TrailingZeros32(active)%Lanes], active) + active
	bucket := hash * 0x9e3779b1 >> 20 % maxPatterns
	for known := u.buckets[bucket]; known != nil; known = known.next {
		if known.Active == active && known.Offsets == p.Offsets {
			return known
		}
	}
	p.Active, p.Transient, p.windowsEnd, p.stretchesFor = active, true, noWindows, 0
	p.measure()
	if u.Full() || !insist && u.metOnce[bucket] != hash {
		u.metOnce[bucket] = hash
		return p
	}

	kept := new(*p)
	kept.Transient, kept.next, u.buckets[bucket] = false, u.buckets[bucket], kept
	kept.stretches = nil
	kept.plan()
	if u.kept++; active == AllLanes {
		kept.form = form(len(u.patterns))
		u.patterns = append(u.patterns, kept)
	}
	return kept
}

func (p *Pattern) measure() {
	var least, most, union int32
	for _, offset := range &p.Offsets {
		least, most, union = min(least, offset), max(most, offset), union|offset
	}
	p.Least, p.Most, p.Union = int64(least), int64(most), uint64(union)
}

// plan finds the quickest ways to load and store a word for each lane.
func (p *Pattern) plan() {
	const groupLanes, wordBytes, windowBytes = 8, 4, 32
	p.contiguous = true
	for lane, offset := range &p.Offsets {
		p.contiguous = p.contiguous && offset == int32(lane*wordBytes)
	}
	end := int64(windowBytes)
	for group := range p.windows.start {
		lanes := p.Active & ((1<<groupLanes - 1) << (group * groupLanes))
		start := p.Offsets[bits.TrailingZeros32(lanes)%Lanes]
		for lane := range Each(lanes) {
			start = min(start, p.Offsets[lane])
		}
		for lane := range Each(lanes) {
			distance := int64(p.Offsets[lane]) - int64(start)
			if distance >= windowBytes || distance%wordBytes != 0 {
				return
			}
			p.windows.word[lane] = uint32(distance / wordBytes)
		}
		distance := int64(start) - p.Least
		if distance > math.MaxInt32 {
			return
		}
		p.windows.start[group], end = int32(distance), max(end, distance+windowBytes)
	}
	p.windowsEnd = end
}
