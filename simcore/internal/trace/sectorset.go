package trace

// SectorSet is a set of sectors of the address space. It takes a byte for each line of the pages
// that it touches. Its zero value is empty.
type SectorSet struct {
	pages []*[setPageLines]uint8
}

const setPageLines = 1 << 10

// NewLine returns the word for some sectors of a line.
func NewLine(number uint32, sectors uint8) Line { return Line(number<<SectorsPerLine) | Line(sectors) }

// Add adds a line's sectors.
func (s *SectorSet) Add(line Line) {
	page := int(line.Number() / setPageLines)
	if page >= len(s.pages) || s.pages[page] == nil {
		s.addPage(page)
	}
	s.pages[page][line.Number()%setPageLines] |= line.Sectors()
}

func (s *SectorSet) addPage(page int) {
	if page >= len(s.pages) {
		s.pages = append(s.pages, make([]*[setPageLines]uint8, page+1-len(s.pages))...)
	}
	s.pages[page] = new([setPageLines]uint8)
}

// Sectors returns which sectors of a line are in the set.
func (s *SectorSet) Sectors(line uint32) uint8 {
	if page := int(line / setPageLines); page < len(s.pages) && s.pages[page] != nil {
		return s.pages[page][line%setPageLines]
	}
	return 0
}

// CountOutside returns how many of the sectors another set lacks.
func (s *SectorSet) CountOutside(other *SectorSet) (count int64) {
	for number, page := range s.pages {
		if page == nil {
			continue
		}
		for i, sectors := range page {
			if sectors != 0 {
				count += Line(sectors &^ other.Sectors(uint32(number*setPageLines+i))).sectorCount()
			}
		}
	}
	return count
}
