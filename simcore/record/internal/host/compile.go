package host

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
)

// Build says how to make a program from its sources.
type Build struct {
	Sources     []string
	Includes    []string // directories
	Defines     []string // NAME or NAME=VALUE
	Libraries   []string
	LibraryDirs []string
	Arch        string   // such as sm_80
	Flags       []string // for nvcc, as they are
	// MayNeedHopper has sources that are written for Hopper be compiled for it, in place of Arch.
	MayNeedHopper bool
}

var (
	sourceExtensions = []string{".cu", ".cpp", ".cc", ".cxx", ".c"}
	objectExtensions = []string{".o", ".a", ".so"}

	// nvcc hands its arguments on through a shell, which leaves plain text alone.
	plainText = regexp.MustCompile(`^[\w./][\w./+-]*$`)
	macro     = regexp.MustCompile(`^([A-Za-z_]\w*(?:\([\w, ]*\))?)(?:=(.*[^\\\r\n])?)?$`)
	archName  = regexp.MustCompile(`^(?:sm_|compute_)?(\d{2,3}[af]?)$`)
)

// TempDir makes a private folder, at a path that a shell and LD_PRELOAD take as it is.
func TempDir() (string, error) {
	parent := os.TempDir()
	if !filepath.IsAbs(parent) || !isPlain(parent) {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, "smfarm-record-")
}

func isPlain(path string) bool {
	absolute, _ := filepath.Abs(path) // after a failure it is empty, which is not plain
	resolved, _ := filepath.EvalSymlinks(absolute)
	return plainText.MatchString(path) && plainText.MatchString(absolute) && plainText.MatchString(resolved)
}

const hopperArch = "sm_90a"

// hopperName matches what only Hopper has, in a source or in what the compiler says when it is missing.
var hopperName = regexp.MustCompile(`wgmma|CUtensorMap|cp[._]async[._]bulk|__cluster_dims__|this_cluster|arch::Sm90|SM90_|requires .*sm_90`)

// Compile builds the program in dir, against the shared runtime, and returns its path.
func (b Build) Compile(ctx context.Context, dir string) (string, error) {
	// Libraries such as CUTLASS compile for any chip, but leave their Hopper kernels empty.
	if !b.MayNeedHopper || !slices.ContainsFunc(b.Sources, namesHopper) {
		path, err := b.compile(ctx, dir)
		if !b.MayNeedHopper || err == nil || !hopperName.MatchString(err.Error()) {
			return path, err
		}
	}
	b.Arch, b.Libraries = hopperArch, append(slices.Clip(b.Libraries), "cuda") // the driver makes tensor maps
	again, err := os.MkdirTemp(dir, "")
	if err != nil {
		return "", err
	}
	return b.compile(ctx, again)
}

func namesHopper(source string) bool {
	if filepath.Ext(source) != ".cu" {
		return false
	}
	text, _ := os.ReadFile(source) // compiling reports a file that cannot be read
	return hopperName.Match(text)
}

func (b Build) compile(ctx context.Context, dir string) (string, error) {
	args, err := b.arguments(dir)
	if err != nil {
		return "", err
	}
	nvcc, err := cuda.Find("nvcc")
	if err != nil {
		return "", input.Errorf("building a CUDA program needs nvcc, on PATH or in SMFARM_NVCC; " +
			"or build it elsewhere with nvcc -cudart shared, and give it after --")
	}
	path := filepath.Join(dir, "program")
	output, err := tool(ctx, dir, nvcc, append(args, "-o", path)...).CombinedOutput()
	if err == nil || ctx.Err() != nil {
		return path, ctx.Err()
	}
	advice := ""
	if i := slices.IndexFunc(closedLibraries, func(l closedLibrary) bool { return bytes.Contains(output, []byte(l.prefix)) }); i >= 0 {
		advice = "\n" + ClosedAdvice(closedLibraries[i].name)
	}
	return "", input.Errorf("nvcc could not build the program (%w):\n%.4000s%s", err, bytes.TrimSpace(output), advice)
}

