// Package host builds and runs the host side of a CUDA program, with a stand-in for the CUDA
// runtime that hands every call to this process.
//
// The two talk over a socket pair and share memory through an anonymous file. Neither has a name
// or a port, so no other process can connect.
package host

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/record/internal/fatbin"
)

// Program is an executable file that can be recorded.
type Program struct {
	// Release is the major version of the CUDA runtime that it was linked against.
	Release int
	// Imports holds the CUDA functions that it, or a library of its own, may call.
	Imports []Function

	path      string
	runtime   string   // such as libcudart.so.12
	libraries []string // NVIDIA's, the runtime among them

	hasOwnRuntime, hasPTX bool
}

// Function is a function of one of NVIDIA's libraries.
type Function struct {
	// Name is as source code spells it, without the suffixes that headers add.
	Name string
	// Library is "" for the runtime, and otherwise a name for users, such as cuBLAS.
	Library string
	// PerThread says that stream 0 stands for the calling thread's own stream.
	PerThread bool

	symbol, version string
}

// closedLibrary is one that holds only machine code, or that talks to the GPU by itself.
type closedLibrary struct{ prefix, name string }

// Driver is the [Function.Library] of the driver API.
const Driver = "the driver API"

var closedLibraries = []closedLibrary{
	{"cublas", "cuBLAS"}, {"cudnn", "cuDNN"}, {"cufft", "cuFFT"}, {"curand", "cuRAND"}, {"cusparse", "cuSPARSE"},
	{"cusolver", "cuSOLVER"}, {"cutensor", "cuTENSOR"}, {"nccl", "NCCL"}, {"npp", "NPP"}, {"nvjpeg", "nvJPEG"},
}

var (
	runtimeFile  = regexp.MustCompile(`^libcudart\.so\.(\d+)[\d.]*$`)
	libraryFile  = regexp.MustCompile(`^lib(\w+)\.so[\d.]*$`)
	runtimeCall  = regexp.MustCompile(`^(__)?cuda[A-Z]`)
	driverCall   = regexp.MustCompile(`^cu[A-Z]`)
	plainSymbol  = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)
	symbolSuffix = regexp.MustCompile(`(_v\d)?(_ptsz|_ptds)?$`)
	loadedFile   = regexp.MustCompile(`(?m)^\s*(\S+) => (/.*) \(0x`)
)

// libraryName returns what users call one of NVIDIA's libraries, and whether the file is one.
func libraryName(file string) (name string, isNVIDIA bool) {
	stem := libraryFile.FindStringSubmatch(file)
	switch {
	case stem == nil:
		return "", false
	case stem[1] == "cudart":
		return "", true
	case stem[1] == "cuda":
		return Driver, true
	}
	return closedLibraryOf(stem[1])
}

func closedLibraryOf(name string) (string, bool) {
	for _, l := range closedLibraries {
		if strings.HasPrefix(name, l.prefix) {
			return l.name, true
		}
	}
	return "", false
}

// Open finds a program as a shell would, and says why it cannot be recorded if its files show that.
// Messages call it name.
func Open(ctx context.Context, command, name string) (*Program, error) {
	path, err := exec.LookPath(command)
	if errors.Is(err, exec.ErrNotFound) && !strings.Contains(name, "/") {
		return nil, input.Errorf("there is no program %s on PATH; write ./%[1]s for one in this folder", name)
	} else if err != nil {
		return nil, input.FileError(name, cmp.Or(errors.Unwrap(err), err))
	}
	p := &Program{}
	if p.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if err := p.inspect(p.path); err != nil {
		return nil, input.Pos{File: name}.Errorf("this is no Linux executable; give the CUDA program itself, not a script that starts it (%w)", err)
	}
	// ldd fails on a static program, which has no libraries.
	loaded, _ := exec.CommandContext(ctx, "ldd", p.path).Output()
	for _, match := range loadedFile.FindAllStringSubmatch(string(loaded), -1) {
		if _, isNVIDIA := libraryName(match[1]); !isNVIDIA {
			if err := p.inspect(match[2]); err != nil {
				return nil, input.FileError(match[2], err)
			}
		}
	}
	p.addEntryPoints()
	return p, cmp.Or(ctx.Err(), input.Pos{File: name}.Wrap(p.check()))
}

