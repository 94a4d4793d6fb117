package simcore

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// This file has the oracle's asynchronous units and clusters. A unit's step is a function that is
// called in some cycle, and a parked warp has one that says whether it can go on.

type plainEvent struct {
	cycle int64
	block *plainBlock // if not nil, it is dropped once that has retired
	do    func()
}

// plainUnits is the asynchronous part of a plainSM.
type plainUnits struct {
	events       []plainEvent
	products     map[*plainPipes][]*plainWork
	multiplying  map[*plainPipes]bool
	copies       []*plainWork
	copying      bool
	copyAccepted int64
	copierFree   float64
}

// plainWork is a product or a copy.
type plainWork struct {
	trace.Copy
	inst           *trace.Inst
	warp           *plainWarp
	earliest       int64
	timed          bool
	readDone, done int64
}

// plainMember is the asynchronous part of a plainBlock.
type plainMember struct {
	sm                   *plainSM
	cluster              []*plainBlock
	clusterBarrier       *plainRendezvous
	mbarriers            map[uint32]*plainMBarrier
	untimed, spare       int
	clusterUses, gridUse int // that it has heard to be over
	gridArrival          int
	retired              bool
}

// plainAsyncWarp is the asynchronous part of a plainWarp.
type plainAsyncWarp struct {
	parked                    func(now int64) (wait, bool)
	parkedFor                 WarpStall
	products, stores          []*plainWork
	productGroups, bulkGroups []int // where each ends in those
	registers, clusterArrival int
}

type plainMBarrier struct {
	phase, expected, pending, bytes int
	settled, completed              int64
	arrivedIn                       map[*plainWarp]int
}

type plainRendezvous struct {
	blocks          []*plainBlock
	expected, uses  int
	arrived         map[any]bool
	latest, latency int64
	hear            func(b *plainBlock, uses int)
}

func (o *plainSM) at(cycle int64, b *plainBlock, do func()) {
	o.events = append(o.events, plainEvent{cycle, b, do})
}

func (o *plainSM) handleEvents() {
	for {
		i := slices.IndexFunc(o.events, func(e plainEvent) bool { return e.cycle <= o.now })
		if i < 0 {
			return
		}
		e := o.events[i]
		if o.events = slices.Delete(o.events, i, i+1); e.block == nil || !e.block.retired {
			e.do()
		}
	}
}

func (o *plainSM) resume(warps ...*plainWarp) {
	for _, w := range warps {
		if w.parked == nil {
			continue
		}
		if until, ok := w.parked(o.now); ok {
			w.parked = nil
			o.await(w, o.now-1, until)
		}
	}
}

// executeAsync issues an asynchronous instruction, and has the warp wait for its next.
func (o *plainSM) executeAsync(s *plainScheduler, w *plainWarp, inst *trace.Inst) {
	var operands []uint32
	if inst.Class.IsBulk() || inst.Class == trace.MBarrier {
		n := trace.Header(w.stream[0]).Lines()
		operands, w.stream = w.stream[1:1+n], w.stream[1+n:]
	}
	reason, canGoOn := o.startAsync(s, w, inst, operands)
	if o.next(w).Class == trace.End {
		o.goOn(w)
	} else if until, ok := canGoOn(o.now); ok {
		o.goOn(w, until)
	} else {
		w.parked, w.parkedFor = canGoOn, reason
	}
}

