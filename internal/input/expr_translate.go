package input

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// translator rewrites a parsed expression so that expr-lang computes it as the
// manual says. Every number becomes a float64, a truth becomes 1 or 0, a name
// becomes a call of the [Lookup], and the rest of expr-lang's language is refused.
type translator struct {
	text     []rune
	isStored bool // it was accepted once, so doubtful comparisons pass
	names    []string
	err      error // the first mistake
}

func (t *translator) fail(err error) ast.Node {
	t.err = cmp.Or(t.err, err)
	return &ast.NilNode{}
}

// value translates a node that may stand for a word. It gives a Value or a float64.
func (t *translator) value(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.StringNode:
		return &ast.ConstantNode{Value: Value{Word: n.Value}}
	case *ast.IdentifierNode, *ast.MemberNode: // such as block.x
		name := strings.ReplaceAll(n.String(), namePrefix, "")
		if !slices.Contains(t.names, name) {
			t.names = append(t.names, name)
		}
		return call(lookupFunction, &ast.IdentifierNode{Value: "$env"}, &ast.StringNode{Value: name})
	}
	return t.number(node)
}

// number translates a node into one that gives a float64.
func (t *translator) number(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.FloatNode:
		return n
	case *ast.IntegerNode:
		return &ast.FloatNode{Value: float64(n.Value)}
	case *ast.BoolNode:
		return &ast.FloatNode{Value: Bool(n.Value).Number}
	case *ast.StringNode, *ast.IdentifierNode, *ast.MemberNode:
		return call(numberFunction, t.value(n))
	case *ast.UnaryNode:
		if isNegation(n) {
			return oneIf(binary("==", t.number(n.Node), &ast.FloatNode{}))
		}
		return binary(n.Operator, &ast.FloatNode{}, t.number(n.Node))
	case *ast.BinaryNode:
		return t.operation(n)
	case *ast.CallNode:
		return t.call(n.Callee.String(), n.Arguments)
	case *ast.BuiltinNode:
		return t.call(n.Name, n.Arguments)
	}
	return t.fail(fmt.Errorf("%s is not arithmetic", node))
}

func (t *translator) operation(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "+", "-", "*":
		return binary(n.Operator, t.number(n.Left), t.number(n.Right))
	case "/", "%":
		return call(n.Operator, t.number(n.Left), t.number(n.Right))
	case "&&", "||":
		isTrue := func(n ast.Node) ast.Node { return binary("!=", t.number(n), &ast.FloatNode{}) }
		return oneIf(binary(n.Operator, isTrue(n.Left), isTrue(n.Right)))
	case "<", "<=", ">", ">=":
		t.checkComparison(n)
		return oneIf(binary(n.Operator, t.number(n.Left), t.number(n.Right)))
	case "==", "!=":
		t.checkComparison(n)
		return oneIf(binary(n.Operator, call(equalFunction, t.value(n.Left), t.value(n.Right)), &ast.BoolNode{Value: true}))
	}
	return t.fail(fmt.Errorf("there is no operator %s; use + - * / %%, a comparison, &&, || or pow(x, y)", n.Operator))
}

// checkComparison refuses a == b == c and !a > 2, which compare a truth where the writer meant a number.
func (t *translator) checkComparison(n *ast.BinaryNode) {
	from, to := n.Left.Location().From, n.Location().From
	if between := string(t.text[min(from, to):to]); t.isStored || strings.Count(between, ")") > strings.Count(between, "(") {
		return // with the left side in brackets, it is meant
	}
	switch left := n.Left.(type) {
	case *ast.UnaryNode:
		if isNegation(left) {
			t.fail(fmt.Errorf("%s applies to %s alone; put the whole comparison in brackets", left.Operator, left.Node))
		}
	case *ast.BinaryNode:
		if strings.ContainsAny(left.Operator, "<=>&") {
			t.fail(errors.New("comparisons with == or != do not chain; join them with &&"))
		}
	}
}

func (t *translator) call(name string, args []ast.Node) ast.Node {
	fn, ok := mathFunctions[name]
	switch {
	case !ok:
		return t.fail(Unknown("function", name, slices.Sorted(maps.Keys(mathFunctions))))
	case len(args) != fn.arity && (!fn.variadic || len(args) < fn.arity):
		return t.fail(fmt.Errorf("%s takes %d values, not %d", name, fn.arity, len(args)))
	}
	numbers := make([]ast.Node, len(args))
	for i, arg := range args {
		numbers[i] = t.number(arg)
	}
	return call(name, numbers...)
}

func isNegation(n *ast.UnaryNode) bool { return n.Operator == "!" || n.Operator == "not" }

func call(function string, args ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: function}, Arguments: args}
}

func binary(operator string, left, right ast.Node) ast.Node {
	return &ast.BinaryNode{Operator: operator, Left: left, Right: right}
}

func oneIf(truth ast.Node) ast.Node {
	return &ast.ConditionalNode{Cond: truth, Exp1: &ast.FloatNode{Value: 1}, Exp2: &ast.FloatNode{}}
}
