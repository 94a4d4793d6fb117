package workload

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
)

const (
	bundleIndexName = "index.json"
	maxBundleBytes  = 900 << 20 // Postgres takes values up to 1 GB
)

// bundleIndex describes a bundle: a zip archive whose other members are named by their digests.
type bundleIndex struct {
	Manifest  manifestFile     `json:"manifest"`
	Files     map[string]*file `json:"files"`
	Software  Software         `json:"software"`
	Assembler assembler        `json:"assembler,omitzero"`
}

func (index *bundleIndex) members() []*file {
	return slices.AppendSeq(slices.Collect(maps.Values(index.Files)), maps.Values(index.Assembler.Listings))
}

// Bundle packs the workload with all its files and its compiled CUDA and Triton and its machine code, so
// that [FromBundle] needs no file system, compiler or toolkit.
func (w *Workload) Bundle() ([]byte, error) {
	w, err := w.Prepared(slices.Values([]Software{w.software}))
	if err == nil {
		w, err = w.withEveryListing(context.Background())
	}
	if err != nil {
		return nil, err
	}
	index := bundleIndex{w.files.root, w.files.byKey, w.software, w.assembler}
	text, err := json.Marshal(index)
	if err != nil {
		return nil, err
	}
	members := map[string]*file{bundleIndexName: memoryFile(bundleIndexName, text)}
	for _, f := range index.members() {
		members[f.Digest] = f
	}
	var packed boundedBuffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, err := archive.Create(name)
		if err == nil {
			err = members[name].copyTo(member)
		}
		if err != nil {
			return nil, fmt.Errorf("workload %s: %w", w.name, err)
		}
	}
	err = archive.Close()
	return packed.data, err
}

type boundedBuffer struct{ data []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxBundleBytes {
		return 0, input.Errorf("its files, compressed, pass the limit of %d MiB that a campaign stores; split it, or compress traces with xz", maxBundleBytes>>20)
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// FromBundle returns the workload that [Workload.Bundle] packed. It keeps data.
func FromBundle(data []byte) (*Workload, error) {
	index, err := unpack(data)
	if err != nil {
		return nil, fmt.Errorf("read a workload bundle: %w", err)
	}
	w, err := load(&files{root: index.Manifest, byKey: index.Files}, index.Assembler)
	if err != nil {
		return nil, err
	}
	return w.With(index.Software)
}

func unpack(data []byte) (index bundleIndex, err error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return index, err
	}
	text, err := fs.ReadFile(archive, bundleIndexName)
	if err != nil {
		return index, err
	}
	if err := json.Unmarshal(text, &index); err != nil {
		return index, err
	}
	// The hash of a workload comes from the bytes that it has, whatever the index says of them.
	for _, f := range index.members() {
		member := f.Digest
		f.open = func() (io.ReadCloser, error) { return archive.Open(member) }
		if f.Digest, err = f.read(func(io.Reader) error { return nil }); err != nil {
			return index, err
		}
	}
	return index, nil
}