func (o *plainSM) startAsync(s *plainScheduler, w *plainWarp, inst *trace.Inst, operands []uint32) (WarpStall, func(now int64) (wait, bool)) {
	b, inFlight := w.block, int(inst.Work)
	once := func(reason WarpStall, holds func() bool) (WarpStall, func(int64) (wait, bool)) {
		return reason, func(int64) (wait, bool) { return wait{}, holds() }
	}
	switch inst.Class {
	case trace.AsyncTensor:
		pipes, work := s.pipes[TensorUnit], &plainWork{inst: inst, warp: w}
		o.products[pipes], w.products, b.untimed = append(o.products[pipes], work), append(w.products, work), b.untimed+1
		if inst.Commits {
			w.productGroups = append(w.productGroups, len(w.products))
		}
		if !o.multiplying[pipes] {
			o.multiplying[pipes] = true
			o.at(o.now+1, nil, func() { o.multiply(pipes) })
		}
		return once(WarpGMMA, func() bool { return slices.Index(o.products[pipes], work) < o.c.AsyncTensorQueue })
	case trace.TensorCommit:
		w.productGroups = append(w.productGroups, len(w.products))
	case trace.BulkCommit:
		w.bulkGroups = append(w.bulkGroups, len(w.stores))
	case trace.TensorWait:
		return WarpGMMA, func(now int64) (until wait, ok bool) {
			until.reason = WarpGMMA
			for _, mate := range w.warpgroup() {
				if len(w.productGroups) > inFlight && len(mate.products) < w.productGroups[len(w.productGroups)-1-inFlight] {
					return until, false
				}
				part, ok := groupsEnd(mate.products, w.productGroups, inFlight, WarpGMMA, false)(now)
				if until.until = max(until.until, part.until); !ok {
					return until, false
				}
			}
			return until, true
		}
	case trace.BulkWait, trace.BulkReadWait:
		return WarpLongScoreboard, groupsEnd(w.stores, w.bulkGroups, inFlight, WarpLongScoreboard, inst.Class == trace.BulkReadWait)
	case trace.MBarrier:
		return WarpLongScoreboard, o.signal(w, slices.Collect(trace.Signals(operands)))
	case trace.ClusterArrive:
		w.clusterArrival = b.clusterBarrier.arrive(w, max(o.now, w.storesDone))
	case trace.GridArrive:
		b.gridArrival = b.launch.barrier.arrive(b, max(o.now, w.storesDone))
	case trace.ClusterWait:
		return once(WarpBarrier, func() bool { return b.clusterUses >= w.clusterArrival })
	case trace.GridWait:
		return once(WarpBarrier, func() bool { return b.gridUse >= b.gridArrival })
	case trace.SetRegisters:
		take := func() bool {
			more := int(inst.Work) - w.registers
			if more > b.spare {
				return false
			}
			w.registers, b.spare = w.registers+more, b.spare-more
			return true
		}
		if int(inst.Work) < w.registers && take() {
			o.at(o.now+1, b, func() { o.resume(b.warps...) })
		}
		return once(WarpBarrier, take)
	default:
		last := o.queueCopies(w, inst, operands)
		return WarpLongScoreboard, func(int64) (wait, bool) {
			return wait{o.copyAccepted, WarpShortScoreboard}, slices.Index(o.copies, last) < o.c.CopyQueue
		}
	}
	return once(WarpWait, func() bool { return true })
}

// warpgroup returns the warps that make each product together with this one, and itself.
func (w *plainWarp) warpgroup() []*plainWarp {
	all := w.block.warps
	first := slices.Index(all, w) / 4 * 4
	return all[first:min(first+4, len(all))]
}

// groupsEnd waits for the work of all but the last so many groups.
func groupsEnd(all []*plainWork, groups []int, inFlight int, reason WarpStall, read bool) func(int64) (wait, bool) {
	return func(int64) (wait, bool) {
		until := wait{reason: reason}
		if len(groups) <= inFlight {
			return until, true
		}
		for _, work := range all[:groups[len(groups)-1-inFlight]] {
			switch {
			case !work.timed:
				return until, false
			case read:
				until.until = max(until.until, work.readDone)
			default:
				until.until = max(until.until, work.done)
			}
		}
		return until, true
	}
}

func (o *plainSM) useBanks(bytes uint32) int64 {
	if bytes == 0 {
		return o.now
	}
	o.l1.banksFree = max(o.l1.banksFree, o.now) + int64(ceilDiv(int(bytes), 4*o.c.SharedBanks)*o.c.BankCycles)
	return o.l1.banksFree
}

