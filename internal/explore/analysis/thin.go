package analysis

import (
	"math/rand/v2"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/sweep"
)

// SampleSize is the most designs of a campaign that are all held in memory.
const SampleSize = 100_000

// InSample reports whether a design is in a fair sample of about [SampleSize] of a
// plan's designs. The sample of a plan that has no more is all of them.
func InSample(p *sweep.Plan, design int64) bool {
	return p.Total <= SampleSize || rand.NewPCG(uint64(design), 1).Uint64()%uint64(p.Total) < SampleSize
}

// Thin drops the scores that a conclusion does not need. It keeps the sample, the front,
// and every design that could be picked, so it can be called again as more scores are added.
func Thin(p *sweep.Plan, scores []Score) []Score {
	_, candidates := holdFreeParameters(p, scores)
	usual := make([][]float64, len(candidates))
	for i, s := range candidates {
		usual[i] = []float64{-s.Speedup, s.ChipAreaMM2, s.EnergyJ}
	}
	needed := map[int64]bool{}
	for _, s := range slices.Concat(onFront(scores, objectivesOf(scores)), onFront(candidates, objectivesOf(candidates)), onFront(candidates, usual)) {
		needed[s.Design] = true
	}
	return filter(scores, func(s Score) bool { return needed[s.Design] || InSample(p, s.Design) })
}
