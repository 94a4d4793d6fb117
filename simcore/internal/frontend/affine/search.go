package affine

import (
	"math/rand/v2"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// findTemplate returns a template that stands for a block, or -1. It tries those of the block's
// neighbours first, and then the latest ones.
func (r *recorder) findTemplate(index int) int {
	mostSearched := 1 << 11
	if 2*r.irregular > len(r.templates) { // these seldom fit any block but a neighbour
		mostSearched = 1 << 5
	}
	blocks, position := r.Trace.Blocks, trace.Position(index, r.Grid)
	fits := func(t int) bool { return r.templates[t].contains(position, &r.variables) }
	if index > 0 {
		if t := r.templates[blocks[index-1].Template].next; fits(t) {
			return t
		}
	}
	for _, distance := range [...]int{1, r.Grid[0], r.Grid[0] * r.Grid[1]} {
		if index >= distance && fits(int(blocks[index-distance].Template)) {
			return int(blocks[index-distance].Template)
		}
	}
	for t := len(r.templates) - 1; t >= max(len(r.templates)-mostSearched, 0); t-- {
		if fits(t) {
			return t
		}
	}
	return -1
}

// isFutile reports whether, after so many blocks, going on looks dearer than executing the launch,
// or would pass a limit. It looks each time that the templates have doubled in number.
func (r *recorder) isFutile(done int) bool {
	const (
		fewestTemplates = 16
		slowdown        = 4       // of following an instruction, against executing it
		negligibleWork  = 1 << 23 // if values are affine, which gives a sampler loops to shorten
	)
	n := len(r.templates)
	if n < fewestTemplates || n&(n-1) != 0 {
		return false
	}
	share := r.coveredShare(done)
	work, grown := float64(r.work)/share, r.Trace.Builder().Bytes()-r.earlierBytes
	executed := r.executionWork(done) + float64(r.Backlog)
	return slowdown*work > executed && (work > negligibleWork || 2*r.irregular > n) ||
		slowdown*work > float64(r.Limits.LaunchInstructions) && work > negligibleWork ||
		!r.admits(r.earlierBytes+int64(float64(grown)/share)) && !r.admits(16*grown)
}

// executionWork estimates, from so many blocks, what executing the launch would take.
func (r *recorder) executionWork(done int) float64 {
	return float64(r.total.Warp+r.Trace.Total.TensorWork/TensorWorkPerInstruction) * float64(r.Trace.GridBlocks) / float64(max(done, 1))
}

func (r *recorder) tooUnlike(done int) error {
	return &UnprovenError{Reason: "its blocks or trips have too little in common", Work: int64(min(r.executionWork(done), 1<<62))}
}

// coveredShare estimates, on the high side, the share of the grid that the templates so far stand for.
func (r *recorder) coveredShare(done int) float64 {
	const doubt = 2 // blocks
	blocks := r.Trace.GridBlocks
	probes, covered, random := min(blocks, 1<<10), 0, rand.New(rand.NewPCG(1, 2))
	for range probes {
		position := trace.Position(random.IntN(blocks), r.Grid)
		for i := range r.templates {
			if r.templates[i].contains(position, &r.variables) {
				covered++
				break
			}
		}
	}
	return min(max(float64(covered+doubt)/float64(probes), float64(done)/float64(blocks)), 1)
}

func (r *recorder) admits(traceBytes int64) bool {
	return r.Limits.AdmitTrace == nil || r.Limits.AdmitTrace(traceBytes) == nil
}
