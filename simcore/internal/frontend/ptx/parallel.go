package ptx

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smfarm/smfarm/simcore/internal/overlay"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// sharing spreads a launch's blocks over the host's processors, with the same values, trace, output
// and errors as running them one after another.
//
// Helpers, each a machine of its own, run a batch of blocks ahead of their turn. Memory does not
// change meanwhile: a block's writes go to its overlay. Then the blocks are committed in order, for
// as long as each has read what it would have read in its turn. The first that has not is thrown
// away with the rest of the batch, and so is one that failed or came to something that cannot be
// checked (see speculate.go). The launch goes on from there one block at a time, and tries the
// helpers again after several times the work that was lost. So a kernel whose blocks depend on each
// other runs about as fast as on one processor.
//
// The blocks of one batch are added to the trace while the helpers run the next.
type sharing struct {
	helpers []*helper
	pause   int64 // warp instructions to run alone before the helpers are tried

	contributed int64 // by the helpers, in this launch

	// When the launch last began to run alone.
	aloneSince time.Time
	aloneFrom  int64 // warp instructions
}

// The sizes of work, in warp instructions.
const (
	leastPause   = 1 << 14 // long enough to find the buffers that the kernel writes
	leastToShare = 1 << 16 // repays starting the helpers
	firstQuota   = 1 << 15 // of a helper in a batch; it doubles from batch to batch
	largestQuota = 1 << 20
)

// leastAttempts is how many blocks a helper runs in a batch if memory allows, which keeps the wait
// for the batch's last block short beside the batch.
const leastAttempts = 8

// batchBytes bounds the overlays and logs of a batch, but for the blocks under way.
const batchBytes = 64 << 20

// helper runs blocks ahead of their turn, on one goroutine.
type helper struct {
	*machine
	attempts []*attempt // of the batch under way
	spare    []*attempt
}

// attempt is a block that has run ahead of its turn.
type attempt struct {
	position int // among the blocks to execute
	helper   *helper
	finished bool
	counts   Counts
	logs     []*trace.Log
	overlay  overlay.Overlay
}

// batch is what the helpers share while they run.
type batch struct {
	next   atomic.Int64 // the position of the block to start
	closed atomic.Bool

	end, threads int
	quota        int64
}

// share has the helpers run the blocks after those that are done, if and while that pays. It
// returns how many are done then. No block may be under way.
func (m *machine) share(done, total int) int {
	if done == 0 {
		m.pause, m.aloneSince = leastPause, time.Now()
	}
	alone := m.counts.Warp - m.aloneFrom
	if alone < m.pause || m.tracking {
		return done
	}
	threads := min(cmp.Or(m.Threads, runtime.GOMAXPROCS(0)), total-done)
	if threads < 2 || float64(m.counts.Warp)/float64(done)*float64(total-done) < leastToShare {
		m.pause *= 2
		return done
	}
	before, pace := m.contributed, float64(time.Since(m.aloneSince))/float64(alone)
	done, lost := m.runBatches(m.enlist(threads), done, total, pace)
	if m.pause *= 2; m.contributed-before > 4*lost {
		m.pause = leastPause
	} else {
		m.pause = max(m.pause, 4*lost)
	}
	m.aloneSince, m.aloneFrom = time.Now(), m.counts.Warp
	return done
}

// enlist returns n helpers that are ready for the launch under way.
func (m *machine) enlist(n int) []*helper {
	m.helpers = slices.DeleteFunc(m.helpers, func(h *helper) bool { return h.err != nil })
	for len(m.helpers) < n {
		own, _ := m.device.newMachine(machineKey{m.Entry, m.warpSize}) // it bound the same names before
		m.helpers = append(m.helpers, &helper{machine: own})
	}
	l := m.Launch
	l.Progress = nil
	for _, h := range m.helpers[:n] {
		h.start(m.ctx, l)
		h.launches, h.spare = m.launches, nil
	}
	return m.helpers[:n]
}

