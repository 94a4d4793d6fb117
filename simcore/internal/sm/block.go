package sm

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/policy"
)

// Block names a block of a trace.
type Block struct {
	Launch int // in the trace
	Index  int // in the launch's grid
}

// block is a block slot.
type block struct {
	Block
	running      int16  // warps that have not exited
	openBarriers uint16 // those that some warp has arrived at
	busyUntil    int64  // the last cycle in which it is busy, so far
	barriers     [trace.Barriers]barrier
	slots        []uint8 // of its warps
	reader       trace.BlockReader
	member       *member // if its launch has asynchronous instructions
}

func (b *block) indexOf(w *warp) int { return slices.Index(b.slots, w.slot) }

// residents is the SM's slots, and the unit that launches blocks into them.
type residents struct {
	freeWarps, freeBlocks policy.Set
	launched              int // blocks
	launcherFree          int64
	storesDone            int64
	warps                 [MaxWarps]*warp // by slot; the schedulers hold them
	blocks                []*block
}

func (m *SM) resetResidents() {
	all := policy.Set{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}
	m.freeWarps, m.freeBlocks, m.launched, m.launcherFree, m.storesDone = all, all, 0, 0, 0
	for slot := range m.params.WarpSlots {
		m.warps[slot] = &m.schedulers[slot%m.params.Schedulers].warps[slot/m.params.Schedulers]
	}
}

func takeLowest(free *policy.Set) uint8 {
	slot := free.From(0)
	free.Remove(slot)
	return slot
}

// StoresDone returns the cycle by which the stores of all warps that have exited are acknowledged.
func (m *SM) StoresDone() int64 { return m.storesDone }

// HoldLauncher keeps the SM from setting a block up before a cycle.
func (m *SM) HoldLauncher(until int64) { m.launcherFree = max(m.launcherFree, until) }

// Forget drops all references to the last trace. The SM must be Reset before it is used again.
func (m *SM) Forget() {
	m.program, m.blocks = Program{}, nil
	m.resetAsyncUnits()
	for _, s := range m.schedulers {
		if s != nil {
			clear(s.warps[:cap(s.warps)])
		}
	}
}

// Launch gives a block the lowest free slots in cycle now. Its warps are set up one
// at a time, and all wake together. The caller has checked that it fits. Keep cuts
// its loops short, as in [trace.BlockReader.ReadPart].
func (m *SM) Launch(id Block, keep []int, now int64) { m.LaunchIn(nil, 0, id, keep, now) }

// LaunchIn is Launch for a block with a rank in a cluster, which is nil if the block is on its own.
func (m *SM) LaunchIn(cluster *Cluster, rank int, id Block, keep []int, now int64) {
	t := m.program.trace
	l := &t.Launches[id.Launch]
	setUp := int64(l.WarpsPerBlock) * m.params.WarpLaunch
	begin := max(now, m.launcherFree)
	m.launcherFree = begin + max(setUp, 1)
	launched := begin + setUp + m.params.BlockLaunch
	m.now = now

	slot := takeLowest(&m.freeBlocks)
	if int(slot) == len(m.blocks) {
		m.blocks = append(m.blocks, new(block))
	}
	b := m.blocks[slot]
	*b = block{Block: id, busyUntil: launched, slots: b.slots, reader: b.reader}
	m.takeWarpSlots(b, l.WarpsPerBlock)
	if cluster == nil && l.Classes.HasAsync() {
		cluster = NewCluster(l, []*SM{m}, nil)
	}
	if cluster != nil {
		m.join(cluster.member(rank), slot, l)
	}
	for i, work := range b.reader.ReadPart(t, l, id.Index, keep) {
		w := m.warps[b.slots[i]]
		if work.Path[0] == 0 {
			b.leave(w, now)
			continue
		}
		w.path, w.pc, w.stream, w.consumed, w.following = work.Path, 0, work.Stream, 0, m.program.ops[work.Path[0]]
		w.block, w.since, w.storesDone, w.copiesDone = slot, now, 0, 0
		b.running++
		if m.observer != nil {
			m.observer.warps[w.slot] = observed{since: now}
		}
		s := m.schedulers[w.scheduler]
		m.settle(s, now)
		s.view.Ages.Launch(w.position)
		m.advance(s, w, now-1, at(launched, WarpMisc))
	}
	if b.running == 0 {
		m.endBlock(b, slot, now)
	}
}

// endBlock follows the end of a block's last warp in cycle now.
func (m *SM) endBlock(b *block, slot uint8, now int64) {
	if own := b.member; own != nil && own.cluster.grid != nil {
		own.cluster.grid.barrier.leave(own.gridArrival, now)
	}
	m.retireIfDone(b, slot)
}

func (m *SM) retireIfDone(b *block, slot uint8) {
	if b.running == 0 && (b.member == nil || b.member.unfinished == 0) {
		m.setAlarm(alarm{cycle: b.busyUntil + m.params.BlockRetire, slot: slot, retire: true})
	}
}

// takeWarpSlots gives a block the lowest free slots. Rotating its warps among them
// keeps a warp with more work, which is often the first, from landing on the same
// scheduler in every block.
func (m *SM) takeWarpSlots(b *block, warps int) {
	var shift int
	if m.params.RotateWarps {
		shift = m.launched % min(warps, m.params.Schedulers)
	}
	m.launched++
	b.slots = resize(b.slots, warps)
	for i := range warps {
		b.slots[(i+warps-shift)%warps] = takeLowest(&m.freeWarps)
	}
}

// exit ends a warp whose last cycle of running is now.
func (m *SM) exit(s *scheduler, w *warp, now int64) {
	end := now + 1
	if m.params.RetireWaitsForStores {
		end = max(end, w.storesDone)
	}
	m.counts.drainCycles += end - now - 1
	m.counts.residentCycles += end - w.since
	m.storesDone = max(m.storesDone, w.storesDone)
	if s.view.Last == w.position {
		s.view.LastIsRunning = false
	}

	b := m.blocks[w.block]
	b.busyUntil = max(b.busyUntil, end-1)
	b.leave(w, now)
	if b.running--; b.running == 0 {
		m.endBlock(b, w.block, now)
		return
	}
	for id := 0; b.openBarriers>>id != 0; id++ {
		if b.openBarriers&(1<<id) != 0 {
			m.releaseIfComplete(b, id, now)
		}
	}
}

// Retire frees the slots of a block that retires in cycle now, and returns it. It
// reports false if there is none left.
func (m *SM) Retire(now int64) (Block, bool) {
	m.now = now
	for m.events.next() < now {
		m.events.pop() // a message to a block that had retired, which came while the SM was empty
	}
	for m.alarms.next() <= now {
		a := m.alarms.pop()
		if !a.retire {
			m.wakeByAlarm(a)
			continue
		}
		b := m.blocks[a.slot]
		for _, slot := range b.slots {
			m.freeWarps.Add(slot)
		}
		m.freeBlocks.Add(a.slot)
		if b.member != nil {
			b.member.retired = true
		}
		return b.Block, true
	}
	return Block{}, false
}
