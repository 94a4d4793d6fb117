package chart

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

// An Axis is one scale of a chart.
type Axis struct {
	Label    string
	min, max float64
	log      bool
	ticks    []plot.Tick
	nominal  bool
}

// Linear returns an axis with round ticks and a little room around values.
// It starts exactly at zero if that is the lowest of them.
func Linear(label string, values ...float64) Axis {
	low, high := bounds(values)
	// An axis spans at least a tenth of its values, so that noise looks like noise.
	room := max(0.04*(high-low), (0.1*math.Abs(high)-(high-low))/2)
	if room == 0 {
		room = 1
	}
	a := Axis{Label: label, min: low - room, max: high + room}
	if low >= 0 {
		a.min = max(a.min, 0)
	}
	step := roundStep((a.max - a.min) / 8)
	for i := math.Ceil(a.min / step); i*step <= a.max; i++ {
		a.addTick(i * step)
	}
	return a
}

// Log returns a logarithmic axis around values, which must be positive.
func Log(label string, values ...float64) Axis {
	low, high := bounds(values)
	room := max(1.1, math.Pow(high/low, 0.04))
	a := Axis{Label: label, min: low / room, max: high * room, log: true}
	multiples := []float64{1}
	if a.max/a.min < 300 {
		multiples = []float64{1, 2, 5}
	}
	for decade := math.Floor(math.Log10(a.min)); decade < math.Log10(a.max); decade++ {
		for _, m := range multiples {
			if v := m * math.Pow(10, decade); v >= a.min && v <= a.max {
				a.addTick(v)
			}
		}
	}
	return a
}

// Share returns an axis from 0 to most, labelled in percent.
func Share(label string, most float64) Axis {
	a := Axis{Label: label, max: max(most, 0.05)}
	for percent := 0.0; percent <= 100*a.max; percent += roundStep(20 * a.max) {
		a.ticks = append(a.ticks, plot.Tick{Value: percent / 100, Label: tickLabel(percent) + "%"})
	}
	return a
}

// Nominal returns an axis with names at 0, 1, 2 and so on. At most shown of
// them are written out.
func Nominal(label string, names []string, shown int) Axis {
	a := Axis{Label: label, min: -0.5, max: float64(max(len(names), 1)) - 0.5, nominal: true}
	every := max(1, (len(names)+shown-1)/shown)
	for i := 0; i < len(names); i += every {
		a.ticks = append(a.ticks, plot.Tick{Value: float64(i), Label: shorten(names[i])})
	}
	return a
}

// Rows returns a vertical Nominal axis whose first name is at the top.
func Rows(names []string) Axis {
	a := Nominal("", names, max(len(names), 1))
	a.min, a.max = a.max, a.min
	return a
}

func (a *Axis) addTick(v float64) {
	a.ticks = append(a.ticks, plot.Tick{Value: v, Label: tickLabel(v)})
}

func (a Axis) apply(to *plot.Axis) {
	to.Label.Text = a.Label
	to.Min, to.Max = min(a.min, a.max), max(a.min, a.max)
	to.Tick.Marker = plot.ConstantTicks(a.ticks)
	if a.log {
		to.Scale = plot.LogScale{}
	}
	if a.min > a.max {
		to.Scale = plot.InvertedScale{Normalizer: to.Scale}
	}
	to.Label.TextStyle.Font, to.Label.TextStyle.Color = typeface, Paint{Class: "ink"}
	to.Tick.Label.Font, to.Tick.Label.Color = typeface, Paint{Class: "muted"}
	to.Color = Paint{Class: "rule"}
	to.Width, to.Padding, to.Label.Padding = 1, 0, 6
	to.Tick.Length, to.Tick.Color = 4, Paint{Class: "rule"}
}

func bounds(values []float64) (low, high float64) {
	if len(values) == 0 {
		return 1, 1
	}
	return slices.Min(values), slices.Max(values)
}

// roundStep is the first of 1, 2, 5, 10, 20 and so on, in any decade, that reaches step.
func roundStep(step float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(step)))
	for _, m := range []float64{1, 2, 5} {
		if m*decade >= step {
			return m * decade
		}
	}
	return 10 * decade
}

func tickLabel(v float64) string {
	switch size := math.Abs(v); {
	case size == 0:
		return "0"
	case size >= 1e6:
		return tickLabel(v/1e6) + "M"
	case size >= 1e4:
		return tickLabel(v/1e3) + "k"
	default:
		return strconv.FormatFloat(v, 'g', 6, 64)
	}
}

// shorten keeps a long name from squeezing the data out of a chart.
func shorten(name string) string {
	const limit = 22
	if runes := []rune(name); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return name
}
