package vector

// ShuffleMode is how a lane chooses the one whose value it reads.
type ShuffleMode uint8

// The modes.
const (
	Up ShuffleMode = iota
	Down
	Butterfly
	Indexed
)

// Source returns the lane to read, which is the lane itself if its choice is out of range.
// Bits 0 to 4 of limit bound the range, and bits 8 to 12 cut the warp into segments.
func (m ShuffleMode) Source(lane int, distance, limit uint32) (from int, inRange bool) {
	by, segment := int(distance%Lanes), int(limit>>8%Lanes)
	from, edge := lane&segment|by&^segment, lane&segment|int(limit%Lanes)&^segment
	switch m {
	case Up:
		from = lane - by
	case Down:
		from = lane + by
	case Butterfly:
		from = lane ^ by
	}
	if m == Up && from < edge || m != Up && from > edge {
		return lane, false
	}
	return from, true
}

// Shuffle sets each lane of d to the 32 bits of s in its source lane. The register inRange
// receives 1 for the lanes whose choice was in range, and 0 for the others.
func (u *Unit) Shuffle(mode ShuffleMode, d, inRange, s, distance, limit *Register) {
	u.Planes(distance)
	u.Planes(limit)
	source, _ := u.Planes(s)
	lanes, flags := u.result.Overwrite()
	host.shuffleSources[mode](&u.result, distance, limit)
	low, _ := d.Overwrite()
	host.permute(low, source, lanes)
	low, _ = inRange.Overwrite()
	*low = *flags
}
