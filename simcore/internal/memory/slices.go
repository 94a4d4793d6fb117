package memory

// atomicLines is the number of lines whose atomics can be served side by side.
// Lines are interleaved over them.
const atomicLines = 4096

// sliceArray is the data paths of L2: slices that each have an equal part of its
// bandwidth, and the lines that atomics are working on.
type sliceArray struct {
	slices                []server
	places                places // the number of them
	readTicks, writeTicks int64  // a sector's time in a slice
	slack                 int64  // as in dram
	atomics               []server
	// busiestLine is the most ticks for which atomics have held one line.
	busiestLine int64
}

// reset makes the array 1/share of the chip's: fewer slices, rather than slower ones.
func (a *sliceArray) reset(p *Params, share int) {
	a.slices = zeroed(a.slices, part(p.L2Slices, share))
	a.places, a.slack = placesOf(len(a.slices)), 0
	a.setShare(p, float64(share))
	a.atomics, a.busiestLine = a.atomics[:0], 0
}

// part returns the nearest whole number to n/share, and at least 1.
func part(n, share int) int { return max((n+share/2)/share, 1) }

func (a *sliceArray) setShare(p *Params, share float64) {
	inSlice := func(ticks int64) int64 { return int64(float64(ticks*int64(len(a.slices))) * share) }
	a.readTicks, a.writeTicks = inSlice(p.L2Ticks), inSlice(p.L2WriteTicks)
}

// pass moves sectors through a slice, each in so many ticks, and returns the cycle at which the last starts.
func (a *sliceArray) pass(slice uint32, sectors, ticks, at int64) int64 {
	return max((a.slices[slice].reserve(at<<tickBits-a.slack, sectors*ticks)+(sectors-1)*ticks)>>tickBits, at)
}

// holdLine holds a line for some ticks, and returns the cycle at which that starts.
func (a *sliceArray) holdLine(line uint32, ticks, at int64) int64 {
	if len(a.atomics) == 0 { // most kernels never need the table
		a.atomics = zeroed(a.atomics, atomicLines)
	}
	place, _ := placesOf(atomicLines).interleave(line)
	s := &a.atomics[place]
	start := s.reserve(at<<tickBits, ticks)
	a.busiestLine = max(a.busiestLine, s.busy)
	return start >> tickBits
}

// busiestSlice returns the most ticks for which one slice has been held.
func (a *sliceArray) busiestSlice() (ticks int64) {
	for _, s := range a.slices {
		ticks = max(ticks, s.busy)
	}
	return ticks
}
