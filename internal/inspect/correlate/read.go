package correlate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

// Options say what a file of measurements leaves out.
type Options struct {
	// Preset, if not empty, is that of every row, whatever the file says.
	Preset string
	// Settings, each "name=value", apply where a row does not give its own.
	Settings []string
	// Workloads are where the kernels of Nsight Compute's export are looked for.
	Workloads []string
	// TraceDir, if not empty, is where traces are cached.
	TraceDir string
}

// Measurements are times from a real GPU, each with the simulation that should match it.
type Measurements struct {
	// Notes says what was passed over in the file.
	Notes []string
	// Paths lists the files that were read.
	Paths []string

	list []measurement
}

type measurement struct {
	input.Pos
	name      string
	simulator *grid.Simulator
	design    grid.Grid // of one design
	kernel    string    // if set, the time is the mean of this kernel's launches
	unit      Unit
	value     float64
}

// The columns that are no settings.
const (
	workloadColumn = "workload"
	presetColumn   = "preset"
	nameColumn     = "name"
	cyclesColumn   = "cycles"
)

// secondsIn gives the length of each unit of time, as people and Nsight Compute spell it.
var secondsIn = map[string]float64{
	"s": 1, "second": 1, "seconds": 1, "ms": 1e-3, "msecond": 1e-3, "milliseconds": 1e-3,
	"us": 1e-6, "µs": 1e-6, "μs": 1e-6, "usecond": 1e-6, "microseconds": 1e-6, "ns": 1e-9, "nsecond": 1e-9, "nanoseconds": 1e-9,
}

// timeUnit returns the seconds in the unit of a column such as seconds or time_ms, or else 0.
func timeUnit(column string) float64 {
	unit := strings.TrimPrefix(strings.TrimPrefix(column, "time_"), "duration_")
	if unit == column && !strings.HasSuffix(unit, "seconds") {
		return 0 // s or ns alone may be a var
	}
	return secondsIn[unit]
}

func isTime(column string) bool { return column == cyclesColumn || timeUnit(column) != 0 }

type reader struct {
	Options
	*table
	Measurements
	simulators map[string]*grid.Simulator // by the workload's place
}

// Read reads a CSV file of measurements, or Nsight Compute's export, and the workloads and presets
// that it names. Paths in the file are relative to it.
func Read(ctx context.Context, path string, o Options) (*Measurements, error) {
	t, err := readTable(path)
	if err != nil {
		return nil, err
	}
	r := &reader{Options: o, table: t, Measurements: Measurements{Paths: []string{path}}, simulators: map[string]*grid.Simulator{}}
	if t.has(kernelColumn) && !t.has(workloadColumn) {
		err = r.readNsight(ctx)
	} else {
		err = r.readPlain()
	}
	if err == nil && len(r.list) == 0 {
		err = t.header.Errorf("no measurement follows the header")
	}
	return &r.Measurements, err
}

func (r *reader) dir() string { return filepath.Dir(r.header.File) }

func (r *reader) load(ref, dir string) (*grid.Simulator, error) {
	place := input.Resolve(dir, ref)
	if r.simulators[place] == nil {
		w, err := workload.Load(ref, dir)
		if err != nil {
			return nil, err
		}
		w.CacheIn(r.TraceDir)
		r.simulators[place], r.Paths = grid.NewSimulator(w), append(r.Paths, w.Paths()...)
	}
	return r.simulators[place], nil
}

// design returns the design of a row that names the given preset, before its own settings.
func (r *reader) design(w *workload.Workload, rowPreset string) (grid.Grid, error) {
	ref, dir := rowPreset, r.dir()
	if r.Preset != "" {
		ref, dir = r.Preset, ""
	}
	p, err := preset.LoadFrom(dir, ref)
	if err != nil {
		return grid.Grid{}, err
	}
	r.Paths = append(r.Paths, input.Resolve(dir, ref))
	g, err := grid.New(p, w).Parse(r.Settings...)
	if err == nil {
		_, err = g.Only()
	}
	return g, err
}

