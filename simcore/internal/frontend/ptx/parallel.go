package ptx

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smfarm/smfarm/simcore/internal/overlay"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// sharing spreads a launch's blocks over the host's processors, with the same values, trace, output
// and errors as running them in order.
//
// Speculators, each a machine of its own, run a batch of blocks without waiting for the blocks before
// them. Memory does not change meanwhile: a block's writes go to its overlay. Then the blocks are
// committed in order, for as long as each has read what it would have read by waiting. The first that
// has not is discarded with the rest of the batch, and so is one that failed or was aborted (see
// speculate.go). The launch goes on from there in order, and speculates again after many times the
// work that was lost. So a kernel whose blocks depend on each other runs about as fast as on one
// processor.
//
// In a launch with clusters, all this holds of clusters in place of blocks.
//
// While the next batch runs, the committed blocks are retired: their staged stores are made, and they
// join the trace. If that passes a limit, the launch fails as it would in order, but later blocks of
// the batch may have changed memory.
type sharing struct {
	speculators []*speculator
	pause       int64 // warp instructions to run alone before the speculators are tried

	contributed int64 // by the speculators, in this launch

	aloneFrom int64 // the warp instructions when the launch last began to run alone
	pace      paceMeter
}

// paceMeter finds how fast a launch runs alone. It keeps the best of short stretches, since the first
// ones also pay for allocating memory and learning patterns.
type paceMeter struct {
	best         float64 // nanoseconds a warp instruction
	since        time.Time
	instructions int64 // of the launch, then
}

func (p *paceMeter) restart(instructions int64) {
	*p = paceMeter{math.Inf(1), time.Now(), instructions}
}

func (p *paceMeter) update(instructions int64) {
	if n := instructions - p.instructions; n >= leastPause/4 {
		now := time.Now()
		*p = paceMeter{min(p.best, float64(now.Sub(p.since))/float64(n)), now, instructions}
	}
}

// The sizes of work, in warp instructions.
const (
	leastPause   = 1 << 14 // long enough to find the buffers that the kernel writes
	leastToShare = 1 << 16 // repays starting the speculators
	firstQuota   = 1 << 13 // of a speculator in a batch; it doubles from batch to batch
	largestQuota = 1 << 19
)

// pauseFactor is how many times the lost work a launch runs alone before it speculates again.
const pauseFactor = 16

// allowedDelay is how far speculation may fall behind running alone, which covers its start.
var allowedDelay = 2 * time.Millisecond

// leastAttempts is how many blocks a speculator runs in a batch if memory allows, which keeps the wait
// for the batch's last block short beside the batch.
const leastAttempts = 8

// batchBytes bounds the overlays and logs of a batch, but for the blocks under way.
const batchBytes = 64 << 20

// speculator runs blocks speculatively, on one goroutine.
type speculator struct {
	*machine
	attempts []*attempt // of the batch under way
	spare    []*attempt
}

// attempt is a block that has run speculatively.
type attempt struct {
	position   int // among the blocks to execute
	speculator *speculator
	finished   bool
	counts     Counts
	logs       []*trace.Log
	overlay    overlay.Overlay
}

// batch is what the speculators share while they run.
type batch struct {
	next   atomic.Int64 // the position of the block to start
	closed atomic.Bool

	end, threads int
	quota        int64
}

// share has the speculators run the blocks after those that are done, if and while that pays. It
// returns how many are done then. No block may be under way.
func (m *machine) share(done, total int) int {
	if done == 0 {
		m.pause = leastPause
		m.pace.restart(0)
	}
	if m.pace.update(m.counts.Warp); m.counts.Warp-m.aloneFrom < m.pause || m.tracking {
		return done
	}
	threads := min(cmp.Or(m.Threads, runtime.GOMAXPROCS(0)), total-done)
	if threads < 2 || float64(m.counts.Warp)/float64(done)*float64(total-done) < leastToShare {
		m.pause *= 2
		return done
	}
	before := m.contributed
	done, lost := m.runBatches(m.readySpeculators(threads), done, total)
	for _, s := range m.speculators {
		s.spare, s.overlay = nil, nil
	}
	if m.pause *= 2; m.contributed-before > pauseFactor*lost {
		m.pause = leastPause
	} else {
		m.pause = max(m.pause, pauseFactor*lost)
	}
	m.aloneFrom = m.counts.Warp
	m.pace.restart(m.counts.Warp)
	return done
}

