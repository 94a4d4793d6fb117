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

// A settable is anything that a sweep file can set: a parameter of the hardware,
// a software axis or a manifest's var. Booleans are the words true and false.
type settable struct {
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
	{Name: registersAxis, Kind: simcore.Integer, Unit: "registers", Min: 1, Max: 255, Doc: "The most registers of a thread. Machine code is assembled again with this cap, and may spill."},
	{Name: variantAxis, Kind: simcore.Choice, Doc: "One of the variants that the workloads' manifests list."},
}

var settableNames, settables = func() (names []string, byName map[string]*settable) {
	byName = map[string]*settable{}
	for _, p := range append(simcore.Parameters(), softwareAxes...) {
		names, byName[p.Name] = append(names, p.Name), &settable{Parameter: p, software: workload.IsAxis(p.Name)}
	}
	return names, byName
}()

// settableNamed takes a name that Load has accepted, so one that is not in the table is a var.
func settableNamed(name string) *settable {
	if k := settables[name]; k != nil {
		return k
	}
	return &settable{Parameter: simcore.Parameter{Name: name, Kind: simcore.Number}, software: true, isVar: true}
}

// parse checks a value as a user wrote it and returns its one spelling.
func (k *settable) parse(text string) (input.Value, error) {
	var scratch Point
	err := k.setText(&scratch, text)
	return k.get(&scratch), err
}

func (k *settable) setText(p *Point, text string) error {
	if k.isVar {
		return p.Software.SetVar(k.Name, text)
	}
	if k.software {
		return p.Software.Set(k.Name, text)
	}
	return k.SetText(&p.Config, text)
}

func (k *settable) set(p *Point, v input.Value) error {
	if k.software || v.Word != "" || k.Kind == simcore.Choice {
		return k.setText(p, v.String())
	}
	return k.SetNumber(&p.Config, v.Number)
}

// round fits a derived value to the settable. Whole numbers round down.
func (k *settable) round(v input.Value) input.Value {
	if v.Number = roundToDecimal(v.Number); k.Kind == simcore.Integer {
		v.Number = math.Floor(v.Number)
	}
	return v
}

// roundToDecimal rounds to 14 digits, which drops the error of binary fractions: 3 × 0.1 is 0.3.
func roundToDecimal(x float64) float64 {
	if x != math.Trunc(x) {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64) // it was just formatted
	}
	return x
}

func (k *settable) get(p *Point) input.Value {
	switch {
	case k.isVar:
		x, _ := p.Software.Vars.Get(k.Name)
		return input.Value{Number: x}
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
	return slices.ContainsFunc(settableNames, func(name string) bool {
		return slices.Contains(settables[name].Choices, strings.ToLower(word))
	})
}
