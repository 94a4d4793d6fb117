package trace

import "math/bits"

// Sharing describes how the blocks of a grid share the data of an access, from
// which the model tells what the other SMs have already fetched. Reach and Warm
// are stack distances: distinct lines that the whole chip touched in between.
// Values are rounded to a few bits, which keeps the table small.
type Sharing struct {
	Blocks int32 // blocks of this launch that touch each sector
	Gap    int32 // mean distance in the grid from one of them to the next
	Lead   int32 // distance in the grid back to the first of them
	Reach  int32 // mean stack distance from one of them to the next
	Warm   int32 // stack distance back to an earlier launch's use, or 0 if there is none
}

// lineUse gathers one launch's use of a line.
type lineUse struct {
	reach          int64
	launch         int32 // counted from 1
	position       int32 // of the latest visit in the stack
	first, last    int32 // blocks
	visits         int32
	sectorVisits   int32
	warm           int32
	union, current uint8 // sectors touched by any block, and by the last
}

// findSharing fills in the sharing index of every access that has one.
func (t *Trace) findSharing() {
	blocks := 0
	for i := range t.Launches {
		if !t.Launches[i].PerSM {
			blocks += len(t.Launches[i].Blocks)
		}
	}
	if blocks < 2 {
		return
	}
	uses := make([]lineUse, t.Lines)
	stack := reuseStack{0}
	indices := map[Sharing]uint32{{}: 0}
	for i := range t.Launches {
		l := &t.Launches[i]
		if l.PerSM {
			continue
		}
		t.eachShareable(l, func(block int32, _ *uint32, lines []uint32) {
			for _, word := range lines {
				uses[Line(word).Number()].visit(int32(i+1), block, Line(word).Sectors(), &stack)
			}
		})
		t.eachShareable(l, func(block int32, index *uint32, lines []uint32) {
			// The middle line speaks for the access: those at its ends may be a neighbour's.
			sharing := uses[Line(lines[len(lines)/2]).Number()].sharing(block, int32(l.Stride))
			known, ok := indices[sharing]
			if !ok {
				known = uint32(len(t.Sharing))
				indices[sharing] = known
				t.Sharing = append(t.Sharing, sharing)
			}
			*index = known
		})
	}
}

// eachShareable visits, in block order, the accesses that have a sharing index.
func (t *Trace) eachShareable(l *Launch, visit func(block int32, index *uint32, lines []uint32)) {
	for w, warp := range l.Warps {
		stream := t.Stream[warp.Stream:]
		for _, index := range t.Paths[warp.Path:] {
			class := t.Ops[index].Class
			if class == End {
				break
			}
			if class == Barrier {
				stream = stream[1:]
			}
			if !class.accessesMemory() {
				continue
			}
			header, size := ReadHeader(stream[0])
			if header.Shared() {
				visit(int32(w/l.WarpsPerBlock), &stream[1], stream[size:][:header.Lines()])
			}
			stream = stream[int(size)+header.Lines():]
		}
	}
}

func (u *lineUse) visit(launch, block int32, sectors uint8, stack *reuseStack) {
	if u.launch != launch || u.last != block {
		distance, position := stack.move(u.position)
		if u.launch != launch {
			*u = lineUse{launch: launch, first: block, warm: distance}
		} else {
			u.reach += int64(distance)
		}
		u.position, u.last, u.current = position, block, 0
		u.visits++
	}
	u.sectorVisits += int32(bits.OnesCount8(sectors &^ u.current))
	u.current |= sectors
	u.union |= sectors
}

// sharing sums the use up for one block. Where only every stride-th block was
// recorded, those in between are taken to behave like the recorded ones.
func (u *lineUse) sharing(block, stride int32) Sharing {
	s := Sharing{Warm: coarse(int64(u.warm) * int64(stride))}
	sectors := int32(bits.OnesCount8(u.union))
	if blocks := (u.sectorVisits + sectors/2) / sectors; blocks > 1 {
		s.Blocks = coarse(int64(blocks) * int64(stride))
		s.Gap = coarse(int64((u.last - u.first) / (blocks - 1)))
		s.Lead = coarse(int64(block-u.first) * int64(stride))
		s.Reach = coarse(u.reach / int64(u.visits-1))
	}
	return s
}

// coarse rounds n to its five leading bits.
func coarse(n int64) int32 {
	n = min(n, 1<<30)
	dropped := max(bits.Len64(uint64(n))-5, 0)
	return int32((n + 1<<dropped/2) >> dropped << dropped)
}

// reuseStack is a Fenwick tree over visits in time order, counted from 1, with
// a one at each line's latest visit.
type reuseStack []int32

// move visits again the line last seen at position, or a new one if that is 0.
// It returns the distinct lines visited since, itself included, and its new position.
func (s *reuseStack) move(position int32) (distance, next int32) {
	tree := *s
	next = int32(len(tree))
	if position != 0 {
		distance = s.sum(next-1) - s.sum(position-1)
		for i := position; i < next; i += i & -i {
			tree[i]--
		}
	}
	covered := int32(1)
	for i := next - 1; i > next&(next-1); i &= i - 1 {
		covered += tree[i]
	}
	*s = append(*s, covered)
	return distance, next
}

func (s *reuseStack) sum(through int32) int32 {
	var total int32
	for i := through; i > 0; i &= i - 1 {
		total += (*s)[i]
	}
	return total
}
