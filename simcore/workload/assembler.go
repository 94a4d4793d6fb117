package workload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/progress"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
)

// An assembler is where a workload gets the listings of its PTX: from one version of the CUDA
// toolkit, on this machine or on the one that made its bundle. The zero value has none.
type assembler struct {
	Version string `json:"version,omitempty"` // of ptxas
	Absent  string `json:"absent,omitempty"`  // why there is no version
	// Shipped says that the listings are those of the built-ins. They have no cap on registers.
	Shipped bool `json:"shipped,omitempty"`
	// Fixed says that a campaign has chosen the code for all its designs, so that none may fall back.
	Fixed bool `json:"fixed,omitempty"`
	// Listings holds, by the key of the request, what was assembled beforehand. Each is a packedListing.
	Listings map[string]*file `json:"listings,omitempty"`

	toolkit *cuda.Toolkit // nil in a workload from a bundle
}

func localAssembler() assembler {
	toolkit, err := cuda.FindToolkit()
	if err != nil {
		return assembler{Absent: err.Error()}
	}
	return assembler{Version: toolkit.Version, toolkit: toolkit}
}

// identity is all of the assembler that can change a result, or "" if there is none.
func (a *assembler) identity() string {
	if a.Shipped {
		return "shipped " + a.Version
	}
	return a.Version
}

// A request asks for the listing of some kernels of a PTX file.
type request struct {
	ptx *file
	cuda.Target
}

// key names a request in bundles, so its form must not change.
func (q request) key() string {
	return fmt.Sprintf("%s sm_%d %d %.16s", q.ptx.Digest, q.Arch, q.MaxRegisters, digest([]byte(strings.Join(q.Entries, ","))))
}

// A packedListing is a compressed listing. If the assembler refused the PTX it holds refusalPrefix
// and the reason instead, so that a worker with no toolkit comes to the same result.
type packedListing struct{ data []byte }

const (
	refusalPrefix   = "// refused: "
	maxListingBytes = 1 << 30
)

// The options are valid, so there are no errors.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		return encoder
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxListingBytes))
		return decoder
	})
)

func pack(text []byte) *packedListing { return &packedListing{packer().EncodeAll(text, nil)} }

func (p *packedListing) Bytes() int64                   { return int64(len(p.data)) }
func (p *packedListing) MarshalBinary() ([]byte, error) { return p.data, nil }

func (p *packedListing) UnmarshalBinary(data []byte) error {
	p.data = data
	text, err := unpacker().DecodeAll(data, nil)
	if err == nil && len(text) == 0 {
		return errors.New("the listing is empty")
	}
	return err
}

// text returns the listing, or the refusal as an input error.
func (p *packedListing) text() ([]byte, error) {
	text, err := unpacker().DecodeAll(p.data, nil)
	if reason, refused := bytes.CutPrefix(text, []byte(refusalPrefix)); refused {
		return nil, input.Errorf("%s", bytes.TrimSpace(reason))
	}
	return text, err
}

// listing answers a request. It runs the toolkit only for what neither the workload nor a cache holds.
func (a *assembler) listing(ctx context.Context, q request, disk diskCache) (*packedListing, error) {
	if held := a.Listings[q.key()]; held != nil {
		var packed bytes.Buffer
		err := held.copyTo(&packed)
		return &packedListing{packed.Bytes()}, err
	}
	if a.Shipped {
		return shippedListing(q)
	}
	toolkit := a.toolkit
	if toolkit == nil {
		toolkit = localAssembler().toolkit
	}
	switch {
	case a.Version == "" && a.Absent != "":
		return nil, input.Errorf("%s", a.Absent)
	case a.Version == "":
		return nil, input.Errorf("the workload was stored without machine code")
	case toolkit == nil || toolkit.Version != a.Version:
		return nil, input.Errorf("the workload was stored without machine code for these settings, and making that needs ptxas %s", a.Version)
	}
	name := a.Version + " " + q.key()
	return cachedAs(ctx, cacheKey{product: listingProduct, name: name}, disk, func() string { return name }, func() (*packedListing, error) {
		text, err := assemble(ctx, toolkit, q)
		if err != nil {
			return nil, err
		}
		return pack(text), nil
	})
}

// assemble runs the toolkit, and returns what a packedListing holds.
func assemble(ctx context.Context, toolkit *cuda.Toolkit, q request) ([]byte, error) {
	defer progress.Start(ctx, "assembling", q.ptx.Path).End()
	ctx, cancel := context.WithTimeoutCause(ctx, compileTimeout, input.Errorf("assembling passes the limit of %v", compileTimeout))
	defer cancel()
	cubin, _, err := toolkit.Assemble(ctx, q.ptx.data, q.Target)
	var text []byte
	if err == nil {
		text, err = toolkit.Disassemble(ctx, cubin)
	}
	if refusal, ok := errors.AsType[*cuda.RefusedError](err); ok {
		return []byte(refusalPrefix + refusal.Error() + "\n"), nil
	}
	return text, err
}