// readySpeculators returns n speculators that are ready for the launch under way.
func (m *machine) readySpeculators(n int) []*speculator {
	m.speculators = slices.DeleteFunc(m.speculators, func(s *speculator) bool { return s.err != nil })
	for len(m.speculators) < n {
		own, _ := m.device.newMachine(machineKey{m.Entry, m.warpSize}) // it bound the same names before
		m.speculators = append(m.speculators, &speculator{machine: own})
	}
	l := m.Launch
	l.Progress = nil
	for _, s := range m.speculators[:n] {
		s.start(m.ctx, l)
		s.launches = m.launches
	}
	return m.speculators[:n]
}

// runBatches goes on until the launch ends, a block must run in order, or it has fallen behind
// running alone. It returns the blocks done, and the work that was in vain.
func (m *machine) runBatches(speculators []*speculator, done, total int) (_ int, lost int64) {
	var committed []*attempt // and not yet retired
	retire := func() {
		for _, a := range committed {
			if m.err == nil {
				a.overlay.CommitStaged()
				m.counts.Warp, m.counts.Thread = m.counts.Warp+a.counts.Warp, m.counts.Thread+a.counts.Thread
				m.contributed += a.counts.Warp
				m.counts.Irregular = m.counts.Irregular || a.counts.Irregular
				m.retireCluster(m.clusterAt(a.position), a.logs, a.position+1, total)
			}
		}
		m.report(m.counts.Warp)
	}
	defer retire()
	began, executed := time.Now(), int64(0)
	for quota := int64(firstQuota); done < total && lost == 0 && m.err == nil; quota = min(2*quota, largestQuota) {
		b := &batch{end: total, threads: len(speculators), quota: quota}
		b.next.Store(int64(done))
		attempts := m.runBatch(b, speculators, retire)
		for _, a := range committed {
			a.speculator.spare = append(a.speculator.spare, a)
		}
		committed = attempts[:commit(attempts)]
		for i, a := range attempts {
			if executed += a.counts.Warp; i >= len(committed) {
				lost += a.counts.Warp + 1
			}
		}
		done += len(committed)
		if delay := float64(time.Since(began)) - m.pace.best*float64(executed); delay > float64(allowedDelay) {
			lost += 1 + int64(delay/m.pace.best)
		}
	}
	return done, lost
}

// runBatch returns the batch's attempts in order. The calling goroutine runs first, and then serves
// as the first speculator.
func (m *machine) runBatch(b *batch, speculators []*speculator, first func()) []*attempt {
	var running sync.WaitGroup
	for _, s := range speculators[1:] {
		running.Go(func() { s.work(b) })
	}
	if first(); m.err != nil {
		b.closed.Store(true)
	}
	own := speculators[0]
	own.counts, own.reported, own.Progress = Counts{}, 0, func(ahead int64) { m.report(m.counts.Warp + ahead) }
	own.work(b)
	running.Wait()

	var attempts []*attempt
	for _, s := range speculators {
		attempts, s.attempts = append(attempts, s.attempts...), s.attempts[:0]
	}
	slices.SortFunc(attempts, func(a, b *attempt) int { return cmp.Compare(a.position, b.position) })
	return attempts
}

// commit commits the leading attempts that are valid, and returns their number.
func commit(attempts []*attempt) int {
	for i, a := range attempts {
		if !a.finished || !a.overlay.Valid() {
			return i
		}
		a.overlay.Commit()
	}
	return len(attempts)
}

// work takes blocks until any speculator has done its part of the batch.
func (s *speculator) work(b *batch) {
	var instructions, bytes int64
	for !b.closed.Load() {
		position := int(b.next.Add(1) - 1)
		if position >= b.end {
			return
		}
		a := s.attempt(position, 4*batchBytes/int64(b.threads))
		s.attempts = append(s.attempts, a)
		instructions, bytes = instructions+a.counts.Warp, bytes+int64(a.overlay.Bytes())+logBytes(a.logs)
		if !a.finished || bytes >= batchBytes/int64(b.threads) || instructions >= b.quota && len(s.attempts) >= leastAttempts {
			b.closed.Store(true)
		}
	}
}

// attempt runs one block. If that does not finish, the speculator is of no more use.
func (s *speculator) attempt(position int, mostLogBytes int64) *attempt {
	a := pop(&s.spare)
	if a == nil {
		a = &attempt{speculator: s, logs: s.newLogs()}
	}
	a.position, s.overlay = position, &a.overlay
	a.overlay.Reset()
	before := s.counts
	s.renewPatterns()
	c := s.startCluster(s.clusterAt(position))
	c.useLogs(a.logs)
	for c.running > 0 && s.err == nil {
		if !s.runCluster(c) || logBytes(a.logs) > mostLogBytes {
			s.abort()
		}
	}
	s.releaseCluster(c)
	a.finished, a.counts = s.err == nil, Counts{Warp: s.counts.Warp - before.Warp, Thread: s.counts.Thread - before.Thread, Irregular: s.counts.Irregular}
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
