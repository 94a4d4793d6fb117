package tma

// Swizzle is a way to permute the chunks of shared memory, so that those of a column lie in different banks.
type Swizzle uint8

// The swizzles, by the bytes within which chunks change places.
const (
	NoSwizzle Swizzle = iota
	Swizzle32
	Swizzle64
	Swizzle128
)

// lineBytes is the stretch of shared memory whose chunks are all permuted alike.
const lineBytes = 128

// Bytes returns the width of a swizzled row, or of one chunk if there is no swizzle.
func (s Swizzle) Bytes() uint32 { return ChunkBytes << s }

// Apply returns where the byte at an offset in shared memory really lies. The permutation depends on the
// offset alone, not on where a tile starts, and repeats from the line numbered firstLine.
func (s Swizzle) Apply(offset, firstLine uint32) uint32 {
	return offset ^ (offset/lineBytes-firstLine)&(1<<s-1)*ChunkBytes
}
