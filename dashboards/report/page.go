package report

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/store"
)

// A page is what the template shows.
type page struct {
	Name, Subtitle, Provenance string
	Version                    string // of a served page
	HasScores                  bool
	Tiles                      []tile
	Summary                    []analysis.Statement
	Unranked                   []unranked
	Data                       json.RawMessage
}

// A tile is a headline figure. A click on it selects its Design, unless that is 0.
type tile struct {
	Name, Value, Detail string
	Design              int64
}

type unranked struct {
	Status       analysis.Status
	Reason       string
	Count, First int64
}

// newPage describes a campaign, with the results of the wanted designs for sure.
func newPage(ctx context.Context, db *store.Store, revision store.Revision, wanted []int64) (*page, error) {
	s, err := readSource(ctx, db, revision, wanted)
	if err != nil {
		return nil, err
	}
	effects, unmeasured := s.effects()
	data := newScriptData(s, effects)
	if err := data.readDetails(ctx, s, wanted); err != nil {
		return nil, err
	}
	if data.Rate, err = readRate(ctx, db, s.name); err != nil {
		return nil, err
	}
	encoded, err := data.encode()
	if err != nil {
		return nil, err
	}
	return &page{
		Name: s.name, Subtitle: subtitle(s.Plan), Data: encoded,
		HasScores: slices.ContainsFunc(s.designs, func(d campaign.Design) bool { return d.Ran }),
		Tiles:     append(pickTiles(s), progressTiles(s)...),
		Summary:   summary(s, unmeasured, data.timedCode(), data.cautions(s)),
		Unranked:  unrankedDesigns(s),
		Provenance: fmt.Sprintf("Revision %d, begun %s. Model version %s, cost coefficients %s.",
			s.progress.Revision, s.progress.CreatedAt.UTC().Format("2 January 2006, 15:04 MST"), s.ModelVersion, s.progress.CostHash),
	}, nil
}

// scope says what all designs have in common, and what they ran.
func scope(p *sweep.Plan) string {
	const named = 12
	text := "Variations of " + p.Preset
	if len(p.Set) > 0 {
		text += " with " + settings(p.Set)
	}
	if p.ChipAreaMM2 > 0 {
		text += fmt.Sprintf(", each with as many SMs as fit in %g mm²", p.ChipAreaMM2)
	}
	names := pluck(p.Workloads, func(w sweep.Workload) string { return w.Name })
	if len(names) > named {
		names = append(names[:named-2], fmt.Sprint(len(names)-named+2, " more"))
	}
	text += ", on " + english.WordSeries(names, "and")
	if len(p.Conditions) > 0 {
		text += ", across the values of " + english.WordSeries(p.ConditionColumns(), "and")
	}
	return text + "."
}

func settings(list []sweep.Setting) string {
	return english.WordSeries(pluck(list, func(s sweep.Setting) string { return s.Name + "=" + s.Value.String() }), "and")
}

func subtitle(p *sweep.Plan) string {
	speedup := "the chip's throughput over that of the unchanged " + p.Preset
	switch {
	case p.TotalTime:
		speedup = "the total time of the unchanged " + p.Preset + " over the design's"
	case p.RunsPerDesign() > 1:
		speedup = "the geometric mean of " + speedup
	}
	text := fmt.Sprintf("%s Speed-up is %s. The %s search seeks %s", scope(p), speedup, p.Search.Strategy, english.WordSeries(analysis.Aims(p), "and"))
	if len(p.Constraints) > 0 {
		text += ", where " + english.WordSeries(pluck(p.Constraints, (*input.Expr).String), "and")
	}
	return text + "."
}

func pickTiles(s *source) []tile {
	var tiles []tile
	if s.findings != nil && s.findings.KneeNumber == baseline && len(s.findings.Best) > 0 {
		tiles = append(tiles, tile{Name: string(analysis.Recommended), Value: s.Plan.Preset, Detail: "the baseline stands"})
	}
	for _, pick := range s.picks() {
		d := s.design(pick.Number)
		if d == nil || s.base == nil { // a retry has just taken the scores away
			continue
		}
		name := fmt.Sprint("design ", d.Number)
		if own := s.built(d).Name; own != "" {
			name = fmt.Sprintf("%s (%s)", own, name)
		}
		tiles = append(tiles, tile{
			Name: string(pick.Role), Value: fmt.Sprintf("%.2f× speed", d.Speedup), Design: d.Number,
			Detail: fmt.Sprintf("%s, on %.0f%% of the area and %.0f%% of the energy of %s",
				name, 100*d.ChipAreaMM2/s.base.ChipAreaMM2, 100*d.EnergyJ/s.base.EnergyJ, s.Plan.Preset),
		})
	}
	return tiles
}

