package workload

import (
	"bytes"
	"context"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

// linkCubin returns the module of a step's cubin. The workload keeps the listing in its place.
func (m *manifest) linkCubin(s *step, f *files) (*ptx.Module, error) {
	switch {
	case s.PTX.IsSet():
		return nil, input.Errorf("a step has ptx or cubin, not both")
	case m.Code.Value == chooseLowered:
		return nil, input.Errorf("a cubin is machine code, and cannot be lowered; leave out code, or give the PTX")
	}
	m.hasCubin = true
	return m.loadWith(s.Cubin.Value, f, disassembledFile, parseListing)
}

func parseListing(f *file) (*ptx.Module, error) {
	text, err := f.content()
	if err != nil {
		return nil, err
	}
	l, err := listing.Parse(f.Path, text)
	if err != nil {
		return nil, err
	}
	return sass.Load(l, f.Path), nil
}

// disassembledFile returns the listing of a cubin. The file may be that listing already.
func disassembledFile(path string) (*file, error) {
	f, err := binaryFile(path, func(size int64) error {
		if size > maxListingBytes {
			return input.Errorf("it passes the limit of %d MiB for machine code", maxListingBytes>>20)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(f.data, []byte("\x7fELF")) {
		return memoryFile(path, input.Text(f.data)), nil
	}
	toolkit, err := cuda.FindToolkit()
	if err != nil {
		return nil, input.Errorf("%w; or give as cubin what nvdisasm -hex prints of it", err)
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), compileTimeout, input.Errorf("disassembling passes the limit of %v", compileTimeout))
	defer cancel()
	text, err := toolkit.Disassemble(ctx, f.data)
	return memoryFile(path, text), input.Pos{File: path}.Wrap(err)
}
