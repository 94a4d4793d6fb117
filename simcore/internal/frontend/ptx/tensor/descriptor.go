package tensor

import "github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"

// tileRows is the height of a tile, which NVIDIA calls a core matrix. Each of its rows is one chunk.
const tileRows = 8

// sharedMatrix is a factor of wgmma in shared memory. Like a [Fragment] it is seen as rows that run along K.
// Each row has two chunks, so the matrix is two tiles wide.
type sharedMatrix struct {
	start, leading, stride uint32 // the last two are the descriptor's byte offsets
	firstLine              uint32 // its base offset
	swizzle                tma.Swizzle
	transposed             bool // in memory, a tile's rows run along M or N
}

var descriptorSwizzles = [4]tma.Swizzle{tma.NoSwizzle, tma.Swizzle128, tma.Swizzle64, tma.Swizzle32}

func readDescriptor(descriptor uint64, transposed bool) sharedMatrix {
	bytes := func(shift int) uint32 { return uint32(descriptor>>shift) & (1<<14 - 1) * tma.ChunkBytes }
	return sharedMatrix{
		start: bytes(0), leading: bytes(16), stride: bytes(32), firstLine: uint32(descriptor>>49) & 7,
		swizzle: descriptorSwizzles[descriptor>>62], transposed: transposed,
	}
}

// tileStart returns the offset, before any swizzle, of the tile that is so many down and across.
func (m *sharedMatrix) tileStart(down, across uint32) uint32 {
	switch {
	case m.swizzle == tma.NoSwizzle:
		return m.start + down*m.stride + across*m.leading
	case m.transposed:
		side := m.swizzle.Bytes() / tma.ChunkBytes // tiles that lie side by side
		return m.start + down%side*tma.ChunkBytes + down/side*m.leading + across*m.stride
	}
	return m.start + down*m.stride + across*tma.ChunkBytes
}

// tile sets the offsets of a tile's rows.
func (m *sharedMatrix) tile(rows *[tileRows]int32, down, across uint32) {
	offset := m.tileStart(down, across)
	for i := range rows {
		rows[i] = int32(m.swizzle.Apply(offset, m.firstLine))
		offset += m.swizzle.Bytes()
	}
}

// end returns the offset after the last byte of a matrix that is so many tiles high.
func (m *sharedMatrix) end(tiles uint32) uint32 {
	last := m.tileStart(tiles-1, 1)
	if side := m.swizzle.Bytes() / tma.ChunkBytes; tiles > side { // with a small leading offset, a fuller set of tiles reaches further
		last = max(last, m.tileStart((tiles-1)/side*side-1, 1))
	}
	return (last + (tileRows-1)*m.swizzle.Bytes()) | (m.swizzle.Bytes() - 1) + 1
}
