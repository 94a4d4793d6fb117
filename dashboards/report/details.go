package report

import (
	"context"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/inspect/diagram"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
)

// The results of single simulations are most of a page, so these bound its size.
const (
	maxRuns      = 8000
	maxDetailed  = 1500 // designs
	maxScenarios = 64
)

// detailData has the results of as many designs as a page can hold. Their lists follow the lists of names here.
type detailData struct {
	Workloads  []string          `json:"workloads"`
	Conditions []string          `json:"conditions"`
	Scenarios  []string          `json:"scenarios"`
	Stalls     []string          `json:"stalls"`
	Units      []string          `json:"units"`
	Parts      []string          `json:"parts"`
	Totals     []string          `json:"totals"`
	Labels     map[string]string `json:"labels"` // of the parameters that designs change

	Details     map[int64]*details `json:"details"` // by number
	AllDetailed bool               `json:"allDetailed"`

	// Diagrams holds each distinct SM diagram once, as indices into DiagramLines.
	Diagrams     [][]int  `json:"diagrams"`
	DiagramLines []string `json:"diagramLines"`

	diagramAt, lineAt                      map[string]int
	estimated, orderDependent, underfilled bool
	workloadsByCode                        map[simcore.Code][]string
}

type details struct {
	Changes []analysis.Change `json:"changes"`
	Totals  []int64           `json:"totals"`
	Area    []rounded         `json:"area"`
	Energy  []rounded         `json:"energy"` // shares
	Runs    []*run            `json:"runs"`
	Diagram int               `json:"diagram"`
}

type run struct {
	Speedup   rounded         `json:"speedup"`
	IPC       rounded         `json:"ipc"`
	Stalls    []rounded       `json:"stalls"`
	Units     []rounded       `json:"units"`
	Limiter   simcore.Limiter `json:"limiter"`
	Warps     rounded         `json:"warps"`
	Slots     int             `json:"slots"`
	Intensity rounded         `json:"intensity"`
	GFLOPS    rounded         `json:"gflops"`
	Peak      rounded         `json:"peak"`
	Bandwidth float64         `json:"bandwidth"`
}

// A rounded is written with five significant digits, which is more than the page shows.
type rounded float64

func (r rounded) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(r), 'g', 5, 64), nil
}

// share keeps three decimals.
func share(x float64) rounded { return rounded(math.Round(1000*x) / 1000) }

