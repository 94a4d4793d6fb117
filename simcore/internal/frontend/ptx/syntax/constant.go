package syntax

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// constant is the value of a constant expression, which PTX evaluates much as C does.
type constant struct {
	kind     Kind // KindInteger, KindFloat32 or KindFloat64
	unsigned bool
	bits     uint64
}

func truth(holds bool) constant {
	if holds {
		return constant{kind: KindInteger, bits: 1}
	}
	return constant{kind: KindInteger}
}

func double(x float64) constant { return constant{kind: KindFloat64, bits: math.Float64bits(x)} }

func (c constant) operand() Operand { return Operand{Kind: c.kind, Bits: c.bits} }

func (c constant) float() float64 {
	switch {
	case c.kind == KindFloat32:
		return float64(math.Float32frombits(uint32(c.bits)))
	case c.kind == KindFloat64:
		return math.Float64frombits(c.bits)
	case c.unsigned:
		return float64(c.bits)
	}
	return float64(int64(c.bits))
}

// As returns a literal's bits as a value of the given type. Integers keep all 64 bits.
func (o *Operand) As(t Type) uint64 {
	c := constant{kind: o.Kind, bits: o.Bits}
	switch {
	case t == F32 && o.Kind != KindFloat32, t == B32 && o.Kind == KindFloat64:
		return uint64(math.Float32bits(float32(c.float())))
	case t == F64 && o.Kind != KindFloat64:
		return math.Float64bits(c.float())
	}
	return o.Bits
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (p *parser) expression() constant {
	defer p.nest()()
	condition := p.binary(1)
	if !p.accept("?") {
		return condition
	}
	then := p.expression()
	p.expect(":")
	if otherwise := p.expression(); condition.bits == 0 {
		return otherwise
	}
	return then
}

func (p *parser) binary(least int) constant {
	left := p.unary()
	for precedence[p.tok.text] >= least {
		op := p.next().text
		right := p.binary(precedence[op] + 1)
		if left.kind == KindInteger && right.kind == KindInteger {
			left = p.integerOp(op, left, right)
		} else {
			left = p.floatOp(op, left.float(), right.float())
		}
	}
	return left
}

func (p *parser) unary() constant {
	defer p.nest()()
	switch {
	case p.accept("+"):
		return p.unary()
	case p.accept("-"):
		c := p.unary()
		switch c.kind {
		case KindFloat32:
			c.bits ^= 1 << 31
		case KindFloat64:
			c.bits ^= 1 << 63
		default:
			c.bits = -c.bits
		}
		return c
	case p.accept("!"):
		return truth(p.unary().bits == 0)
	case p.accept("~"):
		return constant{kind: KindInteger, unsigned: true, bits: ^p.unary().bits}
	case p.accept("WARP_SZ"):
		return constant{kind: KindInteger, bits: 32}
	case p.accept("("):
		if cast := p.tok.text; p.accept(".s64") || p.accept(".u64") {
			p.expect(")")
			return constant{kind: KindInteger, unsigned: cast == ".u64", bits: p.unary().bits}
		}
		c := p.expression()
		p.expect(")")
		return c
	}
	return p.literal()
}

func (p *parser) literal() constant {
	t := p.expectKind(tokenNumber, "a value")
	text := strings.ToLower(t.text)
	var c constant
	var err error
	switch {
	case len(text) == 10 && strings.HasPrefix(text, "0f"):
		c.kind = KindFloat32
		c.bits, err = strconv.ParseUint(text[2:], 16, 32)
	case len(text) == 18 && strings.HasPrefix(text, "0d"):
		c.kind = KindFloat64
		c.bits, err = strconv.ParseUint(text[2:], 16, 64)
	case !strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".e"):
		var x float64
		x, err = strconv.ParseFloat(text, 64)
		c = double(x)
	default:
		c.kind = KindInteger
		text, c.unsigned = strings.CutSuffix(text, "u")
		c.bits, err = strconv.ParseUint(text, 0, 64)
		c.unsigned = c.unsigned || c.bits > math.MaxInt64
	}
	if err != nil {
		p.failAt(t.line, "%s is not a number that fits 64 bits", t)
	}
	return c
}

// count parses a plain non-negative integer, as directives take.
func (p *parser) count() int {
	line := p.tok.line
	c := p.literal()
	if c.kind != KindInteger || c.bits > math.MaxInt32 {
		p.failAt(line, "expected a whole number below 2^31")
		return 0
	}
	return int(c.bits)
}

// integer parses a constant expression that must be whole.
func (p *parser) integer() int64 {
	line := p.tok.line
	c := p.expression()
	if c.kind != KindInteger {
		p.failAt(line, "expected a whole number")
		return 0
	}
	return int64(c.bits)
}

func (p *parser) integerOp(op string, left, right constant) constant {
	a, b := left.bits, right.bits
	c := constant{kind: KindInteger, unsigned: left.unsigned || right.unsigned}
	if b == 0 && (op == "/" || op == "%") {
		p.fail("division by zero in a constant")
		return c
	}
	switch op {
	case "+":
		c.bits = a + b
	case "-":
		c.bits = a - b
	case "*":
		c.bits = a * b
	case "/":
		if c.bits = a / b; !c.unsigned {
			c.bits = uint64(int64(a) / int64(b))
		}
	case "%":
		c.bits = a % b
	case "<<":
		c.bits, c.unsigned = a<<b, left.unsigned
	case ">>":
		if c.bits, c.unsigned = a>>b, left.unsigned; !c.unsigned {
			c.bits = uint64(int64(a) >> b)
		}
	case "&":
		c.bits = a & b
	case "|":
		c.bits = a | b
	case "^":
		c.bits = a ^ b
	case "&&":
		return truth(a != 0 && b != 0)
	case "||":
		return truth(a != 0 || b != 0)
	default:
		if c.unsigned {
			return p.comparison(op, cmp.Compare(a, b))
		}
		return p.comparison(op, cmp.Compare(int64(a), int64(b)))
	}
	return c
}

func (p *parser) floatOp(op string, a, b float64) constant {
	switch op {
	case "+":
		return double(a + b)
	case "-":
		return double(a - b)
	case "*":
		return double(a * b)
	case "/":
		return double(a / b)
	}
	return p.comparison(op, cmp.Compare(a, b))
}

func (p *parser) comparison(op string, order int) constant {
	switch op {
	case "==":
		return truth(order == 0)
	case "!=":
		return truth(order != 0)
	case "<":
		return truth(order < 0)
	case ">":
		return truth(order > 0)
	case "<=":
		return truth(order <= 0)
	case ">=":
		return truth(order >= 0)
	}
	p.fail("%q needs whole numbers", op)
	return truth(false)
}
