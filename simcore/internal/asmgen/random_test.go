package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// programmer writes random functions of the state in testdata/sample. They have more
// variables than there are registers, of all integer types.
type programmer struct {
	*rand.Rand
	variables int // of each type
}

var integerTypes = []string{"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"}

func (p programmer) oneOf(choices ...string) string { return choices[p.IntN(len(choices))] }

func (p programmer) anyType() string {
	return p.oneOf(append(integerTypes, "int64", "uint64", "uint64")...)
}

func fieldOfType(t string) string { return "s." + t[:1] + strings.TrimLeft(t, "uint") }

// place returns something that can be assigned to.
func (p programmer) place(t string) string {
	index := fmt.Sprintf("vuint8_%d", p.IntN(p.variables))
	switch n := p.IntN(6); {
	case n == 0 && t == "uint64":
		return p.oneOf("s.words["+index+"%8]", "s.words[3]", "s.list["+index+"&3]", "s.list[1]")
	case n == 0 && t == "int8":
		return "s.bytes[" + index + ">>5]"
	case n == 0 && t == "int64":
		return "*s.alias"
	case n <= 1:
		return fieldOfType(t)
	default:
		return fmt.Sprintf("v%s_%d", t, p.IntN(p.variables))
	}
}

func (p programmer) constant(t string) string {
	switch {
	case p.IntN(2) == 0 && strings.HasSuffix(t, "64"):
		return p.oneOf("0xff", "0xffffffff", "0x80000000", "0x123456789abcdef", "704")
	case p.IntN(3) == 0 && t[0] == 'i':
		return p.oneOf("(-1)", "(-128)")
	default:
		return p.oneOf("0", "1", "2", "7", "8", "63", "64", "127")
	}
}

func (p programmer) expression(t string, depth int) string {
	if depth == 0 {
		return "(" + p.place(t) + ")"
	}
	x, y := p.expression(t, p.IntN(depth)), p.expression(t, p.IntN(depth))
	if p.IntN(3) == 0 {
		y = p.constant(t)
	}
	switch p.IntN(10) {
	case 0, 1:
		return t + "(" + p.expression(p.anyType(), depth-1) + ")"
	case 2:
		count := p.expression(p.oneOf("uint8", "uint64"), depth-1)
		return "(" + x + p.oneOf("<<", ">>") + p.oneOf("1", "3", "7", count, "("+count+"%64)") + ")"
	case 3:
		return p.oneOf("min(", "max(") + x + ", " + y + ")"
	case 4:
		return "(" + p.oneOf("-"+x, "^"+x, x+"/4", x+"%8", x+"&("+x+"-1)", y+"-"+x) + ")"
	default:
		return "(" + x + p.oneOf("+", "+", "-", "*", "&", "|", "^", "&^") + y + ")"
	}
}

func (p programmer) condition() string {
	t := p.anyType()
	test := p.expression(t, p.IntN(3)) + p.oneOf(" == ", " != ", " < ", " <= ", " > ", " >= ") + p.oneOf(p.expression(t, 1), p.constant(t), "0")
	if p.IntN(4) == 0 {
		return p.oneOf("", "!") + "(" + test + p.oneOf(" && ", " || ") + p.condition() + ")"
	}
	return test
}

func (p programmer) statements(count, depth int) (text string) {
	for range count {
		t, kind := p.anyType(), p.IntN(16)
		body := func() string { return " {\n" + p.statements(1+p.IntN(3), depth-1) + "}" }
		switch {
		case depth == 0 || kind < 7:
			text += p.place(t) + p.oneOf(" = ", " = ", " += ", " -= ", " |= ", " ^= ", " &= ") + p.expression(t, p.IntN(4))
		case kind < 9:
			text += "if " + p.condition() + body()
		case kind == 9:
			text += "if " + p.condition() + body() + " else" + body()
		case kind == 10:
			text += "for range " + p.oneOf("3", "s.count", p.place("uint8")+"%4") + " {\n" + p.statements(2, depth-1) +
				"if " + p.condition() + " {\n" + p.oneOf("break", "continue", "return 7") + "\n}\n" + p.statements(1, 0) + "}"
		case kind == 11:
			text += fmt.Sprintf("if x, ok := s.pick(%s); ok {\nvint64_0 += x\n%s}", p.expression("uint64", 1), p.statements(1, depth-1))
		case kind == 12:
			text += fmt.Sprintf("if a, ok, b := s.stir(%s, %s, -3); ok {\nvuint16_0, vint32_0 = a, b\n}", p.expression("int8", 1), p.expression("uint32", 1))
		default:
			a, b := fmt.Sprintf("v%s_0", t), fmt.Sprintf("v%s_%d", t, p.IntN(p.variables))
			text += fmt.Sprintf("if %s {\n%s, %s = %s, %s\n}", p.condition(), a, b, b, p.oneOf(a, p.constant(t)))
		}
		text += "\n"
	}
	return text
}

// randomFunctions returns a file with so many functions, and a list of them beside their translations.
func randomFunctions(count int) string {
	var functions, list string
	for i := range count {
		p := programmer{rand.New(rand.NewPCG(uint64(i), 0)), 1 + i%3}
		var start, result string
		for _, t := range integerTypes {
			for v := range p.variables {
				start += fmt.Sprintf("v%s_%d := %s + %s(s.words[%d])\n", t, v, fieldOfType(t), t, v)
				result += fmt.Sprintf("total = total*31 + int64(v%s_%d)\n", t, v)
			}
		}
		functions += fmt.Sprintf("//asmgen:translate\nvar translated%d = random%[1]d\n\nfunc random%[1]d(s *state) (total int64) {\n%s%s%sreturn total\n}\n\n",
			i, start, p.statements(14, 3), result)
		list += fmt.Sprintf("{translated%d, random%[1]d},\n", i)
	}
	return "package sample\n\n" + functions + "func randomFunctions() [][2]func(*state) int64 {\nreturn [][2]func(*state) int64{\n" + list + "}\n}\n"
}
