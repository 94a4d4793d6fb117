package sweep

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

// A knob is anything that a sweep file can set: a parameter of the hardware,
// a software axis or a manifest's var. Booleans are the words true and false.
type knob struct {
	simcore.Parameter
	software, isVar bool
}

const (
	blockSizeAxis = "block_size"
	registersAxis = "registers"
	variantAxis   = "variant"
)

var softwareAxes = []simcore.Parameter{
	{Name: blockSizeAxis, Kind: simcore.Integer, Unit: "threads", Min: 1, Max: 1024, Doc: "Threads in a block of the kernels."},
	{Name: registersAxis, Kind: simcore.Integer, Unit: "registers", Min: 1, Max: 255, Doc: "Registers per thread. With fewer than it needs, a kernel is infeasible."},
	{Name: variantAxis, Kind: simcore.Choice, Doc: "One of the variants that the workloads' manifests list."},
}

var knobNames, knobs = func() (names []string, byName map[string]*knob) {
	byName = map[string]*knob{}
	for _, p := range append(simcore.Parameters(), softwareAxes...) {
		names, byName[p.Name] = append(names, p.Name), &knob{Parameter: p, software: workload.IsAxis(p.Name)}
	}
	return names, byName
}()

// knobNamed takes a name that Load has accepted, so one that is not in the table is a var.
func knobNamed(name string) *knob {
	if k := knobs[name]; k != nil {
		return k
	}
	return &knob{Parameter: simcore.Parameter{Name: name, Kind: simcore.Number}, software: true, isVar: true}
}

// parse checks a value as a user wrote it and returns its one spelling.
func (k *knob) parse(text string) (input.Value, error) {
	var scratch Point
	err := k.setText(&scratch, text)
	return k.get(&scratch), err
}

func (k *knob) setText(p *Point, text string) error {
	if k.isVar {
		return p.Software.SetVar(k.Name, text)
	}
	if k.software {
		return p.Software.Set(k.Name, text)
	}
	return k.SetText(&p.Config, text)
}

func (k *knob) set(p *Point, v input.Value) error {
	if k.software || v.Word != "" || k.Kind == simcore.Choice {
		return k.setText(p, v.String())
	}
	return k.SetNumber(&p.Config, v.Number)
}

// round fits a derived value to the knob. Whole numbers round down.
func (k *knob) round(v input.Value) input.Value {
	if v.Number = withoutDust(v.Number); k.Kind == simcore.Integer {
		v.Number = math.Floor(v.Number)
	}
	return v
}

// withoutDust drops the error that binary fractions leave: 3 × 0.1 is 0.3.
func withoutDust(x float64) float64 {
	if x != math.Trunc(x) {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64) // it was just formatted
	}
	return x
}

func (k *knob) get(p *Point) input.Value {
	switch {
	case k.isVar:
		return input.Value{Number: p.Software.Vars.Get(k.Name)}
	case k.Name == blockSizeAxis:
		return input.Value{Number: float64(p.Software.BlockSize)}
	case k.Name == registersAxis:
		return input.Value{Number: float64(p.Software.Registers)}
	case k.Name == variantAxis:
		return input.Value{Word: cmp.Or(p.Software.Variant, "default")}
	case k.Kind == simcore.Choice || k.Kind == simcore.Boolean:
		return input.Value{Word: k.Text(&p.Config)}
	default:
		return input.Value{Number: k.Number(&p.Config)}
	}
}

// operand returns a value as expressions see it, with booleans as numbers.
func operand(v input.Value) input.Value {
	if v.Word == "true" || v.Word == "false" {
		return input.Bool(v.Word == "true")
	}
	return v
}

// isChoice reports whether word is a value of some parameter, so that
// expressions may say policy == gto without quotes.
func isChoice(word string) bool {
	return slices.ContainsFunc(knobNames, func(name string) bool {
		return slices.Contains(knobs[name].Choices, strings.ToLower(word))
	})
}