func (work *plainWork) finish(busyUntil int64) {
	b := work.warp.block
	work.timed, b.untimed, b.busyUntil = true, b.untimed-1, max(b.busyUntil, busyUntil)
}

func (o *plainSM) resumeQueued(queue []*plainWork) {
	for _, work := range queue {
		o.resume(work.warp)
	}
}

func (o *plainSM) multiply(pipes *plainPipes) {
	if o.multiplying[pipes] = len(o.products[pipes]) > 0; !o.multiplying[pipes] {
		return
	}
	work, unit := o.products[pipes][0], earliest(pipes.free)
	o.products[pipes] = o.products[pipes][1:]
	// It reads the rows of the banks that begin within its part of the group's operands.
	row, part := uint32(4*o.c.SharedBanks), work.inst.SharedBytes
	first := uint32(slices.Index(work.warp.warpgroup(), work.warp)) * part
	var bytes uint32
	for offset := uint32(0); offset < first+part; offset += row {
		if offset >= first {
			bytes += row
		}
	}
	cycles := int64(max(ceilDiv(int(work.inst.Work), o.c.TensorFMAs), 1))
	*unit = max(max(*unit, o.now)+cycles, o.useBanks(bytes))
	start := *unit - cycles
	work.done = *unit + int64(o.c.AsyncTensorLatency)
	work.finish(*unit)
	o.at(max(start, o.now+1), nil, func() { o.multiply(pipes) })
	n := slices.Index(work.warp.products, work)
	if group := work.warp.warpgroup(); !slices.ContainsFunc(group, func(w *plainWarp) bool { return len(w.products) <= n || !w.products[n].timed }) {
		o.resume(group...)
	}
	o.resume(work.warp)
	o.resumeQueued(o.products[pipes])
}

func (o *plainSM) queueCopies(w *plainWarp, inst *trace.Inst, operands []uint32) (last *plainWork) {
	for c := range trace.Copies(operands) {
		earliest := max(o.copyAccepted, o.now) + 1
		o.copyAccepted = earliest - 1 + int64(o.c.CopyIssueCycles)
		receivers := []uint16{cmp.Or(c.Ranks, 1<<slices.Index(w.block.cluster, w.block))}
		if all := receivers[0]; !o.c.CopyMulticast || inst.Class == trace.BulkToPeer {
			for receivers = nil; all != 0; all &= all - 1 {
				receivers = append(receivers, all&-all)
			}
		}
		for _, c.Ranks = range receivers {
			last = &plainWork{Copy: c, inst: inst, warp: w, earliest: earliest}
			o.copies, w.block.untimed = append(o.copies, last), w.block.untimed+1
			if inst.Class == trace.BulkStore || inst.Class == trace.BulkReduce {
				w.stores = append(w.stores, last)
			}
		}
	}
	if !o.copying {
		o.copying = true
		o.at(o.copies[0].earliest, nil, o.beginCopy)
	}
	return last
}

func (o *plainSM) beginCopy() {
	switch o.copying = len(o.copies) > 0; {
	case !o.copying:
	case o.copies[0].earliest > o.now:
		o.at(o.copies[0].earliest, nil, o.beginCopy)
	default:
		work := o.copies[0]
		o.copies = o.copies[1:]
		o.resume(work.warp)
		o.resumeQueued(o.copies)
		o.copyBurst(work, 0)
	}
}

