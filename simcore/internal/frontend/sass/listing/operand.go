package listing

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// decode fills an instruction from its text.
func (s scope) decode(in *Instruction) (err error) {
	text, notes, _ := strings.Cut(in.Text, "(*")
	in.Text = strings.TrimSpace(text)
	if in.Targets, err = s.branchTargets(notes); err != nil {
		return err
	}
	mnemonic, rest := cutWord(in.Text)
	in.Guard = Operand{Kind: Predicate, Number: PT}
	if guard, ok := strings.CutPrefix(mnemonic, "@"); ok {
		if in.Guard, err = s.operand(guard); err != nil || in.Guard.Kind != Predicate && in.Guard.Kind != UniformPredicate {
			return fmt.Errorf("the guard %.40q is no predicate", mnemonic)
		}
		mnemonic, rest = cutWord(rest)
	}
	if mnemonic == "" || mnemonic[0] < 'A' || mnemonic[0] > 'Z' {
		return errors.New("an instruction lacks its opcode")
	}
	words := strings.Split(mnemonic, ".")
	in.Opcode, in.Modifiers = words[0], words[1:]

	// Some forms have a blank between the two brackets of a constant.
	operands := splitOutside(strings.ReplaceAll(rest, "] [", "]["), ", ")
	in.Operands = make([]Operand, len(operands))
	for i, text := range operands {
		if in.Operands[i], err = s.operand(text); err != nil {
			return fmt.Errorf("operand %.80q of %.40s: %w", text, in.Opcode, err)
		}
	}
	return nil
}

// branchTargets reads the disassembler's note on an indirect branch.
func (s scope) branchTargets(notes string) (targets []int, err error) {
	_, list, _ := strings.Cut(notes, `"BRANCH_TARGETS `)
	list, _, _ = strings.Cut(list, `"`)
	for _, label := range splitOutside(list, ", ") {
		address, ok := s.labels[label]
		if !ok {
			return nil, fmt.Errorf("the branch target %.40q is not in this function", label)
		}
		targets = append(targets, address)
	}
	return targets, nil
}

// splitOutside splits text at the separators that no bracket encloses, and drops empty parts.
func splitOutside(text, separators string) []string {
	var parts []string
	depth, start := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case depth == 0 && strings.IndexByte(separators, c) >= 0:
			if i > start {
				parts = append(parts, text[start:i])
			}
			start = i + 1
		}
	}
	if start < len(text) {
		parts = append(parts, text[start:])
	}
	return parts
}

var errOperand = errors.New("it has no known form")

func (s scope) operand(text string) (Operand, error) {
	if number, ok := parseNumber(text); ok {
		return number, nil
	}
	switch {
	case strings.HasPrefix(text, "`"), strings.HasPrefix(text, "32@"):
		return s.symbolic(text)
	case strings.HasPrefix(text, "{"):
		return parseSet(text)
	}
	var o Operand
	text, o.Negate = strings.CutPrefix(text, "-")
	if strings.HasPrefix(text, "!") || strings.HasPrefix(text, "~") {
		text, o.Not = text[1:], true
	}
	if text, o.Absolute = strings.CutPrefix(text, "|"); o.Absolute {
		inner, suffixes, closed := strings.Cut(text, "|")
		if !closed {
			return o, errOperand
		}
		text = inner + suffixes
	}
	head, suffixes, _ := strings.Cut(text, ".")
	if end := strings.LastIndexByte(text, ']'); end >= 0 {
		if err := s.bracketed(&o, text[:end]); err != nil {
			return o, err
		}
		suffixes = text[end+1:]
	} else if o.Kind, o.Number = parseRegister(head); o.Kind == 0 {
		if text == "" || strings.ContainsFunc(text, notInWord) {
			return o, errOperand
		}
		o.Kind, o.Name = Word, text
		return o, nil
	}
	o.Suffixes = splitOutside(suffixes, ".")
	if i := slices.Index(o.Suffixes, "reuse"); i >= 0 {
		o.Suffixes, o.Reuse = slices.Delete(o.Suffixes, i, i+1), true
	}
	return o, nil
}

func notInWord(c rune) bool {
	return c != '_' && c != '.' && (c < '0' || c > '9') && (c < 'A' || c > 'Z') && (c < 'a' || c > 'z')
}

// parseNumber reads an immediate. Integers are always listed in hexadecimal, and floats never.
func parseNumber(text string) (Operand, bool) {
	magnitude, sign := strings.TrimPrefix(text, "+"), 1.0
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		magnitude, sign = rest, -1
	}
	switch {
	case strings.HasPrefix(magnitude, "0x"):
		n, ok := parseInteger(text)
		return Operand{Kind: Integer, Int: n}, ok
	case magnitude == "INF":
		return Operand{Kind: Float, Float: math.Inf(int(sign))}, true
	case magnitude == "QNAN", magnitude == "SNAN", magnitude == "NAN":
		return Operand{Kind: Float, Float: math.Copysign(math.NaN(), sign)}, true
	case magnitude != "" && isDigit(magnitude[0]):
		f, err := strconv.ParseFloat(text, 64)
		return Operand{Kind: Float, Float: f}, err == nil
	}
	return Operand{}, false
}

