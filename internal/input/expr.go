package input

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Expr is a parsed expression over named values. It has + - * / %,
// comparisons, && (and), || (or), !, quoted words, true, false and the
// functions min, max, floor, ceil, round, abs, sqrt, log2 and pow. Division is
// exact: 7 / 2 is 3.5. An Expr is safe for concurrent use.
type Expr struct {
	source string
	names  []string
	eval   evaluator
}

// Lookup gives the value of each of an expression's [Expr.Names].
type Lookup func(name string) Value

type evaluator func(Lookup) (Value, error)

// ErrWord is the cause when an expression does arithmetic on a word.
var ErrWord = errors.New("not a number")

const maxExprBytes = 4096

var (
	logicWords = regexp.MustCompile(`(?i)\b(and|or)\b`)
	// Go's grammar does the parsing; these bring users' spellings into it.
	goSpelling = strings.NewReplacer("'", `"`, "<-", "< -", "--", "- -", "\n", " ", "≤", "<=", "≥", ">=", "×", "*", "//", "/ /", "/*", "/ *")
)

// ParseExpr parses source. Its error has no place: give it one with [Pos.Wrap].
func ParseExpr(source string) (*Expr, error) {
	if len(source) > maxExprBytes {
		return nil, Errorf("an expression passes the limit of %d characters; split it", maxExprBytes)
	}
	text := logicWords.ReplaceAllStringFunc(goSpelling.Replace(source), func(word string) string {
		if strings.EqualFold(word, "and") {
			return "&&"
		}
		return "||"
	})
	tree, err := parser.ParseExpr(text)
	if err != nil {
		return nil, Errorf("cannot read the expression %q: column %s", source, strings.TrimPrefix(err.Error(), "1:"))
	}
	e := &Expr{source: source}
	if e.eval, err = e.compile(tree); err != nil {
		return nil, Errorf("in %q: %w", source, err)
	}
	return e, nil
}

// String returns the expression as it was written.
func (e *Expr) String() string { return e.source }

// MarshalText implements [encoding.TextMarshaler].
func (e *Expr) MarshalText() ([]byte, error) { return []byte(e.source), nil }

// UnmarshalText implements [encoding.TextUnmarshaler], for YAML and JSON fields.
func (e *Expr) UnmarshalText(text []byte) error {
	parsed, err := ParseExpr(string(text))
	if err == nil {
		*e = *parsed
	}
	return err
}

// Names returns the names that the expression uses, each once.
func (e *Expr) Names() []string { return e.names }

// Check reports the names that are not among the valid ones.
func (e *Expr) Check(valid []string) error {
	var errs []error
	for _, name := range e.names {
		if !slices.Contains(valid, name) {
			errs = append(errs, fmt.Errorf("in %q: %w", e.source, Unknown("name", name, valid)))
		}
	}
	return Join(errs...)
}

// Eval computes the expression. It fails on a division by zero, a result that
// is not finite, and arithmetic on words.
func (e *Expr) Eval(lookup Lookup) (Value, error) {
	v, err := e.eval(lookup)
	if err != nil {
		return Value{}, Errorf("in %q: %w", e.source, err)
	}
	return v, nil
}

func (e *Expr) compile(tree ast.Expr) (evaluator, error) {
	switch t := tree.(type) {
	case *ast.ParenExpr:
		return e.compile(t.X)
	case *ast.BasicLit:
		if t.Kind == token.STRING {
			return constant(Value{Word: t.Value[1 : len(t.Value)-1]}), nil
		}
		f, err := ParseFloat(t.Value)
		return constant(Value{Number: f}), err
	case *ast.Ident, *ast.SelectorExpr:
		name := types.ExprString(t)
		if isTrue := strings.EqualFold(name, "true"); isTrue || strings.EqualFold(name, "false") {
			return constant(Bool(isTrue)), nil
		}
		if !slices.Contains(e.names, name) {
			e.names = append(e.names, name)
		}
		return func(lookup Lookup) (Value, error) { return lookup(name), nil }, nil
	case *ast.UnaryExpr:
		// -x is 0 - x, and !x is 0 == x.
		if op, ok := map[token.Token]token.Token{token.SUB: token.SUB, token.ADD: token.ADD, token.NOT: token.EQL}[t.Op]; ok {
			x, err := e.compile(t.X)
			return operate(op, constant(Value{}), x), err
		}
	case *ast.BinaryExpr:
		if operators[t.Op] == nil {
			return nil, fmt.Errorf("there is no operator %s; use + - * / %%, a comparison, &&, || or pow(x, y)", t.Op)
		}
		if left, ok := t.X.(*ast.BinaryExpr); ok && left.Op.Precedence() == comparison && t.Op.Precedence() == comparison {
			return nil, errors.New("comparisons do not chain; join them with &&")
		}
		x, errX := e.compile(t.X)
		y, errY := e.compile(t.Y)
		return operate(t.Op, x, y), errors.Join(errX, errY)
	case *ast.CallExpr:
		return e.compileCall(types.ExprString(t.Fun), t.Args)
	}
	return nil, fmt.Errorf("%s is not arithmetic", types.ExprString(tree))
}

