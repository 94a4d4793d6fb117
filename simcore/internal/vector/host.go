package vector

// routines is all the code that has a version for the host's vector instructions. Pointers to
// bytes are not checked: the caller has made sure that every lane's place is within one slice.
type routines struct {
	// These have the addresses of generated code, for callKernel and runSteps. There may be none.
	kernels  map[string]uintptr
	accesses map[accessKind]uintptr

	// lookUp takes a truth table with a word of zeros or ones for each row.
	lookUp func(d, a, b, c *Register, table *[8]uint32)

	// broadcast and expand set both planes to a value, or to a base plus offsets.
	broadcast func(d *Register, value uint64)
	expand    func(d *Register, base uint64, o *offsets)
	// read and write convert between planes and whole lanes.
	read  func(into *[Lanes]uint64, r *Register, significant uint64)
	write func(d *Register, values *[Lanes]uint64)
	// blend copies the lanes of the mask.
	blend func(d, s *Plane, mask uint32)
	// truths returns the lowest bit of each lane.
	truths func(p *Plane) uint32
	// subtract sets the offsets from a base, zero outside the mask, and returns their hash.
	subtract func(o *offsets, p *Plane, base, mask uint32) uint32
	// agree reports whether all lanes of the mask hold the value.
	agree func(p *Plane, value, mask uint32) bool

	// shuffleSources leaves ShuffleMode.Source's two results in the two planes of d.
	shuffleSources [4]func(d, distance, limit *Register)
	// permute gives each lane of d the value of the lane of s that it names.
	permute func(d, s, lanes *Plane)

	// gatherHalves loads 16 bits at base plus each lane's offset.
	gatherHalves func(d *Plane, base *byte, o *offsets)
	// These load or store 1, 2 or 4 words at base plus each lane's offset.
	gather1  func(d *Plane, base *byte, o *offsets)
	gather2  func(d0, d1 *Plane, base *byte, o *offsets)
	gather4  func(d0, d1, d2, d3 *Plane, base *byte, o *offsets)
	scatter1 func(s *Plane, base *byte, o *offsets)
	scatter4 func(s0, s1, s2, s3 *Plane, base *byte, o *offsets)
	// gatherWindows and storePlane are gather1 and scatter1 for lanes that lie close together.
	gatherWindows func(d *Plane, base *byte, w *windows)
	storePlane    func(s *Plane, base *byte)

	// loadRows loads 16 bytes at each of eight offsets.
	loadRows func(d *Plane, base *byte, rows *[8]int32)
	// transposeHalves transposes an 8×8 matrix of 16-bit elements.
	transposeHalves func(d, s *Plane)
	// widen, by Element, converts a register's tile into the columns of t from k.
	widen [U8 + 1]func(t *tile, k int, s *Plane)
	// transposeTile rearranges the first depth columns of a tile.
	transposeTile func(c *columns, t *tile, depth int)
	// These compute one 8×8 tile of a MatrixProduct.
	multiplyFloats, multiplyIntegers func(d0, d1, c0, c1 *Plane, a *tile, b *columns, depth int)
}

// host is the quickest routines that this processor can run.
var host = detectHost()
