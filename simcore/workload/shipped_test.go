package workload

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
)

// builtinPTX returns the PTX files that the built-ins launch, by the path of their listings.
func builtinPTX(t *testing.T) map[string]*file {
	t.Helper()
	byListing := map[string]*file{}
	for _, name := range Builtins() {
		w, err := loadBuiltin(name)
		if err != nil {
			t.Fatal(err)
		}
		for variant := range w.variants {
			changed, err := w.With(Software{Variant: variant})
			if err != nil {
				t.Fatal(err)
			}
			for _, q := range changed.requests(0, 0) {
				stem, _, _ := strings.Cut(filepath.Base(q.ptx.Path), ".")
				byListing[filepath.Join("listings", stem+shippedSuffix(q.ptx))] = q.ptx
			}
		}
	}
	return byListing
}

func shippingToolkit(t *testing.T) *cuda.Toolkit {
	t.Helper()
	toolkit, err := cuda.ToolkitBeside(testenv.Tool(t, "nvcc12"))
	if err != nil {
		t.Fatal(err)
	}
	if toolkit.Version != shippedAssembler.Version {
		testenv.Missing(t, "SMFARM_NVCC12 has ptxas %s, and the listings come from %s", toolkit.Version, shippedAssembler.Version)
	}
	return toolkit
}

// With SMFARM_UPDATE=1 it makes the files that are missing, and removes those of PTX that has changed.
func TestShippedListings(t *testing.T) {
	wanted, update := builtinPTX(t), os.Getenv("SMFARM_UPDATE") != ""
	present, err := filepath.Glob("listings/*.zst")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range present {
		if wanted[path] == nil && (!update || os.Remove(path) != nil) {
			t.Errorf("%s belongs to no built-in; SMFARM_UPDATE=1 removes it", path)
		}
	}
	for path, ptx := range wanted {
		switch {
		case slices.Contains(present, path):
		case update:
			writeListings(t, path, ptx)
		default:
			t.Errorf("%s is missing; SMFARM_UPDATE=1 makes it", path)
		}
	}
}

func writeListings(t *testing.T, path string, ptx *file) {
	t.Helper()
	var all []byte
	for _, arch := range cuda.Archs {
		text, err := assemble(t.Context(), shippingToolkit(t), request{ptx, cuda.Target{Arch: arch}})
		if err != nil {
			t.Fatal(err)
		}
		all = fmt.Appendf(all, "%s%d\n%s", archHeading, arch, text)
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err == nil {
		err = os.WriteFile(path, encoder.EncodeAll(all, nil), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestToolkitMakesWhatIsShipped(t *testing.T) {
	toolkit := shippingToolkit(t)
	w, err := loadBuiltin("reduce")
	if err != nil {
		t.Fatal(err)
	}
	q := w.requests(86, 0)["reduce.ptx"]
	want, err := assemble(t.Context(), toolkit, request{q.ptx, cuda.Target{Arch: q.Arch}})
	if err != nil {
		t.Fatal(err)
	}
	packed, err := shippedListing(q)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := packed.text(); !bytes.Equal(got, want) {
		t.Errorf("the shipped listing differs (%v):\n%s", err, got)
	}
}