// ClosedAdvice says why a library's work cannot be recorded, and what to do.
func ClosedAdvice(library string) string {
	return library + " is a closed library, whose kernels cannot be recorded; use kernels that come as source, such as your own, CUTLASS's or CUB's"
}

func (b Build) arguments(dir string) ([]string, error) {
	arch := archName.FindStringSubmatch(strings.ToLower(b.Arch))
	if arch == nil {
		return nil, input.Errorf("arch %q is not of the form sm_80", b.Arch)
	}
	macros := filepath.Join(dir, "macros.h")
	args := []string{"-cudart", "shared", "-arch=sm_" + arch[1], "-lineinfo", "-O2", "-w", "-Xcompiler", "-include," + macros}
	errs := []error{b.writeMacros(macros)}
	aliases := 0
	add := func(path string, isSource bool, formats ...string) {
		aliases++
		plain, err := plainPath(path, filepath.Join(dir, strconv.Itoa(aliases)), isSource)
		for _, format := range formats {
			args = append(args, strings.ReplaceAll(format, "PATH", plain))
		}
		errs = append(errs, err)
	}
	for _, include := range b.Includes {
		if exists(include) { // compilers pass over a missing one
			add(include, false, "-IPATH")
		}
	}
	for _, source := range b.Sources {
		extension := filepath.Ext(source)
		if !slices.Contains(sourceExtensions, extension) && !slices.Contains(objectExtensions, extension) {
			return nil, input.Pos{File: source}.Errorf("a source ends in %s; a program that is already built, and any arguments, go after --",
				strings.Join(sourceExtensions, ", "))
		}
		add(source, slices.Contains(sourceExtensions, extension), "PATH")
	}
	for _, path := range b.LibraryDirs {
		if absolute, err := filepath.Abs(path); err == nil && exists(absolute) {
			add(absolute, false, "-LPATH", "-Xlinker=-rpath,PATH")
		}
	}
	for _, library := range b.Libraries {
		if !plainText.MatchString(library) {
			return nil, input.Errorf("%q is not the name of a library", library)
		}
		args = append(args, "-l"+library)
	}
	return slices.Concat(args, []string{"-lpthread"}, b.Flags), input.Join(errs...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (b Build) writeMacros(path string) error {
	var header bytes.Buffer
	for _, define := range b.Defines {
		match := macro.FindStringSubmatch(define)
		if match == nil || strings.Contains(define, "\r") {
			return input.Errorf("cannot define %q: a macro is NAME or NAME=VALUE, on one line", define)
		}
		if !strings.Contains(define, "=") {
			match[2] = "1"
		}
		fmt.Fprintf(&header, "#define %s %s\n", match[1], match[2])
	}
	return os.WriteFile(path, header.Bytes(), 0o600)
}

// plainPath returns a path that nvcc can be given for a user's file or folder: its own if that
// is plain text, or else one made from alias.
func plainPath(path, alias string, isSource bool) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", input.FileError(path, err)
	}
	if isPlain(path) {
		return path, nil
	}
	absolute, err := filepath.Abs(path)
	switch {
	case err != nil:
		return "", err
	case !isSource:
		alias += cmp.Or(plainText.FindString(filepath.Ext(path)), ".dir")
		return alias, os.Symlink(absolute, alias)
	case strings.ContainsAny(absolute, "\"\r\n"):
		return "", input.Errorf("cannot compile %q: its path holds a quote or a line break", absolute)
	}
	// Through a link, the file would not find the headers beside it.
	wrapper := filepath.Join(alias, PlainName(path)+filepath.Ext(path))
	return wrapper, errors.Join(os.Mkdir(alias, 0o700), os.WriteFile(wrapper, []byte(`#include "`+absolute+"\"\n"), 0o600))
}

var notPlain = regexp.MustCompile(`^\W+|[^\w-]+`)

// PlainName returns a file's name without its extension, in characters that need no quoting.
func PlainName(path string) string {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return cmp.Or(notPlain.ReplaceAllString(stem, "_"), "program")
}
