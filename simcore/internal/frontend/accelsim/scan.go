package accelsim

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/ulikunitz/xz"

	"github.com/smfarm/smfarm/internal/input"
)

const (
	maxLineBytes = 8 << 20 // a bulk copy lists the address of every element
	damaged      = "the file is cut off or damaged: %w"
)

// scanner reads a trace a line and a field at a time, without allocating. The first mistake
// sticks, and ends the input.
type scanner struct {
	input.Pos
	lines *bufio.Scanner
	rest  []byte // what is unread of the line
	err   error
}

func newScanner(file string, r io.Reader) (*scanner, error) {
	s := &scanner{Pos: input.Pos{File: file}}
	buffered := bufio.NewReader(r)
	r = buffered
	switch magic, _ := buffered.Peek(4); string(magic) {
	case "\xfd7zX":
		var err error
		if r, err = xz.NewReader(buffered); err != nil {
			return nil, s.Wrap(err)
		}
	case "\x28\xb5\x2f\xfd":
		return nil, s.Errorf("a trace is plain text, xz or a .tracez; unpack this one with zstd")
	}
	s.lines = bufio.NewScanner(r)
	s.lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	return s, nil
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = s.Errorf(format, args...)
	}
}

// next moves to the next line that is not blank.
func (s *scanner) next() bool {
	for s.err == nil && s.lines.Scan() {
		s.rest = s.lines.Bytes()
		if s.Line++; s.Line == 1 {
			s.rest = bytes.TrimPrefix(s.rest, []byte("\ufeff"))
		}
		if s.rest = bytes.TrimSpace(s.rest); len(s.rest) > 0 {
			return true
		}
	}
	s.rest = nil
	if err := s.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		s.fail("the next line passes the limit of %d bytes: this is no trace", maxLineBytes)
	} else if err != nil {
		s.fail(damaged, err)
	}
	return false
}

// keyed consumes "key =" if the line starts with it.
func (s *scanner) keyed(key string) bool {
	name, value, ok := bytes.Cut(s.rest, []byte("="))
	if ok = ok && string(bytes.TrimSpace(name)) == key; ok {
		s.rest = bytes.TrimSpace(value)
	}
	return ok
}

func (s *scanner) field() []byte {
	line, end := s.rest, 0
	for end < len(line) && line[end] > ' ' {
		end++
	}
	next := end
	for next < len(line) && line[next] <= ' ' {
		next++
	}
	s.rest = line[next:]
	return line[:end]
}

func (s *scanner) expected(what string, got []byte) {
	if len(got) == 0 {
		s.fail("the line ends where %s should be", what)
	}
	s.fail("expected %s, not %.40q", what, got)
}

func (s *scanner) hex(what string) uint64 {
	text := s.field()
	n, err := strconv.ParseUint(string(bytes.TrimPrefix(text, []byte("0x"))), 16, 64)
	if err != nil {
		s.expected(what, text)
	}
	return n
}

func (s *scanner) signed(what string) int64 {
	text := s.field()
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		s.expected(what, text)
	}
	return n
}

// immediate reads 64 bits, which tracers write with or without a sign.
func (s *scanner) immediate() int64 {
	text := s.field()
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		unsigned, err := strconv.ParseUint(string(text), 10, 64)
		if n = int64(unsigned); err != nil {
			s.expected("an immediate", text)
		}
	}
	return n
}

// count reads a decimal number from 0 to most.
func (s *scanner) count(what string, most int) int {
	n := s.signed(what)
	if n < 0 || n > int64(most) {
		s.fail("%s is %d, outside the limit of 0 to %d", what, n, most)
		return 0
	}
	return int(n)
}

// triple reads "x,y,z", in brackets or not, with each number below its bound.
func (s *scanner) triple(what string, bounds [3]int) (v [3]int) {
	s.rest = bytes.TrimSpace(bytes.ReplaceAll(bytes.Trim(s.rest, "()"), []byte(","), []byte(" ")))
	for i := range v {
		v[i] = s.count(what, bounds[i]-1)
	}
	return v
}
