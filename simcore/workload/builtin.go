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

// languageModel starts the names of the built-ins that have real sizes. They share one source.
const languageModel = "llm"

// ShortBuiltins returns those of [Builtins] that are simulated in full within milliseconds.
func ShortBuiltins() []string {
	return slices.DeleteFunc(Builtins(), func(name string) bool { return strings.HasPrefix(name, languageModel) })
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
	source := name + ".ptx"
	if strings.HasPrefix(name, languageModel) {
		source = languageModel + ".ptx"
	}
	kernel, err := fs.ReadFile(BuiltinFiles(), source)
	if err != nil {
		return nil, err
	}
	return load(&files{
		root:  manifestFile{Path: name + ".yaml", Name: name, Text: string(text)},
		byKey: map[string]*file{source: memoryFile(source, kernel)},
	})
}
