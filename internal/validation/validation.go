// Package validation compares the model with a peer simulator, with measurements of real GPUs and
// with their published peak rates. docs/validation.md has the method and the results.
package validation

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore"
)

//go:embed data/*.csv
var data embed.FS

// Suite compares one kind of figure, row by row, with a table of what it should be.
type Suite struct {
	Name  string // also names its plot
	Title string
	Unit  string
	// Bound is the most that the mean relative error may be, or with EachRow that of any row.
	// It is 0 for a suite that is only reported.
	Bound   float64
	EachRow bool
	// NeedsShared is set if the table is in the folder that SMFARM_SHARED names, and not in this package.
	NeedsShared bool
	// The tests run one row in TestEvery, and the report one in ReportEvery. Both are 0 for every row.
	TestEvery, ReportEvery int

	file     string         // or several, with spaces between
	keep     func(row) bool // nil for all rows
	group    string         // the column that names the chip or kernel
	label    []string       // the columns that tell a group's rows apart
	measured func(row, []row) float64
	simulate func(context.Context, *Runner, simcore.Config, row) (float64, error)
}

// Point is one row's outcome.
type Point struct {
	Group, Label        string
	Measured, Simulated float64
}

// Deviation is the signed relative error.
func (p Point) Deviation() float64 { return p.Simulated/p.Measured - 1 }

// Points are a suite's outcome.
type Points []Point

// MeanError returns the mean absolute relative error.
func (ps Points) MeanError() float64 {
	sum := 0.0
	for _, p := range ps {
		sum += math.Abs(p.Deviation())
	}
	return sum / float64(len(ps))
}

// Worst returns the point with the largest error.
func (ps Points) Worst() Point {
	return slices.MaxFunc(ps, func(a, b Point) int { return cmp.Compare(math.Abs(a.Deviation()), math.Abs(b.Deviation())) })
}

// Groups splits the points by group, in order of first appearance.
func (ps Points) Groups() []Points {
	var groups []Points
	for _, p := range ps {
		i := slices.IndexFunc(groups, func(g Points) bool { return g[0].Group == p.Group })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	return groups
}

// Suites returns every comparison, in the order of the documentation.
func Suites() []Suite {
	return []Suite{
		builtIn.cycles(0.08), builtIn.speedup(0.07), unseen.cycles(0.12), unseen.speedup(0.09), smallChips, unevenChips, peaks,
		stream, dfma, latency, strides, cacheBandwidth, l2Bandwidth, roofline, tensor, ffmaTrace, units,
		ffmaWarps, rooflineHopper,
	}
}

// Check returns an error if the points exceed the suite's bound.
func (s Suite) Check(points Points) error {
	mean, worst := points.MeanError(), points.Worst()
	checked := mean
	if s.EachRow {
		checked = max(mean, math.Abs(worst.Deviation()))
	}
	if s.Bound == 0 || checked <= s.Bound {
		return nil
	}
	return fmt.Errorf("%s: an error of %.1f%% exceeds the bound of %.0f%%; the worst row is %s, %s: %.4g for %.4g",
		s.Name, 100*checked, 100*s.Bound, worst.Group, worst.Label, worst.Simulated, worst.Measured)
}

// Run simulates one in every so many of the suite's rows.
func (runner *Runner) Run(ctx context.Context, s Suite, every int) (Points, error) {
	rows, err := runner.table(s)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.file, err)
	}
	var points Points
	kept, every := 0, max(every, 1)
	for _, r := range rows {
		if s.keep != nil && !s.keep(r) {
			continue
		}
		if kept++; (kept+every/2)%every != 0 {
			continue
		}
		p := Point{Group: r.text(s.group), Label: r.describe(s.label), Measured: s.measured(r, rows)}
		config, err := Design(cmp.Or(r.text("gpu"), "reference"))
		if err == nil {
			p.Simulated, err = s.simulate(ctx, runner, config, r)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s, %s: %w", s.Name, p.Group, p.Label, err)
		}
		points = append(points, p)
	}
	if len(points) == 0 {
		return nil, fmt.Errorf("%s has no rows for %s", s.file, s.Name)
	}
	return points, nil
}

func (runner *Runner) table(s Suite) ([]row, error) {
	var rows []row
	for file := range strings.FieldsSeq(s.file) {
		text, err := data.ReadFile("data/" + file)
		if s.NeedsShared {
			text, err = os.ReadFile(filepath.Join(runner.shared, "silicon", file))
		}
		if err != nil {
			return nil, err
		}
		more, err := parseTable(text)
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	return rows, nil
}

func column(name string) func(row, []row) float64 {
	return func(r row, _ []row) float64 { return r.number(name) }
}
