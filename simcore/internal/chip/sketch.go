package chip

import (
	"math"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/memory"
	"github.com/smfarm/smfarm/simcore/internal/sm"
	"github.com/smfarm/smfarm/simcore/policy"
)

// sketch deals a stage's blocks as the real distributor does, to SMs that only know
// the blocks' costs. That tells which SM finishes last, what it is dealt, and how
// much of the memory system the others leave it.
//
// A resident block advances at its pace alone, less its waits for the SM's busiest
// unit. Once that is full, all slow down alike or, if the scheduler favours old warps, the
// youngest blocks get what the others leave.
type sketch struct {
	sms      []sketchedSM
	agenda   agenda[float64]
	blocks   []sketchedBlock // in the order in which they were dealt
	oldFirst bool
	last     int
	// The head of the grid, which precedes the sketch: its blocks and its cycles.
	head       int
	headCycles float64
	ends       []float64 // by launch of the stage
}

type sketchedSM struct {
	room     room
	resident []progressing // oldest first
	now      float64
	work     float64
}

type sketchedBlock struct {
	sm.Block
	blockCost
	sm         int
	start, end float64
}

// progressing is a resident block, with the share of it that is left and the share done in a cycle.
type progressing struct {
	block       int // in sketch.blocks
	alone, busy float64
	left, pace  float64
}

// sketch plays the blocks that the distributor holds, from cycle 0.
func (c *Chip) sketch(sms int) *sketch {
	k := &c.sampler.sketch
	scheduling, _ := policy.Schedulers.Lookup(c.plan.SM.Policy)
	k.oldFirst = scheduling.FavoursOld && c.sampler.costs[0].computeBound
	k.sms, k.blocks, k.last = slices.Grow(k.sms[:0], sms)[:sms], k.blocks[:0], 0
	k.head, k.headCycles = c.dealer.grids[0].next, 0
	k.ends = append(k.ends[:0], make([]float64, len(c.dealer.grids))...)
	for i := range k.sms {
		s := &k.sms[i]
		c.dealer.empty(&s.room)
		s.resident, s.now, s.work = s.resident[:0], 0, 0
	}
	for dealt := true; dealt; {
		dealt = false
		for i := range k.sms {
			dealt = c.sketchLaunch(k, i) || dealt
		}
	}
	firstWave := len(k.blocks)
	for k.agenda.reset(sms, 0); len(k.agenda) > 0; {
		i := k.agenda[0].sm
		s := &k.sms[i]
		k.advance(s, k.agenda[0].time, &c.dealer)
		for c.sketchLaunch(k, i) {
			continue
		}
		if len(s.resident) > 0 {
			k.agenda.postpone(s.now + k.setPaces(s))
			continue
		}
		k.agenda.drop()
		if last := &k.sms[k.last]; s.now > last.now || s.now == last.now && s.work > last.work || len(last.resident) > 0 {
			k.last = i
		}
	}
	if k.head == 0 && len(k.blocks) == firstWave {
		c.chooseLastByMisses(k)
	}
	return k
}

func (c *Chip) sketchLaunch(k *sketch, i int) bool {
	s := &k.sms[i]
	b, ok := c.dealer.deal(&s.room)
	if !ok {
		return false
	}
	cost := c.costOf(b)
	delay := max(float64(c.dealer.send(int64(s.now)))-s.now, 0)
	// Blocks that start together on an SM end one after another, in about the same rhythm on
	// every SM. Beside that they differ a little by chance, or else SMs would get their blocks
	// in a fixed order, and some SM counts would share data in L1 by luck.
	const spread = 0.1 // of a block's time, from an SM's first block to its last
	gap := spread / float64(c.plan.Launches[b.Launch].Resident)
	_, draw := math.Modf(float64(len(k.blocks)) * math.Phi)
	size := 1 + float64(gap*(draw-0.5)/2)
	if s.now == 0 {
		size += float64(gap*float64(len(s.resident))) - spread/2
	}
	s.resident = append(s.resident, progressing{block: len(k.blocks), alone: cost.alone + delay, busy: cost.busy, left: size})
	s.work += cost.steady
	k.blocks = append(k.blocks, sketchedBlock{Block: b, blockCost: cost, sm: i, start: s.now})
	return true
}

