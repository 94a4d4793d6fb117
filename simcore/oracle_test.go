package simcore

import (
	"cmp"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// oracle is the exact model written plainly, with no care for speed: a chip here, its SMs
// in oracle_sm_test.go, and its memory in oracle_memory_test.go. It reads the Config
// itself, not the plan, so it also checks that the plan leaves out nothing that
// matters. It shares with the real model only what follows from the Config alone,
// such as occupancy, which has tests of its own.
type oracle struct {
	c      *Config
	t      *trace.Trace
	copies int
	sms    []*plainSM
	l2     *plainL2
	tally

	launches []*plainLaunch // of the current stage
	sent     float64        // when the distributor can send another block
}

// tally holds the counts that the oracle and the model are compared by.
type tally struct {
	cycles, instructions, resident   int64
	stalls                           Stalls
	warpStalls                       WarpStalls
	l2Sectors, dramReads, dramWrites int64
}

type plainLaunch struct {
	*trace.Launch
	next    int // block
	barrier *plainRendezvous
}

// runOracle returns the tally of a feasible design, or false on a deadlock.
func runOracle(c *Config, t *trace.Trace) (tally, bool) {
	o := &oracle{c: c, t: t, copies: copiesOf(c, t)}
	o.l2 = newPlainL2(c, o.copies, &o.tally)
	for range c.SMCount / o.copies {
		o.sms = append(o.sms, newPlainSM(c, t))
	}
	for first, gap := 0, c.FirstLaunchCycles; first < len(t.Launches); gap = c.KernelLaunchCycles {
		o.launches = nil
		for ; first < len(t.Launches) && (o.launches == nil || t.Launches[first].Beside); first++ {
			o.launches = append(o.launches, &plainLaunch{Launch: &t.Launches[first]})
			if c.CopiesFillL2 {
				o.l2.copyIn(t.Launches[first].Copied)
			}
		}
		o.idleUntil(o.cycles + int64(gap))
		if !o.runStage() {
			return tally{}, false
		}
	}
	return o.tally, true
}

func (o *oracle) idleUntil(cycle int64) {
	for ; o.cycles < cycle; o.cycles++ {
		o.stalls[StallIdle] += int64(o.c.Schedulers)
	}
}

// l1Lines returns what the stage's resident blocks leave of L1.
func (o *oracle) l1Lines() int {
	var shared int
	for _, l := range o.launches {
		blocks := l.GridBlocks
		if len(o.launches) == 1 {
			blocks = blocksPerSM(o.c, l.Launch)
		}
		shared += min(blocks, o.c.Occupancy(blockOf(l.Launch)).BlocksPerSM) * o.c.footprint(blockOf(l.Launch)).Shared
	}
	return o.c.l1Lines(shared)
}

func (o *oracle) runStage() bool {
	o.sent = float64(o.cycles)
	for i, s := range o.sms {
		s.now, s.tally, s.turn = o.cycles, tally{}, 0
		s.l1 = newPlainL1(o.c, o.t, o.l2, o.l1Lines(), o.t.Lines+i*o.mostWarps()*o.t.LocalLines)
	}
	for round, dealt := 0, 1; dealt > 0; round++ {
		dealt = count(o.sms, func(s *plainSM) bool { return o.deal(s, round) })
	}

	for {
		running := slices.DeleteFunc(slices.Clone(o.sms), func(s *plainSM) bool { return len(s.blocks) == 0 })
		if len(running) == 0 {
			o.endStage()
			return true
		}
		s := slices.MinFunc(running, func(a, b *plainSM) int { return cmp.Compare(a.now, b.now) })
		switch {
		case len(s.retireBlocks()) > 0:
			for o.deal(s, o.c.BlockSlots) {
				continue
			}
		case count(running, (*plainSM).deadlocked) == len(running):
			return false
		default:
			o.takeTurn(s, len(running) == 1)
		}
	}
}

// mostWarps returns the warp slots that any stage can fill, each of which has local memory.
func (o *oracle) mostWarps() int {
	var p plan
	p.make(o.c, o.t)
	return p.SM.WarpSlots
}

// deal gives an SM a block if its cluster fits on SMs with at most so many. Launches side by side take turns.
func (o *oracle) deal(s *plainSM, mostBlocks int) bool {
	for range o.launches {
		l := o.launches[s.turn]
		s.turn = (s.turn + 1) % len(o.launches)
		if places := o.placesFor(l, s, mostBlocks); places != nil {
			o.l2.alone = true // what is fetched now belongs to no turn
			o.launchCluster(l, places, s.now)
			return true
		}
	}
	return false
}

// takeTurn runs an SM for one turn, or until a block retires.
func (o *oracle) takeTurn(s *plainSM, alone bool) {
	length := o.turnLength()
	o.l2.alone, o.l2.turnStart, o.l2.turnLength = alone, s.now, length
	for end := s.now + length; s.now < end && !slices.ContainsFunc(s.blocks, s.retires); s.now++ {
		s.cycle()
	}
}

// endStage takes the counts of the SM that finished last, and waits for the memory system.
func (o *oracle) endStage() {
	last := slices.MaxFunc(o.sms, func(a, b *plainSM) int {
		return cmp.Or(cmp.Compare(a.now, b.now), cmp.Compare(a.instructions, b.instructions))
	})
	for reason, cycles := range last.stalls {
		o.stalls[reason] += cycles
	}
	for reason, cycles := range last.warpStalls {
		o.warpStalls[reason] += cycles
	}
	o.cycles, o.instructions, o.resident = last.now, o.instructions+last.instructions, o.resident+last.resident
	o.idleUntil(o.l2.idle())
	for _, s := range o.sms {
		o.idleUntil(s.storesDone)
	}
}