func (data *scriptData) readDetails(ctx context.Context, s *source, wanted []int64) error {
	data.detailData = newDetailData(s.Plan)
	numbers := data.detailedDesigns(s, wanted)
	data.AllDetailed = !slices.ContainsFunc(s.designs, func(d campaign.Design) bool {
		_, found := slices.BinarySearch(numbers, d.Number)
		return d.Ran && !found
	})
	for _, number := range numbers {
		data.Details[number] = data.describe(s, s.design(number))
	}
	// The baseline's results come first.
	base := make([]simcore.Result, len(data.Scenarios))
	for chunk := range slices.Chunk(numbers, max(maxRuns/s.Scenarios(), 1)) {
		err := s.EachResultOf(ctx, chunk, func(r *campaign.Result) error {
			if r.Status != simcore.OK {
				return nil
			}
			d := data.Details[r.Number]
			for part, joules := range r.EnergyParts {
				d.Energy[part] += rounded(ratio(joules, r.EnergyJ*float64(s.Scenarios())))
			}
			if r.Scenario < len(base) {
				if r.Number == baseline {
					base[r.Scenario] = r.Result
				}
				d.Runs[r.Scenario] = newRun(r, &base[r.Scenario])
			}
			if names := data.workloadsByCode[r.Code]; r.Code != "" && !slices.Contains(names, r.Workload) {
				data.workloadsByCode[r.Code] = append(names, r.Workload)
			}
			data.estimated = data.estimated || r.Estimated
			data.orderDependent = data.orderDependent || r.OrderDependent
			data.underfilled = data.underfilled || r.Waves < 1
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func newDetailData(p *sweep.Plan) detailData {
	data := detailData{
		workloadsByCode: map[simcore.Code][]string{},
		Workloads:       pluck(p.Workloads, func(w sweep.Workload) string { return w.Name }),
		Totals:          []string{"fp32 lanes of the chip", "resident threads of the chip", "peak fp32 (GFLOP/s)"},
		Labels:          map[string]string{}, Details: map[int64]*details{}, diagramAt: map[string]int{}, lineAt: map[string]int{},
	}
	for scenario := range min(p.RunsPerDesign(), maxScenarios) {
		data.Scenarios = append(data.Scenarios, analysis.ScenarioName(p, scenario))
		if scenario%len(p.Workloads) == 0 {
			data.Conditions = append(data.Conditions, analysis.ConditionName(p, scenario/len(p.Workloads)))
		}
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
	return data
}

// detailedDesigns returns, by number, the designs that the page names or that a reader wants,
// those on the curves, and spreads of the front and of the rest.
func (data *scriptData) detailedDesigns(s *source, wanted []int64) []int64 {
	numbers := slices.Concat([]int64{baseline, data.First}, wanted, s.pickNumbers())
	for _, family := range data.Hiding {
		for _, c := range family.Curves {
			numbers = append(numbers, c.Designs...)
		}
	}
	var front, rest []int64
	for row, number := range data.Numbers {
		switch data.Standings[row] {
		case isOnFront:
			front = append(front, number)
		case isDominated, isAside, isExcluded:
			rest = append(rest, number)
		}
	}
	room := min(maxRuns/len(data.Scenarios), maxDetailed)
	front = analysis.Spread(front, max(room/2, room-len(rest)))
	numbers = slices.Concat(numbers, front, analysis.Spread(rest, room-len(front)))
	slices.Sort(numbers)
	return slices.DeleteFunc(slices.Compact(numbers), func(number int64) bool { return s.design(number) == nil || !s.design(number).Ran })
}

// describe gives what a design is apart from any condition, as its scores have it.
func (data *detailData) describe(s *source, d *campaign.Design) *details {
	built := s.built(d)
	peaks := built.Config.Peaks()
	out := &details{
		Changes: []analysis.Change{}, Diagram: data.addDiagram(diagram.SVG("", &built.Config)),
		Totals: []int64{int64(peaks.FP32Lanes), int64(peaks.ResidentThreads), int64(math.Round(peaks.FP32GFLOPS))},
		Area:   pluck(built.Area.Parts[:], func(mm2 float64) rounded { return rounded(mm2) }),
		Energy: make([]rounded, len(data.Parts)), Runs: make([]*run, len(data.Scenarios)),
	}
	if d.Number != baseline {
		out.Changes = append(out.Changes, analysis.Changes(s.Plan, d.Design)...)
	}
	for _, change := range out.Changes {
		data.Labels[change.Name] = withUnit(change.Name)
	}
	return out
}

func (data *detailData) addDiagram(svg string) int {
	if _, known := data.diagramAt[svg]; !known {
		var lines []int
		for line := range strings.SplitSeq(svg, "\n") {
			if _, known := data.lineAt[line]; !known {
				data.lineAt[line], data.DiagramLines = len(data.DiagramLines), append(data.DiagramLines, line)
			}
			lines = append(lines, data.lineAt[line])
		}
		data.diagramAt[svg], data.Diagrams = len(data.Diagrams), append(data.Diagrams, lines)
	}
	return data.diagramAt[svg]
}

func newRun(r *campaign.Result, base *simcore.Result) *run {
	out := &run{
		Speedup: rounded(ratio(base.Seconds*float64(r.Copies), r.Seconds*float64(base.Copies))), IPC: rounded(r.IPC),
		Limiter: r.Limiter, Warps: rounded(r.ResidentWarps), Slots: r.Config.WarpSlots,
		Intensity: rounded(r.FlopPerByte), GFLOPS: rounded(r.ChipGFLOPS), Peak: rounded(r.PeakGFLOPS), Bandwidth: r.Config.DRAMGBps,
	}
	for _, cycles := range r.Stalls {
		out.Stalls = append(out.Stalls, share(ratio(float64(cycles), float64(r.Stalls.Total()))))
	}
	for _, busy := range reflect.ValueOf(r.Utilization).Fields() {
		out.Units = append(out.Units, share(busy.Float()))
	}
	return out
}

// timedCode says which code was timed, or is "" if no result tells.
func (data *scriptData) timedCode() string {
	var sentences []string
	for _, code := range slices.Sorted(maps.Keys(data.workloadsByCode)) {
		subject := "Every workload"
		if len(data.workloadsByCode) > 1 {
			subject = strings.Join(data.workloadsByCode[code], ", ")
		}
		sentences = append(sentences, fmt.Sprintf("%s: %s.", subject, code.Description()))
	}
	return strings.Join(sentences, " ")
}

// cautions says where the page could mislead.
func (data *scriptData) cautions(s *source) []string {
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(s.unscored != nil, fmt.Sprintf("The latest results could not be scored: %v.", s.unscored))
	note(s.Plan.Total > analysis.SampleSize, fmt.Sprintf("The page holds the front and a sample, %s designs in all, so its counts are estimates.",
		humanize.Comma(int64(len(s.designs)))))
	note(s.Scenarios() > maxScenarios, fmt.Sprintf("The charts of one design show the first %d of its %d simulations.", maxScenarios, s.Scenarios()))
	note(data.estimated, "Some results are estimates, extrapolated from a part of the work. The charts of one design show those even where its scores are confirmed.")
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
