package workload

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/internal/frontend/triton"
)

// A compiled kernel is kept as two of the workload's files, so a bundle needs no Python. Stored
// bundles hold their keys, whose form must not change.
const (
	tritonKeyPrefix = "triton "
	tritonPTXSuffix = " ptx"
)

// compileTriton gives each call its kernel. Those that the files lack are compiled together.
func compileTriton(f *files, calls []*tritonCall) error {
	missing, queued := map[triton.Source][]*tritonCall{}, map[string]bool{}
	for _, c := range calls {
		if err := c.findSource(f); err != nil {
			return c.file.Wrap(err)
		}
		if f.byKey[c.key] == nil && !queued[c.key] && !f.isStored() {
			missing[c.source], queued[c.key] = append(missing[c.source], c), true
		}
	}
	for _, c := range calls {
		if batch := missing[c.source]; batch != nil {
			delete(missing, c.source)
			if err := addKernels(f, batch); err != nil {
				return c.file.Wrap(err)
			}
		}
		if err := c.loadKernel(f); err != nil {
			return err
		}
	}
	return nil
}

// findSource reads the call's Python file, and names its kernel by all that decides the code.
func (c *tritonCall) findSource(f *files) (err error) {
	if c.source.Arch, err = triton.ParseArch(c.arch.Value); err != nil {
		return c.arch.Wrap(err)
	}
	if !c.isPython() {
		if c.arch.IsSet() {
			return c.arch.Errorf("a kernel from Triton's cache is compiled already, so it takes no arch")
		}
		c.source.Path = input.Resolve(f.dir, c.file.Value)
		c.key = fmt.Sprintf("%s%q %q", tritonKeyPrefix, c.file.Value, c.launch.Kernel)
		return nil
	}
	python, err := f.get(c.file.Value, textFile)
	if err != nil {
		return err
	}
	launch, _ := json.Marshal(c.launch) // it has only text and integers
	c.source.Path, c.source.Text = python.Path, string(python.data)
	c.key = tritonKeyPrefix + digest(fmt.Appendf(launch, "%s %d", python.Digest, c.source.Arch))
	return nil
}

// addKernels compiles or reads the kernels of calls that have one source.
func addKernels(f *files, calls []*tritonCall) (err error) {
	source, kernels := calls[0].source, make([]*triton.Kernel, len(calls))
	if calls[0].isPython() {
		launches := make([]triton.Launch, len(calls))
		for i, c := range calls {
			launches[i] = c.launch
		}
		kernels, err = triton.Compile(context.Background(), source, launches)
	} else {
		for i := 0; i < len(calls) && err == nil; i++ {
			kernels[i], err = triton.ReadCache(source.Path, calls[i].launch.Kernel)
		}
	}
	if err != nil {
		return err
	}
	for i, k := range kernels {
		f.ptxas = cmp.Or(f.ptxas, k.Assembler)
		description, _ := json.Marshal(k) // it has only text and integers
		f.byKey[calls[i].key] = memoryFile(source.Path, description)
		f.byKey[calls[i].key+tritonPTXSuffix] = memoryFile(source.Path+".ptx", k.PTX)
	}
	return nil
}

func (c *tritonCall) loadKernel(f *files) error {
	if f.byKey[c.key] == nil {
		return fmt.Errorf("%s was not compiled for these vars and constants when the workload was bundled", c.file.Value)
	}
	description, err := f.get(c.key, nil)
	if err != nil {
		return err
	}
	return description.stream(func(r io.Reader) error { return json.NewDecoder(r).Decode(&c.kernel) })
}

// refusal returns why Triton did not compile the call, or nil.
func (c *tritonCall) refusal() error {
	switch k := c.kernel; {
	case k.Refusal == "":
		return nil
	case k.Line > 0:
		return input.Pos{File: c.source.Path, Line: k.Line}.Errorf("Triton says: %s", k.Refusal)
	default:
		return c.at("kernel").Errorf("Triton says: %s", k.Refusal)
	}
}

// preferredAssembler returns Triton's if the files have its kernels, since that makes the code that a GPU would run.
func (f *files) preferredAssembler() assembler {
	if f.ptxas != "" {
		if toolkit, err := cuda.ToolkitBeside(f.ptxas); err == nil {
			return assembler{Version: toolkit.Version, toolkit: toolkit}
		}
	}
	return localAssembler()
}

// tritonDigest identifies which kernels have been compiled, or is "" if none has.
func (f *files) tritonDigest() string {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(f.byKey)), func(key string) bool { return !strings.HasPrefix(key, tritonKeyPrefix) })
	if len(keys) == 0 {
		return ""
	}
	return digest(fmt.Appendf(nil, "%q", keys))
}