func (o *plainSM) copyBurst(work *plainWork, burst int) {
	all, rows := work.Box.AppendLines(nil), ceilDiv(int(work.Bytes), trace.LineBytes)
	bursts := ceilDiv(max(len(all), rows, 1), 16)
	lines := all[len(all)*burst/bursts : len(all)*(burst+1)/bursts]
	bytes := min(rows*(burst+1)/bursts*trace.LineBytes, int(work.Bytes)) - rows*burst/bursts*trace.LineBytes
	o.copierFree = max(o.copierFree, float64(o.now)) +
		float64(max(len(lines), ceilDiv(bytes, trace.LineBytes)))*sectorTime(float64(o.c.CopyBytesPerCycle)/trace.SectorsPerLine)
	next := max(o.moveBurst(work, lines, bytes), whole(o.copierFree), o.now+1)
	if burst+1 < bursts {
		o.at(next, nil, func() { o.copyBurst(work, burst+1) })
		return
	}
	o.at(next, nil, o.beginCopy)
	work.readDone, work.done = next, max(work.done, next)
	if !slices.Contains(work.warp.stores, work) {
		work.finish(work.done)
		return
	}
	work.finish(next)
	o.storesDone = max(o.storesDone, work.done)
	o.resume(work.warp)
}

func (o *plainSM) hop() int64 { return int64(max(o.c.ClusterLatency, 1)) }

func (o *plainSM) moveBurst(work *plainWork, lines []uint32, bytes int) (sent int64) {
	class, from := work.inst.Class, work.warp.block
	arrives, sectors := o.now+1, 0
	if class != trace.BulkLoad && class != trace.BulkPrefetch {
		sent = o.useBanks(uint32(bytes))
	}
	var served int64
	for _, word := range lines {
		done, portFree := o.l1.bulk(class, trace.Line(word), o.now)
		served, sent, sectors = max(served, done), max(sent, portFree), sectors+bits.OnesCount8(trace.Line(word).Sectors())
	}
	latency := int64(o.c.CopyLatency)
	if work.Mapped {
		latency += int64(o.c.TensorMapLatency)
	}
	switch class {
	case trace.BulkPrefetch:
		return 0
	case trace.BulkToPeer:
		sent = max(sent, o.l1.useLink(ceilDiv(bytes, trace.SectorBytes), o.now))
		arrives = sent + o.hop() + latency
	case trace.BulkLoad:
		if arrives = max(arrives, served) + latency; work.Ranks != 1<<slices.Index(from.cluster, from) {
			arrives += int64(o.c.MulticastLatency)
		}
	default:
		work.done = max(work.done, max(served, sent)+latency)
		return sent
	}
	for rank, to := range from.cluster {
		if work.Ranks>>rank&1 == 0 {
			continue
		}
		cycle := arrives
		if to != from {
			cycle = max(cycle, o.now+o.hop())
		}
		work.done = max(work.done, cycle)
		to.sm.at(cycle, to, func() {
			written := to.sm.useBanks(uint32(bytes))
			if to != from && sectors > 0 {
				written = max(written, whole(to.sm.l1.portFree))
				to.sm.l1.usePort(sectors, cycle)
			}
			to.receive(trace.Signal{Kind: trace.CompleteBytes, Offset: work.MBarrier, Value: uint32(bytes)}, written)
		})
	}
	return sent
}

func (m *plainL1) usePort(sectors int, now int64) (last int64) {
	for range sectors {
		m.portFree = max(m.portFree, float64(now))
		last = whole(m.portFree)
		m.portFree += sectorTime(m.c.SMPortBytes)
	}
	return last
}

func (m *plainL1) useLink(sectors int, now int64) int64 {
	m.linkFree = max(m.linkFree, float64(now)) + float64(sectors)*sectorTime(m.c.ClusterBytesPerCycle)
	return whole(m.linkFree)
}

// bulk serves a line of a copy, and returns when it is done and when the port is free.
func (m *plainL1) bulk(class trace.Class, line trace.Line, now int64) (done, portFree int64) {
	number, sectors := int(line.Number()), line.Sectors()
	if class == trace.BulkPrefetch {
		m.l2.read(number, sectors, now, 0)
		return 0, 0
	}
	crossed := m.usePort(bits.OnesCount8(sectors), now)
	m.l2.tally.l2Sectors += int64(bits.OnesCount8(sectors))
	var latency int64
	switch class {
	case trace.BulkStore:
		done = m.l2.write(number, sectors, crossed)
	case trace.BulkReduce:
		done, latency = m.l2.read(number, sectors, crossed, 1)
	default:
		done, latency = m.l2.read(number, sectors, now, 0)
	}
	return max(done, crossed+latency), whole(m.portFree)
}

