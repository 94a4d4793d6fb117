package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/cost"
)

// noticeable is the least relative change that the summary calls one.
const noticeable = 0.01

// summarize words the findings. A topic with nothing to say is left out.
func (s *study) summarize() []Statement {
	summary := []Statement{{string(Recommended), s.verdict()}}
	add := func(topic string, sentences ...string) {
		if text := join(" ", sentences...); text != "" {
			summary = append(summary, Statement{topic, text})
		}
	}
	if knee, found := s.picks[Recommended]; found && !s.isBaseline(knee) {
		add("Change", s.change(knee))
		add("Result", s.result(knee), s.againstBaseline(knee))
		add("Workloads", s.workloadGains(knee))
		add("Bottleneck", s.bottlenecks(knee)...)
		add("Area", s.areaByPart(knee))
	}
	if len(s.candidates) > 0 {
		add("Certainty", s.margin(), s.costTrials(), s.estimates())
		for _, selection := range s.selections()[1:] {
			add(string(selection.role), s.alternative(selection.role))
		}
		add("Free parameters", s.freeValues()...)
	}
	add("Importance", s.importance()...)
	if len(s.candidates) > 0 {
		add("Not ranked", s.exclusions()...)
	}
	return summary
}

func (s *study) isBaseline(score Score) bool { return len(Changes(s.Plan, score.Design)) == 0 }

// name gives a design's number, and its name if it has one.
func (s *study) name(design int64) string {
	number := fmt.Sprint("design ", s.source.Number(design))
	if name := s.Design(design).Name; name != "" {
		return fmt.Sprintf("%s (%s)", number, name)
	}
	return number
}

func (s *study) verdict() string {
	knee, found := s.picks[Recommended]
	switch {
	case len(s.candidates) == 0:
		return s.whyNoneIsRanked()
	case s.wonByBaseline[Recommended]:
		return fmt.Sprintf("The baseline stands: the best design differs from %s only in parameters that have no cost.", s.Preset)
	case !found && (!s.tradesArea || !s.baselineAllowed):
		return "None. Every design that could be recommended owes its place to a parameter that has no cost."
	case !found:
		closest := slices.MaxFunc(s.candidates, func(a, b Score) int { return cmp.Compare(s.speedPerArea(a), s.speedPerArea(b)) })
		text := fmt.Sprintf("The baseline stands: no design gives as much speed for its area as %s", s.Preset)
		if s.speedPerArea(closest) >= 1 {
			return text + " without the help of a parameter that has no cost."
		}
		return fmt.Sprintf("%s. The closest is %s, with %s.", text, s.name(closest.Design), s.figures(closest))
	case s.isBaseline(knee):
		return fmt.Sprintf("The baseline stands: %s is %s itself. %s", s.name(knee.Design), s.Preset, s.reason(knee))
	default:
		return fmt.Sprintf("%s. %s", capitalized(s.name(knee.Design)), s.reason(knee))
	}
}

func (s *study) whyNoneIsRanked() string {
	groups := Exclusions(s.Plan, s.all)
	if i := slices.IndexFunc(groups, func(g Exclusion) bool { return strings.HasPrefix(g.First.Reason, noBaseline) }); i >= 0 {
		return fmt.Sprintf("None. There is %s. Choose a preset that runs every workload; the designs' own results are kept.", groups[i].First.Reason)
	}
	return strings.Join(append([]string{"None, as no design is ranked."}, s.exclusions()...), " ")
}

// reason says by which rule the recommended design won.
func (s *study) reason(knee Score) string {
	switch {
	case !s.tradesArea:
		return fmt.Sprintf("It has %s.", s.figureOfMerit())
	case s.matchesBaseline(knee):
		return fmt.Sprintf("Of the designs that give at least as much speed for their area as %s, it has %s.", s.Preset, s.figureOfMerit())
	case s.baselineScore.Status != OK:
		return fmt.Sprintf("It has %s. No design gives as much speed for its area as %s, but %[2]s %s.", s.figureOfMerit(), s.Preset, s.baselineScore.Reason)
	default:
		return fmt.Sprintf("It has %s. No design gives as much speed for its area as %s, but %[2]s does not fit in %g mm².", s.figureOfMerit(), s.Preset, s.ChipAreaMM2)
	}
}

