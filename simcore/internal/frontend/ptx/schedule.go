package ptx

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// block is a thread block under way.
type block struct {
	index        int // in the grid
	position     [3]int
	warps        []*warp
	logs         []*trace.Log
	running      int // warps that have not finished
	shared       []byte
	barriers     [trace.Barriers]barrier
	usedBarriers uint32
	tainted      shadow
	cost         int64
}

// runGrid runs the blocks in order, each to its end. Only when all that are under way spin does it
// start more, which is what blocks that wait for later ones need.
func (m *machine) runGrid() {
	total := m.blockCount()
	var resident []*block
	started, done, admit := 0, 0, 0
	for m.checkGrid(0, total); done < total && m.err == nil; {
		if len(resident) == 0 {
			if done = m.share(done, total); done == total || m.err != nil {
				return
			}
			m.renewPatterns()
			started, admit = done, 1
		}
		for ; admit > 0 && started < total && len(resident)*m.warpsPerBlock < maxResidentWarps && m.err == nil; admit-- {
			resident = append(resident, m.startBlock(m.blockIndex(started)))
			started++
		}
		resident = slices.DeleteFunc(resident, func(b *block) bool {
			if m.runBlock(b); b.running > 0 || m.err != nil {
				return false
			}
			m.releaseBlock(b)
			done++
			m.retireBlock(b.index, b.logs, done, total)
			return true
		})
		if admit = 0; m.endRound(resident) {
			admit = len(resident)
		}
	}
}

// blockCount returns the number of blocks to execute.
func (l *Launch) blockCount() int {
	if l.Blocks != nil {
		return len(l.Blocks)
	}
	return int(volume(l.Grid))
}

// blockIndex returns the linear index in the grid of the n-th block to execute.
func (l *Launch) blockIndex(n int) int {
	if l.Blocks != nil {
		return l.Blocks[n]
	}
	return n
}

// runBlock gives the block's warps turns until all have finished or one has yielded.
func (m *machine) runBlock(b *block) {
	if b != m.latestBlock {
		m.latestBlock = b
		m.forgetMemory()
	}
	for yielded := false; b.running > 0 && !yielded && m.err == nil; {
		anyRan := false
		for _, w := range b.warps {
			if w.state == runnable && m.err == nil {
				w.takeTurn()
				anyRan, yielded = true, yielded || w.state == runnable && w.yielded
			}
		}
		if !anyRan {
			m.reportDeadlock(b)
		}
	}
}

// renewPatterns makes room for new patterns, if there is none. No block may be under way.
func (m *machine) renewPatterns() {
	if m.unit.Full() {
		m.unit.Reset()
		m.forgetMemory()
		m.numberThreads()
	}
}

func (m *machine) startBlock(index int) *block {
	b := pop(&m.idleBlocks)
	if b == nil {
		b = m.newBlock()
	}
	b.index, b.position = index, coordinates(index, m.Grid)
	for id := range vector.Each(b.usedBarriers) {
		b.barriers[id] = barrier{waiting: b.barriers[id].waiting[:0]}
	}
	b.running, b.cost, b.usedBarriers = len(b.warps), 0, 0
	clear(b.shared)
	clear(b.tainted)
	for _, w := range b.warps {
		w.start()
	}
	return b
}

func (m *machine) newBlock() *block {
	b := &block{tainted: shadow{}}
	if size := m.Entry.SharedBytes + m.SharedBytes; m.reserve(size) {
		b.shared = make([]byte, size)
	}
	for i := range m.warpsPerBlock {
		b.warps = append(b.warps, &warp{machine: m, block: b, index: i, tainted: shadow{}})
	}
	b.useLogs(m.newLogs())
	return b
}

// newLogs returns a log for each warp of a block, or none if nothing is recorded.
func (m *machine) newLogs() []*trace.Log {
	var logs []*trace.Log
	for i := 0; i < m.warpsPerBlock && m.Trace != nil; i++ {
		logs = append(logs, m.recorder.NewLog(m.Trace))
	}
	return logs
}

func (b *block) useLogs(logs []*trace.Log) {
	b.logs = logs
	for i, w := range b.warps {
		if w.log = nil; logs != nil {
			w.log = logs[i]
		}
	}
}

func (b *block) bytes() int {
	total := len(b.shared)
	for _, w := range b.warps {
		total += len(w.local)
	}
	return total
}

// retireBlock adds a finished block to the trace, and checks the limits of the launch.
func (m *machine) retireBlock(index int, logs []*trace.Log, done, total int) {
	if m.Trace != nil {
		m.Trace.AddBlock(index, logs)
	}
	m.checkGrid(done, total)
}

// releaseBlock keeps a finished block's memory for the next.
func (m *machine) releaseBlock(b *block) {
	m.unfinishedCost -= b.cost
	m.idleBlocks = append(m.idleBlocks, b)
}

// pop takes the last of a list, or returns nil.
func pop[T any](list *[]*T) *T {
	n := len(*list)
	if n == 0 {
		return nil
	}
	last := (*list)[n-1]
	*list = (*list)[:n-1]
	return last
}
