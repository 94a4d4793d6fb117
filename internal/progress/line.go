package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

const (
	// shownAfter keeps quick work off the terminal.
	shownAfter     = 500 * time.Millisecond
	redrawInterval = 200 * time.Millisecond
)

// A Line is the last line of a terminal. It shows a headline, if there is one, and
// the longest task of its tracker, and makes way for whatever else is written.
type Line struct {
	Tracker
	terminal io.Writer
	width    func() int // 0 if it is not known
	stop     chan struct{}
	drawing  sync.WaitGroup

	mu       sync.Mutex
	headline string
	drawn    bool
	midLine  bool // other output has not ended its line yet
}

// NewLine returns a line that redraws itself until it is closed.
func NewLine(terminal io.Writer, width func() int) *Line {
	l := &Line{terminal: terminal, width: width, stop: make(chan struct{})}
	l.drawing.Go(func() {
		for tick := time.Tick(redrawInterval); ; {
			select {
			case <-tick:
				l.redraw()
			case <-l.stop:
				return
			}
		}
	})
	return l
}

// Close erases the line for good.
func (l *Line) Close() {
	close(l.stop)
	l.drawing.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.erase()
}

// SetHeadline sets the text that stands before any task, or removes it if that is "".
func (l *Line) SetHeadline(text string) {
	l.mu.Lock()
	l.headline = text
	l.mu.Unlock()
	l.redraw()
}

func (l *Line) redraw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := l.headline
	if task, found := l.Longest(shownAfter); found {
		text = strings.TrimSpace(text + "  " + task.String())
	}
	if text == "" || l.midLine {
		l.erase()
		return
	}
	cells := []rune(strings.Map(blankControl, text))
	if width := l.width(); width > 0 { // a line that wraps cannot be redrawn
		cells = cells[:min(len(cells), width-1)]
	}
	fmt.Fprintf(l.terminal, "\r%s\x1b[K", string(cells))
	l.drawn = true
}

// blankControl keeps a workload's name from driving the terminal.
func blankControl(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

func (l *Line) erase() {
	if l.drawn {
		fmt.Fprint(l.terminal, "\r\x1b[K")
		l.drawn = false
	}
}

// Above returns a writer to w, which goes to the same terminal, whose text appears above the line.
func (l *Line) Above(w io.Writer) io.Writer { return above{l, w} }

type above struct {
	line *Line
	w    io.Writer
}

func (a above) Write(p []byte) (int, error) {
	a.line.mu.Lock()
	defer a.line.mu.Unlock()
	if len(p) > 0 {
		a.line.erase()
		a.line.midLine = p[len(p)-1] != '\n'
	}
	return a.w.Write(p)
}

// String gives the status as in "simulating saxpy: 40%, 3s".
func (s Status) String() string {
	elapsed := s.Elapsed.Round(time.Second)
	switch {
	case s.Total > 0:
		return fmt.Sprintf("%s: %.0f%%, %s", s.Label, 100*min(float64(s.Done)/float64(s.Total), 1), elapsed)
	case s.Done > 0:
		return fmt.Sprintf("%s: %s warp instructions, %s", s.Label, humanize.Comma(s.Done), elapsed)
	default:
		return fmt.Sprintf("%s: %s", s.Label, elapsed)
	}
}
