package sm

import "github.com/smfarm/smfarm/simcore/internal/trace"

const (
	// These stand for the arrival of a line that is not in the instruction cache.
	neverFetched = moment(Never)
	evicted      = neverFetched - 1

	// lineFillCycles is the time between the lines of one miss: 128 bytes at 32 a cycle.
	lineFillCycles = 4
)

// fetchDelay returns the least time from the issue of the instruction before an op
// until the op is ready.
func (p *Program) fetchDelay(o *trace.Op, design *Params) moment {
	switch {
	case o.Jump:
		return at(design.BranchCycles, WarpBranchResolving)
	case design.UntakenBranchCycles > 1 && p.trace.Code[o.Inst].FollowsBranch:
		return at(design.UntakenBranchCycles, WarpWait)
	default:
		return at(1, WarpWait)
	}
}

// icache is the instruction cache. Replacement is first in, first out, so a hit
// changes nothing. Lines are numbered in the order in which they first run.
type icache struct {
	// arrives is indexed by line. Line 0 is always there.
	arrives  []moment
	resident []uint32 // a ring of lines; 0 is an empty place
	next     int      // in resident
	// refetched is the cycle until which evicted lines take all the bandwidth.
	refetched int64
}

func (c *icache) reset(codeLines, capacity int) {
	c.arrives, c.resident, c.next = resize(c.arrives, codeLines+1), resize(c.resident, capacity), 0
	for i := range c.arrives {
		c.arrives[i] = neverFetched
	}
	c.arrives[0], c.refetched = 0, 0
	clear(c.resident)
}

func (c *icache) holds(line uint32) bool { return c.arrives[line] < evicted }

func (c *icache) insert(line uint32, arrives int64) {
	if victim := c.resident[c.next]; victim != 0 {
		c.arrives[victim] = evicted
	}
	c.arrives[line], c.resident[c.next] = at(arrives, WarpNoInstruction), line
	c.next = (c.next + 1) % len(c.resident)
}

// fetch returns when a line is in the instruction cache. A miss goes to L2, and fills the
// fetch buffer with the lines that follow.
//
// The first fetch of each line is too little traffic to count. Code that does not fit is
// fetched again and again at a limited rate, and competes with data for the SM's port and for L2.
func (m *SM) fetch(line uint32, now int64) moment {
	c := &m.icache
	if c.holds(line) {
		return c.arrives[line]
	}
	arrives := now + m.params.FetchLatency
	for l := line; int(l) < min(int(line)+m.params.FetchLines, len(c.arrives)); l++ {
		if c.holds(l) {
			continue
		}
		if c.arrives[l] == evicted {
			c.refetched = max(c.refetched, now) + m.params.RefetchCycles
			arrives = max(arrives, c.refetched, m.memory.FetchCode(l, now))
		}
		c.insert(l, arrives)
		arrives += lineFillCycles
	}
	return c.arrives[line]
}
