package trace

// measureFootprints sets Lines, and ReadSectors of every launch.
func (t *Trace) measureFootprints() {
	var marks sectorMarks
	var reader BlockReader
	for i := range t.Launches {
		l := &t.Launches[i]
		for block := range len(l.Warps) / max(l.WarpsPerBlock, 1) {
			for _, a := range reader.Accesses(t, l, block, nil) {
				t.Lines = max(t.Lines, int(a.Line.Number())+1)
				if op := &t.Ops[a.Op]; op.Space.isGlobal() {
					marks.mark(a.Line, op.Class == Store || op.Class == Atomic)
				}
			}
		}
		l.ReadSectors = marks.takeReads()
	}
}

// sectorMarks has a byte for each line: the sectors that the current launch reads, and above them
// those that any launch has written. It takes memory only for the pages that are touched.
type sectorMarks struct {
	pages []*markPage
	read  []*markPage // by the current launch
}

const markPageLines = 512

type markPage struct {
	lines [markPageLines]uint8
	read  bool
}

func (m *sectorMarks) mark(line Line, writes bool) {
	number := int(line.Number() / markPageLines)
	if number >= len(m.pages) {
		m.pages = append(m.pages, make([]*markPage, number+1-len(m.pages))...)
	}
	p := m.pages[number]
	if p == nil {
		p = new(markPage)
		m.pages[number] = p
	}
	sectors := line.Sectors()
	if writes {
		sectors <<= SectorsPerLine
	} else if !p.read {
		p.read, m.read = true, append(m.read, p)
	}
	p.lines[line.Number()%markPageLines] |= sectors
}

// takeReads ends a launch, and returns how many sectors it read that were never written.
func (m *sectorMarks) takeReads() (sectors int64) {
	for _, p := range m.read {
		for i, marks := range p.lines {
			written := marks >> SectorsPerLine
			sectors += Line(marks &^ written).sectorCount()
			p.lines[i] = written << SectorsPerLine
		}
		p.read = false
	}
	m.read = m.read[:0]
	return sectors
}
