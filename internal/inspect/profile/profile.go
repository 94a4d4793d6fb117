// Package profile splits a simulation's warp stalls by instruction and source line.
package profile

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/smfarm/smfarm/simcore"
)

// A Site is an instruction or a source line. As in Nsight Compute, a wait is
// charged to the instruction that waited, not to the one that it waited for.
type Site struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Text is the instruction or, of a line's, the one with the most cycles.
	Text       string             `json:"text"`
	Issues     int64              `json:"issues"`
	WarpCycles int64              `json:"warp_cycles"`
	WarpStalls simcore.WarpStalls `json:"warp_stalls"`
}

// Place returns "file:line".
func (s *Site) Place() string { return s.File + ":" + strconv.Itoa(s.Line) }

func (s *Site) add(issues int64, stalls *simcore.WarpStalls) {
	s.Issues += issues
	for reason, cycles := range stalls {
		s.WarpStalls[reason] += cycles
		s.WarpCycles += cycles
	}
}

// A Profile gathers the issues of one simulation. The zero value is ready for use.
type Profile struct {
	byID []Site
}

// Add is an observer for [simcore.Observe].
func (p *Profile) Add(issue *simcore.Issue) {
	inst := &issue.Instruction
	if inst.ID >= len(p.byID) {
		p.byID = append(p.byID, make([]Site, inst.ID+1-len(p.byID))...)
	}
	site := &p.byID[inst.ID]
	site.File, site.Line, site.Text = inst.File, inst.Line, inst.Text
	site.add(1, &issue.Stalls)
}

// Instructions returns those that were issued, hottest first.
func (p *Profile) Instructions() []Site {
	return hottestFirst(slices.DeleteFunc(slices.Clone(p.byID), func(s Site) bool { return s.Issues == 0 }))
}

// Lines returns the source lines that were executed, hottest first.
func (p *Profile) Lines() []Site {
	var lines []Site
	index := map[string]int{}
	for _, inst := range p.Instructions() {
		if i, ok := index[inst.Place()]; ok {
			lines[i].add(inst.Issues, &inst.WarpStalls)
			continue
		}
		index[inst.Place()] = len(lines)
		lines = append(lines, inst)
	}
	return hottestFirst(lines)
}

func hottestFirst(sites []Site) []Site {
	slices.SortStableFunc(sites, func(a, b Site) int { return cmp.Compare(b.WarpCycles, a.WarpCycles) })
	return sites
}
