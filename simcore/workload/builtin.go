package workload

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Each built-in is a manifest, its CUDA source, and the PTX that nvcc 12 made of that.
//
//go:embed builtin
var builtinFiles embed.FS

// Builtins returns the names of the built-in workloads, sorted.
func Builtins() []string {
	names, _ := fs.Glob(builtinFiles, "builtin/*.yaml") // the pattern is well formed
	for i, path := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(path, "builtin/"), ".yaml")
	}
	return names
}

// families start the names of the built-ins that have real sizes. Each family has one source.
var families = []string{"llm", "hopper"}

// sourceOf returns the name, without its extension, of a built-in's CUDA and PTX files.
func sourceOf(name string) string {
	if family, _, _ := strings.Cut(name, "_"); slices.Contains(families, family) {
		return family
	}
	return name
}

// ShortBuiltins returns those of [Builtins] that are simulated in full within milliseconds.
func ShortBuiltins() []string {
	return slices.DeleteFunc(Builtins(), func(name string) bool { return sourceOf(name) != name })
}

// BuiltinFiles holds NAME.yaml for each built-in workload, and the PTX and CUDA source of its kernels.
func BuiltinFiles() fs.FS {
	dir, _ := fs.Sub(builtinFiles, "builtin") // the name is valid
	return dir
}

// mainFile returns the file that stands for a directory given as a workload.
func mainFile(dir string) string {
	const manifest, kernelList = "workload.yaml", "kernelslist.g"
	if _, err := os.Stat(filepath.Join(dir, kernelList)); err != nil {
		if _, err := os.Stat(filepath.Join(dir, manifest)); err == nil {
			return manifest
		}
	}
	return kernelList
}

func loadBuiltin(name string) (*Workload, error) {
	text, err := fs.ReadFile(BuiltinFiles(), name+".yaml")
	if err != nil {
		return nil, err
	}
	source := sourceOf(name) + ".ptx"
	kernel, err := fs.ReadFile(BuiltinFiles(), source)
	if err != nil {
		return nil, err
	}
	return load(&files{
		root:  manifestFile{Path: name + ".yaml", Name: name, Text: string(text)},
		byKey: map[string]*file{source: memoryFile(source, kernel)},
	}, shippedAssembler)
}