// registerFiles gives for each kind of register its prefix, its last number, and the letter that stands for that.
var registerFiles = []struct {
	prefix   string
	kind     Kind
	last     int
	constant string
}{
	{"R", Register, RZ, "Z"},
	{"UR", UniformRegister, URZ, "Z"},
	{"P", Predicate, PT, "T"},
	{"UP", UniformPredicate, PT, "T"},
	{"B", Barrier, 15, "15"},
	{"SB", Scoreboard, 5, "5"},
}

// parseRegister returns no kind for a name that is no register's.
func parseRegister(name string) (Kind, int) {
	for _, file := range registerFiles {
		number, ok := strings.CutPrefix(name, file.prefix)
		if !ok {
			continue
		}
		if number == file.constant {
			return file.kind, file.last
		}
		if n, err := strconv.ParseUint(number, 10, 8); err == nil && int(n) <= file.last {
			return file.kind, int(n)
		}
	}
	return 0, 0
}

func parseSet(text string) (Operand, error) {
	o := Operand{Kind: Set}
	for _, member := range splitOutside(strings.Trim(text, "{}"), ", ") {
		bit, err := strconv.ParseUint(member, 10, 5)
		if err != nil {
			return o, errOperand
		}
		o.Int |= 1 << bit
	}
	return o, nil
}

func (s scope) symbolic(text string) (Operand, error) {
	reference, err := s.evaluate(strings.TrimPrefix(text, "`"))
	address, here := s.labels[reference.Symbol]
	switch {
	case err != nil:
		return Operand{}, err
	case reference.Symbol == "":
		return Operand{Kind: Integer, Int: reference.Addend}, nil
	case here && reference.Part == Whole:
		return Operand{Kind: Label, Name: reference.Symbol, Int: int64(address) + reference.Addend}, nil
	case strings.HasPrefix(reference.Symbol, ".L"):
		return Operand{}, errors.New("the label is not in this function")
	}
	return Operand{Kind: Symbolic, Reference: reference}, nil
}

// bracketed reads an operand with one or two pairs of brackets, given without the last bracket.
func (s scope) bracketed(o *Operand, text string) (err error) {
	name, inside, _ := strings.Cut(text, "[")
	first, second, two := strings.Cut(inside, "][")
	kind, register := parseRegister(first)
	switch {
	case name == "" && !two:
		o.Kind = Memory
		o.Address, err = s.address(first)
	case name == "c" && two:
		const banks = 32
		bank, ok := parseInteger(first)
		if !ok || bank < 0 || bank >= banks {
			return errors.New("there is no such constant bank")
		}
		o.Kind, o.Bank = Constant, int(bank)
		o.Address, err = s.address(second)
	case kind != UniformRegister:
		return errOperand
	case !two:
		o.Kind, o.Name, o.Number = Descriptor, name, register
	case name == "desc", name == "cx":
		if o.Kind = Memory; name == "cx" {
			o.Kind = Constant
		}
		o.Address, err = s.address(second)
		o.Address.Descriptor = register
	default:
		return errOperand
	}
	return err
}

func (s scope) address(text string) (Address, error) {
	a := Address{Base: RZ, Scale: 1, Uniform: URZ, Descriptor: None}
	for _, term := range splitOutside(text, "+") {
		o, err := s.addressTerm(term)
		switch {
		case err != nil:
			return a, err
		case o.Kind == Integer:
			a.Offset += o.Int
		case o.Kind == Symbolic:
			a.Reference = o.Reference
		case o.Kind == UniformRegister && a.Uniform == URZ:
			a.Uniform = o.Number
		case o.Kind == Register && a.Base == RZ:
			a.Base = o.Number
			if err := a.applySuffixes(o.Suffixes); err != nil {
				return a, err
			}
		default:
			return a, errOperand
		}
	}
	return a, nil
}

func (s scope) addressTerm(text string) (Operand, error) {
	if strings.Contains(text, "[") {
		return Operand{}, errOperand
	}
	return s.operand(text)
}

func (a *Address) applySuffixes(suffixes []string) error {
	for _, suffix := range suffixes {
		switch suffix {
		case "64":
			a.Wide = true
		case "U32":
			a.Narrow = true
		case "X4", "X8", "X16":
			a.Scale, _ = strconv.Atoi(suffix[1:])
		default:
			return fmt.Errorf("an address has no suffix %.20q", suffix)
		}
	}
	return nil
}