func (s *study) figureOfMerit() string {
	var above, below []string
	for _, o := range s.Objectives {
		factor := o.Expr.String()
		if len(s.Objectives) > 1 && strings.ContainsAny(factor, " +-*/") {
			factor = "(" + factor + ")"
		}
		if o.Maximize {
			above = append(above, factor)
		} else {
			below = append(below, factor)
		}
	}
	switch strings.Join(slices.Sorted(slices.Values(Aims(s.Plan))), ", ") {
	case highSpeedup:
		return "the highest speed"
	case highSpeedup + ", " + lowChipArea:
		return "the most speed for its area"
	case highSpeedup + ", " + lowSMArea:
		return "the most speed for the area of its SM"
	case highSpeedup + ", " + lowEnergy:
		return "the lowest energy-delay product"
	case highSpeedup + ", " + lowChipArea + ", " + lowEnergy:
		return "the lowest energy-delay-area product"
	}
	if above == nil {
		return "the lowest " + strings.Join(below, " × ")
	}
	return "the highest " + strings.Join(append([]string{strings.Join(above, " × ")}, below...), " / ")
}

func (s *study) change(knee Score) string {
	var changes []string
	for _, c := range Changes(s.Plan, knee.Design) {
		changes = append(changes, c.String())
	}
	return fmt.Sprintf("In %s, take %s.", s.Preset, list(changes))
}

// figures sets a design against the baseline.
func (s *study) figures(d Score) string {
	area := percent(d.ChipAreaMM2/s.baselineScore.ChipAreaMM2) + " of its area"
	if s.ChipAreaMM2 > 0 {
		area = fmt.Sprintf("the fixed %g mm² (%s of its area)", s.ChipAreaMM2, percent(s.area(d)))
	} else if s.bySM {
		area = fmt.Sprintf("%s (%s for one SM)", area, percent(s.area(d)))
	}
	return fmt.Sprintf("%s the speed of %s on %s and %s of its energy", times(d.Speedup), s.Preset, area, percent(d.EnergyJ/s.baselineScore.EnergyJ))
}

func (s *study) result(knee Score) string {
	text := s.figures(knee)
	if s.tradesArea && s.ChipAreaMM2 == 0 {
		text += fmt.Sprintf(": %s the speed for its area", times(s.speedPerArea(knee)))
	}
	var own []string
	for i, aim := range Aims(s.Plan) {
		if o := s.Objectives[i]; !isUsual(aim) {
			own = append(own, fmt.Sprintf("%s is %s", o.Expr, threeDigits(o.Unsigned(knee.Objectives[i]))))
		}
	}
	if power := s.baselineScore.ChipPowerW; math.Abs(knee.ChipPowerW/power-1) >= 5*noticeable && !slices.Contains(Aims(s.Plan), "low chip_power_w") {
		own = append(own, fmt.Sprintf("highest power is %.0f W, against %.0f W", knee.ChipPowerW, power))
	}
	if own != nil {
		text += ". Its " + list(own)
	}
	return text + "."
}

// againstBaseline warns if the baseline itself has the better figure of merit.
func (s *study) againstBaseline(knee Score) string {
	if behind := math.Expm1(logMerit(s.baselineScore) - logMerit(knee)); s.baselineAllowed && behind >= noticeable {
		return fmt.Sprintf("By that figure of merit %s itself is ahead of it, so change only if what it gains matters more than what it costs.", s.Preset)
	}
	return ""
}

// gains returns a design's speed-up in each scenario.
func (s *study) gains(d Score) []float64 {
	runs := s.simulated[d.Design].runs
	gains := make([]float64, len(runs))
	for i := range runs {
		gains[i] = speedup(&runs[i], &s.baseline.runs[i])
	}
	return gains
}

