package triton

import (
	"math"
	"strconv"
	"strings"
)

// Kind is the Python type of a value.
type Kind string

// The kinds.
const (
	Int        Kind = "int"
	Float      Kind = "float"
	Bool       Kind = "bool"
	String     Kind = "str"
	None       Kind = "none"
	DataType   Kind = "dtype"
	Tensor     Kind = "tensor"
	Descriptor Kind = "descriptor"
)

// Value is an argument or a constant.
type Value struct {
	Kind Kind `json:"kind"`
	// Text is a literal, or the name in triton.language of a type or of a tensor's elements.
	Text    string `json:"text,omitempty"`
	Aligned bool   `json:"aligned,omitempty"` // a tensor's address is a multiple of 16

	// Of a descriptor, in elements and outermost first.
	Shape   []int  `json:"shape,omitempty"`
	Strides []int  `json:"strides,omitempty"`
	Block   []int  `json:"block,omitempty"`
	Padding string `json:"padding,omitempty"` // nan, or empty for zeros
}

// Real returns a float.
func Real(x float64) Value {
	return Value{Kind: Float, Text: strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+")}
}

// Number returns an integer if x is whole, and else a float.
func Number(x float64) Value {
	if x != math.Trunc(x) || math.Abs(x) >= 1<<63 {
		return Real(x)
	}
	return Value{Kind: Int, Text: strconv.FormatInt(int64(x), 10)}
}

// AsNumber returns a number's value, or a truth as 0 or 1.
func (v Value) AsNumber() (x float64, ok bool) {
	switch {
	case v.Kind == Bool && v.Text == "true":
		return 1, true
	case v.Kind == Int || v.Kind == Float:
		x, err := strconv.ParseFloat(v.Text, 64)
		return x, err == nil
	}
	return 0, v.Kind == Bool
}

// WithNumber returns x, as a truth or a float if v is one.
func (v Value) WithNumber(x float64) Value {
	switch v.Kind {
	case Bool:
		return Value{Kind: Bool, Text: strconv.FormatBool(x != 0)}
	case Float:
		return Real(x)
	default:
		return Number(x)
	}
}
