package ptx

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// block is a thread block under way.
type block struct {
	index        int // in the grid
	cluster      *cluster
	rank         int // in the cluster
	position     [3]int
	warps        []*warp
	running      int // warps that have not finished
	shared       []byte
	barriers     [trace.Barriers]barrier
	usedBarriers uint32
	tainted      shadow
	gridArrivals int
}

// runGrid runs the clusters in order, each to its end. Only when all that are under way spin does it
// start more, which is what blocks that wait for later ones need.
func (m *machine) runGrid() {
	total, warps := m.clusterCount(), m.geometry.ClusterBlocks()*m.warpsPerBlock
	var resident []*cluster
	started, done, admit := 0, 0, 0
	for m.checkGrid(0, total); done < total && m.err == nil; {
		if len(resident) == 0 {
			if done = m.share(done, total); done == total || m.err != nil {
				return
			}
			m.renewPatterns()
			if started, admit = done, 1; m.meetsAcrossGrid() {
				admit = total
			}
		}
		for ; admit > 0 && started < total && len(resident)*warps < maxResidentWarps && m.err == nil; admit-- {
			resident = append(resident, m.startCluster(m.clusterAt(started)))
			started++
		}
		anyRan := false
		resident = slices.DeleteFunc(resident, func(c *cluster) bool {
			if anyRan = m.runCluster(c) || anyRan; c.running > 0 || m.err != nil {
				return false
			}
			m.releaseCluster(c)
			done++
			m.retireCluster(c.index, c.logs, done, total)
			return true
		})
		if !anyRan && m.err == nil {
			m.err = m.describeDeadlock(resident[0])
		}
		if admit = 0; m.endRound(resident) {
			admit = len(resident)
		}
	}
}

// runCluster gives the cluster's warps turns until all have finished, one has yielded, or they wait
// for the rest of the grid. It reports whether any ran.
func (m *machine) runCluster(c *cluster) (anyRan bool) {
	for yielded := false; c.running > 0 && !yielded && m.err == nil; {
		ran := false
		for _, b := range c.blocks {
			blockRan, blockYielded := m.runBlock(b)
			ran, yielded = ran || blockRan, yielded || blockYielded
		}
		switch anyRan = anyRan || ran; {
		case ran || m.err != nil:
		case c.awaitsGrid():
			return anyRan
		default:
			m.breakStall(c)
		}
	}
	if c.running == 0 && len(c.surplus) > 0 {
		m.checkBytes(c)
	}
	return anyRan
}

// runBlock gives the block's warps turns until none can run or one has yielded.
func (m *machine) runBlock(b *block) (anyRan, yielded bool) {
	for ran := true; ran && !yielded && b.running > 0; anyRan = anyRan || ran {
		ran = false
		for _, w := range b.warps {
			if m.err != nil || w.state != runnable && (w.state != atGate || !w.mayPass()) {
				continue
			}
			if b != m.latestBlock {
				m.latestBlock = b
				m.forgetMemory()
			}
			w.state = runnable
			w.takeTurn()
			ran, yielded = true, yielded || w.state == runnable && w.yielded
		}
	}
	return anyRan, yielded
}

// renewPatterns makes room for new patterns, if there is none. No block may be under way.
func (m *machine) renewPatterns() {
	if m.unit.Full() {
		m.unit.Reset()
		m.forgetMemory()
		m.numberThreads()
	}
}

func (m *machine) startCluster(index int) *cluster {
	c := pop(&m.idleClusters)
	if c == nil {
		c = m.newCluster()
	}
	c.index, c.running, c.cost, c.arrived, c.completions, c.stall = index, len(c.warps), 0, 0, 0, stall{}
	for rank, b := range c.blocks {
		m.startBlock(b, m.geometry.BlockOf(index, rank))
	}
	return c
}

func (m *machine) startBlock(b *block, index int) {
	b.index, b.position = index, coordinates(index, m.Grid)
	for id := range vector.Each(b.usedBarriers) {
		b.barriers[id] = barrier{waiting: b.barriers[id].waiting[:0]}
	}
	b.running, b.usedBarriers, b.gridArrivals = len(b.warps), 0, 0
	clear(b.shared)
	clear(b.tainted)
	for _, w := range b.warps {
		w.start()
	}
}

func (m *machine) newCluster() *cluster {
	c := &cluster{surplus: map[mbarrier]*op{}}
	for rank := range m.geometry.ClusterBlocks() {
		b := &block{cluster: c, rank: rank, tainted: shadow{}}
		if size := m.Entry.sharedBytes(m.SharedBytes); m.reserve(size) {
			b.shared = make([]byte, size)
		}
		for i := range m.warpsPerBlock {
			b.warps = append(b.warps, &warp{machine: m, block: b, index: i, tainted: shadow{}})
		}
		c.blocks, c.warps = append(c.blocks, b), append(c.warps, b.warps...)
	}
	c.useLogs(m.newLogs())
	return c
}

// newLogs returns a log for each warp of a cluster, or none if nothing is recorded.
func (m *machine) newLogs() []*trace.Log {
	var logs []*trace.Log
	for i := 0; i < m.geometry.ClusterBlocks()*m.warpsPerBlock && m.Trace != nil; i++ {
		logs = append(logs, m.recorder.NewLog(m.Trace))
	}
	return logs
}

func (c *cluster) useLogs(logs []*trace.Log) {
	c.logs = logs
	for i, w := range c.warps {
		if w.log = nil; logs != nil {
			w.log = logs[i]
		}
	}
}

func (c *cluster) bytes() int {
	total := len(c.blocks) * len(c.blocks[0].shared)
	for _, w := range c.warps {
		total += len(w.local)
	}
	return total
}

// retireCluster adds the blocks of a finished cluster to the trace, and checks the limits of the launch.
func (m *machine) retireCluster(index int, logs []*trace.Log, done, total int) {
	for rank := 0; len(logs) > 0; rank, logs = rank+1, logs[m.warpsPerBlock:] {
		m.Trace.AddBlock(m.geometry.BlockOf(index, rank), logs[:m.warpsPerBlock])
	}
	m.checkGrid(done, total)
}

// releaseCluster keeps a finished cluster's memory for the next.
func (m *machine) releaseCluster(c *cluster) {
	m.unfinishedCost -= c.cost
	m.idleClusters = append(m.idleClusters, c)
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