// counts returns the number of designs of each status, which for a very large campaign is an estimate.
func (s *source) counts() (byStatus map[analysis.Status]int64, scored int64) {
	byStatus = map[analysis.Status]int64{}
	for _, d := range s.designs {
		if analysis.InSample(s.Plan, d.Design) {
			byStatus[d.Status]++
		}
	}
	for status, n := range byStatus {
		byStatus[status] = n * max(s.Plan.Total, analysis.SampleSize) / analysis.SampleSize
		scored += byStatus[status]
	}
	if s.findings != nil {
		scored = s.progress.Designs
	}
	return byStatus, min(scored, s.progress.Designs)
}

func progressTiles(s *source) []tile {
	p := s.progress
	byStatus, scored := s.counts()
	parts := []string{humanize.Comma(byStatus[analysis.OK]) + " ranked"}
	for _, status := range []analysis.Status{analysis.Excluded, analysis.Infeasible, analysis.Failed} {
		if n := byStatus[status]; n > 0 && status == analysis.Failed && s.base != nil && !s.base.Ran {
			parts = append(parts, humanize.Comma(n)+" without a speed-up, as the baseline has no result")
		} else if n > 0 {
			parts = append(parts, fmt.Sprint(humanize.Comma(n), " ", status))
		}
	}
	if scored < p.Designs {
		parts = append(parts, humanize.Comma(p.Designs-scored)+" not yet scored")
	}
	if s.Plan.Total > analysis.SampleSize {
		parts[0] = "about " + parts[0]
	}

	state := string(p.State)
	if p.SecondsLeft != nil {
		state += ", " + (time.Duration(*p.SecondsLeft) * time.Second).String() + " left"
	}
	detail := []string{"of " + humanize.Comma(p.Total)}
	for i, n := range []int64{p.Reused, p.Infeasible, p.Failed} {
		if n > 0 {
			detail = append(detail, humanize.Comma(n)+" "+[]string{"reused", "infeasible", "failed"}[i])
		}
	}
	return []tile{
		{Name: "Designs", Value: humanize.Comma(p.Designs), Detail: strings.Join(parts, ", ")},
		{Name: "Simulations: " + state, Value: humanize.Comma(p.Done), Detail: strings.Join(detail, ", ")},
	}
}

// summary returns the findings' own words, or what can be said before the end, and then the code timed and the cautions.
func summary(s *source, unmeasured []analysis.Unmeasured, code string, cautions []string) []analysis.Statement {
	var statements []analysis.Statement
	if s.findings != nil {
		statements = s.findings.Summary
	} else {
		text := fmt.Sprintf("None yet, as the campaign is %s. The page shows the designs that have all their results.", s.progress.State)
		statements = []analysis.Statement{{Topic: string(analysis.Recommended), Text: text}}
		if len(unmeasured) > 0 && len(s.designs) > 0 {
			statements = append(statements, analysis.Statement{Topic: "Importance", Text: strings.Join(pluck(unmeasured, analysis.Unmeasured.String), " ")})
		}
	}
	if code != "" {
		statements = append(statements, analysis.Statement{Topic: "Code timed", Text: code})
	}
	if len(cautions) > 0 {
		statements = append(statements, analysis.Statement{Topic: "Caution", Text: strings.Join(cautions, " ")})
	}
	return statements
}

func unrankedDesigns(s *source) []unranked {
	const most = 50
	groups := analysis.Exclusions(s.Plan, s.comparable)
	return pluck(groups[:min(len(groups), most)], func(g analysis.Exclusion) unranked {
		return unranked{Status: g.First.Status, Reason: g.First.Reason, Count: g.Count, First: s.numbers[g.First.Design]}
	})
}
