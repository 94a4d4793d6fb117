package campaign

import (
	"context"
	"fmt"
	"slices"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/store"
)

// Studied returns the scored designs but the baseline, by number. Of a very large
// campaign it returns those that are marked and those that [analysis.Thin] keeps.
func (c *Campaign) Studied(ctx context.Context) ([]Design, error) {
	var designs []Design
	thin := func() {
		kept := map[int64]bool{}
		for _, s := range analysis.Thin(c.Plan, Scores(designs)) {
			kept[s.Design] = true
		}
		designs = slices.DeleteFunc(designs, func(d Design) bool { return !kept[d.Design] && !d.Knee && d.Confirmed == "" })
	}
	thinAt := 2 * analysis.SampleSize
	err := c.EachDesign(ctx, func(d *Design) error {
		if d.Status != store.Pending {
			designs = append(designs, *d)
		}
		if len(designs) >= thinAt {
			thin()
			thinAt = len(designs) + analysis.SampleSize
		}
		return nil
	})
	if c.Plan.Total > analysis.SampleSize {
		thin()
	}
	return designs, err
}

// Scores returns the designs' scores.
func Scores(designs []Design) []analysis.Score {
	scores := make([]analysis.Score, len(designs))
	for i := range designs {
		scores[i] = designs[i].Score
	}
	return scores
}

// Numbered returns the designs with the given numbers, in their order, and leaves out those that do not exist.
func (c *Campaign) Numbered(ctx context.Context, numbers ...int64) ([]Design, error) {
	var designs []Design
	for _, number := range numbers {
		found, err := c.Designs(ctx, store.Span{From: number, To: number + 1})
		if err != nil {
			return nil, err
		}
		designs = append(designs, found...)
	}
	return designs, nil
}

// Caveats says in a few words what limits the trust in a design's score. The findings may be nil.
func (d *Design) Caveats(findings *Conclusion) []string {
	var caveats []string
	switch {
	case d.Confirmed == BySample:
		caveats = append(caveats, "confirmed by a larger sample")
	case d.Confirmed == ByExact:
		caveats = append(caveats, "confirmed")
	case d.Estimated:
		caveats = append(caveats, "estimate")
	}
	if findings != nil && findings.TiedWith[d.Number] > 0 {
		caveats = append(caveats, fmt.Sprintf("tied in speed with %d", findings.TiedWith[d.Number]))
	}
	return caveats
}
