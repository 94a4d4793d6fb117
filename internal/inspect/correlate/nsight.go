package correlate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
)

// The columns of "ncu --csv". It has a row for each metric of each launch, or with "--page raw"
// a row of units and then a row for each launch.
const (
	kernelColumn = "kernel_name"
	metricColumn = "metric_name"
)

// The metrics that are used, by their labels and their raw names, the best first.
var (
	cycleMetrics    = []string{"elapsed_cycles", "gpc_cycles_elapsed.max", "sm_cycles_elapsed.max", "sm_cycles_elapsed.avg"}
	durationMetrics = []string{"duration", "gpu_time_duration.sum"}
	clockMetrics    = []string{"sm_frequency", "gpc_cycles_elapsed.avg.per_second", "sm_cycles_elapsed.avg.per_second"}
)

var (
	cyclesIn = map[string]float64{"cycle": 1, "cycles": 1, "kcycle": 1e3, "mcycle": 1e6, "gcycle": 1e9}
	hertzIn  = map[string]float64{
		"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9, "cycle/second": 1, "cycle/msecond": 1e3, "cycle/usecond": 1e6, "cycle/nsecond": 1e9,
	}
)

// profiledLaunch is what the profiler says of one launch.
type profiledLaunch struct {
	input.Pos
	kernel          string
	blocks, threads int // 0 in older exports
	metrics         map[string]metric
}

type metric struct {
	input.Pos
	text, unit string
}

// readNsight makes one measurement of each kernel that a workload launches: the mean of its launches.
func (r *reader) readNsight(ctx context.Context) error {
	var kernels []string
	launches := map[string][]profiledLaunch{}
	for _, l := range r.profiledLaunches() {
		if launches[l.kernel] == nil {
			kernels = append(kernels, l.kernel)
		}
		launches[l.kernel] = append(launches[l.kernel], l)
	}
	var unmatched []string
	for _, kernel := range kernels {
		m, shapes, err := r.findKernel(ctx, kernel)
		if err != nil {
			return err
		}
		if shapes == nil {
			unmatched = append(unmatched, kernel)
			continue
		}
		if err := r.average(&m, r.withShapes(launches[kernel], shapes)); err != nil {
			return err
		}
		r.list = append(r.list, m)
	}
	switch {
	case unmatched != nil && r.list == nil:
		return r.header.Errorf("no workload launches %q; name one that does with --workload, or save a manifest as KERNEL.yaml beside this file", unmatched)
	case unmatched != nil:
		r.Notes = append(r.Notes, fmt.Sprintf("no workload launches %q, so they are left out", unmatched))
	}
	return nil
}

func (r *reader) profiledLaunches() []profiledLaunch {
	var launches []profiledLaunch
	var units record
	lastID := ""
	for _, row := range r.rows {
		if r.cell(row, kernelColumn) == "" {
			if launches == nil {
				units = row
			}
			continue
		}
		if id := r.cell(row, "id"); id != lastID || launches == nil || !r.has(metricColumn) {
			lastID = id
			launches = append(launches, profiledLaunch{
				Pos: row.Pos, kernel: r.cell(row, kernelColumn), metrics: map[string]metric{},
				blocks: volume(r.cell(row, "grid_size")), threads: volume(r.cell(row, "block_size")),
			})
		}
		metrics := launches[len(launches)-1].metrics
		if r.has(metricColumn) {
			metrics[columnName(r.cell(row, metricColumn))] = metric{row.Pos, r.cell(row, "metric_value"), r.cell(row, "metric_unit")}
			continue
		}
		for i, column := range r.columns {
			metrics[column] = metric{row.Pos, row.at(i), units.at(i)}
		}
	}
	return launches
}

var wholeNumber = regexp.MustCompile(`\d+`)

// volume multiplies out a size such as (256, 1, 1), and is 0 for none.
func volume(size string) int {
	product := 0
	for _, text := range wholeNumber.FindAllString(size, -1) {
		n, _ := strconv.Atoi(text) // one too large matches no launch
		product = max(product, 1) * n
	}
	return product
}

