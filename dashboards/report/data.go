package report

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/smfarm/smfarm/internal/explore/analysis"
	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/store"
)

// scriptData is what the page's script knows.
type scriptData struct {
	Baseline string `json:"baseline"` // its name
	Context  string `json:"context"`  // for under the title of a saved chart

	FixedArea bool `json:"fixedArea"`

	// The table of designs, with the baseline in the first row.
	Numbers       []int64          `json:"numbers"`
	Standings     []standing       `json:"standings"`
	StandingNames []string         `json:"standingNames"`
	Columns       []*column        `json:"columns"`
	Notes         map[int64]string `json:"notes"`  // by number
	Scored        int64            `json:"scored"` // more than the table has, if that is a sample

	Picks []analysis.Pick `json:"picks"`
	Held  []sweep.Setting `json:"held"`
	First int64           `json:"first"` // selected unless the address says otherwise

	TradeOffs []tradeOff      `json:"tradeOffs"`
	Effects   []analysis.Axis `json:"effects"`
	HeatMaps  []heatMap       `json:"heatMaps"`
	Hiding    []hiding        `json:"hiding"`
	Rate      []rateStep      `json:"rate"`

	detailData
}

// compressFrom is the size in bytes from which a page's data is compressed.
const compressFrom = 2 << 20

// encode returns the data as a JSON object or, if that is large, as a JSON string with the object in gzip and base64.
func (data *scriptData) encode() (json.RawMessage, error) {
	text, err := json.Marshal(data)
	if err != nil || len(text) < compressFrom {
		return text, err
	}
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	if _, err := w.Write(text); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return json.Marshal(compressed.Bytes())
}

// A standing says how a design is drawn.
type standing int

const (
	isBaseline  standing = iota
	isOnFront            // of the designs that can be recommended
	isDominated          // among those
	isAside              // ranked, but with a free parameter away from its held value
	isExcluded
	isUnranked // it has no score
)

var standingNames = []string{"baseline", "front", "dominated", "aside", "excluded", "unranked"}

// A column has a value for each design. Those of a column of words are indices into Words.
type column struct {
	Name   string   `json:"name"`
	Label  string   `json:"label"`
	Kind   string   `json:"kind"`
	Words  []string `json:"words,omitempty"`
	Values []value  `json:"values"`
}

// The kinds of column. An implied one only spells out what a design's name stands for.
const (
	scoreColumn     = "score"
	parameterColumn = "parameter"
	impliedColumn   = "implied"
)

// A value is written in single precision, and as null if it is NaN.
type value float64

var noValue = value(math.NaN())

func (v value) MarshalJSON() ([]byte, error) {
	if x := float64(float32(v)); !math.IsNaN(x) && !math.IsInf(x, 0) {
		return strconv.AppendFloat(nil, x, 'g', -1, 32), nil
	}
	return []byte("null"), nil
}

func (c *column) add(v input.Value) {
	if v.Word != "" {
		if !slices.Contains(c.Words, v.Word) {
			c.Words = append(c.Words, v.Word)
		}
		v.Number = float64(slices.Index(c.Words, v.Word))
	}
	c.Values = append(c.Values, value(v.Number))
}

// usualScores are the columns of every campaign. The areas are known without a simulation.
var usualScores = []struct {
	name, label string
	measured    bool
	get         func(*sweep.Metrics) float64
}{
	{"speedup", "speed-up", true, func(m *sweep.Metrics) float64 { return m.Speedup }},
	{"chip_area_mm2", "chip area (mm²)", false, func(m *sweep.Metrics) float64 { return m.ChipAreaMM2 }},
	{"area_mm2", "SM area (mm²)", false, func(m *sweep.Metrics) float64 { return m.AreaMM2 }},
	{"energy_j", "energy (J)", true, func(m *sweep.Metrics) float64 { return m.EnergyJ }},
	{"chip_power_w", "highest power (W)", true, func(m *sweep.Metrics) float64 { return m.ChipPowerW }},
}

func newScriptData(s *source, effects []analysis.Axis) *scriptData {
	front, held := analysis.CandidateFront(s.Plan, campaign.Scores(s.designs))
	data := &scriptData{
		Baseline: s.Plan.Preset, FixedArea: s.Plan.ChipAreaMM2 > 0, Context: fmt.Sprintf("From the campaign “%s”. %s", s.name, scope(s.Plan)),
		Numbers: []int64{}, StandingNames: standingNames, Notes: map[int64]string{},
		Picks: append([]analysis.Pick{}, s.picks()...), Held: append([]sweep.Setting{}, held...), First: first(s, front),
		TradeOffs: tradeOffs(s.Plan), Effects: append([]analysis.Axis{}, effects...), HeatMaps: heatMaps(s, effects),
	}
	_, data.Scored = s.counts()
	data.Hiding = hidingCurves(s, data.First)

	onFront := map[int64]bool{}
	for _, score := range front {
		onFront[score.Design] = true
	}
	addRow := data.addColumns(s.Plan)
	add := func(d *campaign.Design) {
		built := s.built(d)
		addRow(d, &built)
		data.Numbers, data.Standings = append(data.Numbers, d.Number), append(data.Standings, standingOf(d, &built, onFront[d.Design], held))
		if d.Status != analysis.OK {
			data.Notes[d.Number] = fmt.Sprintf("%s: %s", d.Status, d.Reason)
		} else if onFront[d.Design] || d.Confirmed != "" || slices.Contains(s.pickNumbers(), d.Number) {
			data.Notes[d.Number] = strings.Join(d.Caveats(s.findings), "; ")
		}
	}
	if s.base != nil {
		add(s.base)
	}
	for i := range s.designs {
		add(&s.designs[i])
	}
	return data
}

