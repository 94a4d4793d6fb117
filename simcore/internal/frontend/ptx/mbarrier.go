package ptx

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// MBarrierBytes is the size and the alignment of an mbarrier.
const MBarrierBytes = 8

// mbarrier is a barrier that lives in a word of shared memory.
type mbarrier struct {
	block  *block
	offset uint32
}

// phase is the state of an mbarrier. It completes when it lacks neither arrivals nor bytes.
type phase struct {
	pending, expected int64 // arrivals
	bytes             int64 // negative while copies are ahead of what was expected
	parity            uint64
}

// The word has the pending arrivals, the bytes, the expected arrivals and the parity. An arrival returns the same as its token.
const (
	countBits = 21
	countMask = 1<<countBits - 1
	// MaxMBarrierCount is the most arrivals or bytes that a phase can wait for.
	MaxMBarrierCount = countMask >> 1
	// AnyToken stands for a token where its parity is not known.
	AnyToken = 1 << (2 * countBits)
)

func unpackPhase(word uint64) phase {
	return phase{int64(word & countMask), int64(word >> (2 * countBits) & countMask), int64(word<<(1+countBits)) >> (1 + 2*countBits), word >> 63}
}

func (p phase) pack() uint64 {
	return uint64(p.pending&countMask|p.bytes&countMask<<countBits|p.expected&countMask<<(2*countBits)) | p.parity<<63
}

func (b mbarrier) load() phase {
	return unpackPhase(loadBytes(b.block.shared[b.offset:], MBarrierBytes))
}

func (b mbarrier) store(p phase) { storeBytes(b.block.shared[b.offset:], MBarrierBytes, p.pack()) }

// describe names the mbarrier as a warp of some block sees it, and says what its phase lacks.
func (b mbarrier) describe(from *block) string {
	p, name := b.load(), fmt.Sprintf("the mbarrier at shared offset %d", b.offset)
	if b.block != from {
		name += " of block " + point(b.block.position)
	}
	if p == (phase{}) {
		return name + " (not initialised)"
	}
	state := fmt.Sprintf("%d of %d arrivals made", p.expected-p.pending, p.expected)
	if p.bytes > 0 {
		state += fmt.Sprintf("; %d expected bytes have not been copied", p.bytes)
	} else if p.bytes < 0 {
		state += fmt.Sprintf("; %d bytes more have been copied than were expected", -p.bytes)
	}
	return fmt.Sprintf("%s (%s)", name, state)
}

// MBarrierForm is what an instruction does to the mbarrier that one of its operands points at.
type MBarrierForm struct {
	Address int // the position of that operand
	// Each lane sends these in order. The first has the value of the operand after the address, if
	// TakesValue is set.
	Signals    []trace.Signal
	TakesValue bool
	Upper      bool // see UpperWord
}

// UpperWord is a modifier that only translated machine code has. The wait then takes the upper word of a
// token, or one with nothing but a parity in the same place.
const UpperWord = "upper"

// ReadMBarrierForm takes the modifiers that say so of mbarrier or cp.async.mbarrier. The form has no signals if there are none.
func ReadMBarrierForm(in *syntax.Instruction, m *syntax.Modifiers) MBarrierForm {
	only := func(kind trace.SignalKind) []trace.Signal { return []trace.Signal{{Kind: kind, Value: 1}} }
	switch name := m.OneOf("arrive", "arrive_drop", "test_wait", "try_wait", "init"); {
	case name == "arrive" && in.Op == "cp":
		return MBarrierForm{Signals: []trace.Signal{{Kind: trace.ArriveAfterCopies, Value: uint32(bit(m.Take("noinc")))}}}
	case strings.HasPrefix(name, "arrive"):
		m.Take("noComplete")
		f := MBarrierForm{Address: 1, Signals: only(trace.Arrive), TakesValue: len(in.Operands) > 2}
		if name == "arrive_drop" {
			f.Signals = only(trace.ArriveAndDrop)
		}
		if m.Take("expect_tx") {
			f.Signals, f.TakesValue = append(only(trace.ExpectBytes), f.Signals...), true
		}
		return f
	case name == "init":
		return MBarrierForm{Signals: only(trace.Init), TakesValue: true}
	case name != "" && m.Take("parity"):
		return MBarrierForm{Address: 1, Signals: only(trace.AwaitPhase), TakesValue: true}
	case name != "":
		return MBarrierForm{Address: 1, Signals: only(trace.AwaitOwnPhase), TakesValue: true, Upper: m.Take(UpperWord)}
	case m.Take("expect_tx"):
		return MBarrierForm{Signals: only(trace.ExpectBytes), TakesValue: true}
	case m.Take("complete_tx"):
		return MBarrierForm{Signals: only(trace.CompleteBytes), TakesValue: true}
	}
	return MBarrierForm{}
}

