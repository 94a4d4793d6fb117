package chip

import "github.com/smfarm/smfarm/simcore/internal/trace"

// takesShortcut reports whether sampling would save most of the time.
func (p *Plan) takesShortcut(t *trace.Trace) bool {
	const leastGain = 2
	return p.SampleWork > 0 && t.Instructions() > leastGain*p.sampledWork(t)
}

// Work returns about how many warp instructions a simulation times.
func (p *Plan) Work(t *trace.Trace) int64 {
	if p.takesShortcut(t) {
		return p.sampledWork(t)
	}
	return t.Instructions()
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

// budget returns the instructions to spend on a stage, of a trace with so many.
func (p *Plan) budget(t *trace.Trace, s Stage, all int64) int64 {
	const leastShare = 0.25
	var own int64
	for i := s.First; i < s.End; i++ {
		own += t.Launches[i].Total.Instructions
	}
	return int64(float64(p.SampleWork) * max(float64(own)/float64(all), leastShare))
}
