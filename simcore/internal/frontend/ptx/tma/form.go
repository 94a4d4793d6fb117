package tma

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Absent is the position of an operand that an instruction lacks.
const Absent = -1

// Form is what the modifiers of cp.async.bulk or cp.reduce.async.bulk say.
type Form struct {
	Class trace.Class
	Rank  int // of the tensor map; 0 for contiguous bytes

	// The positions of the operands. Far is the global memory, as an address or as "[map, {coordinates}]",
	// or else the destination in another block. Near is the other side, in shared memory.
	Far, Near, Size, MBarrier, Multicast int

	Reduction string      // such as "add", or ""
	Type      syntax.Type // of a reduction without a tensor map
}

// ReadForm takes the modifiers of a bulk copy or prefetch, and reports whether they describe one.
func ReadForm(in *syntax.Instruction, m *syntax.Modifiers) (f Form, ok bool) {
	f = Form{Near: Absent, Size: Absent, MBarrier: Absent, Multicast: Absent}
	ok = m.Take("async") && m.Take("bulk")
	m.Take("L2::cache_hint")
	if m.Take("tensor") {
		m.Take("tile")
		f.Rank = 1 + slices.Index([]string{"1d", "2d", "3d", "4d", "5d"}, m.OneOf("1d", "2d", "3d", "4d", "5d"))
		ok = ok && f.Rank > 0
	}
	if m.Take("reduce") {
		m.Take("noftz")
		f.Reduction, f.Type = m.OneOf("add", "min", "max", "inc", "dec", "and", "or", "xor"), m.Type()
		ok = ok && f.Reduction != "" && (f.Type == syntax.NoType) == (f.Rank > 0)
	}
	next := 2
	switch to, from := m.Space(), m.Space(); {
	case m.Take("prefetch"):
		f.Class, next = trace.BulkPrefetch, 1
		ok = ok && m.Take("L2") && to == syntax.SpaceGlobal && f.Reduction == ""
	case to == syntax.SpaceShared && from == syntax.SpaceGlobal && f.Reduction == "":
		f.Class, f.Near, f.Far = trace.BulkLoad, 0, 1
	case to == syntax.SpaceShared && from == syntax.SpaceShared && f.Rank == 0:
		f.Class, f.Near = trace.BulkToPeer, 1
	case to == syntax.SpaceGlobal && from == syntax.SpaceShared && m.Take("bulk_group"):
		if f.Class, f.Near = trace.BulkStore, 1; f.Reduction != "" {
			f.Class = trace.BulkReduce
		}
	default:
		return f, false
	}
	if f.Rank == 0 {
		f.Size, next = next, next+1
	}
	if f.Class == trace.BulkLoad || f.Class == trace.BulkToPeer {
		f.MBarrier, next = next, next+1
		ok = ok && m.Take("mbarrier::complete_tx::bytes")
	}
	if f.Class == trace.BulkLoad && m.Take("multicast::cluster") {
		f.Multicast, next = next, next+1
	}
	return f, ok && len(in.Operands) >= next && (f.Rank == 0 || len(Coordinates(in.Operands[f.Far])) == f.Rank)
}

// WritesFar reports whether the near side is the source.
func (f *Form) WritesFar() bool { return f.Class != trace.BulkLoad && f.Class != trace.BulkPrefetch }

// Coordinates returns those of the operand "[map, {coordinates}]", or none if it has another form.
func Coordinates(o syntax.Operand) []syntax.Operand {
	switch {
	case o.Kind != syntax.KindAddress || len(o.Elements) != 2:
		return nil
	case o.Elements[1].Kind == syntax.KindVector:
		return o.Elements[1].Elements
	}
	return o.Elements[1:]
}