// advance moves an SM on to a time, and retires the first of its blocks that has then ended.
// Any others follow a cycle apart, so that all SMs are offered blocks in turn.
func (k *sketch) advance(s *sketchedSM, now float64, d *distributor) {
	const rounding = 1e-9
	ended := -1
	for i := range s.resident {
		r := &s.resident[i]
		if r.left = max(r.left-float64(r.pace*(now-s.now)), 0); ended < 0 && r.left <= r.pace*(1+now)*rounding {
			ended = i
		}
	}
	if s.now = now; ended >= 0 {
		b := &k.blocks[s.resident[ended].block]
		b.end, k.ends[b.Launch-d.stage.First] = now, now
		d.release(&s.room, b.Block)
		s.resident = slices.Delete(s.resident, ended, ended+1)
	}
}

// setPaces shares the SM among its blocks, and returns the time until the first ends.
func (k *sketch) setPaces(s *sketchedSM) float64 {
	const leftOver = 0.3 // of its equal part, which even the youngest block gets
	var load float64
	for _, r := range s.resident {
		load += r.busy / r.alone
	}
	spare, first := 1.0, math.Inf(1)
	for i := range s.resident {
		r := &s.resident[i]
		// A block waits at the busiest unit for the others, on average for half of an
		// instruction of theirs, and in proportion to its own use of the unit.
		use := r.busy / r.alone
		r.pace = 1 / (r.alone * max(load, 1+float64(use*(load-use)/2)))
		if k.oldFirst && r.busy > 0 {
			greedy := min(1/(r.alone*(1+float64(use*(1-spare)/2))), spare/r.busy)
			spare = max(spare-float64(greedy*r.busy), 0)
			r.pace = float64((1-leftOver)*greedy) + float64(leftOver*r.pace)
		}
		first = min(first, max(r.left/r.pace, 1))
	}
	return first
}

// share says how many times the last SM's traffic the chip has, up to a point in that SM's work.
type share struct {
	until float64 // the part of its traffic that it has made by then
	times float64
}

// shares compares the last SM's traffic with the chip's over time. A block's traffic
// is taken to be spread evenly over its life.
func (k *sketch) shares() []share {
	const periods = 16
	var own, all [periods]float64
	var total float64
	period := max(k.sms[k.last].now, 1) / periods
	for i := range k.blocks {
		b := &k.blocks[i]
		for p := int(b.start / period); p < periods && float64(p)*period < b.end; p++ {
			overlap := min(b.end, float64(p+1)*period) - max(b.start, float64(p)*period)
			traffic := b.traffic * overlap / (b.end - b.start)
			if all[p] += traffic; b.sm == k.last {
				own[p], total = own[p]+traffic, total+traffic
			}
		}
	}
	var list []share
	var made float64
	for p := range periods {
		if made += own[p]; own[p] > 0 {
			list = append(list, share{made / total, min(all[p]/own[p], 2*float64(len(k.sms)))})
		}
	}
	return list
}

// served returns when a server is done with so many cycles of work, in equal parts for
// the blocks of a launch, if the stage without it takes the given cycles. A block asks
// for its part evenly from some share of its life on. The server can finish no sooner
// than any time plus the work that is asked for after it.
func (k *sketch) served(launch int, from, work, cycles float64) float64 {
	const periods = 32
	length := k.sms[k.last].now
	var later [periods]float64 // blocks' parts, by the start of the period
	var blocks float64
	for i := range k.blocks {
		if b := &k.blocks[i]; b.Launch == launch {
			blocks++
			asking := float64((1-from)*(b.end-b.start)) + 1
			for p := range later {
				later[p] += min(max(b.end-length*float64(p)/periods, 0)/asking, 1)
			}
		}
	}
	each, stretch := work/(blocks+float64(k.head)), cycles/(k.headCycles+length)
	done := work
	for p, parts := range later {
		if parts > 0 {
			done = max(done, float64((k.headCycles+length*float64(p)/periods)*stretch)+float64(parts*each))
		}
	}
	return done
}

// busySMs returns how many SMs have blocks, on average over the stage.
func (k *sketch) busySMs() (busy float64) {
	for i := range k.sms {
		busy += (k.headCycles + k.sms[i].now + 1) / (k.headCycles + k.sms[k.last].now + 1)
	}
	return busy
}

// sendingOffset returns the cycles by which the last SM's first block follows the stage's.
func (k *sketch) sendingOffset(p *Plan) int64 {
	return int64(k.last) * p.BlockTicks / memory.TicksPerCycle
}
