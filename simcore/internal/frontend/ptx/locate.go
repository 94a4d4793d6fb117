package ptx

import (
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// locate checks and records an access whose lanes follow a pattern within one memory, and returns
// where they are. It looks at no lane, so it costs the same as a scalar access would. If anything
// is unusual or wrong it does nothing and reports false, and the caller goes lane by lane.
//
// It also lets the vector unit take over later accesses of the instruction that are like this one.
func (w *warp) locate(a *access, reaching uint64) (vector.Span, bool) {
	if !a.locatable || !w.shortcuts {
		return vector.Span{}, false
	}
	base, p := w.unit.Addresses(a.basePlace.In(w.frame.origin), uint32(reaching), a.wideBase)
	return w.locatePattern(a, base, p)
}

func (w *warp) locatePattern(a *access, base uint64, p *vector.Pattern) (vector.Span, bool) {
	pointer := (base + a.offset) & a.significant
	var r region
	w.findRegion(&r, a, pointer)
	at, b, t := pointer-r.origin, r.buffer, w.task
	if r.space == trace.Local || w.isRemote(&r) || a.writes && r.space == trace.Constant || !a.fits(at, p, r.size) {
		return vector.Span{}, false
	}
	movesData := b != nil && !t.skipped
	private := movesData && !w.inPlace(b, a.use())
	switch {
	case private && !w.stages(a, b), w.tracking && !w.movesNoTaint(&r):
		return vector.Span{}, false
	case movesData && b.lazy != nil:
		b.fillLanes(int64(at), p, int64(a.size))
	case t.site != nil && !private && !t.step.Remembers(p, r.origin):
		t.step.Remember(t.site, p, vector.Memory{Bytes: r.data, Pointer: r.origin, Space: r.space, TraceAddress: r.place})
	}
	if w.log != nil && !a.unrecorded {
		w.log.Pattern(t.inst, a.kind.In(r.space), r.place+at, &p.Pattern)
	}
	if private {
		return w.stagePattern(a, b, at, p), true
	}
	return p.At(r.data, at), true
}

// fits reports whether every lane of a pattern is aligned, and within a memory of the given size.
func (a *access) fits(at uint64, p *vector.Pattern, size uint64) bool {
	return p != nil && at < size && int64(at)+p.Least >= 0 && at+uint64(p.Most)+a.size <= size && (at|p.Union)&(a.align-1) == 0
}
