package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/record/internal/cudart"
	"github.com/smfarm/smfarm/simcore/record/internal/host"
)

// programRun is one run of a program, from its start to its finished recording.
type programRun struct {
	Options
	log              *log
	program          *host.Program
	command          []string
	scratch, staging string
	selection        cudart.Selection
}

func (p *programRun) record(ctx context.Context) (result Result, err error) {
	// Ending this context kills the program, and the program's end stops a kernel under way.
	running, end := context.WithCancel(ctx)
	defer end()
	process, err := p.program.Start(running, p.scratch, p.command, host.Streams{In: p.Stdin, Out: p.Stdout, Err: p.log.shared()}, end)
	if err != nil {
		return result, err
	}
	defer func() {
		end()
		process.Wait()
		err = errors.Join(err, process.Close())
	}()
	name := host.PlainName(p.command[0])
	device, capability := describeDevice(p.Preset)
	cuda, err := cudart.New(p.program, process, cudart.Options{
		Name: device, Capability: capability, Config: p.Preset.Config, Selection: p.selection,
		Dir: p.staging, Program: name, Warn: p.log.warn, Progress: p.log.progress,
	})
	if err != nil {
		return result, err
	}
	defer func() { _ = cuda.Recorder().Close() }()

	failure := cuda.Serve(running)
	endedByUs := running.Err() == nil && process.Err() == nil
	if endedByUs {
		process.Quit()
	}
	status, signal := process.Wait()
	if !endedByUs {
		result.Status = status
	}
	if unread := cuda.UnreadOutput(); len(unread) > 0 {
		_, err = p.Stdout.Write(unread)
	}
	result.Launches = cuda.Launches()
	for _, t := range cuda.Recorder().Totals() {
		result.Kernels = append(result.Kernels, Kernel{t.Kernel, t.Launches, t.Instructions})
	}
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case failure != nil && !errors.Is(failure, cudart.ErrStopped):
		return result, errors.Join(failure, errors.New("no workload was written"))
	case signal != 0 && !endedByUs:
		return result, fmt.Errorf("the program died of signal %d (%s); no workload was written", signal, signal)
	case result.Launches == 0:
		return result, fmt.Errorf("the program ended with status %d and launched no kernel; no workload was written", status)
	case result.Kernels == nil:
		return result, input.Errorf("nothing was recorded: of the program's %d launches, %d were of the chosen kernels and within its profiler calls, and the range starts at %d",
			result.Launches, cuda.Candidates(), p.selection.First)
	}
	command := strings.Join(append([]string{filepath.Base(p.command[0])}, p.command[1:]...), " ")
	return result, errors.Join(err, cuda.Recorder().Finish(name, fmt.Sprintf("%s, recorded on %s", command, p.Preset.Name)))
}

// describeDevice returns the name that a program sees, and the compute capability.
func describeDevice(p preset.Preset) (string, int) {
	name, _, _ := strings.Cut(cmp.Or(p.Description, p.Name), " (")
	return name, cmp.Or(p.Capability, 80)
}