func (r *reader) readPlain() error {
	switch {
	case !r.has(workloadColumn):
		return r.header.Errorf("the header has no column %q", workloadColumn)
	case len(r.Workloads) > 0:
		return input.Errorf("--workload is for Nsight Compute's export; this file names its own")
	}
	for i, column := range r.columns {
		if column != "" && slices.Index(r.columns, column) < i {
			return r.header.Errorf("two columns are named %q", column)
		}
	}
	simulators, problems := make([]*grid.Simulator, len(r.rows)), make([]error, len(r.rows))
	var workloads []*workload.Workload
	for i, row := range r.rows {
		if ref := r.cell(row, workloadColumn); ref == "" {
			problems[i] = row.Errorf("the row names no workload")
		} else if s, err := r.load(ref, r.dir()); err != nil {
			problems[i] = row.Errorf("%w", err)
		} else {
			simulators[i], workloads = s, append(workloads, s.Workload)
		}
	}
	if err := input.Join(problems...); err != nil {
		return err
	}
	settings, err := r.settingColumns(grid.New(preset.Preset{}, workloads...).Settable())
	if err != nil {
		return err
	}
	for i, row := range r.rows {
		m := measurement{Pos: row.Pos, name: r.cell(row, nameColumn), simulator: simulators[i]}
		problems[i] = row.Wrap(cmp.Or(r.readTime(&m, row), r.readDesign(&m, row, settings)))
		r.list = append(r.list, m)
	}
	return input.Join(problems...)
}

// settingColumns returns what each column sets, or "" for the others. People keep remarks beside
// their times, so an unknown column is only noted, unless it looks like a slip of the keyboard.
func (r *reader) settingColumns(settable []string) ([]string, error) {
	settings := make([]string, len(r.columns))
	var unknown []string
	for i, column := range r.columns {
		if isTime(column) || slices.Contains([]string{"", workloadColumn, presetColumn, nameColumn}, column) {
			continue
		}
		if typed := strings.TrimSpace(r.header.cells[i]); slices.Contains(settable, typed) { // vars n and N may both exist
			settings[i] = typed
		} else if index, err := input.Choose("column", column, settable); err == nil {
			settings[i] = settable[index]
		} else if valid := append(slices.Clone(settable), presetColumn); input.IsTypo(column, valid) {
			return nil, r.header.Wrap(input.Unknown("column", typed, valid))
		} else {
			unknown = append(unknown, typed)
		}
	}
	if unknown != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("the columns %q are no parameters or vars, and are not used", unknown))
	}
	return settings, nil
}

// readTime prefers cycles, which do not depend on the clock that the board happened to run at.
func (r *reader) readTime(m *measurement, row record) (err error) {
	if text := r.cell(row, cyclesColumn); text != "" {
		m.unit = Cycles
		m.value, err = r.positive(text, true)
		return named(cyclesColumn, err)
	}
	for i, column := range r.columns {
		if scale := timeUnit(column); scale != 0 && row.at(i) != "" {
			m.unit = Seconds
			m.value, err = r.positive(row.at(i), false)
			m.value *= scale
			return named(column, err)
		}
	}
	return input.Errorf("the row has neither cycles nor seconds")
}

func (r *reader) readDesign(m *measurement, row record, settings []string) (err error) {
	if r.has(presetColumn) && r.cell(row, presetColumn) == "" && r.Preset == "" {
		return input.Errorf("the row names no preset")
	}
	if m.design, err = r.design(m.simulator.Workload, r.cell(row, presetColumn)); err != nil {
		return err
	}
	for i, name := range settings {
		text := row.at(i)
		if name == "" || text == "" {
			continue
		}
		if name != "variant" {
			parameter, _ := simcore.LookupParameter(name) // a var has no kind
			if text, err = r.plainNumber(text, parameter.Kind == simcore.Integer); err != nil {
				return named(name, err)
			}
		}
		if m.design, err = m.design.With(name, text); err != nil {
			return err
		}
	}
	return nil
}

func named(column string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", column, err)
	}
	return nil
}