// remote serves a line of another SM's shared memory.
func (m *plainL1) remote(sectors uint8) int64 {
	crossed, latency := m.useLink(bits.OnesCount8(sectors), m.at), int64(m.c.SharedLatency+2*max(m.c.ClusterLatency, 1))
	m.at = max(m.at, crossed-latency)
	return crossed + latency
}

func (b *plainBlock) mbarrier(offset uint32) *plainMBarrier {
	if b.mbarriers[offset] == nil {
		b.mbarriers[offset] = &plainMBarrier{arrivedIn: map[*plainWarp]int{}}
	}
	return b.mbarriers[offset]
}

// change applies a signal, and reports whether it completes a phase.
func (b *plainBlock) change(s trace.Signal, cycle int64) bool {
	if s.Kind == trace.Init {
		delete(b.mbarriers, s.Offset)
	}
	bar, n := b.mbarrier(s.Offset), int(s.Value)
	switch s.Kind {
	case trace.Init:
		bar.expected, bar.pending = n, n
		return false
	case trace.ExpectBytes:
		bar.bytes += n
	case trace.CompleteBytes:
		bar.bytes -= n
	case trace.ArriveAndDrop:
		bar.expected -= n
		fallthrough
	default:
		bar.pending -= n
	}
	if bar.settled = max(bar.settled, cycle); n == 0 || bar.pending != 0 || bar.bytes != 0 {
		return false
	}
	bar.phase, bar.pending, bar.completed = bar.phase+1, bar.expected, bar.settled
	return true
}

func (b *plainBlock) receive(s trace.Signal, cycle int64) {
	if b.change(s, cycle) {
		b.sm.resume(b.warps...)
	}
}

func (o *plainSM) signal(w *plainWarp, signals []trace.Signal) func(int64) (wait, bool) {
	b := w.block
	send := func(to *plainBlock, s trace.Signal, cycle int64) {
		to.sm.at(cycle, to, func() { to.receive(s, cycle) })
	}
	var waits []trace.Signal
	for _, s := range signals {
		switch {
		case s.Kind == trace.AwaitPhase || s.Kind == trace.AwaitOwnPhase:
			waits = append(waits, s)
		case s.Remote && b.cluster[s.Rank] != b:
			send(b.cluster[s.Rank], s, o.now+o.hop())
		case s.Kind == trace.ArriveAfterCopies && s.Value == 0:
			b.change(trace.Signal{Kind: trace.ExpectBytes, Offset: s.Offset, Value: 1}, o.now)
			send(b, trace.Signal{Kind: trace.CompleteBytes, Offset: s.Offset, Value: 1}, max(w.copiesDone, o.now+1))
		case s.Kind == trace.ArriveAfterCopies:
			send(b, s, max(w.copiesDone, o.now+1))
		default:
			if bar := b.mbarrier(s.Offset); s.Kind == trace.Arrive || s.Kind == trace.ArriveAndDrop {
				bar.arrivedIn[w] = bar.phase
			}
			if b.change(s, o.now) {
				o.at(o.now+1, b, func() { o.resume(b.warps...) })
			}
		}
	}
	return func(now int64) (until wait, ok bool) {
		for _, s := range waits {
			bar := b.mbarrier(s.Offset)
			own, arrived := bar.arrivedIn[w]
			if s.Kind == trace.AwaitPhase && bar.phase%2 == int(s.Value) || s.Kind == trace.AwaitOwnPhase && arrived && own == bar.phase {
				return until, false
			}
			until = wait{max(until.until, max(now, bar.completed)+int64(o.c.MBarrierLatency)), WarpLongScoreboard}
		}
		return until, true
	}
}