// Waits reports whether the instruction tests for the end of a phase.
func (f *MBarrierForm) Waits() bool {
	return f.Signals[0].Kind == trace.AwaitPhase || f.Signals[0].Kind == trace.AwaitOwnPhase
}

// Phase returns the parity of the phase that a wait's operand names, and whether the operand is a token.
func (f *MBarrierForm) Phase(operand uint64) (parity uint64, isToken bool) {
	switch {
	case f.Upper:
		return operand >> 31 & 1, uint32(operand)<<1 != 0
	case f.Signals[0].Kind == trace.AwaitOwnPhase:
		return operand >> 63, true
	}
	return operand & 1, false
}

// mbarrierOp is an instruction on an mbarrier.
type mbarrierOp struct {
	MBarrierForm
	*access
	value, result row
}

// memoryBarrier decodes mbarrier and cp.async.mbarrier.
func (d *decoder) memoryBarrier() {
	d.skipOrdering()
	d.require(d.Take("b64"))
	x := &mbarrierOp{MBarrierForm: ReadMBarrierForm(d.in, d.Modifiers)}
	if x.Signals == nil {
		d.otherMBarrierOp()
		return
	}
	x.access, x.result = d.mbarrierAddress(x.Address, d.Space()), d.extraRow(extra{kind: extraSink})
	if x.Address > 0 {
		x.result = d.result()
	}
	if x.value = d.number(uint64(x.Signals[0].Value)); x.TakesValue {
		x.value = d.source(x.Address+1, syntax.B64)
	}
	d.op.recordsItself = true
	if d.does(trace.MBarrier, x.signal); x.Waits() {
		// Unlike try_wait, test_wait would not have waited. See also findRetryLoops.
		d.op.run, d.op.racy = x.test, d.in.Has("test_wait")
		d.op.gate = &gate{isOpen: x.isComplete, describe: x.describeWait, timesOut: true}
	}
}

func (d *decoder) otherMBarrierOp() {
	if d.Take("inval") {
		a := d.mbarrierAddress(0, d.Space())
		d.does(trace.Nop, func(w *warp, active uint64) {
			w.eachMBarrier(a, active, func(b mbarrier, _ uint64) { b.store(phase{}) })
		})
		return
	}
	d.require(d.Take("pending_count"))
	result, token := d.result(), d.source(1, syntax.B64)
	d.does(trace.Logic, func(w *warp, active uint64) {
		for lane := range vector.Each(active) {
			w.frame.set(result, lane, uint64(unpackPhase(w.frame.get(token, lane)).pending))
		}
	})
}

func (d *decoder) mbarrierAddress(i int, space syntax.Space) *access {
	d.require(space == syntax.SpaceShared || space == syntax.SpaceGeneric)
	a := d.address(i, space, MBarrierBytes)
	a.writes = true
	return a
}

// findMBarrier returns the mbarrier that a pointer names, or false and where the pointer leads.
func (w *warp) findMBarrier(r *region, a *access, pointer uint64) (mbarrier, bool) {
	w.findRegion(r, a, pointer)
	offset := pointer - r.origin
	return mbarrier{r.block, uint32(offset)}, r.block != nil && offset%MBarrierBytes == 0 && offset < r.size&^(MBarrierBytes-1)
}

