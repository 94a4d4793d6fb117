package trace

import (
	"cmp"
	"slices"
)

// The most lines that are marked for a launch's loads and stores, lest counting them take longer
// than making the trace did.
const (
	mostLoadMarks  = 1 << 26
	mostStoreMarks = 1 << 29
)

// measureFootprints sets Lines, and ReadSectors of every launch.
func (t *Trace) measureFootprints() {
	var written SectorSet
	writesKnown, lastNew := true, 0 // the latest launch that may have written new sectors
	measured := map[int]int{}       // by Repeats, the latest launch with those blocks
	for i := range t.Launches {
		l := &t.Launches[i]
		earlier, repeats := measured[l.Repeats]
		if measured[cmp.Or(l.Repeats, i+1)] = i; repeats && earlier >= lastNew {
			l.ReadSectors = t.Launches[earlier].ReadSectors
			continue
		}
		f := t.Footprint(l)
		if !repeats {
			writesKnown, lastNew = f.Mark(&written, Stores, nil, mostStoreMarks) && writesKnown, i
			t.Lines = max(t.Lines, f.end())
		}
		if writesKnown {
			var read SectorSet
			f.Mark(&read, Loads, nil, mostLoadMarks)
			l.ReadSectors = read.CountOutside(&written)
		}
	}
}

// Use is what an access does with its lines.
type Use uint8

// The uses. An atomic counts as a store.
const (
	Loads Use = iota // of global and texture memory
	Stores
	Constants
	uses
)

func (op *Op) use() Use {
	switch {
	case op.Space == Constant:
		return Constants
	case op.Class == Store || op.Class == Atomic || op.Class == BulkStore || op.Class == BulkReduce:
		return Stores
	}
	return Loads
}

// Footprint tells which lines the blocks of a launch touch, without reading the blocks.
type Footprint struct {
	trace   *Trace
	launch  *Launch
	groups  [][uses][]lineGroup // by template
	plain   [1]lineGroup        // of the latest block without one
	offsets []int64
	sites   siteReader
}

// lineGroup is the lines of a template that one variable moves.
type lineGroup struct {
	offset Variable
	runs   []lineRun
	marks  int64 // lines in all runs
	last   int64 // the highest of them, in the template's origin
}

// lineRun is a line and where each later trip moves it.
type lineRun struct {
	first Line
	step  int32
	trips int
}

// Footprint returns the footprint of one of the trace's launches.
func (t *Trace) Footprint(l *Launch) *Footprint {
	f := &Footprint{trace: t, launch: l, groups: make([][uses][]lineGroup, len(l.Templates))}
	for i := range l.Templates {
		f.groups[i] = t.groupLines(&l.Templates[i])
	}
	return f
}

func (t *Trace) groupLines(template *Template) (groups [uses][]lineGroup) {
	type groupKey struct {
		Use
		Variable
	}
	places := map[groupKey]int{}
	var sites siteReader
	for _, pieces := range template.Warps {
		for _, p := range pieces {
			sites.each(t, p.Sites, p.Stream, func(k int, site Site, _ Header, lines []uint32) {
				motion, use := p.Motions[k], t.Ops[site.Op].use()
				place, known := places[groupKey{use, motion.Offset}]
				if !known {
					place, groups[use] = len(groups[use]), append(groups[use], lineGroup{offset: motion.Offset})
					places[groupKey{use, motion.Offset}] = place
				}
				run := lineRun{step: motion.Step, trips: p.Trips}
				if run.step == 0 || run.trips == 1 {
					run.step, run.trips = 0, 1
				}
				for _, line := range lines {
					run.first = Line(line)
					groups[use][place].runs = append(groups[use][place].runs, run)
				}
			})
		}
	}
	for _, list := range groups {
		for i := range list {
			list[i].merge()
		}
	}
	return groups
}

