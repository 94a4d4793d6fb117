package cuda

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
)

// source is preprocessed CUDA, cut into the pieces that end in ";", "{" or "}".
//
// Clang checks host code even when it compiles only for the device, and without the toolkit it
// knows little of the host API. Dropping all host code would not do, since its launches are what
// instantiates kernel templates. So the host statements at which clang reports errors are blanked,
// and the file is checked again until no error is left. Nothing that device code could depend on
// silently is blanked: where an error lies there, it is reported.
type source struct {
	text   []byte
	pieces []piece // in the order of the text
}

// piece is a statement, a declaration, or the head of a block in braces.
type piece struct {
	from, to int // text[to] is the ";", "{" or "}"
	blockEnd int // of a head: just after its "}"
	head     int // the index of the enclosing head, other than a namespace's, or noHead
}

const noHead = -1

var (
	// token finds brackets and semicolons, and passes over line markers and literals whole.
	token = regexp.MustCompile(`(?m)^#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.[^'\n]*)'|[;{}()]`)
	// forDevice marks code that the device may run or that could change what it runs.
	forDevice      = regexp.MustCompile(`\(\((?:device|global|constant|shared)\)\)`)
	constantHead   = regexp.MustCompile(`(?s)\bconstexpr\b.*\w\s*\(`) // which the device may call
	specialisation = regexp.MustCompile(`\btemplate\s*<\s*>|\b(?:struct|class)\s+\w+\s*<`)
	namespaceHead  = regexp.MustCompile(`\bnamespace\b|\bextern\s*"C(?:\+\+)?"\s*$`)
	functionHead   = regexp.MustCompile(`\)[\w\s]*(?:->[^()]*)?$`)
	recordHead     = regexp.MustCompile(`\b(?:struct|class|union)\s+__attribute__`)
	lineMarker     = regexp.MustCompile(`(?m)^#.*`)
	errorPlace     = regexp.MustCompile(`(?m)^` + preprocessedFile + `:(\d+):(\d+): error`)
)

const preprocessedFile = "preprocessed.cu"

func split(text []byte) source {
	s := source{text: text}
	var open []int // the heads of the open braces
	head, from, parentheses := noHead, 0, 0
	for _, span := range token.FindAllIndex(text, -1) {
		switch c := text[span[0]]; {
		case c == '(':
			parentheses++
		case c == ')':
			parentheses--
		case parentheses == 0 && (c == ';' || c == '{' || c == '}'):
			p := piece{from: from, to: span[0], head: head}
			s.pieces, from = append(s.pieces, p), span[1]
			if c == '{' {
				open = append(open, len(s.pieces)-1)
				if !namespaceHead.Match(s.code(p.from, p.to)) {
					head = len(s.pieces) - 1
				}
			} else if c == '}' && len(open) > 0 {
				closed := &s.pieces[open[len(open)-1]]
				closed.blockEnd, head, open = from, closed.head, open[:len(open)-1]
			}
		}
	}
	return s
}

// code returns a part of the text without its line markers, whose paths could look like anything.
func (s source) code(from, to int) []byte { return lineMarker.ReplaceAll(s.text[from:to], nil) }

// blankErrors blanks the host code at clang's errors, and reports whether that changed anything.
func (s source) blankErrors(diagnostics []byte) bool {
	lineStarts := []int{0}
	for line := range bytes.Lines(s.text) {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
	}
	var faulty []int
	for _, place := range errorPlace.FindAllSubmatch(diagnostics, -1) {
		line, _ := strconv.Atoi(string(place[1])) // the pattern admits only digits
		column, _ := strconv.Atoi(string(place[2]))
		offset := lineStarts[min(line, len(lineStarts))-1] + column - 1
		if i, _ := slices.BinarySearchFunc(s.pieces, offset, func(p piece, offset int) int { return p.to - offset }); i < len(s.pieces) {
			faulty = append(faulty, i)
		}
	}
	slices.Sort(faulty)
	before := bytes.Clone(s.text)
	for _, i := range slices.Compact(faulty) {
		s.blankPiece(s.pieces[i])
	}
	return !bytes.Equal(before, s.text)
}

func (s source) blankPiece(p piece) {
	outermost, inFunction := p, false
	for outermost.head != noHead {
		outermost = s.pieces[outermost.head]
		head := s.code(outermost.from, outermost.to)
		if forDevice.Match(head) || constantHead.Match(head) {
			return
		}
		inFunction = inFunction || functionHead.Match(head) && !recordHead.Match(head)
	}
	if !inFunction {
		// Without one of its fields a struct would change, so the whole declaration goes.
		end := max(outermost.to, outermost.blockEnd)
		if whole := s.code(outermost.from, end); !forDevice.Match(whole) && !specialisation.Match(whole) {
			s.blank(outermost.from, end)
		}
		return
	}
	if forDevice.Match(s.code(p.from, p.to)) {
		return
	}
	// Of "k<float><<<grid, block>>>(x)" the name is kept if it can be, for its template instance.
	if launch := bytes.Index(s.text[p.from:p.to], []byte("<<<")); launch >= 0 {
		p.from += launch
	}
	s.blank(p.from, p.to)
}

// blank turns text into spaces, but for its line ends and line markers.
func (s source) blank(from, to int) {
	for line := range bytes.Lines(s.text[from:to]) {
		for i := range line {
			if line[0] != '#' && line[i] != '\n' {
				line[i] = ' '
			}
		}
	}
}