// mbarrierOf is findMBarrier for a lane's pointer, which must name one.
func (w *warp) mbarrierOf(a *access, lane int) (mbarrier, bool) {
	var r region
	w.pointers[lane] = w.pointerOf(a, lane)
	b, ok := w.findMBarrier(&r, a, w.pointers[lane])
	if !ok && r.block == nil {
		w.failLane(lane, "uses an mbarrier at address %#x, which is not in shared memory", w.pointers[lane])
	} else if !ok {
		w.failAccess(a, &r, lane)
	}
	return b, ok
}

// eachMBarrier calls visit for each mbarrier that some lanes name, with those that do.
func (w *warp) eachMBarrier(a *access, active uint64, visit func(b mbarrier, lanes uint64)) {
	for bases := w.read(w.frame, a.base, &w.offsets); active != 0 && w.err == nil; {
		_, same := firstGroup(bases, active, a.significant)
		if b, ok := w.mbarrierOf(a, lowest(same)); ok {
			visit(b, same)
		}
		active &^= same
	}
}

// signal executes any instruction but a test. Lanes take effect from the lowest up.
func (x *mbarrierOp) signal(w *warp, active uint64) {
	w.signals = w.signals[:0]
	values := w.read(w.frame, x.value, &w.values)
	w.eachMBarrier(x.access, active, func(b mbarrier, lanes uint64) {
		for lane := range vector.Each(lanes) {
			value := uint32(values[lane])
			for i, s := range x.Signals {
				if s.Offset, s.Remote, s.Rank = b.offset, b.block != w.block, 0; s.Remote {
					s.Rank = uint8(b.block.rank)
				}
				if i == 0 {
					s.Value = value
				}
				values[lane], w.signals = w.send(b, s, lane), append(w.signals, s)
			}
		}
		w.noteArrival(b, x.Signals[len(x.Signals)-1].Kind, values[63-bits.LeadingZeros64(lanes)])
	})
	if w.write(x.result, active, &w.values); w.log != nil {
		w.log.MBarrier(w.task.inst, active, w.signals...)
	}
}

// send applies a signal of a lane to an mbarrier, and returns the state from before.
func (w *warp) send(b mbarrier, s trace.Signal, lane int) (token uint64) {
	p, n := b.load(), int64(s.Value)
	token = p.pack()
	switch s.Kind {
	case trace.Init:
		if p = (phase{pending: n, expected: n}); n < 1 || n > MaxMBarrierCount {
			w.failLane(lane, "initialises an mbarrier for %d arrivals, not 1 to %d", n, MaxMBarrierCount)
		}
	case trace.ExpectBytes:
		p.bytes += n
	case trace.CompleteBytes:
		p.bytes -= n
	case trace.ArriveAndDrop:
		p.pending, p.expected = p.pending-n, p.expected-n
	default:
		p.pending -= n
	}
	switch {
	case token == 0 && s.Kind != trace.Init:
		w.failLane(lane, "uses %s", b.describe(w.block))
	case p.pending < 0:
		w.failLane(lane, "arrives more often than a phase takes at %s", b.describe(w.block))
	case max(p.bytes, -p.bytes) > MaxMBarrierCount:
		w.failLane(lane, "passes the limit of %d bytes with %d more at %s", MaxMBarrierCount, n, b.describe(w.block))
	case p.pending == 0 && p.bytes == 0:
		p.pending, p.parity = p.expected, p.parity^1
	}
	b.store(p)
	b.block.cluster.noteChange(b, s.Kind, p.bytes, w.task.op)
	w.watch.progressed = true
	return token
}

func (c *cluster) noteChange(b mbarrier, kind trace.SignalKind, bytes int64, by *op) {
	if c.stalls = 0; bytes >= 0 {
		delete(c.surplus, b)
	} else if kind == trace.CompleteBytes {
		c.surplus[b] = by
	}
}

// checkBytes fails the launch if a cluster has ended with copies that no phase expected. On a GPU, its
// warps would have read their data before it came.
func (m *machine) checkBytes(c *cluster) {
	var first mbarrier
	for b := range c.surplus {
		if first.block == nil || b.block.rank < first.block.rank || b.block == first.block && b.offset < first.offset {
			first = b
		}
	}
	if o := c.surplus[first]; o != nil {
		m.fail(o.line, "block %s ends with a wrong byte count on %s, last added to by %q", point(first.block.position), first.describe(first.block), o.inst.Text)
	}
}

