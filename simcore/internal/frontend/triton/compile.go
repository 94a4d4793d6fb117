// Package triton turns Triton kernels into PTX, and says how Triton's launcher would pass their arguments.
//
// A Python file is compiled by the user's own Triton, through its launcher, so that arguments are
// specialised exactly as on a GPU. A folder of Triton's cache needs no Python.
package triton

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/smfarm/smfarm/internal/input"
)

//go:embed compile.py
var script string

const (
	// PythonVariable names the Python that has Triton, if that is not python3.
	PythonVariable = "SMFARM_TRITON_PYTHON"
	defaultArch    = "sm_90"
	newestArch     = 90
	mostProcesses  = 8 // each takes some hundred MiB
	launchTimeout  = 5 * time.Minute
)

// Source is a Python file. Only the modules that it imports are read from the disk.
type Source struct {
	Path string `json:"path"`
	Text string `json:"text"`
	Arch int    `json:"arch"`
}

// Launch is a call of a kernel.
type Launch struct {
	Kernel    string  `json:"kernel"` // "" for the file's only one
	Arguments []Value `json:"arguments"`
	// Constants are passed by name, to a kernel that has such a parameter after its Arguments.
	Constants map[string]Value `json:"constants"`
	Options   map[string]int   `json:"options"` // such as num_warps
}

// result is the script's answer for one launch.
type result struct {
	Folder, Source, Assembler, Refusal string
	Line                               int
	Parameters                         []Parameter
	Constants                          []string
}

// passError matches the cause that one of Triton's passes prints, and leaves out of its exception.
var passError = regexp.MustCompile(`(?i)\berror: (.*)`)

var archName = regexp.MustCompile(`^(?:sm_?|compute_)?(\d{2,3})a?$`)

// ParseArch reads an architecture such as sm_80. The empty name stands for Hopper.
func ParseArch(name string) (int, error) {
	match := archName.FindStringSubmatch(strings.ToLower(cmp.Or(name, defaultArch)))
	if match == nil {
		return 0, input.Errorf("arch %q is not of the form sm_80", name)
	}
	arch, _ := strconv.Atoi(match[1]) // they are digits
	if arch > newestArch {
		return 0, input.Errorf("arch %s is Blackwell's or later, whose tcgen05 and tensor memory are not supported; the newest is sm_%d", name, newestArch)
	}
	return arch, nil
}

// Compile returns a kernel for each launch. One that Triton will not compile has a Refusal.
func Compile(ctx context.Context, source Source, launches []Launch) ([]*Kernel, error) {
	python, err := exec.LookPath(cmp.Or(os.Getenv(PythonVariable), "python3"))
	if err == nil {
		python, err = filepath.Abs(python)
	}
	if err != nil {
		return nil, lacksTriton(err.Error())
	}
	c := compiler{python: python, source: source}
	if c.source.Path, err = filepath.Abs(source.Path); err != nil {
		return nil, err
	}
	kernels := make([]*Kernel, len(launches))
	group, ctx := errgroup.WithContext(ctx)
	share := (len(launches)-1)/min(runtime.GOMAXPROCS(0), mostProcesses) + 1
	for first := 0; first < len(launches); first += share {
		group.Go(func() error {
			for done, end := first, min(first+share, len(launches)); done < end; {
				more, err := c.run(ctx, launches[done:end])
				if err != nil {
					return err
				}
				done += copy(kernels[done:end], more)
			}
			return nil
		})
	}
	return kernels, group.Wait()
}

func lacksTriton(why string) error {
	return input.Errorf("compiling Triton needs a Python that has it, as python3 or in %s; or give a folder of Triton's cache as triton (%s)", PythonVariable, why)
}

type compiler struct {
	python string
	source Source
}

// run compiles at least the first of the launches in one process. A launch that ends the process,
// as a failed assertion in Triton's passes does, is refused.
func (c *compiler) run(ctx context.Context, launches []Launch) (kernels []*Kernel, err error) {
	dir, err := os.MkdirTemp("", "smfarm-triton-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	output, err := c.execute(ctx, dir, launches)
	if err != nil {
		return nil, err
	}
	results, err := os.ReadFile(filepath.Join(dir, "results.jsonl"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, lacksTriton(c.python + ": " + lastLines(output, 1))
	} else if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(results) {
		var r result
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, fmt.Errorf("read what Triton compiled: %w", err)
		}
		var messages []byte
		messages, output, _ = bytes.Cut(output, []byte("\f"))
		if cause := passError.FindSubmatch(messages); cause != nil && r.Refusal != "" {
			r.Refusal += ": " + string(cause[1])
		}
		k := &Kernel{Refusal: fmt.Sprintf("%.2000s", r.Refusal), Line: r.Line}
		if r.Refusal == "" {
			if k, err = readKernel(filepath.Join(dir, r.Folder, "kernel")); err != nil {
				return nil, err
			}
			k.Source, k.Assembler, k.Parameters, k.Constants = r.Source, r.Assembler, r.Parameters, r.Constants
		}
		kernels = append(kernels, k)
	}
	if len(kernels) < len(launches) {
		kernels = append(kernels, &Kernel{Refusal: "Triton crashed:\n" + lastLines(output, 5)})
	}
	return kernels, nil
}

// execute runs the script, and returns what it printed.
func (c *compiler) execute(ctx context.Context, dir string, launches []Launch) ([]byte, error) {
	request, err := json.Marshal(struct {
		Source
		Launches []Launch `json:"launches"`
	}{c.source, launches})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, launchTimeout*time.Duration(len(launches)),
		input.Errorf("compiling passes the limit of %v for each kernel; give a folder of Triton's cache instead", launchTimeout))
	defer cancel()
	path := filepath.Join(dir, "compile.py")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, c.python, "-B", path, dir)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(request), time.Second
	// An environment that is not activated has its ptxas beside its Python.
	cmd.Env = slices.Concat(os.Environ(), []string{
		"PATH=" + filepath.Dir(c.python) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TRITON_INTERPRET=0", "TRITON_STORE_BINARY_ONLY=0",
	})
	output, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil && !endedItself(err) {
		return nil, fmt.Errorf("run %s: %w", c.python, err)
	}
	return output, nil
}

// endedItself reports whether a process failed, as opposed to being killed, as for lack of memory.
func endedItself(err error) bool {
	exit, ended := errors.AsType[*exec.ExitError](err)
	if !ended {
		return false
	}
	status, known := exit.Sys().(syscall.WaitStatus)
	return known && status.Signal() != syscall.SIGKILL
}

func lastLines(output []byte, n int) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return fmt.Sprintf("%.2000s", strings.Join(lines[max(len(lines)-n, 0):], "\n"))
}