// runBatches goes on until the launch ends, a block must run in its turn, or a batch is slower than
// the pace, in nanoseconds an instruction. It returns the blocks done, and the work that was in vain.
func (m *machine) runBatches(helpers []*helper, done, total int, pace float64) (_ int, lost int64) {
	var committed []*attempt // and not yet retired
	retire := func() {
		for _, a := range committed {
			if m.err == nil {
				m.counts.Warp, m.counts.Thread = m.counts.Warp+a.counts.Warp, m.counts.Thread+a.counts.Thread
				m.contributed += a.counts.Warp
				m.retireBlock(m.blockIndex(a.position), a.logs, a.position+1, total)
			}
		}
		m.report(m.counts.Warp)
	}
	defer retire()
	for quota := int64(firstQuota); done < total && lost == 0 && m.err == nil; quota = min(2*quota, largestQuota) {
		began := time.Now()
		b := &batch{end: total, threads: len(helpers), quota: quota}
		b.next.Store(int64(done))
		attempts := m.runBatch(b, helpers, retire)
		for _, a := range committed {
			a.helper.spare = append(a.helper.spare, a)
		}
		var work int64
		committed = attempts[:commit(attempts)]
		for i, a := range attempts {
			if work += a.counts.Warp; i >= len(committed) {
				lost += a.counts.Warp + 1
			}
		}
		if done += len(committed); quota >= 4*firstQuota && float64(time.Since(began)) > pace*float64(work) {
			lost = max(lost, work)
		}
	}
	return done, lost
}

// runBatch returns the batch's attempts in order. The calling goroutine runs first, and then serves
// as the first helper.
func (m *machine) runBatch(b *batch, helpers []*helper, first func()) []*attempt {
	var running sync.WaitGroup
	for _, h := range helpers[1:] {
		running.Go(func() { h.work(b) })
	}
	if first(); m.err != nil {
		b.closed.Store(true)
	}
	own := helpers[0]
	own.counts, own.reported, own.Progress = Counts{}, 0, func(ahead int64) { m.report(m.counts.Warp + ahead) }
	own.work(b)
	running.Wait()

	var attempts []*attempt
	for _, h := range helpers {
		attempts, h.attempts = append(attempts, h.attempts...), h.attempts[:0]
	}
	slices.SortFunc(attempts, func(a, b *attempt) int { return cmp.Compare(a.position, b.position) })
	return attempts
}

// commit makes the writes of the leading attempts that are valid, and returns their number.
func commit(attempts []*attempt) int {
	for i, a := range attempts {
		if !a.finished || !a.overlay.Valid() {
			return i
		}
		a.overlay.Commit()
	}
	return len(attempts)
}

// work takes blocks until any helper has done its part of the batch.
func (h *helper) work(b *batch) {
	var instructions, bytes int64
	for !b.closed.Load() {
		position := int(b.next.Add(1) - 1)
		if position >= b.end {
			return
		}
		a := h.attempt(position, 4*batchBytes/int64(b.threads))
		h.attempts = append(h.attempts, a)
		instructions, bytes = instructions+a.counts.Warp, bytes+int64(a.overlay.Bytes())+logBytes(a.logs)
		if !a.finished || bytes >= batchBytes/int64(b.threads) || instructions >= b.quota && len(h.attempts) >= leastAttempts {
			b.closed.Store(true)
		}
	}
}

// attempt runs one block. If that does not finish, the helper is of no more use.
func (h *helper) attempt(position int, mostLogBytes int64) *attempt {
	a := pop(&h.spare)
	if a == nil {
		a = &attempt{helper: h, logs: h.newLogs()}
	}
	a.position, h.overlay = position, &a.overlay
	a.overlay.Reset()
	before := h.counts
	h.renewPatterns()
	b := h.startBlock(h.blockIndex(position))
	b.useLogs(a.logs)
	for b.running > 0 && h.err == nil {
		if h.runBlock(b); logBytes(a.logs) > mostLogBytes {
			h.abandon()
		}
	}
	h.releaseBlock(b)
	a.finished, a.counts = h.err == nil, Counts{Warp: h.counts.Warp - before.Warp, Thread: h.counts.Thread - before.Thread}
	return a
}

func logBytes(logs []*trace.Log) (total int64) {
	for _, log := range logs {
		total += log.Bytes()
	}
	return total
}

// report tells of progress, unless too little has been made since the last time.
func (m *machine) report(instructions int64) {
	if m.Progress != nil && instructions-m.reported >= turnCost {
		m.reported = instructions
		m.Progress(instructions)
	}
}
