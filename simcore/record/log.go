package record

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	firstProgress   = 2 * time.Second
	longestInterval = 30 * time.Second
)

// log writes whole lines to standard error. The program writes there too, so none is ever redrawn.
type log struct {
	mutex    sync.Mutex
	w        io.Writer
	last     time.Time // of the latest line of progress
	interval time.Duration
}

func newLog(w io.Writer) *log { return &log{w: w, interval: firstProgress} }

func (l *log) Write(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.w.Write(p)
}

// shared returns the writer for the program. A file is passed on as it is, so a terminal stays one.
func (l *log) shared() io.Writer {
	if file, ok := l.w.(*os.File); ok {
		return file
	}
	return l
}

func (l *log) warn(message string) { fmt.Fprintln(l, "warning:", message) }

// whileWaiting says what is going on unless the function that it returns is called soon.
func (l *log) whileWaiting(activity string) (stop func() bool) {
	return time.AfterFunc(firstProgress, func() { fmt.Fprintln(l, "smfarm:", activity) }).Stop
}

// progress writes a line at growing intervals.
func (l *log) progress(launch int, kernel string, instructions int64) {
	switch now := time.Now(); {
	case l.last.IsZero():
		l.last = now
	case now.Sub(l.last) >= l.interval:
		l.last, l.interval = now, min(2*l.interval, longestInterval)
		fmt.Fprintf(l, "smfarm: launch %s (%.60s), %s warp instructions so far\n", humanize.Comma(int64(launch)), kernel, humanize.Comma(instructions))
	}
}