// first returns the recommended design, or else the baseline where it stands, or else the fastest of the front.
func first(s *source, front []analysis.Score) int64 {
	if s.findings != nil {
		return s.findings.KneeNumber
	}
	number, fastest := int64(baseline), 0.0
	for _, score := range front {
		if score.Speedup > fastest {
			number, fastest = s.numbers[score.Design], score.Speedup
		}
	}
	return number
}

func standingOf(d *campaign.Design, built *sweep.Design, onFront bool, held []sweep.Setting) standing {
	isMoved := func(s sweep.Setting) bool {
		text, _ := built.Config.Get(s.Name) // a free parameter is hardware
		return text != s.Value.String()
	}
	switch {
	case !d.Ran:
		return isUnranked
	case d.Number == baseline:
		return isBaseline
	case d.Status != analysis.OK:
		return isExcluded
	case onFront:
		return isOnFront
	case slices.ContainsFunc(held, isMoved):
		return isAside
	default:
		return isDominated
	}
}

// addColumns adds the usual scores, the other objectives and the parameters, and returns the function that fills a row.
func (data *scriptData) addColumns(p *sweep.Plan) func(*campaign.Design, *sweep.Design) {
	var fillers []func(*campaign.Design, *sweep.Design)
	add := func(name, label, kind string, fill func(*column, *campaign.Design, *sweep.Design)) {
		c := &column{Name: name, Label: label, Kind: kind, Values: []value{}}
		data.Columns, fillers = append(data.Columns, c), append(fillers, func(d *campaign.Design, built *sweep.Design) { fill(c, d, built) })
	}
	for _, score := range usualScores {
		add(score.name, score.label, scoreColumn, func(c *column, d *campaign.Design, _ *sweep.Design) {
			if c.Values = append(c.Values, noValue); d.Ran || !score.measured {
				c.Values[len(c.Values)-1] = value(score.get(&d.Metrics))
			}
		})
	}

	parameters := p.Columns()
	isObjective := map[string]bool{}
	for _, o := range p.Objectives {
		name := o.Expr.String()
		isObjective[name] = true
		if slices.Contains(parameters, name) || slices.ContainsFunc(data.Columns, func(c *column) bool { return c.Name == name }) {
			continue
		}
		// Designs that break a constraint, and the baseline, have no stored objectives.
		alone := sweep.Plan{Objectives: []sweep.Objective{{Expr: o.Expr}}, ChipAreaMM2: p.ChipAreaMM2}
		add(name, withUnit(name), scoreColumn, func(c *column, d *campaign.Design, built *sweep.Design) {
			objectives, err := alone.Judge(built, &d.Metrics)
			if c.Values = append(c.Values, noValue); d.Ran && err == nil {
				c.Values[len(c.Values)-1] = value(objectives[0])
			}
		})
	}

	for i, name := range parameters {
		kind := parameterColumn
		if p.Implied(name) && !isObjective[name] {
			kind = impliedColumn
		}
		add(name, withUnit(name), kind, func(c *column, d *campaign.Design, built *sweep.Design) {
			if d.Number != baseline {
				c.add(built.Values[i])
			} else if own, known := presetValue(p, name); known {
				c.add(own)
			} else {
				c.Values = append(c.Values, noValue)
			}
		})
	}
	return func(d *campaign.Design, built *sweep.Design) {
		for _, fill := range fillers {
			fill(d, built)
		}
	}
}

// presetValue returns the baseline's value of a parameter of the hardware.
func presetValue(p *sweep.Plan, name string) (input.Value, bool) {
	parameter, err := simcore.LookupParameter(name)
	switch {
	case err != nil:
		return input.Value{}, false
	case parameter.Kind == simcore.Choice || parameter.Kind == simcore.Boolean:
		return input.Value{Word: parameter.Text(&p.Base)}, true
	default:
		return input.Value{Number: parameter.Number(&p.Base)}, true
	}
}

// otherUnits are those of the names that are not parameters of the hardware.
var otherUnits = map[string]string{
	"block_size": "threads", "registers": "per thread", "ipc": "warp instructions a cycle",
	"chip_gflops": "GFLOP/s", "peak_gflops": "GFLOP/s", "chip_dram_gbps": "GB/s",
}

func withUnit(name string) string {
	unit := otherUnits[name]
	if p, err := simcore.LookupParameter(name); err == nil {
		unit = p.Unit
	}
	if unit == "" {
		return name
	}
	return name + " (" + unit + ")"
}

type rateStep struct {
	Time      time.Time `json:"-"`
	Seconds   float64   `json:"seconds" db:"-"`
	Simulated float64   `json:"simulated"`
	Reused    float64   `json:"reused"`
}

func readRate(ctx context.Context, db *store.Store, name string) ([]rateStep, error) {
	steps, err := store.Panel[rateStep](ctx, db, "rate", name)
	return pluck(steps, func(step rateStep) rateStep {
		step.Seconds = step.Time.Sub(steps[0].Time).Seconds()
		return step
	}), err
}
