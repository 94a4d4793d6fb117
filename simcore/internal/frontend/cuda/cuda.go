// Package cuda compiles CUDA source to PTX with nvcc or clang. Clang needs no CUDA toolkit:
// the headers in include/ stand in for it.
package cuda

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/smfarm/smfarm/internal/input"
)

//go:embed include
var headers embed.FS

// emptyHeaders are toolkit headers whose useful part cuda_runtime.h already has, or that only host code uses.
var emptyHeaders = strings.Fields(`cuda.h cuda_runtime_api.h device_launch_parameters.h device_functions.h vector_types.h
	driver_types.h cuda_profiler_api.h nvToolsExt.h nvml.h nvrtc.h nccl.h
	cublas.h cublas_v2.h cublasLt.h cudnn.h cufft.h curand.h cusolverDn.h cusparse.h`)

// Define is a preprocessor macro.
type Define struct{ Name, Value string }

// Options says how to compile. The zero value optimises for sm_80.
type Options struct {
	Arch     string
	Defines  []Define
	Includes []string // directories
	Debug    bool     // no optimisation, as nvcc -G
	FastMath bool
}

// Find returns the path of the compiler called name, or with no name that of nvcc or else clang.
func Find(name string) (string, error) {
	names := []string{"nvcc", "clang"}
	if name != "" {
		i, err := input.Choose("compiler", name, names)
		if err != nil {
			return "", err
		}
		names = names[i : i+1]
	}
	for _, name := range names {
		if path, err := exec.LookPath(cmp.Or(os.Getenv("SMFARM_"+strings.ToUpper(name)), name)); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", input.Errorf("compiling CUDA needs %s on PATH (clang needs no CUDA toolkit); or compile elsewhere and give the file as ptx",
		strings.Join(names, " or "))
}

// Compile returns the PTX of a CUDA file, with line information.
//
// nvcc hands its arguments on through a shell, so none of the user's text is an argument: macros
// and the file's path go into a generated source file, and directories are reached by links.
func Compile(ctx context.Context, compiler, file string, o Options) ([]byte, error) {
	path, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil {
		return nil, input.FileError(file, err)
	}
	dir, err := os.MkdirTemp("", "smfarm-cuda-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	isNVCC := strings.Contains(filepath.Base(compiler), "nvcc")
	args, err := o.prepare(dir, path, isNVCC)
	if err != nil {
		return nil, err
	}
	c := command{compiler, dir, append(args, "-std=c++17")}
	output, ok, err := c.run(ctx, "-o", "main.ptx", "main.cu")
	if err == nil && !ok && !isNVCC {
		output, ok, err = c.compileWithoutHostErrors(ctx)
	}
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, input.Errorf("%s could not compile %s:\n%.4000s", filepath.Base(compiler), file, output)
	}
	text, err := os.ReadFile(filepath.Join(dir, "main.ptx"))
	// Without the directories, the same source gives the same PTX wherever it lies.
	for _, prefix := range []string{dir, filepath.Dir(path)} {
		text = bytes.ReplaceAll(text, []byte(`"`+prefix+"/"), []byte(`"`))
		text = bytes.ReplaceAll(text, []byte(`"`+prefix+`" "`), []byte(`"`))
	}
	return text, err
}

// command is a compiler with its options, in a prepared directory.
type command struct {
	compiler, dir string
	options       []string
}

// run returns what the compiler printed, and whether it accepted the source.
func (c command) run(ctx context.Context, args ...string) (output []byte, ok bool, err error) {
	cmd := exec.CommandContext(ctx, c.compiler, slices.Concat(c.options, args)...)
	cmd.Dir, cmd.WaitDelay = c.dir, time.Second
	output, err = cmd.CombinedOutput()
	if ctx.Err() != nil {
		return nil, false, context.Cause(ctx)
	}
	if _, refused := errors.AsType[*exec.ExitError](err); err != nil && !refused {
		return nil, false, fmt.Errorf("run the CUDA compiler: %w", err)
	}
	return output, err == nil, nil
}

