package progress_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/smfarm/smfarm/internal/progress"
)

// A screen is a terminal that knows carriage returns and erasing to the end of the line.
type screen struct {
	mu   sync.Mutex
	text string
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	rest, returned := strings.CutPrefix(string(p), "\r")
	if returned {
		s.text = s.text[:strings.LastIndex(s.text, "\n")+1]
	}
	s.text += strings.TrimSuffix(rest, "\x1b[K")
	return len(p), nil
}

func TestLineShowsLongWorkAndMakesWayForOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		line := progress.NewLine(&s, func() int { return 50 })
		ctx, out := progress.With(t.Context(), &line.Tracker), line.Above(&s)
		after := func(wait time.Duration, want string) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.text != want {
				t.Errorf("the screen has %q, want %q", s.text, want)
			}
		}

		first, second := progress.Start(ctx, "executing", "a\x1bb"), progress.Start(ctx, "simulating", "c")
		first.Set(1234, 0)
		second.Set(1, 4)
		after(400*time.Millisecond, "")
		after(600*time.Millisecond, "executing a b: 1,234 warp instructions, 1s")
		first.End()
		fmt.Fprint(out, "half")
		after(time.Second, "half")
		fmt.Fprintln(out, " a row")
		after(time.Second, "half a row\nsimulating c: 25%, 3s")
		line.SetHeadline(strings.Repeat("#", 40))
		after(0, "half a row\n"+strings.Repeat("#", 40)+"  simulat")
		line.Close()
		after(0, "half a row\n")
	})
}
