package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenName
	tokenDirective // starts with a dot; modifiers too
	tokenNumber
	tokenString
	tokenMark
)

type token struct {
	kind tokenKind
	text string
	line int
	at   int // offset in the text
}

func (t token) String() string {
	if t.kind == tokenEnd {
		return "the end of the file (is it cut off?)"
	}
	return fmt.Sprintf("%.60q", t.text)
}

// scanner cuts text into tokens, one ahead of the parser.
//
// The first fault sticks and ends the input, so that parsing code needs no error plumbing:
// every loop stops at the end of the input anyway.
type scanner struct {
	file string
	text string
	at   int
	line int
	tok  token
	err  *Error

	previousLine int // of the token before tok
}

func (s *scanner) failAt(line int, format string, args ...any) {
	if s.err == nil {
		s.err = &Error{File: s.file, Line: line, Cause: fmt.Sprintf(format, args...)}
	}
	s.at = len(s.text)
	s.tok = token{kind: tokenEnd, line: line, at: s.at}
}

func (s *scanner) fail(format string, args ...any) { s.failAt(s.tok.line, format, args...) }

// next returns the current token and moves to the following one.
func (s *scanner) next() token {
	current := s.tok
	s.previousLine = current.line
	s.skipBlanks()
	if s.at == len(s.text) {
		// The end is reported on the last line that holds anything.
		s.tok = token{kind: tokenEnd, line: max(current.line, 1), at: s.at}
		return current
	}
	start := s.at
	if kind := s.scanToken(); s.err == nil {
		s.tok = token{kind: kind, text: s.text[start:s.at], line: s.line, at: start}
	}
	return current
}

func (s *scanner) accept(text string) bool {
	if s.tok.text != text {
		return false
	}
	s.next()
	return true
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.fail("expected %q, found %s", text, s.tok)
	}
}

func (s *scanner) expectKind(kind tokenKind, what string) token {
	if s.tok.kind != kind {
		s.fail("expected %s, found %s", what, s.tok)
	}
	return s.next()
}

// until reports whether more tokens come before the closing mark, which it consumes.
func (s *scanner) until(closer string) bool {
	if s.tok.kind == tokenEnd {
		s.expect(closer)
		return false
	}
	return !s.accept(closer)
}

// list parses items separated by commas, up to and including the closing mark.
func (s *scanner) list(closer string, item func()) {
	if s.accept(closer) {
		return
	}
	for item(); s.accept(","); {
		item()
	}
	if !s.accept(closer) {
		s.fail("expected \",\" or %q, found %s", closer, s.tok)
	}
}

func (s *scanner) skipBlanks() {
	for s.at < len(s.text) {
		rest := s.text[s.at:]
		switch c := rest[0]; {
		case c == '\n':
			s.line++
			s.at++
		case c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v':
			s.at++
		case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "@@DWARF") || strings.HasPrefix(rest, "#line"):
			line, _, _ := strings.Cut(rest, "\n")
			s.at += len(line)
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				s.failAt(s.line, "a comment is not closed (is the file cut off?)")
				return
			}
			s.line += strings.Count(comment, "\n")
			s.at += len(comment) + 4
		default:
			return
		}
	}
}

func (s *scanner) scanToken() tokenKind {
	c := s.text[s.at]
	s.at++
	switch {
	case isDigit(c):
		s.scanNumber()
		return tokenNumber
	case isNamePart(c) || c == '%' && isNamePart(s.peek(0)):
		s.scanName()
		return tokenName
	case c == '.' && isNamePart(s.peek(0)):
		for s.scanName(); s.peek(0) == ':' && s.peek(1) == ':'; s.scanName() {
			s.at += 2
		}
		return tokenDirective
	case c == '"':
		s.scanString()
		return tokenString
	case strings.IndexByte("{}()[],;:@+-*/%~^?!<>=&|", c) < 0:
		r, _ := utf8.DecodeRuneInString(s.text[s.at-1:])
		s.failAt(s.line, "unexpected character %q; is this PTX text?", r)
	}
	switch string([]byte{c, s.peek(0)}) {
	case "<<", ">>", "<=", ">=", "==", "!=", "&&", "||":
		s.at++
	}
	return tokenMark
}

func (s *scanner) peek(ahead int) byte {
	if s.at+ahead < len(s.text) {
		return s.text[s.at+ahead]
	}
	return 0
}

func (s *scanner) scanName() {
	for isNamePart(s.peek(0)) {
		s.at++
	}
}

func (s *scanner) scanNumber() {
	hex := s.text[s.at-1] == '0' && strings.IndexByte("xXfFdD", s.peek(0)) >= 0
	for {
		c := s.peek(0)
		exponentSign := !hex && (c == '+' || c == '-') && s.text[s.at-1]|0x20 == 'e'
		if !isNamePart(c) && c != '.' && !exponentSign {
			return
		}
		s.at++
	}
}

func (s *scanner) scanString() {
	for ; s.at < len(s.text) && s.text[s.at] != '\n'; s.at++ {
		switch s.text[s.at] {
		case '\\':
			s.at++
		case '"':
			s.at++
			return
		}
	}
	s.failAt(s.line, "a string is not closed")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNamePart(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$'
}