// ownPhase is the parity of the phase in which a warp last arrived at an mbarrier of its block.
type ownPhase struct {
	offset uint32
	parity uint64
}

func (w *warp) noteArrival(b mbarrier, kind trace.SignalKind, token uint64) {
	if b.block == w.block && (kind == trace.Arrive || kind == trace.ArriveAndDrop) {
		w.ownPhases = slices.DeleteFunc(w.ownPhases, func(p ownPhase) bool { return p.offset == b.offset })
		w.ownPhases = append(w.ownPhases, ownPhase{b.offset, unpackPhase(token).parity})
	}
}

// parities returns the lanes that wait for the end of an odd phase.
func (x *mbarrierOp) parities(w *warp) (odd uint64) {
	if x.Signals[0].Kind == trace.AwaitPhase {
		return w.frame.truths(x.value)
	}
	if operand, ok := w.frame.register(x.value).Uniform(); ok && w.warpSize <= vector.Lanes {
		parity, _ := x.Phase(operand)
		return -parity
	}
	for lane, operand := range w.read(w.frame, x.value, &w.values) {
		parity, _ := x.Phase(operand)
		odd |= parity << lane
	}
	return odd
}

// waiting returns those of some lanes whose phase of an mbarrier has not ended.
func (b mbarrier) waiting(lanes, odd uint64) uint64 { return lanes &^ (odd ^ -b.load().parity) }

// firstIncomplete returns an mbarrier that some lane has to wait for. It passes over bad pointers,
// which executing the instruction reports.
func (x *mbarrierOp) firstIncomplete(w *warp, active uint64) (mbarrier, bool) {
	odd := x.parities(w)
	for bases := w.read(w.frame, x.base, &w.offsets); active != 0; {
		_, same := firstGroup(bases, active, x.significant)
		if b, ok := w.findMBarrier(&region{}, x.access, w.pointerOf(x.access, lowest(same))); ok && b.waiting(same, odd) != 0 {
			return b, true
		}
		active &^= same
	}
	return mbarrier{}, false
}

func (x *mbarrierOp) isComplete(w *warp, active uint64) bool {
	_, found := x.firstIncomplete(w, active)
	return !found
}

func (x *mbarrierOp) describeWait(w *warp, active uint64) string {
	b, _ := x.firstIncomplete(w, active)
	return b.describe(w.block)
}

// test executes test_wait and try_wait. It fails only after a time-out.
func (x *mbarrierOp) test(w *warp, active uint64) {
	var failed uint64
	odd := x.parities(w)
	w.signals, w.timedOut = w.signals[:0], false
	w.eachMBarrier(x.access, active, func(b mbarrier, lanes uint64) {
		if b.block != w.block {
			w.failLane(lowest(lanes), "waits for %s; a thread can wait only in its own block", b.describe(w.block))
		}
		if failed |= b.waiting(lanes, odd); failed&lanes != lanes {
			w.signals = append(w.signals, x.awaited(w, b, lowest(lanes)))
		}
	})
	if w.setAll(x.result, active, 1); failed != 0 && w.inOrder() {
		w.setAll(x.result, failed, 0)
		w.counts.OrderDependent, w.tracker = true, tracker{}
	}
	if w.log != nil {
		w.log.MBarrier(w.task.inst, active, w.signals...)
	}
}

// awaited returns the signal of a lane's wait that has ended.
func (x *mbarrierOp) awaited(w *warp, b mbarrier, lane int) trace.Signal {
	ended := b.load().parity ^ 1
	if _, isToken := x.Phase(w.frame.get(x.value, lane)); isToken {
		if slices.Contains(w.ownPhases, ownPhase{b.offset, ended}) {
			return trace.Signal{Kind: trace.AwaitOwnPhase, Offset: b.offset}
		}
		w.counts.Irregular = true
	}
	return trace.Signal{Kind: trace.AwaitPhase, Offset: b.offset, Value: uint32(ended)}
}
