package simcore

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	absent = moment(never)
	// lineFillCycles is the time between the lines of one miss: 128 bytes at 32 a cycle.
	lineFillCycles = 4
)

// icache is the instruction cache. Replacement is first in, first out, so a hit
// changes nothing. Lines are numbered in the order in which they first run.
type icache struct {
	arrives  []moment // by line; line 0 is always there
	resident []uint32 // a ring; 0 is an empty place
	next     int
	missing  uint32 // a line past the last, which is always absent
}

func (c *icache) reset(codeLines, capacity int) {
	c.arrives = slices.Grow(c.arrives[:0], codeLines+2)[:codeLines+2]
	for i := range c.arrives {
		c.arrives[i] = absent
	}
	c.arrives[0] = 0
	c.resident = slices.Grow(c.resident[:0], capacity)[:capacity]
	clear(c.resident)
	c.next, c.missing = 0, uint32(codeLines+1)
}

// codeLine returns the op's line of code, or 0 if fetch never misses.
func (m *sm) codeLine(op *trace.Op) uint32 {
	if m.icacheLines == 0 {
		return 0
	}
	return op.CodeLine
}

// fetch returns when a line is there. A miss goes to L2, and fills the fetch
// buffer with the lines that follow.
func (m *sm) fetch(line uint32, now int64) moment {
	c := &m.icache
	if c.arrives[line] != absent {
		return c.arrives[line]
	}
	arrives := now + m.fetchLatency
	for l := int(line); l < min(int(line)+m.fetchLines, int(c.missing)); l++ {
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
