package report

import (
	"context"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/smfarm/smfarm/dashboards/report/internal/chart"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/store"
)

// A page is what the template shows.
type page struct {
	Name, Subtitle, Provenance string
	Tiles                      []tile
	Notes                      []string

	TradeOffs, Influences, Effects, OneDesign, Hiding, Progress []figure
	Gains                                                       figure
	Failures                                                    table

	Data    scriptData
	running bool
}

type tile struct{ Name, Value, Detail string }

// A figure shows one of its variants at a time. With none it is left out.
type figure struct {
	ID, Title, Caption string
	Variants           []variant
}

type variant struct {
	Name string
	SVG  template.HTML
}

func (f figure) with(name string, c chart.Chart) figure {
	c.Title = f.Title
	f.Variants = append(f.Variants, variant{name, c.SVG()})
	return f
}

type table struct {
	Title, Caption string
	Head           []string
	Rows           [][]string
}

func newPage(ctx context.Context, db *store.Store, name string) (*page, error) {
	s, err := openSource(ctx, db, name)
	if err != nil {
		return nil, err
	}
	findings, err := s.Findings(ctx)
	if err != nil {
		return nil, err
	}
	points := thin(panel[point](s, "points", store.PanelVars{}), max(maxRuns/s.Scenarios(), minDesigns))
	p := &page{
		Name: name, Subtitle: subtitle(s), Tiles: tiles(s, points), Data: newScriptData(s, points),
		Progress: []figure{rateFigure(s)}, Failures: failureTable(s), running: s.progress.State == store.Running,
		Provenance: fmt.Sprintf("Revision %d, begun %s. Model version %s, cost coefficients %s.",
			s.progress.Revision, s.progress.CreatedAt.UTC().Format("2 January 2006, 15:04 MST"), s.ModelVersion, s.progress.CostHash),
	}
	if findings != nil {
		p.Notes = findings.Notes()
	}
	p.Notes = append(p.Notes, p.Data.caveats(s)...)
	if len(p.Data.Designs) > 0 {
		importances := slices.DeleteFunc(panel[importance](s, "importance", store.PanelVars{}), func(i importance) bool {
			return slices.Contains(s.Plan.ConditionColumns(), i.Parameter) // scores are taken across conditions
		})
		effects := groupEffects(panel[effect](s, "effects", store.PanelVars{}), importances)
		p.TradeOffs = tradeOffFigures(s.Plan, points)
		p.Influences = []figure{importanceFigure(importances), heatMapFigure(s, effects)}
		p.Effects = effectFigures(effects)
		p.Gains, p.OneDesign = designFigures(&p.Data)
		p.Hiding = hidingFigures(s)
	}
	return p, s.err
}

func subtitle(s *source) string {
	const named = 6
	var names []string
	for _, w := range s.Plan.Workloads {
		names = append(names, w.Name)
	}
	if len(names) > named {
		names = append(names[:named-1], fmt.Sprintf("and %d more", len(names)-named+1))
	}
	goals := pluck(s.Plan.Objectives, func(o sweep.Objective) string {
		if o.Maximize {
			return "high " + o.Expr.String()
		}
		return "low " + o.Expr.String()
	})
	text := fmt.Sprintf("Variations of %s, by %s search, on %s. Speed-up is the chip's throughput over the unchanged %[1]s's. The front seeks %[4]s",
		s.Plan.Preset, s.Plan.Search.Strategy, strings.Join(names, ", "), english.WordSeries(goals, "and"))
	if len(s.Plan.Constraints) > 0 {
		text += ", where " + english.WordSeries(pluck(s.Plan.Constraints, (*input.Expr).String), "and")
	}
	return text + "."
}

func tiles(s *source, points []point) []tile {
	var list []tile
	if base := slices.IndexFunc(points, func(p point) bool { return p.Design == baseline }); base >= 0 {
		against := func(name string, p point) tile {
			return tile{fmt.Sprintf("%s: design %d", name, p.Design), number(p.Speedup) + "×",
				fmt.Sprintf("%s of the baseline's area, %s of its energy",
					percent(p.ChipAreaMM2/points[base].ChipAreaMM2), percent(p.EnergyJ/points[base].EnergyJ))}
		}
		if knee := slices.IndexFunc(points, func(p point) bool { return p.Knee }); knee >= 0 {
			list = append(list, against("Knee of the front", points[knee]))
		}
		if fastest, ok := fastestOf(points); ok && !fastest.Knee {
			list = append(list, against("Fastest", fastest))
		}
	}
	p := s.progress
	state := string(p.State)
	if p.SecondsLeft != nil {
		state += ", " + (time.Duration(*p.SecondsLeft) * time.Second).String() + " left"
	}
	return append(list,
		tile{"Designs", count(p.Designs), "on " + english.Plural(len(s.Plan.Workloads), "workload", "")},
		tile{"Simulations: " + state, count(p.Done), fmt.Sprintf("of %s; %s reused, %s infeasible, %s failed",
			count(p.Total), count(p.Reused), count(p.Infeasible), count(p.Failed))},
	)
}

// fastestOf returns the fastest design on the front.
func fastestOf(points []point) (fastest point, ok bool) {
	for _, p := range points {
		if p.Pareto && p.Speedup > fastest.Speedup {
			fastest, ok = p, true
		}
	}
	return fastest, ok
}

func rateFigure(s *source) figure {
	f := figure{ID: "rate", Title: "How fast did it run?", Caption: "Simulations stored each second, computed or taken from earlier campaigns."}
	steps := panel[rateStep](s, "rate", store.PanelVars{})
	if len(steps) < 2 {
		return f
	}
	var seconds, rates []float64
	series := make([][]chart.XY, 2)
	for _, step := range steps {
		at := step.Time.Sub(steps[0].Time).Seconds()
		seconds, rates = append(seconds, at), append(rates, 0, step.Simulated, step.Reused)
		series[0], series[1] = append(series[0], chart.XY{X: at, Y: step.Simulated}), append(series[1], chart.XY{X: at, Y: step.Reused})
	}
	c := chart.Chart{X: chart.Linear("seconds", seconds...), Y: chart.Linear("simulations a second", rates...), Height: 200}
	addSeries(&c, "simulated", series[0])
	addSeries(&c, "reused", series[1])
	return f.with("", c)
}

func failureTable(s *source) table {
	t := table{
		Title: "What did not run, and why?", Caption: "A design that cannot run every workload is not ranked.",
		Head: []string{"reason", "workload", "status", "simulations", "first design"},
	}
	for _, f := range panel[failure](s, "failures", store.PanelVars{}) {
		t.Rows = append(t.Rows, []string{f.Reason, f.Workload, f.Status, count(f.Simulations), count(f.Design)})
	}
	return t
}

func count(n int64) string { return humanize.Comma(n) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// number has three significant digits, or all of a whole part that is longer.
func number(x float64) string {
	if math.Abs(x) >= 1000 {
		return count(int64(math.Round(x)))
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.3g", x), ".")
}

func designID(design int64) string { return strconv.FormatInt(design, 10) }

// spread returns at most n of the items, evenly spaced, with the first and the last.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/max(n-1, 1)]
	}
	return picked
}

// pluck returns one value of each item.
func pluck[T, V any](items []T, value func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}

// runsOf cuts rows into the runs that have the same key.
func runsOf[T any](rows []T, key func(T) string) [][]T {
	var runs [][]T
	for i, row := range rows {
		if i == 0 || key(row) != key(rows[i-1]) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], row)
	}
	return runs
}
