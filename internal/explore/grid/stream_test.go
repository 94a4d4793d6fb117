package grid_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/smfarm/smfarm/internal/explore/grid"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

func TestStreamAnswersEachLineBeforeTheNextComes(t *testing.T) {
	w, errLoad := workload.Load("saxpy", "")
	p, errPreset := preset.Load("")
	if err := errors.Join(errLoad, errPreset); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	lines, driver := io.Pipe()
	defer driver.Close()
	answers, ended := make(chan grid.Answer), make(chan error)
	go func() {
		s := &grid.Simulator{Workload: w, Cost: cost.Default()}
		ended <- s.Stream(ctx, grid.New(p, w), lines, func(a grid.Answer) error {
			answers <- a
			return nil
		})
	}()
	for _, c := range []struct {
		line       string
		schedulers int
	}{{"{}", 4}, {`{"schedulers": 1}`, 1}, {"{}", 4}} {
		fmt.Fprintln(driver, c.line)
		if a := <-answers; a.Mistake != nil || a.Record.Config.Schedulers != c.schedulers {
			t.Errorf("%s: got %+v", c.line, a)
		}
	}
	cancel() // while the input is still open
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}
