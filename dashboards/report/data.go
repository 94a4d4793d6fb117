package report

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/inspect/diagram"
	"github.com/smfarm/smfarm/internal/inspect/fields"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
)

// Every design on the page can be selected, so its runs bound the page's size.
const (
	maxRuns      = 8000
	minDesigns   = 40
	maxScenarios = 32
)

// scriptData is what the page's script knows. Lists of a design or a run follow
// the lists of names here.
type scriptData struct {
	Axes      []axis   `json:"axes"`
	Metrics   []string `json:"metrics"`
	Details   []string `json:"details"`
	Scenarios []string `json:"scenarios"`
	Stalls    []string `json:"stalls"`
	Units     []string `json:"units"`
	Parts     []string `json:"parts"`

	Designs  []*design `json:"designs"`
	First    string    `json:"first"` // selected on load
	Baseline string    `json:"baseline"`
	// DiagramLines holds each distinct line of the SM diagrams once.
	DiagramLines  []string `json:"diagramLines"`
	ReloadSeconds int      `json:"reloadSeconds"`

	diagramLine                            map[string]int
	estimated, orderDependent, underfilled bool
}

type axis struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

type design struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Standing string   `json:"standing"`
	Pareto   bool     `json:"pareto"`
	Values   []int    `json:"values"` // indices into each axis's; -1 for none
	Metrics  []brief  `json:"metrics"`
	Details  []string `json:"details"`
	Area     []brief  `json:"area"`
	Energy   []brief  `json:"energy"`
	Runs     []*run   `json:"runs"` // nil for one that has no result
	Diagram  []int    `json:"diagram"`
}

type run struct {
	Speedup   brief           `json:"speedup"`
	Stalls    []share         `json:"stalls"`
	Units     []share         `json:"units"`
	Blocks    int             `json:"blocks"`
	Limiter   simcore.Limiter `json:"limiter"`
	Waves     brief           `json:"waves"`
	Warps     brief           `json:"warps"`
	Slots     int             `json:"slots"`
	Intensity brief           `json:"intensity"`
	GFLOPS    brief           `json:"gflops"`
	Peak      brief           `json:"peak"`
	Bandwidth brief           `json:"bandwidth"`
}

// A brief is written with five significant digits and a share with three decimals,
// which is more than the page shows.
type (
	brief float64
	share float64
)

func (b brief) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(b), 'g', 5, 64), nil
}

func (s share) MarshalJSON() ([]byte, error) {
	return brief(float64(int(1000*s+0.5)) / 1000).MarshalJSON()
}

// thin keeps about limit points, in their order: the marked ones, and even
// spreads of the front and of the rest.
func thin(points []point, limit int) []point {
	fastest, _ := fastestOf(points)
	var marked, front, rest []point
	for _, p := range points {
		switch {
		case p.Knee || p.Design == baseline || p.Design == fastest.Design:
			marked = append(marked, p)
		case p.Pareto:
			front = append(front, p)
		default:
			rest = append(rest, p)
		}
	}
	slices.SortStableFunc(front, func(a, b point) int { return cmp.Compare(a.ChipAreaMM2, b.ChipAreaMM2) })
	front = spread(front, max(limit/2, limit-len(rest)))
	return slices.Concat(spread(rest, limit-len(front)), front, marked)
}

func newScriptData(s *source, points []point) scriptData {
	data := scriptData{
		Metrics:   []string{"speedup", "chip_area_mm2", "area_mm2", "energy_j", "chip_power_w"},
		Details:   []string{"fp32 lanes", "resident threads", "peak fp32 GFLOP/s"},
		Scenarios: scenarioNames(s), Baseline: designID(baseline),
		Axes: []axis{}, Designs: []*design{}, diagramLine: map[string]int{},
	}
	if !slices.ContainsFunc(points, func(p point) bool { return p.Design != baseline }) {
		return data
	}
	for i := range (simcore.Stalls{}) {
		data.Stalls = append(data.Stalls, simcore.Stall(i).String())
	}
	for unit := range reflect.TypeFor[simcore.Utilization]().Fields() {
		data.Units = append(data.Units, unit.Tag.Get("json"))
	}
	for i := range (cost.Breakdown{}) {
		data.Parts = append(data.Parts, cost.Part(i).String())
	}
	for _, name := range s.Plan.Columns() {
		var values []string
		for _, p := range points {
			if value, ok := p.Params[name]; ok {
				values = append(values, string(value))
			}
		}
		data.Axes = append(data.Axes, axis{name, settings(values)})
	}

	records := readRecords(s, pluck(points, func(p point) int64 { return p.Design }))
	for _, p := range points {
		data.add(p, records[p.Design], records[baseline])
	}
	first, ok := fastestOf(points)
	if knee := slices.IndexFunc(points, func(p point) bool { return p.Knee }); knee >= 0 {
		first = points[knee]
	} else if !ok {
		first = points[0]
	}
	data.First = designID(first.Design)
	return data
}

func scenarioNames(s *source) []string {
	names := make([]string, min(s.Scenarios(), maxScenarios))
	for i := range names {
		n := len(s.Plan.Workloads)
		names[i] = s.Plan.Workloads[i%n].Name
		for _, value := range s.Plan.Condition(i / n) {
			names[i] += " @ " + value.String()
		}
	}
	return names
}

