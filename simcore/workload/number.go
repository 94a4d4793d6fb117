package workload

import (
	"maps"
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
)

// number is a literal, or an expression over the names of a scope.
type number struct {
	input.Pos
	text string
	expr *input.Expr
}

// scope gives the values of a manifest's vars, of loop counters, and of block.x and the like.
type scope map[string]float64

// UnmarshalNode implements input.Unmarshaler.
func (n *number) UnmarshalNode(node input.Node) (err error) {
	n.Pos = node.Pos
	if err := node.Decode(&n.text); err != nil {
		return err
	}
	if _, err := input.ParseFloat(n.text); err == nil {
		return nil
	}
	if _, special := array.F64.Literal(n.text); !special {
		n.expr, err = input.ParseExpr(n.text)
	}
	return err
}

func (n number) isSet() bool { return n.Line > 0 }

func (n number) names() []string {
	if n.expr == nil {
		return nil
	}
	return n.expr.Names()
}

func (n number) eval(s scope) (float64, error) {
	if n.expr == nil {
		x, err := input.ParseFloat(n.text)
		return x, n.Wrap(err)
	}
	for _, name := range n.names() {
		if _, ok := s[name]; !ok {
			return 0, n.Errorf("%q is not a number: %w", n.text, input.Unknown("var", name, slices.Sorted(maps.Keys(s))))
		}
	}
	v, err := n.expr.Eval(func(name string) input.Value { return input.Value{Number: s[name]} })
	if v.Word != "" {
		return 0, n.Errorf("%s is not a number", n.text)
	}
	return v.Number, n.Wrap(err)
}

// or returns the value, or fallback if the manifest gives none.
func (n number) or(s scope, fallback float64) (float64, error) {
	if !n.isSet() {
		return fallback, nil
	}
	return n.eval(s)
}

// count returns a whole number from least to most, or 0 if the manifest gives none.
func (n number) count(s scope, what string, least, most int) (int, error) {
	if !n.isSet() {
		return 0, nil
	}
	x, err := n.eval(s)
	switch {
	case err != nil:
		return 0, err
	case x != math.Trunc(x):
		return 0, n.Errorf("%s is %v, not a whole number; round it with ceil() or floor()", what, x)
	case x < float64(least) || x > float64(most):
		return 0, n.Errorf("%s is %s, outside the limit of %d to %d", what, input.Value{Number: x}, least, most)
	}
	return int(x), nil
}

// bits returns the value as an element of the given type.
func (n number) bits(s scope, of array.Type) (uint64, error) {
	if bits, ok := of.Literal(n.text); ok {
		return bits, nil
	}
	x, err := n.eval(s)
	if err != nil {
		return 0, err
	}
	bits, err := of.Bits(x)
	return bits, n.Wrap(err)
}

// store writes numbers to the first elements of an array.
func (s scope) store(a array.Array, numbers []number) error {
	if len(numbers) > a.Len() {
		return numbers[0].Errorf("%d values do not fit in %d elements", len(numbers), a.Len())
	}
	for i, n := range numbers {
		bits, err := n.bits(s, a.Type)
		if err != nil {
			return err
		}
		a.Set(i, bits)
	}
	return nil
}

// named is a YAML mapping that keeps its order.
type named[T any] []namedValue[T]

type namedValue[T any] struct {
	input.Pos
	name  string
	value *T
}

// UnmarshalNode implements input.Unmarshaler.
func (list *named[T]) UnmarshalNode(n input.Node) error {
	var entries []input.Entry
	errs := []error{n.Decode(&entries)}
	for _, e := range entries {
		v := namedValue[T]{e.Pos, e.Key, new(T)}
		if e.Value.Kind == input.Null {
			errs = append(errs, e.Errorf("%s has no value", e.Key))
		}
		*list, errs = append(*list, v), append(errs, e.Value.Decode(v.value))
	}
	return input.Join(errs...)
}

func (list named[T]) names() []string {
	names := make([]string, len(list))
	for i, v := range list {
		names[i] = v.name
	}
	return names
}