// compileWithoutHostErrors has clang compile what is left without the host code that it rejects; see [source].
func (c command) compileWithoutHostErrors(ctx context.Context) (output []byte, ok bool, err error) {
	const maxRounds = 12 // each follows the uses of a dropped declaration one step further
	if output, ok, err = c.run(ctx, "-E", "-o", preprocessedFile, "main.cu"); !ok {
		return output, ok, err
	}
	path := filepath.Join(c.dir, preprocessedFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, false, err
	}
	compile := []string{"-ferror-limit=0", "-o", "main.ptx", preprocessedFile}
	for range maxRounds {
		if output, ok, err = c.run(ctx, append(compile, "-Xclang", "-fno-diagnostics-use-presumed-location")...); ok || err != nil {
			return output, ok, err
		}
		if !split(text).blankErrors(output) {
			break
		}
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return nil, false, err
		}
	}
	return c.run(ctx, compile...) // for errors at the user's own lines
}

var (
	macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, ]*\))?$`)
	archName  = regexp.MustCompile(`^(?:sm_|compute_)?(\d{2,3}a?)$`)
)

// prepare fills the directory that the compiler runs in, and returns the compiler's options.
func (o Options) prepare(dir, path string, nvcc bool) ([]string, error) {
	arch := archName.FindStringSubmatch(strings.ToLower(cmp.Or(o.Arch, "sm_80")))
	if arch == nil {
		return nil, input.Errorf("arch %q is not of the form sm_80", o.Arch)
	}
	if strings.ContainsAny(path, "\"\r\n") {
		return nil, input.Errorf("cannot compile %q: its path holds a quote or a line break", path)
	}
	var source bytes.Buffer
	if !nvcc {
		source.WriteString("#include <cuda_runtime.h>\n")
	}
	for _, d := range o.Defines {
		if !macroName.MatchString(d.Name) || strings.ContainsAny(d.Value, "\r\n") || strings.HasSuffix(d.Value, `\`) {
			return nil, input.Errorf("cannot define %q as %q: a macro has a C name and one line of text", d.Name, d.Value)
		}
		fmt.Fprintf(&source, "#define %s %s\n", d.Name, d.Value)
	}
	source.WriteString(`#include "` + path + "\"\n")
	errs := []error{os.WriteFile(filepath.Join(dir, "main.cu"), source.Bytes(), 0o600)}

	var args []string
	for i, include := range o.Includes {
		link := "user" + strconv.Itoa(i)
		if _, err := os.Stat(include); err != nil { // compilers pass over it, and may find another header of the same name
			return nil, input.FileError(include, err)
		}
		target, err := filepath.Abs(include)
		errs = append(errs, err, os.Symlink(target, filepath.Join(dir, link)))
		args = append(args, "-I"+link)
	}
	if nvcc {
		return append(args, o.nvccOptions(arch[1])...), errors.Join(errs...)
	}
	errs = append(errs, os.CopyFS(dir, headers))
	for _, name := range emptyHeaders {
		errs = append(errs, os.WriteFile(filepath.Join(dir, "include", name), nil, 0o600))
	}
	return append(args, o.clangOptions(arch[1])...), errors.Join(errs...)
}

func (o Options) nvccOptions(arch string) []string {
	args := []string{"-ptx", "-w", "-arch=compute_" + arch, "-lineinfo"}
	if o.Debug {
		args = append(args, "-G")
	}
	if o.FastMath {
		args = append(args, "--use_fast_math")
	}
	return args
}

func (o Options) clangOptions(arch string) []string {
	isa := "+ptx72" // with no toolkit to ask, clang would pick one too old for warp intrinsics
	if n, _ := strconv.Atoi(strings.TrimSuffix(arch, "a")); n > 86 {
		isa = "+ptx80"
	}
	args := []string{
		"-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_" + arch, "-nocudainc", "-nocudalib", "-S", "-w", "-O3",
		"-Xclang", "-target-feature", "-Xclang", isa, "-gline-tables-only", "-Iinclude",
	}
	if o.Debug {
		args = append(args, "-O0")
	}
	if o.FastMath {
		args = append(args, "-ffast-math")
	}
	return args
}