func (e *Expr) compileCall(name string, args []ast.Expr) (evaluator, error) {
	fn, ok := functions[name]
	switch {
	case !ok:
		return nil, Unknown("function", name, slices.Sorted(maps.Keys(functions)))
	case len(args) != fn.arity && (!fn.folds || len(args) < fn.arity):
		return nil, fmt.Errorf("%s takes %d values, not %d", name, fn.arity, len(args))
	}
	result, err := e.compile(args[0])
	if fn.arity == 1 {
		return arithmetic(fn.apply, result, constant(Value{})), err
	}
	for _, arg := range args[1:] {
		next, errNext := e.compile(arg)
		result, err = arithmetic(fn.apply, result, next), errors.Join(err, errNext)
	}
	return result, err
}

func constant(v Value) evaluator {
	return func(Lookup) (Value, error) { return v, nil }
}

func operate(op token.Token, x, y evaluator) evaluator {
	if op != token.EQL && op != token.NEQ && op != token.LAND && op != token.LOR {
		return arithmetic(operators[op], x, y)
	}
	apply := operators[op]
	return func(lookup Lookup) (Value, error) {
		a, err := x(lookup)
		if err != nil || op == token.LAND && a.Number == 0 || op == token.LOR && a.Number != 0 {
			return Bool(a.Number != 0), err
		}
		b, err := y(lookup)
		if a.Word != "" || b.Word != "" {
			return Bool(strings.EqualFold(a.Word, b.Word) == (op == token.EQL)), err
		}
		return Value{Number: apply(a.Number, b.Number)}, err
	}
}

func arithmetic(apply func(a, b float64) float64, x, y evaluator) evaluator {
	return func(lookup Lookup) (Value, error) {
		a, errA := x(lookup)
		b, errB := y(lookup)
		if errA != nil || errB != nil {
			return Value{}, errors.Join(errA, errB)
		}
		if a.Word != "" || b.Word != "" {
			return Value{}, fmt.Errorf("%q is %w", max(a.Word, b.Word), ErrWord)
		}
		f := apply(a.Number, b.Number)
		if math.IsInf(f, 0) || math.IsNaN(f) {
			return Value{}, errors.New("division by zero, or a result that is no finite number")
		}
		return Value{Number: f}, nil
	}
}

var comparison = token.EQL.Precedence()

var operators = map[token.Token]func(a, b float64) float64{
	token.ADD:  func(a, b float64) float64 { return a + b },
	token.SUB:  func(a, b float64) float64 { return a - b },
	token.MUL:  func(a, b float64) float64 { return a * b },
	token.QUO:  func(a, b float64) float64 { return a / b },
	token.REM:  math.Mod,
	token.LSS:  func(a, b float64) float64 { return Bool(a < b).Number },
	token.LEQ:  func(a, b float64) float64 { return Bool(a <= b).Number },
	token.GTR:  func(a, b float64) float64 { return Bool(a > b).Number },
	token.GEQ:  func(a, b float64) float64 { return Bool(a >= b).Number },
	token.EQL:  func(a, b float64) float64 { return Bool(a == b).Number },
	token.NEQ:  func(a, b float64) float64 { return Bool(a != b).Number },
	token.LAND: func(a, b float64) float64 { return Bool(a != 0 && b != 0).Number },
	token.LOR:  func(a, b float64) float64 { return Bool(a != 0 || b != 0).Number },
}

type function struct {
	arity int
	folds bool // it takes more values too, two at a time
	apply func(a, b float64) float64
}

func unary(f func(float64) float64) function {
	return function{arity: 1, apply: func(a, _ float64) float64 { return f(a) }}
}

var functions = map[string]function{
	"min":   {arity: 2, folds: true, apply: math.Min},
	"max":   {arity: 2, folds: true, apply: math.Max},
	"pow":   {arity: 2, apply: math.Pow},
	"floor": unary(math.Floor),
	"ceil":  unary(math.Ceil),
	"round": unary(math.Round),
	"abs":   unary(math.Abs),
	"sqrt":  unary(math.Sqrt),
	"log2":  unary(math.Log2),
}
