package chip

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// takesShortcut reports whether sampling would save most of the time.
func (p *Plan) takesShortcut(t *trace.Trace) bool {
	const leastGain = 2
	return p.SampleWork > 0 && Effort(t) > leastGain*p.sampledWork(t) && !slices.ContainsFunc(t.Launches, waitsForOtherKinds)
}

// Effort returns what timing all of a trace costs, in warp instructions. A line of a bulk copy counts as one.
func Effort(t *trace.Trace) (instructions int64) {
	for i := range t.Launches {
		instructions += t.Launches[i].Total.Instructions + t.Launches[i].Total.CopyBytes/trace.LineBytes
	}
	return instructions
}

// waitsForOtherKinds reports whether a launch's blocks differ, and meet at the grid's barrier.
// Any of them may then be the last at any use of it, so no one SM can stand for the chip.
func waitsForOtherKinds(l trace.Launch) bool { return l.Kinds > 1 && l.Classes.Has(trace.GridWait) }

// Work returns about how many warp instructions a simulation times.
func (p *Plan) Work(t *trace.Trace) int64 {
	if p.takesShortcut(t) {
		return p.sampledWork(t)
	}
	return Effort(t)
}

func (p *Plan) sampledWork(t *trace.Trace) (work int64) {
	all := t.Instructions()
	for _, s := range p.Stages {
		var own, least int64
		for i := s.First; i < s.End; i++ {
			l := &t.Launches[i]
			if l.GridBlocks == 0 {
				continue
			}
			block := l.Total.Instructions / int64(l.GridBlocks)
			own += max(l.Total.Instructions/int64(p.SMs), block)
			for _, loop := range t.Loops(l, l.GridBlocks/2) {
				block -= int64(loop.Trips-1) * loop.Instructions
			}
			least += block * int64(p.Launches[i].Resident) * (leastHeadWaves + leastTailWaves)
		}
		work += min(own, max(least, p.budget(t, s, all)))
	}
	return work
}

// budget returns the instructions to spend on a stage, of a trace with so many. It is
// for one SM, so those of a cluster divide it.
func (p *Plan) budget(t *trace.Trace, s Stage, all int64) int64 {
	const leastShare = 0.25
	var own int64
	for i := s.First; i < s.End; i++ {
		own += t.Launches[i].Total.Instructions
	}
	return int64(float64(p.SampleWork)*max(float64(own)/float64(all), leastShare)) / int64(largestCluster(t, s))
}
