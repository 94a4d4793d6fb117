package workload

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"

	"github.com/smfarm/smfarm/internal/input"
)

// The listings of the built-ins make their results the same on every machine, whatever toolkit it
// has. A file holds those of one PTX file, each after its archHeading, compressed together with
// zstd. TestShippedListings makes the files that are missing.
//
//go:embed listings
var shippedFiles embed.FS

// shippedAssembler is the toolkit that made the files.
var shippedAssembler = assembler{Version: "12.6.85", Shipped: true}

const archHeading = "// for sm_"

// shippedSuffix ends the name of the file for some PTX, so that no edit of that goes unnoticed.
func shippedSuffix(ptx *file) string { return fmt.Sprintf(".%.8s.zst", ptx.Digest) }

func shippedListing(q request) (*packedListing, error) {
	missing := input.Errorf("smfarm ships no machine code of %s for sm_%d", q.ptx.Path, q.Arch)
	paths, _ := fs.Glob(shippedFiles, "listings/*"+shippedSuffix(q.ptx)) // the pattern is well formed
	if len(paths) == 0 {
		return nil, missing
	}
	packed, err := shippedFiles.ReadFile(paths[0])
	if err != nil {
		return nil, err
	}
	all, err := unpacker().DecodeAll(packed, nil)
	if err != nil {
		return nil, err
	}
	_, text, found := bytes.Cut(all, fmt.Appendf(nil, "%s%d\n", archHeading, q.Arch))
	if !found {
		return nil, missing
	}
	text, _, _ = bytes.Cut(text, []byte(archHeading))
	return pack(text), nil
}
