package chip

import (
	"math/rand/v2"
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/memory"
)

// forecastStage plays the stage's sampled accesses in the order in which a chip
// would make them, if the stage took so many cycles.
func (c *Chip) forecastStage(stage Stage, sms int, start int64, cycles float64) {
	const (
		indexBits = 24
		timeSteps = 1 << 32
	)
	s, surveyed := &c.sampler, c.sampler.survey.launches[stage.First:stage.End]
	s.order = s.order[:0]
	for i, l := range surveyed {
		launch := &c.trace.Launches[stage.First+i]
		if c.plan.CopiesFillL2 {
			s.forecast.CopyIn(launch.Copied)
		}
		// The first wave starts at once. Later blocks start one by one, as the work
		// before them gets done, unless whole waves stay in step.
		wave := c.wave(stage.First+i, sms)
		for _, t := range l.touches {
			at := t.age(wave)
			switch {
			case s.costs[i].inStep:
				at = float64(at) + float64(int(t.block)/wave*wave)/float64(launch.GridBlocks)
			case int(t.block) >= wave:
				at = float64(at) + max(float64(t.before)-float64(wave)/2/float64(launch.GridBlocks), 0)
			}
			s.order = append(s.order, uint64(min(at, 255)*timeSteps)<<indexBits|uint64(len(s.order)))
		}
	}
	slices.Sort(s.order)

	s.forecast.Begin(sms, stage.L1Lines)
	for _, key := range s.order {
		launch, index := 0, int(key%(1<<indexBits))
		for ; index >= len(surveyed[launch].touches); launch++ {
			index -= len(surveyed[launch].touches)
		}
		t := &surveyed[launch].touches[index]
		// Blocks go round the SMs. After the first wave, where a round starts is a matter of chance.
		sm, wave := int(t.block)%sms, c.wave(stage.First+launch, sms)
		if int(t.block) >= wave {
			round := uint64(int(t.block) / sms)
			sm = (sm + int(rand.NewPCG(round, round).Uint64()>>33)) % sms
		}
		op := &c.trace.Ops[t.op]
		s.forecast.Add(&memory.Access{
			Inst: op.Inst, Route: c.plan.Memory.RouteOf(op, c.trace.Code[op.Inst].BypassL1),
			Line: t.line, SM: sm, Block: int(t.block)*len(surveyed) + launch,
			At: start + int64(float64(key>>indexBits)/timeSteps*cycles), Age: int64(t.age(wave) * cycles),
		})
	}
}

// chooseLastByMisses corrects a sketch in which all blocks started at once. No later blocks then
// even out the SMs' luck in L2, so of those with the most work the least lucky ends last.
func (c *Chip) chooseLastByMisses(k *sketch) {
	const alike = 0.97 // of the last SM's time
	stage, forecast := c.dealer.stage, &c.sampler.forecast
	blocks := make([][]int, len(k.sms))
	for _, b := range k.blocks {
		blocks[b.sm] = append(blocks[b.sm], b.Index*(stage.End-stage.First)+b.Launch-stage.First)
	}
	end, most := k.sms[k.last].now, forecast.Waits(blocks[k.last])
	for i := range k.sms {
		if waits := forecast.Waits(blocks[i]); waits > most && k.sms[i].now >= alike*end {
			k.last, most = i, waits
		}
	}
	forecast.SetOwnWaits(most)
}
