package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/smfarm/smfarm/internal/explore/sweep"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

const (
	// crashReason starts the reason of a simulation that Isolate has blamed.
	crashReason = "it ends the process that runs it"
	// crashesToBlame is how many children in a row must crash on a simulation before it is blamed.
	crashesToBlame = 3
)

// Crashed reports whether Isolate failed a simulation for crashing its process.
func Crashed(r simcore.Result) bool { return strings.HasPrefix(r.Reason, crashReason) }

// Parent and child exchange lines of JSON: an assignment, answered by an empty
// reply; then points, each answered by a reply without a result once its trace is
// built, if it has one, and by a reply with the result.
type (
	assignment struct {
		ModelVersion, TraceDir string
		Bundle                 []byte
	}
	reply struct {
		Result *simcore.Result `json:",omitempty"`
	}
)

// Isolate is the Runner for points that may have crashed workers. It runs them one at a
// time in a child process. A simulation is blamed only if this process outlives several
// children that ran nothing else, so a kill of a worker or its host blames none.
func (p *Pool) Isolate(ctx context.Context, w *workload.Workload, points []sweep.Point, stop Stop) ([]simcore.Result, error) {
	results := make([]simcore.Result, len(points))
	bundle, err := w.Bundle()
	if err != nil {
		return results, err
	}
	c := child{args: p.options.ChildArgs, assignment: assignment{simcore.ModelVersion, p.options.TraceDir, bundle}}
	defer c.stop()

	for i := 0; i < len(points) && !stop.at(i); i++ {
		for crashes := 1; results[i].Status == ""; crashes++ {
			if c.process == nil {
				if err := c.start(ctx, unanswered(points[i:], results[i:])); err != nil {
					return results, fmt.Errorf("starting a process to isolate simulations: %w", err)
				}
			}
			var traced bool
			if results[i], traced = c.next(); results[i].Status != "" {
				break
			}
			how := c.stop()
			if ctx.Err() != nil {
				return results, ctx.Err()
			}
			// If building the trace crashed, it would for every point with that trace.
			for j := i; j < len(points) && crashes == crashesToBlame; j++ {
				if j == i || !traced && sameTrace(&points[i], &points[j]) {
					results[j] = failure("%s (%s), perhaps for lack of memory", crashReason, how)
				}
			}
		}
	}
	return results, nil
}

func unanswered(points []sweep.Point, results []simcore.Result) (open []*sweep.Point) {
	for i := range points {
		if results[i].Status == "" {
			open = append(open, &points[i])
		}
	}
	return open
}

func sameTrace(a, b *sweep.Point) bool {
	return a.Invalid == b.Invalid && a.Software == b.Software && a.Config.Shape() == b.Config.Shape()
}

// A child is a process that simulates for Isolate, and can be started again when it dies.
type child struct {
	args       []string
	assignment assignment

	process *exec.Cmd
	replies *json.Decoder
	feeder  sync.WaitGroup
}

// start starts the child, and feeds it the points as fast as it takes them.
func (c *child) start(ctx context.Context, points []*sweep.Point) error {
	program, err := os.Executable()
	if runtime.GOOS == "linux" {
		program, err = "/proc/self/exe", nil // still this program after an upgrade on disk
	}
	process := exec.CommandContext(ctx, program, c.args...)
	process.Args[0] = os.Args[0]
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of reach of Ctrl-C
	stdin, inErr := process.StdinPipe()
	stdout, outErr := process.StdoutPipe()
	if err := errors.Join(err, inErr, outErr); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	c.process, c.replies = process, json.NewDecoder(stdout)
	c.feeder.Go(func() {
		requests := json.NewEncoder(stdin)
		for err := requests.Encode(c.assignment); err == nil && len(points) > 0; points = points[1:] {
			err = requests.Encode(points[0])
		}
	})
	if c.replies.Decode(new(reply)) != nil {
		return errors.New(c.stop())
	}
	return nil
}

// next returns the result of the next point, with no status if the child dies on it.
func (c *child) next() (result simcore.Result, traced bool) {
	var r reply
	for c.replies.Decode(&r) == nil {
		if r.Result != nil {
			return *r.Result, true
		}
		traced = true
	}
	return result, traced
}

// stop ends the child, if there is one, and says how it ended.
func (c *child) stop() string {
	process := c.process
	if c.process = nil; process == nil {
		return ""
	}
	_ = process.Process.Kill() // it may be dead already
	_ = process.Wait()         // the state says it all
	c.feeder.Wait()
	return process.ProcessState.String()
}

// Serve is the child's side of Isolate. It returns when either stream breaks, as when the parent dies.
func (p *Pool) Serve(in io.Reader, out io.Writer) error {
	requests, replies := json.NewDecoder(in), json.NewEncoder(out)
	var a assignment
	if err := requests.Decode(&a); err != nil {
		return err
	}
	if a.ModelVersion != simcore.ModelVersion {
		return fmt.Errorf("asked for model version %s, but this is %s", a.ModelVersion, simcore.ModelVersion)
	}
	w, err := workload.FromBundle(a.Bundle)
	if err != nil {
		return err
	}
	w.CacheIn(a.TraceDir)

	ctx, orphaned := context.WithCancel(context.Background())
	points := make(chan sweep.Point, 1)
	go func() {
		defer close(points)
		defer orphaned()
		for point := (sweep.Point{}); requests.Decode(&point) == nil; point = (sweep.Point{}) {
			points <- point
		}
	}()
	if err := replies.Encode(reply{}); err != nil {
		return err
	}
	var memo simcore.Memo
	for point := range points {
		result := simulate(ctx, w, &point, func(tr *trace.Trace) (simcore.Result, error) {
			if err := replies.Encode(reply{}); err != nil {
				return simcore.Result{}, err
			}
			return p.replay(ctx, w, &memo, &point.Config, tr)
		})
		if err := replies.Encode(reply{&result}); err != nil {
			return err
		}
	}
	return nil
}