// inspect adds what one ELF file needs and holds.
func (p *Program) inspect(path string) error {
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	needed, err := file.ImportedLibraries()
	if err != nil {
		return err
	}
	for _, library := range needed {
		if _, isNVIDIA := libraryName(library); isNVIDIA && !slices.Contains(p.libraries, library) {
			p.libraries = append(p.libraries, library)
		}
		if match := runtimeFile.FindStringSubmatch(library); match != nil {
			p.runtime = library
			p.Release, _ = strconv.Atoi(match[1]) // a number too large is refused like any unknown release
		}
	}
	symbols, err := file.ImportedSymbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	for _, s := range symbols {
		p.addImport(s)
	}
	registers := slices.ContainsFunc(symbols, func(s elf.ImportedSymbol) bool { return s.Name == "__cudaRegisterFatBinary" })
	return p.inspectKernels(file.Section(".nv_fatbin"), registers)
}

func (p *Program) addImport(s elf.ImportedSymbol) {
	library, isNVIDIA := libraryName(s.Library)
	switch {
	case s.Library != "":
	case runtimeCall.MatchString(s.Name):
		isNVIDIA = slices.ContainsFunc(p.libraries, runtimeFile.MatchString)
	case driverCall.MatchString(s.Name):
		library, isNVIDIA = Driver, slices.Contains(p.libraries, "libcuda.so.1")
	default: // without a version, a symbol does not name its library
		library, isNVIDIA = closedLibraryOf(s.Name)
		isNVIDIA = isNVIDIA && slices.ContainsFunc(p.libraries, func(file string) bool { name, _ := libraryName(file); return name == library })
	}
	known := slices.ContainsFunc(p.Imports, func(f Function) bool { return f.symbol == s.Name })
	if !isNVIDIA || known || !plainSymbol.MatchString(s.Name) || s.Version != "" && !plainSymbol.MatchString(s.Version) {
		return
	}
	suffix := symbolSuffix.FindStringSubmatch(s.Name)
	p.Imports = append(p.Imports, Function{
		Name: strings.TrimSuffix(s.Name, suffix[0]), Library: library, PerThread: suffix[2] != "", symbol: s.Name, version: s.Version,
	})
}

// entryPoints are the functions of the driver that a program can get through the runtime.
var entryPoints = []string{"cuInit", "cuDriverGetVersion", "cuGetErrorName", "cuGetErrorString", "cuTensorMapEncodeTiled", "cuTensorMapReplaceAddress"}

// addEntryPoints counts those among the imports of a program that may ask for them.
func (p *Program) addEntryPoints() {
	for _, name := range entryPoints {
		if (p.Calls("cudaGetDriverEntryPoint") || p.Calls("cudaGetDriverEntryPointByVersion")) && !p.Calls(name) {
			p.Imports = append(p.Imports, Function{Name: name, Library: Driver, symbol: name})
		}
	}
}

// inspectKernels notes the kinds of code in a file's fat binaries. A file that does not import
// the function that registers them has a runtime of its own, which cannot be replaced.
func (p *Program) inspectKernels(section *elf.Section, registers bool) error {
	if section == nil {
		return nil
	}
	if !registers {
		p.hasOwnRuntime = true
		return nil
	}
	data, err := section.Data()
	if err != nil {
		return err
	}
	images, err := fatbin.Images(data)
	p.hasPTX = p.hasPTX || slices.ContainsFunc(images, func(image fatbin.Image) bool { return image.Kind == fatbin.PTX })
	return err
}

// Calls reports whether the program imports a function.
func (p *Program) Calls(name string) bool {
	return slices.ContainsFunc(p.Imports, func(f Function) bool { return f.Name == name })
}

// ErrNoPTX says that kernels cannot be executed, and what to do.
var ErrNoPTX = errors.New("it holds only machine code (SASS), and recording needs PTX; " +
	"build it with -arch=sm_80, or add -gencode arch=compute_80,code=compute_80, and without -rdc or -dc, whose linker drops the PTX")

func (p *Program) check() error {
	switch {
	case p.hasOwnRuntime && !p.Calls("__cudaRegisterFatBinary"):
		return errors.New("the CUDA runtime is linked statically, as nvcc does by default, so its calls cannot be recorded; " +
			"link it again with nvcc -cudart shared (in CMake, CUDA_RUNTIME_LIBRARY Shared), or give smfarm record the sources")
	case p.runtime == "" && slices.Contains(p.libraries, "libcuda.so.1"):
		return errors.New("it uses only the driver API (libcuda), which cannot be recorded; describe its PTX in a manifest (smfarm inspect)")
	case p.runtime == "":
		return errors.New("it does not use the shared CUDA runtime (libcudart); give the CUDA program itself, linked with nvcc -cudart shared")
	case p.Release != 12 && p.Release != 13:
		return errors.New("it was linked against " + p.runtime + "; build it with CUDA 12 or 13")
	case p.Calls("__cudaRegisterFunction") && !p.hasPTX:
		return ErrNoPTX
	}
	return nil
}