// findKernel returns the measurement, still without its time, for a kernel that some workload
// launches, and the shapes in which it does. With no workloads given, it tries the manifest and
// then the built-in that have the kernel's name.
func (r *reader) findKernel(ctx context.Context, kernel string) (m measurement, shapes []workload.TracedKernel, err error) {
	refs, dir := r.Workloads, ""
	if name := kernel[:strings.IndexAny(kernel+"(", "(<")]; len(refs) == 0 {
		name, dir = name[strings.LastIndexAny(name, " :")+1:], r.dir()
		if _, err := os.Stat(input.Resolve(dir, name+".yaml")); err == nil {
			refs = []string{name + ".yaml"}
		} else if slices.Contains(workload.Builtins(), name) {
			refs = []string{input.BuiltinPrefix + name}
			r.Notes = append(r.Notes, fmt.Sprintf("%s is taken for the built-in workload; if the kernel is your own, give --workload", name))
		}
	}
	for _, ref := range refs {
		if m.simulator, err = r.load(ref, dir); err != nil {
			return m, nil, err
		}
		if m.design, err = r.design(m.simulator.Workload, ""); err != nil {
			return m, nil, err
		}
		if shapes, err = launchesOf(ctx, m.simulator.Workload, m.design.At(0), kernel); err != nil {
			return m, nil, err
		} else if shapes != nil {
			m.name, m.kernel = shapes[0].Name, shapes[0].Symbol
			return m, shapes, nil
		}
	}
	return m, nil, nil
}

func launchesOf(ctx context.Context, w *workload.Workload, d grid.Design, kernel string) ([]workload.TracedKernel, error) {
	w, err := w.With(d.Software)
	if err != nil {
		return nil, err
	}
	t, err := w.Trace(ctx, d.Config)
	if err != nil {
		return nil, err
	}
	shapes := workload.KernelsOf(t, kernel)
	if slices.ContainsFunc(shapes, func(k workload.TracedKernel) bool { return k.Symbol != shapes[0].Symbol }) {
		return nil, input.Errorf("%s names several kernels of %s; export with ncu --print-kernel-base mangled", kernel, w.Name())
	}
	return shapes, nil
}

// withShapes keeps the launches whose grid and block the workload has too, if there are any.
func (r *reader) withShapes(launches []profiledLaunch, shapes []workload.TracedKernel) []profiledLaunch {
	alike := slices.DeleteFunc(slices.Clone(launches), func(l profiledLaunch) bool {
		return l.blocks != 0 && !slices.ContainsFunc(shapes, func(k workload.TracedKernel) bool { return k.Blocks == l.blocks && k.Threads == l.threads })
	})
	switch first := launches[0]; {
	case len(alike) == 0:
		r.Notes = append(r.Notes, fmt.Sprintf("%s was measured with %d blocks of %d threads, but is simulated with %d of %d, so its error means little",
			shapes[0].Name, first.blocks, first.threads, shapes[0].Blocks, shapes[0].Threads))
		return launches
	case len(alike) < len(launches):
		r.Notes = append(r.Notes, fmt.Sprintf("%d launches of %s have a size that its workload lacks, and are left out", len(launches)-len(alike), shapes[0].Name))
	}
	return alike
}

// average gives a measurement the mean time of the launches. Unless the user sets a clock, it is
// simulated at theirs, because the profiler slows the GPU to its base clock.
func (r *reader) average(m *measurement, launches []profiledLaunch) error {
	cycles, errCycles := r.mean(launches, cycleMetrics, cyclesIn)
	seconds, errSeconds := r.mean(launches, durationMetrics, secondsIn)
	hertz, errClock := r.mean(launches, clockMetrics, hertzIn)
	if err := input.Join(errCycles, errSeconds, errClock); err != nil {
		return err
	}
	switch m.Pos = launches[0].Pos; {
	case cycles > 0:
		m.unit, m.value = Cycles, cycles
	case seconds > 0:
		m.unit, m.value = Seconds, seconds
	default:
		return m.Errorf("%s has no time; profile with the section SpeedOfLight or the metric gpu__time_duration.sum", m.name)
	}
	if seconds > 0 {
		hertz = cmp.Or(hertz, cycles/seconds)
	}
	const clock = "clock_mhz"
	if hertz == 0 || slices.Contains(m.design.Names(), clock) {
		return nil
	}
	var err error
	m.design, err = m.design.With(clock, fmt.Sprint(math.Round(hertz/1e6)))
	return m.Wrap(err)
}

// mean returns the mean of the best of some metrics, or 0 if a launch has none of them.
func (r *reader) mean(launches []profiledLaunch, names []string, units map[string]float64) (float64, error) {
	sum := 0.0
	for _, l := range launches {
		i := slices.IndexFunc(names, func(name string) bool { return !slices.Contains([]string{"", "n/a", "nan"}, l.metrics[name].text) })
		if i < 0 {
			return 0, nil
		}
		m := l.metrics[names[i]]
		scale := units[strings.ToLower(m.unit)]
		if scale == 0 {
			return 0, m.Errorf("%s has the unknown unit %q", names[i], m.unit)
		}
		x, err := r.positive(m.text, strings.HasPrefix(m.unit, "cycle") && scale == 1)
		if err != nil {
			return 0, m.Wrap(named(names[i], err))
		}
		sum += x * scale
	}
	return sum / float64(len(launches)), nil
}