func (s *study) workloadGains(knee Score) string {
	type gain struct {
		name string
		geometricMean
	}
	gains := make([]gain, len(s.Workloads))
	for i, g := range s.gains(knee) {
		w := i % len(gains)
		gains[w].name = s.Workloads[w].Name
		gains[w].add(g, 1/float64(s.ConditionCount()))
	}
	slices.SortStableFunc(gains, func(a, b gain) int { return cmp.Compare(math.Abs(math.Log(b.value())), math.Abs(math.Log(a.value()))) })
	var faster, slower, same []string
	for _, g := range gains {
		switch named := fmt.Sprintf("%s (%s)", g.name, times(g.value())); {
		case g.value() >= 1+noticeable:
			faster = append(faster, named)
		case g.value() <= 1-noticeable:
			slower = append(slower, named)
		default:
			same = append(same, g.name)
		}
	}
	text := join("; ", clause("faster on", faster), clause("slower on", slower), clause("within 1% on", same))
	if s.source.Confirmed(knee.Design) {
		text = "by the estimates, " + text
	}
	return capitalized(text) + "."
}

// bottlenecks explains the largest gain and the largest loss.
func (s *study) bottlenecks(knee Score) []string {
	gains, runs := s.gains(knee), s.simulated[knee.Design].runs
	best, worst := slices.Index(gains, slices.Max(gains)), slices.Index(gains, slices.Min(gains))
	sentences := []string{"It relieves none: no workload runs faster."}
	if gains[best] >= 1+noticeable {
		sentences[0] = fmt.Sprintf("On %s, %s.", ScenarioName(s.Plan, best), bottleneck(&s.baseline.runs[best], &runs[best], s.Preset, "this design"))
	}
	if gains[worst] <= 1-noticeable {
		sentences = append(sentences, fmt.Sprintf("On %s, %s.", ScenarioName(s.Plan, worst), bottleneck(&runs[worst], &s.baseline.runs[worst], "this design", s.Preset)))
	}
	return sentences
}

func (s *study) areaByPart(knee Score) string {
	const named = 3
	own, base := s.Design(knee.Design).Area.Parts, s.baselineArea.Parts
	var parts []cost.Part
	for part := range cost.Part(len(own)) {
		if math.Abs(own[part]-base[part]) >= noticeable/4*s.baselineArea.Chip {
			parts = append(parts, part)
		}
	}
	slices.SortStableFunc(parts, func(a, b cost.Part) int { return cmp.Compare(math.Abs(own[b]-base[b]), math.Abs(own[a]-base[a])) })
	var saved, spent []string
	for _, part := range parts {
		amount := fmt.Sprintf("%.0f mm² on %s", math.Abs(own[part]-base[part]), part)
		if own[part] < base[part] && len(saved) < named {
			saved = append(saved, amount)
		} else if own[part] > base[part] && len(spent) < named {
			spent = append(spent, amount)
		}
	}
	if parts == nil {
		return ""
	}
	return "Above all, " + join("; ", clause("it saves", saved), clause("it spends", spent)) + "."
}

func (s *study) alternative(role Role) string {
	pick, found := s.picks[role]
	switch {
	case s.wonByBaseline[role]:
		return s.Preset + " itself."
	case !found:
		return "None."
	case s.isBaseline(pick):
		return fmt.Sprintf("%s, which is %s itself.", capitalized(s.name(pick.Design)), s.Preset)
	case pick.Design == s.Knee:
		return "The recommended design."
	default:
		return fmt.Sprintf("%s, with %s%s.", capitalized(s.name(pick.Design)), s.figures(pick), s.settings(pick.Design, -1))
	}
}

// settings gives in brackets the axes in which a design differs from another, or from the baseline if that is -1.
func (s *study) settings(design, other int64) string {
	var settings []string
	for _, axis := range axesOf(s.Space) {
		value := axis.Values[axis.levelOf(design)].String()
		from, _ := s.Base.Get(axis.Name) // "" for software
		if other >= 0 {
			from = axis.Values[axis.levelOf(other)].String()
		}
		if value != from {
			settings = append(settings, axis.Name+"="+value)
		}
	}
	if settings == nil {
		return ""
	}
	return " (" + strings.Join(settings, " ") + ")"
}
