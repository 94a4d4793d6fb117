package ptx

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/vector"
)

// describeDeadlock returns an error that lists who waits where, in a cluster in which no warp can run.
func (m *machine) describeDeadlock(c *cluster) error {
	var report strings.Builder
	firstLine := 0
	for _, b := range c.blocks {
		var places []string
		warpsAt := map[string][]int{}
		b.eachWait(func(w *warp, line int, place string) {
			if firstLine = cmp.Or(firstLine, line); line > 0 {
				place += fmt.Sprintf(" at %s:%d", m.module.File, line)
			}
			if warpsAt[place] == nil {
				places = append(places, place)
			}
			warpsAt[place] = append(warpsAt[place], w.index)
		})
		owner := ""
		if len(c.blocks) > 1 {
			owner = " of block " + point(b.position)
		}
		for _, place := range places {
			fmt.Fprintf(&report, "\n  warp %s%s: %s", ranges(warpsAt[place]), owner, place)
		}
	}
	subject := "block"
	if len(c.blocks) > 1 {
		subject = "the cluster of block"
	}
	return m.module.errorf(firstLine, "deadlock: a barrier of %s %s cannot complete%s", subject, point(c.blocks[0].position), &report)
}

// eachWait tells what each warp waits for, and at which line, if any.
func (b *block) eachWait(note func(w *warp, line int, place string)) {
	for id, bar := range b.barriers {
		for _, w := range bar.waiting {
			p := w.arrived[len(w.arrived)-1]
			note(w, p.frame.ops[p.pc].line, fmt.Sprintf("waiting for barrier %d (%d of %d warps have arrived)", id, bar.arrived, cmp.Or(bar.expected, b.running)))
		}
	}
	for _, w := range b.warps {
		for _, p := range w.waiting {
			note(w, p.next().line, fmt.Sprintf("lanes %s waiting for lanes %s in %q", laneRanges(p.mask), laneRanges(p.needs&w.live&^p.mask), p.next().inst.Text))
		}
		switch w.state {
		case atGate:
			o := w.next()
			note(w, o.line, "waiting for "+o.gate.describe(w, w.frame.enabled(o, w.mask)))
		case finished:
			note(w, 0, "exited")
		}
	}
}

func laneRanges(mask uint64) string { return ranges(slices.Collect(vector.Each(mask))) }

// ranges writes numbers as in "0-3,7".
func ranges(numbers []int) string {
	slices.Sort(numbers)
	var runs []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		run := strconv.Itoa(numbers[0])
		if n > 1 {
			run += "-" + strconv.Itoa(numbers[n-1])
		}
		runs, numbers = append(runs, run), numbers[n:]
	}
	return strings.Join(runs, ",")
}
