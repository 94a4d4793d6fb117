package cli

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/fields"
)

// A designView turns a campaign's stored designs into rows for people and for programs.
type designView struct {
	plan     *sweep.Plan
	fields   []designField
	shown    []string      // the plan's columns that a table has
	goals    []designField // the objectives that a table would not show anyway
	notes    []string
	tiedWith map[int64]int64 // by number
}

// A designRow is a stored design with its parameters.
type designRow struct {
	*campaign.Design
	built sweep.Design
}

// A designField is a column. Its value is a float64, bool or string, or nil where there is none.
type designField struct {
	name  string
	value func(*designRow) any
}

func (s *session) newDesignView(ctx context.Context, c *campaign.Campaign) (*designView, error) {
	v := &designView{plan: c.Plan, shown: slices.DeleteFunc(c.Plan.Columns(), c.Plan.Implied)}
	findings, err := c.Findings(ctx)
	if err != nil {
		return nil, err
	}
	if findings == nil {
		findings = &campaign.Conclusion{Findings: analysis.Findings{Knee: -1}}
	}
	v.notes, v.tiedWith = findings.Notes(), findings.TiedWith

	for i, name := range c.Plan.Columns() {
		v.add(name, func(r *designRow) any { return axisValue(name, r.built.Values[i]) })
	}
	// New columns go at the end, for scripts that count them.
	measure := func(name string, get func(*designRow) float64) {
		v.add(name, func(r *designRow) any { return ifKnown(get(r), r.Ran) })
	}
	measure("speedup", func(r *designRow) float64 { return r.Speedup })
	v.add("area_mm2", func(r *designRow) any { return r.AreaMM2 })
	v.add("chip_area_mm2", func(r *designRow) any { return r.ChipAreaMM2 })
	measure("energy_j", func(r *designRow) float64 { return r.EnergyJ })
	v.add("pareto", func(r *designRow) any { return r.Pareto })
	v.add(designColumn, func(r *designRow) any { return float64(r.Number) })
	v.add("status", func(r *designRow) any { return string(r.Status) })
	v.add("reason", func(r *designRow) any { return r.Reason })
	v.add("knee", func(r *designRow) any { return r.Knee })
	v.add("tied_with", func(r *designRow) any {
		with, tied := v.tiedWith[r.Number]
		return ifKnown(float64(with), tied)
	})
	v.add("survives", func(r *designRow) any {
		share, known := findings.Survives[r.Design.Design]
		return ifKnown(share, known)
	})
	measure("worst_speedup", func(r *designRow) float64 { return r.WorstSpeedup })
	measure("chip_power_w", func(r *designRow) float64 { return r.ChipPowerW })
	measure("chip_gflops", func(r *designRow) float64 { return r.ChipGFLOPS })
	measure("chip_dram_gbps", func(r *designRow) float64 { return r.ChipDRAMGBps })
	measure("ipc", func(r *designRow) float64 { return r.IPC })
	for _, total := range []string{"fp32_lanes", "chip_fp32_lanes", "chip_resident_threads", "peak_gflops"} {
		v.add(total, func(r *designRow) any { return r.built.Lookup(total).Number })
	}
	v.add("estimated", func(r *designRow) any { return r.Estimated })
	v.add("generation", func(r *designRow) any { return float64(r.Generation) })
	v.add("model_version", func(*designRow) any { return c.ModelVersion })
	v.add("cost_hash", func(*designRow) any { return c.CostHash })
	v.addObjectives()
	return v, nil
}

// scoreColumns are the scores that every table shows.
var scoreColumns = []string{"speedup", "area_mm2", "chip_area_mm2", "energy_j"}

// addObjectives makes sure that whatever decides the front can be seen.
func (v *designView) addObjectives() {
	for i, o := range v.plan.Objectives {
		goal := designField{o.Expr.String(), func(r *designRow) any {
			if len(r.Objectives) == 0 {
				return nil
			}
			return o.Unsigned(r.Objectives[i])
		}}
		if !slices.Contains(v.names(), goal.name) {
			v.fields = append(v.fields, goal)
		}
		if !slices.Contains(scoreColumns, goal.name) && !slices.Contains(v.shown, goal.name) {
			v.goals = append(v.goals, goal)
		}
	}
}

func (v *designView) add(name string, value func(*designRow) any) {
	v.fields = append(v.fields, designField{name, value})
}

func ifKnown(x float64, known bool) any {
	if !known {
		return nil
	}
	return x
}

