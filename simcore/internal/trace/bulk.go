package trace

import "iter"

// Copy is one request to the copy engine. Its instruction's class gives the direction.
type Copy struct {
	// Box is the global memory that it reads or writes, without what is out of bounds.
	// It is empty for BulkToPeer.
	Box Box
	// Bytes is what it reads or writes of a block's shared memory, and what it completes on an mbarrier.
	Bytes uint32
	// MBarrier is the offset of that mbarrier in each block that receives the data.
	MBarrier uint32
	// Ranks has a bit for each block of the cluster that receives it. With none, that is the warp's own.
	Ranks uint16
	// Mapped says that a tensor map describes it, which the engine has to read.
	Mapped bool
}

// Box is rows of contiguous bytes, laid out along up to four further axes.
type Box struct {
	Address  uint64
	RowBytes uint32             // below 2^24; with 0 the box is empty
	Axes     [maxBoxAxes]Extent // the innermost first; those with a Count below 2 are ignored
}

// Extent is an axis of a box.
type Extent struct {
	Count  uint32
	Stride uint64 // in bytes, a multiple of StrideUnit
}

// StrideUnit is what all strides of a box are multiples of.
const StrideUnit = 16

const maxBoxAxes = 4

// The words of a copy. A count and a stride follow for each axis.
const (
	copyOrigin   = iota // the first line, as in a Line, with the number of axes in place of sectors
	copyRow             // RowBytes, and above it the first byte's place in its line
	copyBytes           // Bytes
	copyMBarrier        // MBarrier
	copyRanks           // Ranks, and above it Mapped
	copyWords

	rowBits  = 24
	rankBits = 16
)

// Bulk records an instruction of a class from BulkLoad to BulkToPeer, with the copies of its lanes.
func (l *Log) Bulk(inst int, active uint64, copies ...Copy) {
	space := Global
	if l.launch.kernel.source[inst].Class == BulkToPeer {
		space = Cluster
	}
	r := l.beginRecord(inst, active, space)
	for i := range copies {
		var storage [copyWords + 2*maxBoxAxes]uint32
		r.add(copies[i].encode(storage[:0])...)
	}
}

func (c *Copy) encode(words []uint32) []uint32 {
	ranks := uint32(c.Ranks)
	if c.Mapped {
		ranks |= 1 << rankBits
	}
	words = append(words, lineWordOf(c.Box.Address), c.Box.RowBytes%(1<<rowBits)|uint32(c.Box.Address%LineBytes)<<rowBits, c.Bytes, c.MBarrier, ranks)
	for _, axis := range c.Box.Axes {
		if axis.Count > 1 {
			words[copyOrigin]++
			words = append(words, axis.Count, uint32(axis.Stride/StrideUnit))
		}
	}
	return words
}

// copyLength returns the number of words of the copy that starts a list.
func copyLength(words []uint32) int { return copyWords + 2*int(Line(words[copyOrigin]).Sectors()) }

// Copies decodes the words that follow the header of a bulk copy.
func Copies(words []uint32) iter.Seq[Copy] {
	return func(yield func(Copy) bool) {
		for ; len(words) > 0; words = words[copyLength(words):] {
			c := Copy{Bytes: words[copyBytes], MBarrier: words[copyMBarrier], Ranks: uint16(words[copyRanks]), Mapped: words[copyRanks]>>rankBits != 0}
			c.Box.Address = uint64(Line(words[copyOrigin]).Number())*LineBytes + uint64(words[copyRow]>>rowBits)
			c.Box.RowBytes = words[copyRow] % (1 << rowBits)
			for i := range int(Line(words[copyOrigin]).Sectors()) {
				c.Box.Axes[i] = Extent{words[copyWords+2*i], uint64(words[copyWords+2*i+1]) * StrideUnit}
			}
			if !yield(c) {
				return
			}
		}
	}
}

// moveCopies is moveLines for the words of a bulk copy.
func moveCopies(words []uint32, shift uint32) {
	for ; len(words) > 0; words = words[copyLength(words):] {
		words[copyOrigin] += shift
	}
}

// AppendLines appends a Line word for each line of each row.
func (b *Box) AppendLines(lines []uint32) []uint32 {
	if b.RowBytes == 0 {
		return lines
	}
	var index [maxBoxAxes]uint32
	for row, more := b.Address, true; more; {
		for first, end := row, row+uint64(b.RowBytes); first < end; {
			last := min(end-1, first|(LineBytes-1))
			lines = append(lines, lineWordOf(first)|(2<<(last%LineBytes/SectorBytes)-1<<(first%LineBytes/SectorBytes)))
			first = last + 1
		}
		more = false
		for axis := range maxBoxAxes {
			if index[axis]++; index[axis] < b.Axes[axis].Count {
				row, more = row+b.Axes[axis].Stride, true
				break
			}
			row, index[axis] = row-uint64(index[axis]-1)*b.Axes[axis].Stride, 0
		}
	}
	return lines
}

// sectors returns the number of sectors that AppendLines lists.
func (b *Box) sectors() (count int64) {
	if b.RowBytes == 0 {
		return 0
	}
	// A row starts in one of two places in its sector, relative to the first row.
	rows := [SectorBytes / StrideUnit]int64{1, 0}
	for _, axis := range b.Axes {
		n := int64(max(axis.Count, 1))
		odd := n / 2 * int64(axis.Stride/StrideUnit%2)
		rows[0], rows[1] = rows[0]*(n-odd)+rows[1]*odd, rows[1]*(n-odd)+rows[0]*odd
	}
	for i, n := range rows {
		first := (b.Address + uint64(i)*StrideUnit) % SectorBytes
		count += n * int64((first+uint64(b.RowBytes)+SectorBytes-1)/SectorBytes)
	}
	return count
}

// SharedPasses returns the trips through shared memory's banks that so many contiguous bytes take.
func (s Shape) SharedPasses(bytes uint32) int64 {
	each := int64(s.SharedBanks) * wordBytes
	return (int64(bytes) + each - 1) / each
}
