package designtable

import (
	"math"
	"strconv"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/inspect/fields"
)

// A cell is one value of a row. The zero cell is a missing value.
type cell struct {
	kind   kind
	number float64 // also of a truth
	text   string  // also of a truth or a parameter
}

type kind uint8

const (
	missing kind = iota
	number
	truth
	text
)

func numberCell(x float64) cell { return cell{kind: number, number: x} }
func truthCell(b bool) cell     { return cell{truth, input.Bool(b).Number, strconv.FormatBool(b)} }
func textCell(s string) cell    { return cell{kind: text, text: s} }

func numberIf(x float64, known bool) cell {
	if !known {
		return cell{}
	}
	return numberCell(x)
}

// parameterCell types a swept value as results do.
func parameterCell(name string, v input.Value) cell {
	switch literal := string(fields.Literal(name, v.String())); {
	case literal[0] == '"':
		return textCell(v.String())
	case v.Word != "":
		return truthCell(literal == "true")
	default:
		return cell{number, v.Number, v.String()}
	}
}

// operand returns the cell as a filter sees it. A missing value compares as no number does.
func (c cell) operand() input.Value {
	switch c.kind {
	case missing:
		return input.Value{Number: math.NaN()}
	case text:
		return input.Value{Word: c.text}
	default:
		return input.Value{Number: c.number}
	}
}
