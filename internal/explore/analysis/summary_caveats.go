package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
)

// This file words the part of the summary that says how far to trust the rest.

func (s *study) margin() string {
	knee, found := s.picks[Recommended]
	if found && s.runnerUp == nil && s.tradesArea && len(s.candidates) > 1 {
		return "No other design is worth its area."
	}
	if s.runnerUp == nil {
		return ""
	}
	next := *s.runnerUp
	text := "The next best is " + s.name(next.Design) + s.settings(next.Design, knee.Design)
	lead := logMerit(knee) - logMerit(next)
	switch {
	case lead < -1e-9:
		return text + ", which is ahead only with the help of a parameter that has no cost."
	case lead < 1e-9:
		return text + ", whose figure of merit is the same."
	}
	text += fmt.Sprintf(", %s behind", finePercent(-math.Expm1(-lead)))
	own, other := s.rerunSpeeds[knee.Design], s.rerunSpeeds[next.Design]
	if own == nil || other == nil {
		return text + "."
	}
	_, scatter := gapBetween(own, other)
	if scatter >= lead {
		return fmt.Sprintf("%s. That is a tie: a few cycles of latency move one against the other by %s.", text, finePercent(scatter))
	}
	return fmt.Sprintf("%s; a few cycles of latency move one against the other by %s.", text, finePercent(scatter))
}

func (s *study) costTrials() string {
	loss := ""
	if s.worstLoss > 0 {
		loss = fmt.Sprintf(" (at worst it is %s behind)", finePercent(-math.Expm1(-s.worstLoss)))
	}
	return fmt.Sprintf("With each cost coefficient %s higher or lower at random, the choice holds in %d of %d trials%s, and %s of the front survives.",
		percent(coefficientChange), s.trialsWon, costTrials, loss, percent(s.Survival))
}

// estimates says whether the named designs' figures were sampled, and how far off that proved to be.
func (s *study) estimates() string {
	isEstimated := func(r simcore.Result) bool { return r.Estimated }
	var unconfirmed []string
	for _, score := range s.named() {
		if !s.source.Confirmed(score.Design) && slices.ContainsFunc(slices.Concat(s.simulated[score.Design].runs, s.baseline.runs), isEstimated) {
			unconfirmed = append(unconfirmed, s.name(score.Design))
		}
	}
	confirmed := s.confirmed()
	var worst float64
	for _, score := range confirmed {
		worst = max(worst, math.Abs(s.score(s.simulated[score.Design]).Speedup/score.Speedup-1))
	}
	var sentences []string
	if len(confirmed) > 0 {
		sentences = append(sentences, fmt.Sprintf("A fuller simulation confirmed %s, whose estimated speed-ups were off by up to %s.",
			plural(int64(len(confirmed)), "design"), finePercent(worst)))
	}
	if unconfirmed != nil {
		sentences = append(sentences, fmt.Sprintf("The figures of %s are estimates that were not confirmed.", list(unconfirmed)))
	}
	return join(" ", sentences...)
}

// freeValues reports apart what the parameters without a cost do.
func (s *study) freeValues() []string {
	var sentences []string
	for _, held := range s.free.held {
		text := fmt.Sprintf("%s has no cost, so it is held at %s", held.Name, held.Value)
		if own, _ := s.Base.Get(held.Name); own != held.Value.String() { // a free parameter is hardware
			text += fmt.Sprintf(", the nearest to the %s of %s", own, s.Preset)
		}
		if i := slices.IndexFunc(s.Findings.Axes, func(a Axis) bool { return a.Name == held.Name && !a.Inert }); i >= 0 {
			var others []string
			for _, l := range Spread(filter(s.Findings.Axes[i].Levels, func(l Level) bool { return l.Value != s.Findings.Axes[i].Reference }), 3) {
				others = append(others, fmt.Sprintf("%s gives %s", l.Value, times(l.Mean)))
			}
			text += fmt.Sprintf("; against %s, %s the speed", s.Findings.Axes[i].Reference, list(others))
		}
		sentences = append(sentences, text+".")
	}
	if s.free.held != nil && s.Search.Strategy != sweep.Grid && s.Total < s.Size() {
		sentences = append(sentences, fmt.Sprintf("That leaves %s of the search to choose from; under conditions, a free parameter would leave them all.",
			plural(int64(len(s.candidates)), "design")))
	}
	if s.leastSpeedPerArea > 1 {
		sentences = append(sentences, fmt.Sprintf("The free values that all designs share would give %s itself %s its speed for its area, which a design must match.",
			s.Preset, times(s.leastSpeedPerArea)))
	}
	passedOver := 0
	for design, paid := range s.paidOnly {
		if design != s.Knee && paid.Speedup != s.scoreOf(design).Speedup {
			passedOver++
		}
	}
	if paid, rerun := s.paidOnly[s.Knee]; rerun {
		_, names := s.free.reset(s.simulated[s.Knee])
		sentences = append(sentences, fmt.Sprintf("The recommended design also changes %s, at no cost. It wins without that too, with %s.", list(names), s.figures(paid)))
	}
	if passedOver > 0 {
		sentences = append(sentences, fmt.Sprintf("Free values were taken from %s before the choice.", plural(int64(passedOver), "other design")))
	}
	return sentences
}

func (s *study) scoreOf(design int64) Score {
	return s.ran[slices.IndexFunc(s.ran, func(x Score) bool { return x.Design == design })]
}

func (s *study) importance() []string {
	var sentences, shares, inert []string
	for _, a := range s.Findings.Axes {
		switch {
		case a.Inert:
			inert = append(inert, a.Name)
		case a.Importance < noticeable/2:
			shares = append(shares, a.Name+" below 1%")
		default:
			shares = append(shares, a.Name+" "+percent(a.Importance))
		}
	}
	if len(shares) > 1 {
		sentences = append(sentences, "Shares of the variation in speed-up: "+list(shares)+".")
	}
	if inert != nil {
		sentences = append(sentences, "Changed nothing on these workloads: "+list(inert)+".")
	}
	for _, u := range s.unmeasured {
		sentences = append(sentences, u.String())
	}
	return sentences
}

func (u Unmeasured) String() string {
	return fmt.Sprintf("The effect of %s is unknown, as %s.", u.Name, u.Why)
}

func (s *study) exclusions() []string {
	const named = 4
	about := ""
	if s.Total > SampleSize {
		about = "About "
	}
	var sentences []string
	var others int64
	for i, g := range Exclusions(s.Plan, s.all) {
		switch {
		case i >= named:
			others += g.Count
		case g.Count == 1:
			sentences = append(sentences, fmt.Sprintf("%s is %s: %s.", capitalized(s.name(g.First.Design)), g.First.Status, g.First.Reason))
		default:
			sentences = append(sentences, fmt.Sprintf("%s%s designs are %s, such as %s: %s.",
				about, humanize.Comma(g.Count), g.First.Status, s.name(g.First.Design), g.First.Reason))
		}
	}
	if others > 0 {
		sentences = append(sentences, fmt.Sprintf("Other reasons rule out %s more.", humanize.Comma(others)))
	}
	return sentences
}
