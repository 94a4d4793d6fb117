package main

import (
	"fmt"
	"os"
	"strings"
)

const (
	pagePath = "docs/validation.md"
	begin    = "<!-- begin generated: go run ./internal/validation/report -->\n"
	end      = "<!-- end generated -->\n"
	// fewestPlotted is the fewest points for which a suite gets a plot.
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
	b.WriteString("\n")
	for _, o := range outcomes {
		if len(o.points) < fewestPlotted {
			continue
		}
		image := "img/validation-" + o.Name + ".svg"
		fmt.Fprintf(&b, "![%s](%s)\n", o.Name, image)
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
