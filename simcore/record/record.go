// Package record turns an unchanged CUDA program into a workload, with no GPU. The program's host
// code runs natively, and its kernels on the PTX executor. docs/record.md says what it may call.
package record

import (
	"cmp"
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/record/internal/cudart"
	"github.com/smfarm/smfarm/simcore/record/internal/host"
	"github.com/smfarm/smfarm/simcore/record/internal/recording"
)

// DefaultArch is the chip that sources are compiled for, unless they need Hopper. Its code runs on the most designs.
const DefaultArch = "sm_80"

// Options says what to record.
type Options struct {
	// Dir receives the workload. It must not exist, or be empty.
	Dir string

	// Sources, if there are any, are built with nvcc, and Command holds the program's arguments.
	// Otherwise Command starts with a program that was linked against the shared CUDA runtime.
	Sources, Command []string
	// Includes, Defines, Libraries and LibraryDirs are nvcc's -I, -D, -l and -L.
	Includes, Defines, Libraries, LibraryDirs []string
	NVCCFlags                                 []string
	Arch                                      string

	// Preset is the device that the program sees.
	Preset preset.Preset

	// Kernels, if not empty, chooses kernels by name or pattern.
	Kernels []string
	// Launches, if not empty, chooses among their launches: "5", "5-20" or "5-".
	Launches string
	// Stop ends the program at its first launch after the chosen ones.
	Stop bool

	// Stdin, Stdout and Stderr are the program's. Progress and warnings go to Stderr too.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Result is what a recording came to.
type Result struct {
	// Status is the program's exit status, or 128 plus the number of the signal that it died of.
	// It is set even with an error. It is 0 if smfarm ended the program.
	Status int
	// Manifest is the path of the workload, and Kernels lists what it launches.
	Manifest string
	Kernels  []Kernel
	// Launches counts the program's, recorded or not.
	Launches int
}

// Kernel sums a kernel's recorded launches.
type Kernel struct {
	Name             string
	Launches         int
	WarpInstructions int64
}

// Run builds the program if need be, runs it and writes its workload. With an error it leaves no
// workload. A program that ends by itself gets one, whatever its exit status.
func Run(ctx context.Context, o Options) (result Result, err error) {
	selection, err := o.selection()
	if err = cmp.Or(o.validate(), err); err != nil {
		return result, err
	}
	out, err := newOutput(o.Dir)
	if err != nil {
		return result, err
	}
	defer out.discard()
	scratch, err := host.TempDir()
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	log := newLog(o.Stderr)
	program, command, err := o.prepare(ctx, scratch, log)
	if err != nil {
		return result, err
	}
	run := programRun{Options: o, log: log, program: program, command: command, scratch: scratch, staging: out.staging, selection: selection}
	if result, err = run.record(ctx); err != nil {
		return result, err
	}
	result.Manifest = filepath.Join(o.Dir, recording.ManifestName)
	return result, out.commit()
}

func (o *Options) validate() error {
	buildFlags := len(o.Includes) + len(o.Defines) + len(o.Libraries) + len(o.LibraryDirs) + len(o.NVCCFlags) + len(o.Arch)
	switch {
	case runtime.GOOS != "linux":
		return input.Errorf("CUDA programs are recorded on Linux; the workload then runs anywhere")
	case len(o.Sources) == 0 && len(o.Command) == 0:
		return input.Errorf("give the program's sources, or after -- a program that is already built")
	case o.Dir == "":
		return input.Errorf("give the folder for the workload with -o")
	case len(o.Sources) == 0 && buildFlags > 0:
		return input.Errorf("-I, -D, -l, -L, --arch and --nvcc go with sources, and %s is already built", o.Command[0])
	}
	return nil
}

func (o *Options) selection() (cudart.Selection, error) {
	s := cudart.Selection{Kernels: o.Kernels, First: 1, Last: math.MaxInt, Stop: o.Stop}
	var errFirst, errLast error
	if first, last, isRange := strings.Cut(strings.ReplaceAll(o.Launches, " ", ""), "-"); o.Launches != "" {
		if s.First, errFirst = strconv.Atoi(first); !isRange {
			s.Last = s.First
		} else if last != "" {
			s.Last, errLast = strconv.Atoi(last)
		}
	}
	switch {
	case errFirst != nil || errLast != nil || s.First < 1 || s.Last < s.First:
		return s, input.Errorf("--launches %q is not a range such as 5, 5-20 or 5-; the first launch is 1", o.Launches)
	case s.Stop && s.Last == math.MaxInt:
		return s, input.Errorf("--stop needs a last launch, as in --launches 1-20")
	}
	return s, nil
}

// prepare returns the program, and its command line.
func (o *Options) prepare(ctx context.Context, scratch string, log *log) (*host.Program, []string, error) {
	var path string
	command := o.Command
	if len(o.Sources) == 0 {
		path = command[0]
	} else {
		build := host.Build{
			Sources: o.Sources, Includes: o.Includes, Defines: o.Defines, Libraries: o.Libraries, LibraryDirs: o.LibraryDirs,
			Arch: cmp.Or(o.Arch, DefaultArch), Flags: o.NVCCFlags, MayNeedHopper: o.Arch == "",
		}
		stop := log.whileWaiting("compiling " + strings.Join(o.Sources, " "))
		var err error
		path, err = build.Compile(ctx, scratch)
		if stop(); err != nil {
			return nil, nil, err
		}
		command = append([]string{strings.TrimSuffix(o.Sources[0], filepath.Ext(o.Sources[0]))}, command...)
	}
	program, err := host.Open(ctx, path, command[0])
	if err != nil {
		return nil, nil, err
	}
	if lacking := cudart.Lacking(program.Imports); lacking != nil {
		log.warn("the recording will fail if the program calls any of these, which it imports:\n  " + strings.Join(lacking, "\n  "))
	}
	return program, command, nil
}
