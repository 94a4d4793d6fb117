package input

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
)

// The functions that only translated expressions call.
const (
	lookupFunction = "$lookup" // (Lookup, name) Value
	numberFunction = "$number" // (Value) float64
	equalFunction  = "$equal"  // (Value or float64, the same) bool
)

// mathFunction is a function of numbers that users may call.
type mathFunction struct {
	arity    int
	variadic bool // it takes more values too, two at a time
	apply    func(a, b float64) float64
}

func unary(f func(float64) float64) mathFunction {
	return mathFunction{arity: 1, apply: func(a, _ float64) float64 { return f(a) }}
}

var mathFunctions = map[string]mathFunction{
	"min":   {arity: 2, variadic: true, apply: math.Min},
	"max":   {arity: 2, variadic: true, apply: math.Max},
	"pow":   {arity: 2, apply: math.Pow},
	"floor": unary(math.Floor),
	"ceil":  unary(math.Ceil),
	"round": unary(math.Round),
	"abs":   unary(math.Abs),
	"sqrt":  unary(math.Sqrt),
	"log2":  unary(math.Log2),
}

func (f mathFunction) call(args ...any) (any, error) {
	x := args[0].(float64)
	if f.arity == 1 {
		x = f.apply(x, 0)
	}
	for _, y := range args[1:] {
		x = f.apply(x, y.(float64))
	}
	return finite(x)
}

var exprFunctions = sync.OnceValue(func() conf.FunctionsTable {
	table := conf.FunctionsTable{}
	add := func(name string, f func(...any) (any, error)) { table[name] = &builtin.Function{Name: name, Func: f} }
	for name, f := range mathFunctions {
		add(name, f.call)
	}
	add("/", mathFunction{arity: 2, apply: func(a, b float64) float64 { return a / b }}.call)
	add("%", mathFunction{arity: 2, apply: math.Mod}.call)
	add(lookupFunction, func(args ...any) (any, error) { return args[0].(Lookup)(args[1].(string)), nil })
	add(equalFunction, func(args ...any) (any, error) { return equal(asValue(args[0]), asValue(args[1])), nil })
	add(numberFunction, func(args ...any) (any, error) {
		v := args[0].(Value)
		if v.Word != "" {
			return nil, fmt.Errorf("%q is %w", v.Word, ErrWord)
		}
		return v.Number, nil
	})
	return table
})

// exprConfig returns a new configuration each time, because compiling writes to its cache.
func exprConfig() *conf.Config { return &conf.Config{Functions: exprFunctions(), ShortCircuit: true} }

func asValue(result any) Value {
	if x, ok := result.(float64); ok {
		return Value{Number: x}
	}
	return result.(Value)
}

func finite(x float64) (float64, error) {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return 0, errors.New("division by zero, or a result that is no finite number")
	}
	return x, nil
}

// equal ignores the letter case of words. A word equals the number or truth that it spells.
func equal(a, b Value) bool {
	switch {
	case a.Word != "" && b.Word != "":
		return strings.EqualFold(a.Word, b.Word)
	case a.Word != "":
		return equal(b, a)
	case b.Word == "":
		return a.Number == b.Number
	}
	if x, err := ParseFloat(b.Word); err == nil {
		return a.Number == x
	}
	truth, err := ParseBool(b.Word)
	return err == nil && a == Bool(truth)
}
