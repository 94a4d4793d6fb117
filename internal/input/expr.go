package input

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/operator"
	"github.com/expr-lang/expr/vm"
)

// Expr is a compiled expression over named values, in the arithmetic part of
// expr-lang's language. It has + - * / %, comparisons, && (and), || (or),
// ! (not), quoted words, true, false and the functions min, max, floor, ceil,
// round, abs, sqrt, log2 and pow. Division is exact: 7 / 2 is 3.5. An Expr is
// safe for concurrent use.
type Expr struct {
	source  string
	names   []string
	program *vm.Program
}

// Lookup gives the value of each of an expression's [Expr.Names].
type Lookup func(name string) Value

// ErrWord is the cause when an expression does arithmetic on a word.
var ErrWord = errors.New("not a number")

const maxExprBytes = 4096

func init() {
	// As in C, !a * 4 is (!a) * 4. The library has no option for that.
	operator.Unary["!"] = operator.Unary["-"]
}

// token matches a quoted word whole, so that nothing inside it is respelled.
var token = regexp.MustCompile(`'[^']*'|"[^"]*"|[\pL\pN_]+|//|/\*|[≤≥×]`)

// spellings turns what users write into expr-lang's spelling, and keeps // from starting a comment.
var spellings = map[string]string{
	"and": "&&", "or": "||", "true": "true", "false": "false",
	"≤": "<=", "≥": ">=", "×": "*", "//": "/ /", "/*": "/ *",
}

// reserved are expr-lang's keywords that are ordinary names here. namePrefix hides them from it.
var reserved = strings.Fields("in let if else nil matches contains startsWith endsWith")

const namePrefix = "$"

func respell(token string) string {
	if spelling, ok := spellings[strings.ToLower(token)]; ok {
		return spelling
	}
	if slices.Contains(reserved, token) {
		return namePrefix + token
	}
	return token
}

// ParseExpr compiles source. Its error has no place: give it one with [Pos.Wrap].
func ParseExpr(source string) (*Expr, error) { return parseExpr(source, false) }

func parseExpr(source string, isStored bool) (*Expr, error) {
	if len(source) > maxExprBytes {
		return nil, Errorf("an expression passes the limit of %d characters; split it", maxExprBytes)
	}
	text := token.ReplaceAllStringFunc(source, respell)
	tree, err := parser.ParseWithConfig(text, exprConfig())
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		return nil, Errorf("cannot read the expression %q: column %d: %s", source, syntax.Column+1, syntax.Message)
	} else if err != nil {
		return nil, Errorf("cannot read the expression %q: %w", source, err)
	}
	t := translator{text: []rune(text), isStored: isStored}
	if tree.Node = t.value(tree.Node); t.err != nil {
		return nil, Errorf("in %q: %w", source, t.err)
	}
	program, err := compiler.Compile(tree, exprConfig())
	return &Expr{source, t.names, program}, err
}

// String returns the expression as it was written.
func (e *Expr) String() string { return e.source }

// MarshalText implements [encoding.TextMarshaler].
func (e *Expr) MarshalText() ([]byte, error) { return []byte(e.source), nil }

// UnmarshalText implements [encoding.TextUnmarshaler], for what MarshalText stored.
func (e *Expr) UnmarshalText(text []byte) error { return e.set(parseExpr(string(text), true)) }

// UnmarshalNode implements [Unmarshaler].
func (e *Expr) UnmarshalNode(n Node) error {
	var source string
	if err := n.Decode(&source); err != nil {
		return err
	}
	return e.set(ParseExpr(source))
}

func (e *Expr) set(parsed *Expr, err error) error {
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
	result, err := vm.Run(e.program, lookup)
	if failure, ok := errors.AsType[*file.Error](err); ok && failure.Prev != nil {
		err = failure.Prev // without the library's picture of the source
	}
	if err != nil {
		return Value{}, Errorf("in %q: %w", e.source, err)
	}
	v := asValue(result)
	if _, err := finite(v.Number); err != nil {
		return Value{}, Errorf("in %q: %w", e.source, err)
	}
	return v, nil
}
