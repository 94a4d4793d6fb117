// Package designtable turns a campaign's scored designs into rows, for people and for programs.
package designtable

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/input"
)

// A Table knows the columns of one campaign's designs.
type Table struct {
	plan     *sweep.Plan
	findings *campaign.Conclusion
	columns  []column
	// brief are the columns of a table for people, between the design's number and its notes.
	brief []column
}

// A Row is a stored design with its parameters.
type Row struct {
	*campaign.Design
	built sweep.Design
}

type column struct {
	name string
	cell func(*Row) cell
}

// New returns the table of a campaign.
func New(ctx context.Context, c *campaign.Campaign) (*Table, error) {
	findings, err := c.Findings(ctx)
	if err != nil {
		return nil, err
	}
	if findings == nil {
		findings = &campaign.Conclusion{}
	}
	t := &Table{plan: c.Plan, findings: findings}
	for i, name := range c.Plan.Columns() {
		t.add(name, func(r *Row) cell { return parameterCell(name, r.built.Values[i]) })
	}
	t.addScores(c)

	shown := []string{"speedup", "area_mm2", "chip_area_mm2", "energy_j"}
	parameters := slices.DeleteFunc(c.Plan.Columns(), c.Plan.Implied)
	for i, o := range c.Plan.Objectives {
		name := o.Expr.String()
		if !slices.Contains(t.Names(), name) {
			t.add(name, func(r *Row) cell {
				if len(r.Objectives) == 0 {
					return cell{}
				}
				return numberCell(o.Unsigned(r.Objectives[i]))
			})
		}
		if !slices.Contains(shown, name) && !slices.Contains(parameters, name) {
			shown = append(shown, name)
		}
	}
	for _, name := range append(shown, parameters...) {
		t.brief = append(t.brief, t.columns[slices.Index(t.Names(), name)])
	}
	return t, nil
}

// addScores adds the columns that every campaign has. New ones go at the end, for scripts that count them.
func (t *Table) addScores(c *campaign.Campaign) {
	measure := func(name string, get func(*Row) float64) {
		t.add(name, func(r *Row) cell { return numberIf(get(r), r.Ran) })
	}
	measure("speedup", func(r *Row) float64 { return r.Speedup })
	t.add("area_mm2", func(r *Row) cell { return numberCell(r.AreaMM2) })
	t.add("chip_area_mm2", func(r *Row) cell { return numberCell(r.ChipAreaMM2) })
	measure("energy_j", func(r *Row) float64 { return r.EnergyJ })
	t.add("pareto", func(r *Row) cell { return truthCell(r.Pareto) })
	t.add("design", func(r *Row) cell { return numberCell(float64(r.Number)) })
	t.add("status", func(r *Row) cell { return textCell(string(r.Status)) })
	t.add("reason", func(r *Row) cell { return textCell(r.Reason) })
	t.add("knee", func(r *Row) cell { return truthCell(r.Knee) })
	t.add("tied_with", func(r *Row) cell {
		with, tied := t.findings.TiedWith[r.Number]
		return numberIf(float64(with), tied)
	})
	t.add("survives", func(r *Row) cell {
		share, known := t.findings.Survives[r.Design.Design]
		return numberIf(share, known)
	})
	measure("worst_speedup", func(r *Row) float64 { return r.WorstSpeedup })
	measure("chip_power_w", func(r *Row) float64 { return r.ChipPowerW })
	measure("chip_gflops", func(r *Row) float64 { return r.ChipGFLOPS })
	measure("chip_dram_gbps", func(r *Row) float64 { return r.ChipDRAMGBps })
	measure("ipc", func(r *Row) float64 { return r.IPC })
	for _, total := range []string{"fp32_lanes", "chip_fp32_lanes", "chip_resident_threads", "peak_gflops"} {
		t.add(total, func(r *Row) cell { return numberCell(r.built.Lookup(total).Number) })
	}
	t.add("estimated", func(r *Row) cell { return truthCell(r.Estimated) })
	t.add("generation", func(r *Row) cell { return numberCell(float64(r.Generation)) })
	t.add("model_version", func(*Row) cell { return textCell(c.ModelVersion) })
	t.add("cost_hash", func(*Row) cell { return textCell(c.CostHash) })
	t.add("confirmed", func(r *Row) cell { return textCell(string(r.Confirmed)) })
	t.add("estimated_speedup", func(r *Row) cell { return numberIf(r.EstimatedSpeedup, r.Confirmed != "") })
}

func (t *Table) add(name string, get func(*Row) cell) {
	t.columns = append(t.columns, column{name, get})
}

// Row returns a design's row.
func (t *Table) Row(d *campaign.Design) *Row { return &Row{d, t.plan.Design(d.Design)} }

// Names returns the names of all columns.
func (t *Table) Names() []string { return namesOf(t.columns) }

func namesOf(columns []column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

// Lookup gives a filter the row's columns and parameters.
func (t *Table) Lookup(r *Row) input.Lookup {
	return func(name string) input.Value {
		if i := slices.IndexFunc(t.columns, func(c column) bool { return c.name == name }); i >= 0 {
			return t.columns[i].cell(r).operand()
		}
		return r.built.Lookup(name)
	}
}

// BriefNames returns the header of a table for people, in which scores come before parameters.
func (t *Table) BriefNames() []string {
	return slices.Concat([]string{"design"}, namesOf(t.brief), []string{"notes"})
}

// Brief returns a row of a table for people. The function round writes its scores.
func (t *Table) Brief(r *Row, round func(float64) string) []string {
	texts := []string{strconv.FormatInt(r.Number, 10)}
	for _, column := range t.brief {
		switch c := column.cell(r); {
		case c.kind == missing:
			texts = append(texts, "-")
		case c.text != "":
			texts = append(texts, c.text)
		case column.name == "speedup":
			texts = append(texts, fmt.Sprintf("%.3f", c.number))
		default:
			texts = append(texts, round(c.number))
		}
	}
	return append(texts, strings.Join(t.notes(r), ", "))
}

func (t *Table) notes(r *Row) []string {
	var notes []string
	switch {
	case r.Status != analysis.OK:
		notes = append(notes, fmt.Sprintf("%s: %s", r.Status, r.Reason))
	case r.Knee:
		notes = append(notes, "recommended (knee)")
	case r.Pareto:
		notes = append(notes, "front")
	}
	return append(notes, r.Caveats(t.findings)...)
}