// readRecords returns each design's good results by scenario, up to maxScenarios.
func readRecords(s *source, designs []int64) map[int64][]*fields.Record {
	records := map[int64][]*fields.Record{}
	for _, number := range append(designs, baseline) {
		records[number] = make([]*fields.Record, min(s.Scenarios(), maxScenarios))
	}
	if s.err == nil {
		s.err = s.EachResultOf(s.ctx, designs, func(r *campaign.Result) error {
			if r.Status == simcore.OK && r.Scenario < maxScenarios {
				records[r.Number][r.Scenario] = new(r.Record)
			}
			return nil
		})
	}
	return records
}

func (data *scriptData) add(p point, records, base []*fields.Record) {
	d := &design{
		ID: designID(p.Design), Name: "design " + designID(p.Design), Standing: standing(p), Pareto: p.Pareto,
		Metrics: []brief{brief(p.Speedup), brief(p.ChipAreaMM2), brief(p.AreaMM2), brief(p.EnergyJ), brief(p.ChipPowerW)},
		Values:  []int{}, Details: []string{}, Diagram: []int{},
		Area: make([]brief, len(data.Parts)), Energy: make([]brief, len(data.Parts)), Runs: make([]*run, len(records)),
	}
	data.Designs = append(data.Designs, d)
	if p.Design == baseline {
		d.Name = "the baseline"
	}
	for _, a := range data.Axes {
		index := -1
		if value, ok := p.Params[a.Name]; ok {
			index = slices.Index(a.Values, string(value))
		}
		d.Values = append(d.Values, index)
	}
	for i, r := range records {
		if r == nil {
			continue
		}
		if len(d.Diagram) == 0 {
			data.describe(d, r)
		}
		for part, joules := range r.EnergyParts {
			d.Energy[part] += brief(ratio(joules, r.EnergyJ*float64(len(records))))
		}
		d.Runs[i] = newRun(r, base[i])
		data.estimated = data.estimated || r.Estimated
		data.orderDependent = data.orderDependent || r.OrderDependent
		data.underfilled = data.underfilled || r.Waves < 1
	}
}

// describe fills in what is the same in all of a design's results.
func (data *scriptData) describe(d *design, r *fields.Record) {
	peaks := r.Config.Peaks()
	d.Details = []string{count(int64(peaks.FP32Lanes)), count(int64(peaks.ResidentThreads)), number(peaks.FP32GFLOPS)}
	for part, mm2 := range r.AreaParts {
		d.Area[part] = brief(mm2)
	}
	for line := range strings.SplitSeq(diagram.SVG(d.Name, &r.Config), "\n") {
		if _, known := data.diagramLine[line]; !known {
			data.diagramLine[line] = len(data.DiagramLines)
			data.DiagramLines = append(data.DiagramLines, line)
		}
		d.Diagram = append(d.Diagram, data.diagramLine[line])
	}
}

func newRun(r, base *fields.Record) *run {
	out := &run{
		Blocks: r.BlocksPerSM, Limiter: r.Limiter, Waves: brief(r.Waves), Warps: brief(r.ResidentWarps), Slots: r.Config.WarpSlots,
		Intensity: brief(r.FlopPerByte), GFLOPS: brief(r.ChipGFLOPS), Peak: brief(r.PeakGFLOPS), Bandwidth: brief(r.Config.DRAMGBps),
	}
	if base != nil {
		out.Speedup = brief(ratio(base.Seconds*float64(r.Copies), r.Seconds*float64(base.Copies)))
	}
	for _, cycles := range r.Stalls {
		out.Stalls = append(out.Stalls, share(ratio(float64(cycles), float64(r.Stalls.Total()))))
	}
	for _, busy := range reflect.ValueOf(r.Utilization).Fields() {
		out.Units = append(out.Units, share(busy.Float()))
	}
	return out
}

func standing(p point) string {
	var words []string
	if p.Knee {
		words = append(words, "knee")
	} else if p.Pareto {
		words = append(words, "front")
	}
	if p.Tied {
		words = append(words, "tied")
	}
	return strings.Join(words, ", ")
}

// caveats says where the page could mislead.
func (data *scriptData) caveats(s *source) []string {
	var notes []string
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	shown := int64(len(data.Designs))
	note(shown == 0, "No design has a score to show: a design is ranked once it has run every workload within the constraints.")
	note(shown > minDesigns/2 && 2*shown < s.progress.OK/int64(s.Scenarios()),
		"The scatter plots and parallel coordinates show %s of the designs: a spread of the front and a sample of the rest.", count(shown))
	note(s.Scenarios() > maxScenarios, "The charts of one design show the first %d of its %d simulations.", maxScenarios, s.Scenarios())
	note(data.estimated, "Some results are estimates, extrapolated from a part of the blocks.")
	note(data.orderDependent, "A workload is order-dependent: on hardware its path would change with timing.")
	note(data.underfilled, "Some launches cannot fill the SM (waves below 1), which makes small designs win.")
	return notes
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
