package analysis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func finePercent(share float64) string {
	if share > 0 && share < 0.0005 {
		return "less than 0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

func times(ratio float64) string {
	if ratio < 0.1 {
		return threeDigits(ratio) + "×"
	}
	return fmt.Sprintf("%.2f×", ratio)
}

func threeDigits(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64) // it was just formatted
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func plural(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), noun, "")
}

// capitalized is for the summary's own words, which are ASCII.
func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// list joins items as a sentence does, and counts those beyond the first ten or so.
func list(items []string) string {
	const most = 12
	if len(items) > most {
		items = append(slices.Clone(items[:most-2]), fmt.Sprint(len(items)-most+2, " more"))
	}
	return english.WordSeries(items, "and")
}

// clause lists items after a lead, or is empty if there are none.
func clause(lead string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return lead + " " + list(items)
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(filter(parts, func(part string) bool { return part != "" }), separator)
}
