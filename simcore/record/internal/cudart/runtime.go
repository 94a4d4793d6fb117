// Package cudart is the CUDA runtime, as a recorded program sees it: one device, whose kernels run
// on the PTX executor.
//
// Every call does its work before it returns. That is one of the orders that a GPU may choose, so
// a correct program gets its true results. Streams and events only keep track of which launches
// could have overlapped.
package cudart

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/record/internal/host"
	"github.com/smfarm/smfarm/simcore/record/internal/recording"
)

// callsAfterFault is how many calls a program gets to notice that a kernel failed. One that checks
// nothing could wait forever for a result.
const callsAfterFault = 1000

// ErrStopped is what [Runtime.Serve] returns when it ends early because of [Selection.Stop].
var ErrStopped = errors.New("the last chosen launch has run")

// Options says what device a program sees, and what is recorded.
type Options struct {
	Name       string // of the device
	Capability int    // 80 for compute capability 8.0
	Config     simcore.Config
	Selection  Selection
	// Dir is the empty folder for the recording, and Program names its PTX files if nothing else does.
	Dir, Program string
	// Warn receives what the user should hear of at once.
	Warn func(message string)
	// Progress is called often, with the launch under way and the warp instructions executed so far.
	Progress func(launch int, kernel string, instructions int64)
}

// Runtime serves one run of a program.
type Runtime struct {
	Options
	program *host.Program
	process *host.Process
	device  *ptx.Device

	memory
	code
	timeline
	images
	selector
	settings

	outcomes     map[string]*outcome
	running      *execution
	instructions int64

	output     []byte // of kernels, until the host synchronises
	lastErrors map[uint64]status
	errorTexts map[string]uint64

	fault      error  // of a kernel
	sticky     status // that the fault gives calls
	faultIsDue bool   // the host has synchronised with the kernel that failed
	fatal      error  // why the program must not go on
}

// New returns the runtime of a process that has just started.
func New(program *host.Program, process *host.Process, o Options) (*Runtime, error) {
	r := &Runtime{
		Options: o, program: program, process: process, device: ptx.NewDevice(),
		memory: newMemory(), code: newCode(), timeline: newTimeline(), images: newImages(), settings: newSettings(),
		outcomes: map[string]*outcome{}, lastErrors: map[uint64]status{}, errorTexts: map[string]uint64{},
	}
	var err error
	r.recorder, err = recording.New(o.Dir, r)
	return r, err
}

// call is a call of a function, with its context.
type call struct {
	host.Call
	host.Function
	ctx context.Context
}

// int returns a 32-bit argument.
func (c *call) int(i int) int { return int(int32(c.Args[i])) }

// size returns a size_t argument. One too large for any memory becomes tooLarge, which cannot overflow.
func (c *call) size(i int) int { return toSize(c.Args[i]) }

func toSize(word uint64) int { return int(min(word, tooLarge)) }

// Serve answers calls until the program ends, or until it must not go on.
func (r *Runtime) Serve(ctx context.Context) error {
	c := &call{ctx: ctx}
	for sinceFault := 0; r.process.Next(&c.Call); {
		if c.Call.Function >= uint64(len(r.program.Imports)) {
			return errors.New("the program has written to the file descriptor of the stand-in for the CUDA runtime")
		}
		c.Function = r.program.Imports[c.Call.Function]
		result := r.dispatch(c)
		switch {
		case r.process.Err() != nil || ctx.Err() != nil: // so the call may have read nonsense
			return r.fault
		case r.fatal != nil:
			return r.fatal
		case r.recorder.Err() != nil:
			return fmt.Errorf("write the recording: %w", r.recorder.Err())
		case sinceFault == callsAfterFault:
			return r.fault
		case r.fault != nil:
			sinceFault++
		}
		r.process.Return(result)
	}
	return r.fault
}

// Recorder returns what has been recorded.
func (r *Runtime) Recorder() *recording.Recorder { return r.recorder }

// UnreadOutput returns what kernels printed after the program last synchronised.
func (r *Runtime) UnreadOutput() []byte { return r.output }

func (r *Runtime) dispatch(c *call) uint64 {
	if query := queries[c.Name]; query != nil {
		return query(r, c)
	}
	function := functions[c.Name]
	if function == nil {
		r.fatal = lackingError(c.Function)
		return 0
	}
	result := r.sticky
	if !r.faultIsDue {
		result = function(r, c)
	}
	if result != success {
		r.lastErrors[c.Thread] = result
	}
	return uint64(result)
}

// refuse ends the recording at something that a GPU would do and this runtime cannot.
func (r *Runtime) refuse(c *call, why string) status {
	return r.abort(fmt.Errorf("%s: %s", c.Name, why))
}

// abort ends the recording.
func (r *Runtime) abort(err error) status {
	r.fatal = err
	return notSupported
}

// load reads a C struct from the program's memory.
func (r *Runtime) load(address uint64, into any) {
	data := make([]byte, binary.Size(into))
	r.process.Read(host.Piece{Address: address, Data: data})
	_, _ = binary.Decode(data, binary.LittleEndian, into) // it has the right size
}

// store writes a result of a fixed size into the program's memory.
func (r *Runtime) store(address uint64, value any) status {
	data, err := binary.Append(nil, binary.LittleEndian, value)
	if err != nil || address == 0 {
		return invalidValue
	}
	r.process.Write(address, data)
	return success
}