// axisValue types a swept value as results do.
func axisValue(name string, v input.Value) (typed any) {
	_ = json.Unmarshal(fields.Literal(name, v.String()), &typed) // a literal is valid JSON
	return typed
}

func (v *designView) row(d *campaign.Design) *designRow {
	return &designRow{d, v.plan.Design(d.Design)}
}

func (v *designView) names() []string {
	names := make([]string, len(v.fields))
	for i, f := range v.fields {
		names[i] = f.name
	}
	return names
}

// lookup gives a filter the row's columns and parameters. A missing value compares as no number does.
func (v *designView) lookup(r *designRow) input.Lookup {
	return func(name string) input.Value {
		i := slices.IndexFunc(v.fields, func(f designField) bool { return f.name == name })
		if i < 0 {
			return r.built.Lookup(name)
		}
		switch value := v.fields[i].value(r).(type) {
		case float64:
			return input.Value{Number: value}
		case bool:
			return input.Bool(value)
		case string:
			return input.Value{Word: value}
		default:
			return input.Value{Number: math.NaN()}
		}
	}
}

// writer returns the functions that write rows in a format and end the output.
func (v *designView) writer(w io.Writer, format string) (write func(*designRow) error, flush func() error) {
	switch format {
	case "table":
		return v.tableWriter(w)
	case "csv":
		out := csv.NewWriter(w)
		_ = out.Write(v.names()) // the writer keeps its error
		return func(r *designRow) error { return out.Write(v.csvCells(r)) },
			func() error { out.Flush(); return out.Error() }
	default:
		out := bufio.NewWriter(w)
		return func(r *designRow) error { return v.writeJSON(out, r) }, out.Flush
	}
}

func (v *designView) csvCells(r *designRow) []string {
	cells := make([]string, len(v.fields))
	for i, f := range v.fields {
		switch value := f.value(r).(type) {
		case float64:
			cells[i] = fields.FormatNumber(value)
		case bool:
			cells[i] = strconv.FormatBool(value)
		case string:
			cells[i] = fields.Cell(value)
		}
	}
	return cells
}

func (v *designView) writeJSON(out *bufio.Writer, r *designRow) error {
	separator := '{'
	for _, f := range v.fields {
		value, err := json.Marshal(f.value(r))
		if err != nil {
			return err
		}
		key, _ := json.Marshal(f.name) // a string always encodes
		fmt.Fprintf(out, "%c%s:%s", separator, key, value)
		separator = ','
	}
	_, err := out.WriteString("}\n")
	return err
}

// tableWriter lines up a thousand rows at a time, so that a table streams too.
func (v *designView) tableWriter(w io.Writer) (write func(*designRow) error, flush func() error) {
	t, rows := v.newTable(w), 0
	return func(r *designRow) error {
		t.row(v.cells(r)...)
		if rows++; rows%1000 == 0 {
			return t.flush()
		}
		return nil
	}, t.flush
}

func (v *designView) newTable(w io.Writer) table {
	header := slices.Concat([]string{designColumn}, v.shown, scoreColumns)
	for _, goal := range v.goals {
		header = append(header, goal.name)
	}
	return newTable(w, append(header, "notes")...)
}

// cells returns a row of the table.
func (v *designView) cells(r *designRow) []string {
	cells := []string{strconv.FormatInt(r.Number, 10)}
	for i, value := range r.built.Values {
		if slices.Contains(v.shown, v.fields[i].name) {
			cells = append(cells, value.String())
		}
	}
	speedup, energy := "-", "-"
	if r.Ran {
		speedup, energy = fmt.Sprintf("%.3f", r.Speedup), number(r.EnergyJ)
	}
	var notes []string
	switch {
	case r.Status != analysis.OK:
		notes = append(notes, fmt.Sprintf("%s: %s", r.Status, r.Reason))
	case r.Knee:
		notes = append(notes, "knee")
	case r.Pareto:
		notes = append(notes, "front")
	}
	if r.Estimated {
		notes = append(notes, "estimate")
	}
	if with, tied := v.tiedWith[r.Number]; tied {
		notes = append(notes, fmt.Sprintf("tied with %d", with))
	}
	cells = append(cells, speedup, number(r.AreaMM2), number(r.ChipAreaMM2), energy)
	for _, goal := range v.goals {
		cell := "-"
		if value, known := goal.value(r).(float64); known {
			cell = number(value)
		}
		cells = append(cells, cell)
	}
	return append(cells, strings.Join(notes, ", "))
}
