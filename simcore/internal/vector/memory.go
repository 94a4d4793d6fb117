package vector

import (
	"encoding/binary"
	"unsafe"
)

// Span is a place for each lane in some memory. The methods that take one panic, and touch nothing,
// if a lane's bytes are not within that memory.
type Span struct {
	data []byte // from the lane with the least offset
	*Pattern
}

// At returns the span whose lowest active lane is at an offset in some memory.
func (p *Pattern) At(memory []byte, offset uint64) Span {
	return Span{memory[offset+uint64(p.Least):], p}
}

// After returns the span that is n bytes further on.
func (s Span) After(n int64) Span { return Span{s.data[n:], s.Pattern} }

// Bytes returns the memory from the lane with the least offset on.
func (s Span) Bytes() []byte { return s.data }

// start checks that every lane has so many bytes, and returns the place of the lowest active lane.
func (s Span) start(size int64) *byte {
	_ = s.data[s.Most-s.Least+size-1]
	return &s.data[-s.Least]
}

func (s Span) lane(i int) []byte { return s.data[int64(s.Offsets[i%Lanes])-s.Least:] }

// LoadWord sets every lane of d to the 32 bits at its place. Idle lanes get any value.
func (s Span) LoadWord(d *Register) {
	d.state = varying
	switch {
	case s.Least == s.Most:
		d.SetUniform(uint64(binary.LittleEndian.Uint32(s.data)))
	case s.windowsEnd <= int64(len(s.data)):
		host.gatherWindows(&d.low, unsafe.SliceData(s.data), &s.windows)
	default:
		host.gather1(&d.low, s.start(4), &s.Offsets)
	}
}

// LoadWords fills each of 1, 2, 4 or 8 planes with the next 32 bits at each lane's place.
func (s Span) LoadWords(d []*Plane) {
	start := s.start(4 * int64(len(d)))
	switch len(d) {
	case 1:
		host.gather1(d[0], start, &s.Offsets)
	case 2:
		host.gather2(d[0], d[1], start, &s.Offsets)
	default:
		for i := 0; i < len(d); i += 4 {
			host.gather4(d[i], d[i+1], d[i+2], d[i+3], s.After(4*int64(i)).start(16), &s.Offsets)
		}
	}
}

// LoadNarrow sets the low 32 bits of each lane of d to the 1 or 2 bytes at its place, extended.
func (s Span) LoadNarrow(d *Register, size int64, signed bool) {
	low, _ := d.Overwrite()
	if size == 1 {
		for lane := range low {
			low[lane] = uint32(s.lane(lane)[0])
		}
	} else {
		host.gatherHalves(low, s.start(2), &s.Offsets)
	}
	if spare := (32 - 8*size) % 32; signed {
		for lane, value := range low {
			low[lane] = uint32(int32(value<<spare) >> spare)
		}
	}
}

// StoreWords is the reverse of LoadWords, for the active lanes. Of lanes at one place, the highest wins.
func (s Span) StoreWords(planes []*Plane) {
	start := s.start(4 * int64(len(planes)))
	switch {
	case s.Active != AllLanes:
		for lane := range Each(s.Active) {
			for i, plane := range planes {
				binary.LittleEndian.PutUint32(s.lane(lane)[4*i:], plane[lane%Lanes])
			}
		}
	case len(planes) == 1 && s.contiguous:
		host.storePlane(planes[0], start)
	case len(planes) == 4:
		host.scatter4(planes[0], planes[1], planes[2], planes[3], start, &s.Offsets)
	default:
		for i, plane := range planes {
			host.scatter1(plane, s.After(4*int64(i)).start(4), &s.Offsets)
		}
	}
}

// StoreNarrow stores the low 1 or 2 bytes of each active lane.
func (s Span) StoreNarrow(plane *Plane, size int64) {
	for lane := range Each(s.Active) {
		if size == 1 {
			s.lane(lane)[0] = byte(plane[lane%Lanes])
		} else {
			binary.LittleEndian.PutUint16(s.lane(lane), uint16(plane[lane%Lanes]))
		}
	}
}

// LoadRows fills d with an 8×8 matrix of 16-bit elements. Its rows are at the places of eight
// lanes, from the given one.
func (s Span) LoadRows(d *Register, firstLane int, transposed bool) {
	low, _ := d.Overwrite()
	if host.loadRows(low, s.start(16), (*[8]int32)(s.Offsets[firstLane:])); transposed {
		host.transposeHalves(low, low)
	}
}

// LoadTile is LoadRows for rows that start pitch bytes apart in data.
func (u *Unit) LoadTile(d *Register, data []byte, pitch int, transposed bool) {
	_ = data[7*pitch+15]
	for i := range u.rows {
		u.rows[i] = int32(i * pitch)
	}
	low, _ := d.Overwrite()
	if host.loadRows(low, &data[0], &u.rows); transposed {
		host.transposeHalves(low, low)
	}
}

// Transpose sets d to the transpose of the 8×8 matrix of 16-bit elements in s.
func (u *Unit) Transpose(d, s *Register) {
	source, _ := u.Planes(s)
	low, _ := d.Overwrite()
	host.transposeHalves(low, source)
}
