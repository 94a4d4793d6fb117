package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/validation"
)

const (
	pagePath = "docs/validation.md"
	begin    = "<!-- begin generated: go run ./internal/validation/report -->\n"
	end      = "<!-- end generated -->\n"
	// fewestPlotted is the fewest points that a plot shows better than a table does.
	fewestPlotted = 20
)

// writePage replaces what lies between the page's two markers, and the plots.
func writePage(outcomes []outcome) error {
	page, err := os.ReadFile(pagePath)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s lacks the markers of its generated part", pagePath)
	}
	var b strings.Builder
	summary(&b, outcomes)
	for _, o := range outcomes {
		fmt.Fprintf(&b, "\n### %s\n\nIn %s.\n\n", o.Title, o.Unit)
		if len(o.points) < fewestPlotted {
			eachRow(&b, o.points)
			continue
		}
		eachGroup(&b, o.points)
		image := "img/validation-" + o.Name + ".svg"
		fmt.Fprintf(&b, "\n![Simulated against expected: %s](%s)\n", o.Title, image)
		if err := writePlot("docs/"+image, o); err != nil {
			return err
		}
	}
	return os.WriteFile(pagePath, []byte(before+begin+b.String()+end+after), 0o600)
}

func summary(b *strings.Builder, outcomes []outcome) {
	b.WriteString("| suite | compares | rows | mean error | bound | worst row |\n| --- | --- | ---: | ---: | ---: | ---: |\n")
	for _, o := range outcomes {
		bound := fmt.Sprintf("%.0f%%", 100*o.Bound)
		if o.EachRow {
			bound += " each"
		} else if o.Bound == 0 {
			bound = "none"
		}
		fmt.Fprintf(b, "| `%s` | %s | %d | %.1f%% | %s | %+.1f%% |\n",
			o.Name, o.Title, len(o.points), 100*o.points.MeanError(), bound, 100*o.points.Worst().Deviation())
	}
}

func eachRow(b *strings.Builder, points validation.Points) {
	b.WriteString("| | row | expected | simulated | error |\n| --- | --- | ---: | ---: | ---: |\n")
	for _, p := range points {
		fmt.Fprintf(b, "| %s | %s\n", p.Group, cells(p))
	}
}

func eachGroup(b *strings.Builder, points validation.Points) {
	b.WriteString("| | rows | mean error | worst row | expected | simulated | error |\n| --- | ---: | ---: | --- | ---: | ---: | ---: |\n")
	for _, group := range points.Groups() {
		fmt.Fprintf(b, "| %s | %d | %.1f%% | %s\n", group[0].Group, len(group), 100*group.MeanError(), cells(group.Worst()))
	}
}

func cells(p validation.Point) string {
	return fmt.Sprintf("%s | %s | %s | %+.1f%% |", p.Label, figure(p.Measured), figure(p.Simulated), 100*p.Deviation())
}

// figure writes at least four digits, and no exponent.
func figure(x float64) string {
	return strconv.FormatFloat(x, 'f', max(3-int(math.Floor(math.Log10(x))), 0), 64)
}
