package sm

import "github.com/smfarm/smfarm/simcore/internal/trace"

const (
	absent = moment(Never)
	// lineFillCycles is the time between the lines of one miss: 128 bytes at 32 a cycle.
	lineFillCycles = 4
)

// fetchDelay returns the least time from the issue of the instruction before an op
// until the op is ready.
func fetchDelay(o *trace.Op, p *Params) moment {
	if o.Jump {
		return at(p.BranchCycles, WarpBranchResolving)
	}
	return at(1, WarpWait)
}

// icache is the instruction cache. Replacement is first in, first out, so a hit
// changes nothing. Lines are numbered in the order in which they first run.
type icache struct {
	// arrives is indexed by line. Line 0 is always there.
	arrives  []moment
	resident []uint32 // a ring of lines; 0 is an empty place
	next     int      // in resident
}

func (c *icache) reset(codeLines, capacity int) {
	c.arrives, c.resident, c.next = resize(c.arrives, codeLines+1), resize(c.resident, capacity), 0
	for i := range c.arrives {
		c.arrives[i] = absent
	}
	c.arrives[0] = 0
	clear(c.resident)
}

// fetch returns when a line is there. A miss goes to L2, and fills the fetch
// buffer with the lines that follow.
func (c *icache) fetch(line uint32, now int64, p *Params) moment {
	if c.arrives[line] != absent {
		return c.arrives[line]
	}
	arrives := now + p.FetchLatency
	for l := int(line); l < min(int(line)+p.FetchLines, len(c.arrives)); l++ {
		if c.arrives[l] != absent {
			continue
		}
		if victim := c.resident[c.next]; victim != 0 {
			c.arrives[victim] = absent
		}
		c.arrives[l], c.resident[c.next] = at(arrives, WarpNoInstruction), uint32(l)
		c.next = (c.next + 1) % len(c.resident)
		arrives += lineFillCycles
	}
	return c.arrives[line]
}
