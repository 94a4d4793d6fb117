package cuda

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/smfarm/smfarm/internal/input"
)

// Toolkit is NVIDIA's assembler and disassembler. Neither needs a GPU.
type Toolkit struct {
	// Version is that of ptxas, such as 12.6.85. It decides the machine code.
	Version string

	ptxas, nvdisasm string
	archs           []int // that ptxas assembles for
}

// FindToolkit looks for ptxas and nvdisasm beside SMFARM_NVCC, and then on PATH.
func FindToolkit() (*Toolkit, error) { return ToolkitBeside(os.Getenv("SMFARM_NVCC")) }

// ToolkitBeside is [FindToolkit] for a given nvcc, which may be "".
func ToolkitBeside(nvcc string) (*Toolkit, error) {
	paths := [2]string{findTool("ptxas", nvcc), findTool("nvdisasm", nvcc)}
	if i := slices.Index(paths[:], ""); i >= 0 {
		return nil, input.Errorf("%s is neither beside SMFARM_NVCC nor on PATH; install the CUDA toolkit's ptxas and nvdisasm, which need no GPU",
			[]string{"ptxas", "nvdisasm"}[i])
	}
	open, _ := toolkits.LoadOrStore(paths, sync.OnceValues(func() (*Toolkit, error) { return openToolkit(paths[0], paths[1]) }))
	return open.(func() (*Toolkit, error))()
}

// toolkits holds, by the paths of its tools, the function that asks a toolkit once for its version.
var toolkits sync.Map

// findTool returns the absolute path of a program, or "".
func findTool(name, nvcc string) string {
	var candidates []string
	if nvcc, err := exec.LookPath(nvcc); err == nil {
		candidates = append(candidates, filepath.Dir(nvcc)+string(filepath.Separator)+name)
		if target, err := filepath.EvalSymlinks(nvcc); err == nil {
			candidates = append(candidates, filepath.Dir(target)+string(filepath.Separator)+name)
		}
	}
	for _, candidate := range append(candidates, name) {
		if path, err := exec.LookPath(candidate); err == nil {
			if path, err = filepath.Abs(path); err == nil {
				return path
			}
		}
	}
	return ""
}

var (
	toolVersion = regexp.MustCompile(`\bV(\d+\.\d+\.\d+)`)
	allowedArch = regexp.MustCompile(`'sm_(\d+)'`)
)

func openToolkit(ptxas, nvdisasm string) (*Toolkit, error) {
	const patience = time.Minute
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	banner, errBanner := runTool(ctx, "", ptxas, "--version")
	help, errHelp := runTool(ctx, "", ptxas, "--help")
	if errBanner != nil || errHelp != nil {
		return nil, input.Errorf("%s does not run: %w", ptxas, errors.Join(errBanner, errHelp))
	}
	version := toolVersion.FindSubmatch(banner)
	if version == nil {
		return nil, input.Errorf("%s --version gives no version of CUDA", ptxas)
	}
	t := &Toolkit{Version: string(version[1]), ptxas: ptxas, nvdisasm: nvdisasm}
	for _, match := range allowedArch.FindAllSubmatch(help, -1) {
		arch, _ := strconv.Atoi(string(match[1]))
		t.archs = append(t.archs, arch)
	}
	return t, nil
}

// RefusedError is a tool's own account of why it rejects its input. Trying again would not help.
type RefusedError struct{ Tool, Message string }

func (e *RefusedError) Error() string { return fmt.Sprintf("%s says: %.1000s", e.Tool, e.Message) }

// runTool returns what a tool writes to its standard output.
func runTool(ctx context.Context, dir, tool string, args ...string) ([]byte, error) {
	var output, messages bytes.Buffer
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &output, &messages, time.Second
	err := cmd.Run()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return nil, &RefusedError{filepath.Base(tool), firstError(messages.String())}
	}
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", tool, err)
	}
	return output.Bytes(), nil
}

// firstError picks the cause from a tool's messages, among which are warnings and a last line that only gives up.
func firstError(messages string) string {
	for line := range strings.Lines(messages) {
		if strings.Contains(line, "error") || strings.Contains(line, "fatal") {
			messages = line
			break
		}
	}
	return strings.Join(strings.Fields(messages), " ")
}

// runOnFile runs a tool in a directory of its own that holds one file, so that no argument is the
// user's text. It returns the file that the tool makes, or with no such name its standard output.
func runOnFile(ctx context.Context, tool string, args []string, name string, content []byte, made string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "smfarm-cuda-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
		return nil, err
	}
	output, err := runTool(ctx, dir, tool, append(args, name)...)
	if err != nil || made == "" {
		return output, err
	}
	return os.ReadFile(filepath.Join(dir, made))
}
