package vector

import (
	"unsafe"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Access describes an instruction that loads or stores consecutive elements for every lane.
type Access struct {
	Base                Place
	Offset, Significant uint64 // a lane points to (base + Offset) & Significant
	Elements            []Place
	ElementBytes        int
	Stores              bool
	// Data marks values that are unlikely to become indices or addresses, so that nothing is lost by
	// not knowing that they are uniform.
	Data bool

	Recorded bool // in the trace
	Inst     int
	Kind     trace.AccessKind
}

// Memory is a stretch of memory that accesses may use with no further checks.
type Memory struct {
	Bytes        []byte
	Pointer      uint64 // to the first byte, as kernels have it
	Space        trace.Space
	TraceAddress uint64
}

// Site is an access together with the pattern and the memory that it had last.
//
// In a loop, an access nearly always has those again, and only its base moves. Its bounds and
// alignment are then two comparisons, which the generated loop makes itself.
type Site struct {
	form                form
	misaligned          uint32 // bits that must be clear in at
	offset, significant uint64
	least, room         uint64         // the lowest pointer that lane 0 may have, and how far above it may be
	at                  uint64         // how far above it was, the last time
	start               unsafe.Pointer // what the code takes as its base, for the lowest pointer
	table               unsafe.Pointer // the offsets or the windows
	elements            [4]Place

	Access
	pattern *Pattern
	memory  Memory
	header  trace.Header // if that is all which the trace has of the access, and it is known
}

// accessKind names the generated code for an access.
type accessKind struct {
	elements, elementBytes int
	stores                 bool
	lanes                  arrangement
}

// arrangement is what the code for an access may assume of its lanes.
type arrangement uint8

const (
	anywhere arrangement = iota
	nearby               // in windows for a load, and contiguous for a store
	together             // at one place
)

// Remembers reports whether the step already has a pattern and a memory.
func (s *Step) Remembers(p *Pattern, pointer uint64) bool {
	return s.site != nil && s.site.pattern == p && s.site.memory.Pointer == pointer
}

// Remember has the step do later accesses of the site itself, where they are like one that the
// front end has just checked. The memory must stay valid until the step is set to zero.
func (s *Step) Remember(site *Site, p *Pattern, m Memory) {
	if p.form == varying {
		return
	}
	kind := accessKind{len(site.Elements), site.ElementBytes, site.Stores, anywhere}
	size := int64(kind.elements * kind.elementBytes)
	span, skip, table := p.Most-p.Least+size, -p.Least, unsafe.Pointer(&p.Offsets)
	switch word := size == 4 && kind.elements == 1; {
	case kind.stores && word && p.contiguous:
		kind.lanes = nearby
	case kind.stores:
	case p.form == uniform && !site.Data:
		kind.lanes = together
	case word && p.windowsEnd <= int64(len(m.Bytes)):
		kind.lanes, span, skip, table = nearby, p.windowsEnd, 0, unsafe.Pointer(&p.windows)
	}
	code := host.accesses[kind]
	if code == 0 {
		return
	}
	*site = Site{
		form: p.form, misaligned: uint32(size - 1), offset: site.Offset, significant: site.Significant,
		least: m.Pointer - uint64(p.Least), room: uint64(int64(len(m.Bytes)) - span), start: unsafe.Pointer(&m.Bytes[skip]), table: table,
		Access: site.Access, pattern: p, memory: m,
	}
	copy(site.elements[:], site.Elements)
	*s = Step{kind: accessStep, code: code, a: site.Base, site: site}
}

// record logs the access that the generated loop has just made.
func (s *Site) record(log *trace.Log) {
	if !s.Recorded {
		return
	}
	header := log.Pattern(s.Inst, s.Kind.In(s.memory.Space), s.memory.TraceAddress+s.at-uint64(s.pattern.Least), &s.pattern.Pattern)
	if s.memory.Space == trace.Shared && s.misaligned >= 3 {
		s.header = header
	}
}
