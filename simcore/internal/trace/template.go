package trace

// Template stands for all blocks of a launch that differ only in where their accesses lie.
//
// Each warp is a list of pieces, and a piece runs a number of trips: one, unless it is a steady
// loop. The stream holds a piece's words once, as they are in the first trip of the block at
// Origin. In any other trip or block, the lines of each access are further on by what its [Motion] says.
type Template struct {
	Origin   [3]int
	Formulas []Formula // of the variables that motions name
	Warps    [][]Piece
	Loops    []Loop
}

// Piece is a stretch of a warp's instructions.
type Piece struct {
	// Paths holds where the path of each trip starts. All have the same instructions, but a result's
	// scoreboard slot may differ from trip to trip. After the last, trips start again from Paths[Cycle].
	Paths  []uint32
	Cycle  int
	Length uint32 // of each path

	Sites         uint32   // where those of the first trip start in Trace.Sites
	Motions       []Motion // one for each site
	Stream, Words uint32   // where its words start in Trace.Stream, and how many there are

	Async bool // it has an instruction of which Class.IsAsync holds
	Trips int
	Loop  int // its place in Template.Loops, counted from 1, or 0 if it cannot be cut short
}

// Motion says how many lines further on an access lies in another block or trip.
type Motion struct {
	Offset Variable // for the block; One stands for none
	Step   int32    // for each trip
}

func (p *Piece) path(trip int) uint32 {
	if trip >= len(p.Paths) {
		trip = p.Cycle + (trip-p.Cycle)%(len(p.Paths)-p.Cycle)
	}
	return p.Paths[trip]
}

// trips returns how many of a piece's trips run when loop i ends after keep[i] trips. Every warp
// loses the same number, so that their barriers still match.
func (t *Template) trips(p *Piece, keep []int) int {
	if p.Loop == 0 || p.Loop > len(keep) {
		return p.Trips
	}
	return p.Trips - max(t.Loops[p.Loop-1].Trips-max(keep[p.Loop-1], 1), 0)
}

// offsets appends, by variable, the lines by which the block at a position moves its accesses.
func (t *Template) offsets(variables []int64, position [3]int) []int64 {
	variables = AppendAxes(variables, position, t.Origin)
	for i := range t.Formulas {
		variables = append(variables, t.Formulas[i].Value(variables))
	}
	variables[One] = 0
	return variables
}

// shift returns what to add to a Line word in some trip.
func (m Motion) shift(offsets []int64, trip int) uint32 {
	return uint32(offsets[m.Offset]+int64(trip)*int64(m.Step)) << SectorsPerLine
}

func (t *Template) bytes() int64 {
	total := sizeOf(t.Formulas) + sizeOf(t.Warps) + sizeOf(t.Loops)
	for _, f := range t.Formulas {
		total += sizeOf(f.Terms)
	}
	for _, pieces := range t.Warps {
		total += sizeOf(pieces)
		for i := range pieces {
			total += sizeOf(pieces[i].Paths) + sizeOf(pieces[i].Motions)
		}
	}
	return total
}

// template returns the template of a block, or nil if the launch has each block's own record.
func (l *Launch) template(index int) *Template {
	if l.Templates == nil {
		return nil
	}
	return &l.Templates[l.Blocks[index].Template]
}