// arrive returns the use of the barrier that the arrival belongs to.
func (r *plainRendezvous) arrive(who any, cycle int64) (use int) {
	if use = r.uses + 1; !r.arrived[who] {
		r.arrived[who] = true
		r.releaseIfComplete(cycle)
	}
	return use
}

func (r *plainRendezvous) leave(who any, cycle int64) {
	r.expected--
	delete(r.arrived, who)
	r.releaseIfComplete(cycle)
}

func (r *plainRendezvous) releaseIfComplete(cycle int64) {
	if r.latest = max(r.latest, cycle); len(r.arrived) == 0 || len(r.arrived) < r.expected {
		return
	}
	clear(r.arrived)
	r.uses++
	for _, b := range r.blocks {
		uses := r.uses
		b.sm.at(r.latest+r.latency, b, func() {
			r.hear(b, uses)
			b.sm.resume(b.warps...)
		})
	}
}

// launchCluster starts a launch's next cluster on some SMs, in cycle now or when each has reached it.
func (o *oracle) launchCluster(l *plainLaunch, sms []*plainSM, now int64) {
	if l.barrier == nil {
		l.barrier = &plainRendezvous{
			expected: l.GridBlocks, latency: 2 * o.c.l2Cycles(), arrived: map[any]bool{}, hear: func(b *plainBlock, uses int) { b.gridUse = uses },
		}
	}
	barrier := &plainRendezvous{
		expected: len(sms) * l.WarpsPerBlock, latency: 2 * sms[0].hop(), arrived: map[any]bool{}, hear: func(b *plainBlock, uses int) { b.clusterUses = uses },
	}
	if len(sms) == 1 {
		barrier.latency = int64(o.c.BarrierCycles)
	}
	for _, s := range sms {
		barrier.blocks = append(barrier.blocks, &plainBlock{launch: l, plainMember: plainMember{sm: s, clusterBarrier: barrier, mbarriers: map[uint32]*plainMBarrier{}}})
	}
	l.barrier.blocks = append(l.barrier.blocks, barrier.blocks...)
	for rank, b := range barrier.blocks {
		for b.cluster = barrier.blocks; b.sm.now < now; b.sm.now++ {
			b.sm.cycle()
		}
		o.sent = max(o.sent, float64(now))
		b.sm.launch(b, l.BlockOf(l.next/len(sms), rank), int64(o.sent))
		o.sent += roundDown(o.c.BlockIssueCycles) * float64(o.copies)
	}
	l.next += len(sms)
}

// placesFor returns the SMs for a launch's next cluster, the first of them given, or nil if it does not fit.
func (o *oracle) placesFor(l *plainLaunch, first *plainSM, mostBlocks int) []*plainSM {
	hasRoom := func(s *plainSM) bool { return s.fits(l) && len(s.blocks) <= mostBlocks }
	if !hasRoom(first) {
		return nil
	}
	places, number := []*plainSM{first}, slices.Index(o.sms, first)
	for _, s := range slices.Concat(o.sms[number+1:], o.sms[:number]) {
		if l.ClusterBlocks() > 1 && slices.Index(o.sms, s)/o.c.ClusterSMs == number/o.c.ClusterSMs && hasRoom(s) {
			places = append(places, s)
		}
	}
	if len(places) < l.ClusterBlocks() {
		return nil
	}
	slices.SortStableFunc(places[1:], func(a, b *plainSM) int { return len(a.blocks) - len(b.blocks) })
	return places[:l.ClusterBlocks()]
}

// turnLength returns the stage's turn, which no message between SMs may outrun.
func (o *oracle) turnLength() int64 {
	length := turnCycles(len(o.sms))
	for _, l := range o.launches {
		if l.ClusterBlocks() > 1 {
			length = min(length, o.sms[0].hop())
		}
		if l.Classes.Has(trace.GridArrive) {
			length = min(length, o.c.l2Cycles())
		}
	}
	return length
}