// merge makes one of the runs that differ only in their sectors, and totals the group.
func (g *lineGroup) merge() {
	order := func(a, b lineRun) int {
		return cmp.Or(cmp.Compare(a.first.Number(), b.first.Number()), cmp.Compare(a.step, b.step), cmp.Compare(a.trips, b.trips))
	}
	slices.SortFunc(g.runs, order)
	merged := g.runs[:0]
	for _, run := range g.runs {
		if n := len(merged); n > 0 && order(merged[n-1], run) == 0 {
			merged[n-1].first |= run.first
			continue
		}
		merged, g.marks = append(merged, run), g.marks+int64(run.trips)
		g.last = max(g.last, int64(run.first.Number())+max(int64(run.step)*int64(run.trips-1), 0))
	}
	g.runs = merged
}

// of returns a block's lines for one use, and leaves their offsets in f.offsets.
func (f *Footprint) of(index int, use Use) []lineGroup {
	t, l := f.trace, f.launch
	if template := l.template(index); template != nil {
		f.offsets = template.offsets(f.offsets[:0], Position(index, l.Grid))
		return f.groups[l.Blocks[index].Template][use]
	}
	g := &f.plain[0]
	f.offsets, g.runs, g.last = append(f.offsets[:0], 0), g.runs[:0], -1
	for _, w := range l.BlockWarps(index) {
		f.sites.each(t, w.Sites, w.Stream, func(_ int, site Site, _ Header, lines []uint32) {
			if t.Ops[site.Op].use() == use {
				for _, line := range lines {
					g.runs, g.last = append(g.runs, lineRun{first: Line(line), trips: 1}), max(g.last, int64(Line(line).Number()))
				}
			}
		})
	}
	return f.plain[:]
}

// end returns the number after that of the highest line.
func (f *Footprint) end() (end int) {
	extend := func(groups []lineGroup) {
		for i := range groups {
			end = max(end, int(groups[i].last+f.offsets[groups[i].offset]+1))
		}
	}
	for index, block := range f.launch.Blocks {
		extend(f.of(index, Loads))
		for use := Stores; use < uses; use++ {
			if f.launch.Templates != nil {
				extend(f.groups[block.Template][use]) // the offsets are the same
			} else {
				extend(f.of(index, use))
			}
		}
	}
	return end
}

// Mark adds to a set the lines of some blocks, or of all if blocks is nil. It stops when the lines
// of templates would pass the most given, and reports whether it got to the end.
func (f *Footprint) Mark(set *SectorSet, use Use, blocks []int, most int64) bool {
	const worthRemembering = 128 // marks
	type placedGroup struct {
		*lineGroup
		offset int64
	}
	done := map[placedGroup]bool{}
	count := len(blocks)
	if blocks == nil {
		count = len(f.launch.Blocks)
	}
	for index := range count {
		if blocks != nil {
			index = blocks[index]
		}
		groups := f.of(index, use)
		for i := range groups {
			g := &groups[i]
			if key := (placedGroup{g, f.offsets[g.offset]}); g.marks >= worthRemembering {
				if done[key] {
					continue
				}
				done[key] = true
			}
			if most -= g.marks; most < 0 {
				return false
			}
			shift := Line(f.offsets[g.offset]) << SectorsPerLine
			for _, run := range g.runs {
				for line, left := run.first+shift, run.trips; left > 0; line, left = line+Line(run.step)<<SectorsPerLine, left-1 {
					set.Add(line)
				}
			}
		}
	}
	return true
}

// Writers returns the blocks that store to any sector of a set.
func (f *Footprint) Writers(set *SectorSet) (blocks []int) {
	touches := func(g lineGroup) bool {
		shift := Line(f.offsets[g.offset]) << SectorsPerLine
		for _, run := range g.runs {
			for line, left := run.first+shift, run.trips; left > 0; line, left = line+Line(run.step)<<SectorsPerLine, left-1 {
				if set.Sectors(line.Number())&line.Sectors() != 0 {
					return true
				}
			}
		}
		return false
	}
	for index := range f.launch.Blocks {
		if slices.ContainsFunc(f.of(index, Stores), touches) {
			blocks = append(blocks, index)
		}
	}
	return blocks
}
