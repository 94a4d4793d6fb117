package listing

import (
	"fmt"
	"strconv"
	"strings"
)

// scope evaluates the expressions of one section. They are sums of numbers and symbols, such as
// (.L_9 - .L_8), (table + 0x4), .L_x_3@srel, index@(saxpy) and 32@lo($str).
type scope struct {
	*section
	owners map[string]*section
}

// locate returns the section that defines a label, and the label's offset in it.
func (s scope) locate(label string) (owner *section, offset int) {
	if offset, ok := s.labels[label]; ok {
		return s.section, offset
	}
	if owner = s.owners[label]; owner != nil {
		offset = owner.labels[label]
	}
	return owner, offset
}

// evaluate returns a reference with no symbol for a plain number.
func (s scope) evaluate(text string) (Reference, error) {
	const maxDepth = 16
	sum, rest, ok := s.sum(squeeze(text), maxDepth)
	if !ok || rest != "" {
		return Reference{}, fmt.Errorf("cannot evaluate %.80q", text)
	}
	return sum, nil
}

func (s scope) sum(text string, depth int) (sum Reference, rest string, ok bool) {
	sum, rest, ok = s.term(text, depth)
	for ok {
		if rest = strings.TrimSpace(rest); rest == "" || rest[0] != '+' && rest[0] != '-' {
			break
		}
		subtract := rest[0] == '-'
		var term Reference
		if term, rest, ok = s.term(rest[1:], depth); !ok {
			break
		}
		if subtract {
			sum, ok = s.difference(sum, term)
		} else {
			ok = sum.Symbol == "" || term.Symbol == ""
			sum.Symbol, sum.Addend = sum.Symbol+term.Symbol, sum.Addend+term.Addend
		}
	}
	return sum, rest, ok
}

// difference is a number if both symbols are in one section.
func (s scope) difference(a, b Reference) (Reference, bool) {
	if a.Addend -= b.Addend; b.Symbol == "" {
		return a, true
	}
	first, from := s.locate(b.Symbol)
	second, to := s.locate(a.Symbol)
	return Reference{Addend: a.Addend + int64(to-from)}, first != nil && first == second
}

func (s scope) term(text string, depth int) (term Reference, rest string, ok bool) {
	if text = strings.TrimSpace(text); text == "" {
		return term, "", false
	}
	end := len(text)
	if i := strings.IndexAny(text[1:], "()+- "); text[0] == '(' {
		end = 0
	} else if i >= 0 {
		end = i + 1
	}
	word, rest := text[:end], text[end:]
	if inner, applied := strings.CutPrefix(rest, "("); applied {
		if depth == 0 {
			return term, "", false
		}
		term, rest, ok = s.sum(inner, depth-1)
		rest, closed := strings.CutPrefix(rest, ")")
		switch word { // any other word names a kind of relocation that gives the whole address
		case "32@lo":
			term.Part = Low32
		case "32@hi":
			term.Part = High32
		}
		return term, rest, ok && closed
	}
	if label, relative := strings.CutSuffix(word, "@srel"); relative {
		owner, offset := s.locate(label)
		return Reference{Addend: int64(offset)}, rest, owner != nil
	}
	if word[0] == '-' || isDigit(word[0]) {
		term.Addend, ok = parseInteger(word)
		return term, rest, ok
	}
	return Reference{Symbol: word}, rest, true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// parseInteger reads 64 bits, signed or not.
func parseInteger(text string) (int64, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	n, err := strconv.ParseUint(digits, 0, 64)
	if negative {
		n = -n
	}
	return int64(n), err == nil
}
