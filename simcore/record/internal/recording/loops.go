package recording

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// hole stands in a step's shape for one of its numbers.
	hole = "\x00"
	// maxNumber keeps a manifest's arithmetic, which is in float64, exact.
	maxNumber = 1 << 40

	maxBody   = 256 // steps in one round of a loop
	minRounds = 3
)

// step is an item of a manifest's launches, split into its whole numbers and the rest.
type step struct {
	// shape is the YAML with holes. Of a loop, it only tells whether two loops are alike.
	shape string
	// numbers fill the holes. A loop has its count of rounds, and then its body's numbers in round 0.
	numbers []int64

	body    []step  // of a loop
	strides []int64 // by how much each of the body's numbers grows in a round
}

// stepText builds a step that is no loop. Holes must be written in the order of their making.
type stepText struct {
	text    strings.Builder
	numbers []int64
}

func (s *stepText) printf(format string, args ...any) { fmt.Fprintf(&s.text, format, args...) }

func (s *stepText) number(n int64) string {
	s.numbers = append(s.numbers, n)
	return hole
}

func (s *stepText) step() step { return step{shape: s.text.String(), numbers: s.numbers} }

// loopFinder folds a stream of steps into loops, in bounded memory.
//
// After each step it looks at the end of the stream. If that is the next round of the loop before
// it, the loop takes it in. If it is three rounds of the same shapes, in which each number grows by
// a constant stride, they become a loop. A loop is itself a step, whose count is one of its
// numbers, so loops nest and an inner count may follow an outer counter. Steps too old to be
// part of a new loop are passed on.
type loopFinder struct {
	recent []step
	emit   func(step)
}

func (f *loopFinder) add(s step) {
	f.recent = append(f.recent, s)
	for folded := true; folded; {
		folded = f.extendLoop() || f.startLoop()
	}
	if keep := minRounds * maxBody; len(f.recent) >= 2*keep {
		f.flush(len(f.recent) - keep)
	}
}

// flush passes on the n oldest steps.
func (f *loopFinder) flush(n int) {
	for _, s := range f.recent[:n] {
		f.emit(s)
	}
	f.recent = slices.Delete(f.recent, 0, n)
}

func (f *loopFinder) extendLoop() bool {
	for length := 1; length <= maxBody && length < len(f.recent); length++ {
		start := len(f.recent) - length
		if loop := &f.recent[start-1]; len(loop.body) == length && loop.continuesWith(f.recent[start:]) {
			loop.numbers[0]++
			f.recent = f.recent[:start]
			return true
		}
	}
	return false
}

func (s *step) continuesWith(round []step) bool {
	if !sameShapes(s.body, round) {
		return false
	}
	for i, n := range numbersOf(round) {
		if n != s.numbers[1+i]+s.numbers[0]*s.strides[i] {
			return false
		}
	}
	return true
}

func (f *loopFinder) startLoop() bool {
	for length := 1; length <= maxBody && minRounds*length <= len(f.recent); length++ {
		start := len(f.recent) - minRounds*length
		first, second, third := f.recent[start:][:length], f.recent[start+length:][:length], f.recent[start+2*length:]
		if !evenlySpaced(first, second, third) {
			continue
		}
		loop := step{body: slices.Clone(first), numbers: append([]int64{minRounds}, numbersOf(first)...), strides: numbersOf(second)}
		var shape strings.Builder
		for _, s := range first {
			fmt.Fprintf(&shape, "(%s)", s.shape)
		}
		for i := range loop.strides {
			loop.strides[i] -= loop.numbers[1+i]
		}
		loop.shape = fmt.Sprint(shape.String(), loop.strides)
		f.recent = append(f.recent[:start], loop)
		return true
	}
	return false
}

// evenlySpaced reports whether three rounds differ only in numbers that grow by constant strides.
func evenlySpaced(first, second, third []step) bool {
	for i := range first {
		a, b, c := &first[i], &second[i], &third[i]
		if a.shape != b.shape || a.shape != c.shape {
			return false
		}
		for j := range a.numbers {
			if c.numbers[j]-b.numbers[j] != b.numbers[j]-a.numbers[j] {
				return false
			}
		}
	}
	return true
}

func sameShapes(a, b []step) bool {
	return slices.EqualFunc(a, b, func(a, b step) bool { return a.shape == b.shape })
}

func numbersOf(steps []step) (numbers []int64) {
	for _, s := range steps {
		numbers = append(numbers, s.numbers...)
	}
	return numbers
}

// String returns the text of a step that is no loop.
func (s step) String() string { return s.fill(s.constants()) }

func (s step) constants() []string {
	texts := make([]string, len(s.numbers))
	for i, n := range s.numbers {
		texts[i] = fmt.Sprint(n)
	}
	return texts
}

func (s step) fill(expressions []string) string {
	var text strings.Builder
	for i, part := range strings.Split(s.shape, hole) {
		if i > 0 {
			text.WriteString(expressions[i-1])
		}
		text.WriteString(part)
	}
	return text.String()
}

// write writes the step as an item of the manifest's own launches.
func (s step) write(w io.Writer) { s.writeNested(w, s.constants(), 0) }

// writeNested writes the step inside so many loops, with expressions over their counters as its numbers.
func (s step) writeNested(w io.Writer, expressions []string, depth int) {
	indent := strings.Repeat("    ", depth) + "  "
	if s.body == nil {
		fmt.Fprintf(w, "%s- %s\n", indent, strings.ReplaceAll(s.fill(expressions), "\n", "\n  "+indent))
		return
	}
	counter := counterName(depth)
	fmt.Fprintf(w, "%s- repeat: %s\n", indent, expressions[0])
	if slices.ContainsFunc(s.strides, func(stride int64) bool { return stride != 0 }) {
		fmt.Fprintf(w, "%s  counter: %s\n", indent, counter)
	}
	fmt.Fprintf(w, "%s  launches:\n", indent)
	inner := expressions[1:]
	for i, stride := range s.strides {
		inner[i] = addTerm(inner[i], stride, counter)
	}
	for _, member := range s.body {
		member.writeNested(w, inner[:len(member.numbers)], depth+1)
		inner = inner[len(member.numbers):]
	}
}

func counterName(depth int) string {
	const letters = "ijk"
	if depth < len(letters) {
		return letters[depth:][:1]
	}
	return fmt.Sprint("i", depth+1)
}

// addTerm returns the expression sum + factor * name, as a person would write it.
func addTerm(sum string, factor int64, name string) string {
	term := name
	if size := max(factor, -factor); size != 1 {
		term = fmt.Sprint(size, " * ", name)
	}
	switch {
	case factor == 0:
		return sum
	case factor < 0:
		return sum + " - " + term
	case sum == "0":
		return term
	}
	return sum + " + " + term
}
