package workload

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

const compileTimeout = 5 * time.Minute

// cudaSource holds a manifest's keys for compiling CUDA.
type cudaSource struct {
	File     input.At[string] `yaml:"cuda"`
	Defines  defines          `yaml:"defines"`
	Includes []string         `yaml:"includes"`
	Compiler string           `yaml:"compiler"`
	Arch     string           `yaml:"arch"`
	Debug    bool             `yaml:"debug"`
	FastMath bool             `yaml:"fast_math"`
}

// defines is written {NAME: VALUE} or [NAME=VALUE]. A name alone is defined as 1.
type defines []cuda.Define

// UnmarshalNode implements input.Unmarshaler.
func (d *defines) UnmarshalNode(n input.Node) error {
	var errs []error
	for _, e := range n.Entries {
		define := cuda.Define{Name: e.Key, Value: "1"}
		errs = append(errs, e.Value.Decode(&define.Value))
		*d = append(*d, define)
	}
	var list []string
	if n.Kind != input.Map {
		errs = append(errs, n.Decode(&list))
	}
	for _, item := range list {
		d.add(item)
	}
	return input.Join(errs...)
}

// add takes NAME or NAME=VALUE.
func (d *defines) add(text string) {
	name, value, hasValue := strings.Cut(text, "=")
	if !hasValue {
		value = "1"
	}
	*d = append(*d, cuda.Define{Name: name, Value: value})
}

// compile returns the module of the manifest's CUDA file. The PTX is kept as one of the workload's
// files, under a key made of all the options, so a bundle is never compiled again. Stored bundles
// hold such keys: their form must not change.
func (m *manifest) compile(f *files) (*ptx.Module, error) {
	c := &m.CUDA
	key := fmt.Sprintf("%q %q %q %q %q %t %t", c.File.Value, c.Defines, c.Includes, c.Compiler, c.Arch, c.Debug, c.FastMath)
	module, err := m.loadModule(key, f, func(string) (*file, error) { return c.compile(f.dir) })
	if err != nil {
		return nil, c.File.Wrap(err)
	}
	f.used[len(f.used)-1] = compiledDigest(f.byKey[key].data)
	return module, nil
}

func (c *cudaSource) compile(dir string) (*file, error) {
	compiler, err := cuda.Find(c.Compiler)
	if err != nil {
		return nil, err
	}
	options := cuda.Options{Arch: c.Arch, Defines: c.Defines, Debug: c.Debug, FastMath: c.FastMath}
	for _, include := range c.Includes {
		options.Includes = append(options.Includes, input.Resolve(dir, include))
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), compileTimeout,
		input.Errorf("compiling passes the limit of %v; compile the file yourself and give it as ptx", compileTimeout))
	defer cancel()
	path := input.Resolve(dir, c.File.Value)
	text, err := cuda.Compile(ctx, compiler, path, options)
	return memoryFile(path+".ptx", text), err
}
