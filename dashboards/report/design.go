package report

import (
	"cmp"
	"fmt"

	"github.com/smfarm/smfarm/dashboards/report/internal/chart"
)

// designFigures lays out the frames in which the script draws the selected design.
// Their scales hold every design of the page, so that they stay still as the selection moves.
func designFigures(data *scriptData) (gains figure, details []figure) {
	const labelRoom = 1.15 // beyond the longest bar
	var gain, area, energy float64
	var intensities, rates []float64
	for _, d := range data.Designs {
		for i := range d.Area {
			area, energy = max(area, float64(d.Area[i])), max(energy, float64(d.Energy[i]))
		}
		for _, r := range d.Runs {
			if r == nil {
				continue
			}
			gain = max(gain, float64(r.Speedup))
			if r.GFLOPS > 0 && r.Peak > 0 {
				ridge := float64(r.Peak / r.Bandwidth)
				intensities = append(intensities, ridge/2, 2*ridge, cmp.Or(float64(r.Intensity), ridge))
				rates = append(rates, float64(r.GFLOPS), 1.5*float64(r.Peak), float64(r.Peak)/4)
			}
		}
	}

	byScenario := func(x chart.Axis) chart.Chart {
		return chart.Chart{X: x, Y: chart.Rows(data.Scenarios), Width: halfPage, Height: roomyHeight(len(data.Scenarios))}
	}
	byPart := func(x chart.Axis) chart.Chart {
		return chart.Chart{X: x, Y: chart.Rows(data.Parts), Width: halfPage, Height: rowsHeight(len(data.Parts)) * 0.8}
	}
	stalls := byScenario(chart.Share("scheduler cycles", 1))
	for i, name := range data.Stalls {
		stalls.Legend = append(stalls.Legend, chart.Key{Name: name, Class: fmt.Sprint("s", i), Shape: chart.Square})
	}
	frame := func(id, title, caption string, c chart.Chart) figure {
		return figure{ID: id, Title: title, Caption: caption}.with("", c)
	}
	speedups := chart.Chart{X: chart.Linear("speed-up", 0, labelRoom*gain), Y: chart.Rows(data.Scenarios), Height: rowsHeight(len(data.Scenarios))}
	gains = frame("gains", "Where does it win?", "Throughput on each workload, over the baseline's.", speedups)
	details = []figure{
		frame("stalls", "Where do the cycles go?", "What the schedulers did, or waited for.", stalls),
		frame("utilization", "Which units are busy?", "Percent of each unit's capacity.",
			byScenario(chart.Nominal("", data.Units, len(data.Units)))),
		frame("occupancy", "How full is the SM?", "Warps resident on average, and what limits the blocks.",
			byScenario(chart.Share("warp slots in use", 1))),
	}
	if rates != nil {
		details = append(details, frame("roofline", "How near is it to its roofs?", "DRAM bandwidth on the slope, arithmetic on the flat.",
			chart.Chart{X: chart.Log("flop per byte of DRAM traffic", intensities...), Y: chart.Log("GFLOP/s", rates...), Width: halfPage, Height: 250}))
	}
	return gains, append(details,
		frame("area", "What takes the area?", "Over the whole chip.", byPart(chart.Linear("mm²", 0, labelRoom*area))),
		frame("energy", "What takes the energy?", "The mean share over the workloads, leakage included.",
			byPart(chart.Share("share of the energy", labelRoom*energy))),
	)
}

// halfPage is the width of a chart that stands beside one other.
const halfPage = 500

func rowsHeight(rows int) float64 { return 50 + 24*float64(rows) }

// roomyHeight lets a few rows grow toward the height of the chart beside them.
func roomyHeight(rows int) float64 { return max(rowsHeight(rows), min(300, 50*float64(rows+1))) }
