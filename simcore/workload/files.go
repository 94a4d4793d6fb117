package workload

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
)

// files holds all that a workload reads, so that it can be hashed and bundled.
type files struct {
	root  manifestFile
	dir   string           // where further files are found; "" if byKey has them all
	byKey map[string]*file // by the path in the manifest
	used  []string         // the digests of the files that one variant reads, in order
}

type manifestFile struct {
	Path string `json:"path"`
	Name string `json:"name"` // for a manifest that gives none
	Text string `json:"text"`
}

type file struct {
	Path   string `json:"path"` // for messages
	Digest string `json:"sha256"`

	size int64
	data []byte                        // if it is held in memory
	open func() (io.ReadCloser, error) // gives the content in either case
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func memoryFile(path string, data []byte) *file {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return &file{Path: path, Digest: digest(data), size: int64(len(data)), data: data, open: open}
}

// get returns the file known by key, and makes it with create if it is new.
func (f *files) get(key string, create func(path string) (*file, error)) (*file, error) {
	if f.byKey[key] == nil {
		if f.dir == "" {
			return nil, input.Errorf("the workload holds no file %q", key)
		}
		created, err := create(input.Resolve(f.dir, key))
		if err != nil {
			return nil, err
		}
		f.byKey[key] = created
	}
	f.used = append(f.used, f.byKey[key].Digest)
	return f.byKey[key], nil
}

// textFile reads a file whose encoding and line ends do not matter.
func textFile(path string) (*file, error) {
	data, err := input.ReadFile(path)
	return memoryFile(path, data), err
}

// streamedFile hashes a file without holding it, unless admit refuses its size.
func streamedFile(path string, admit func(size int64) error) (*file, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("not a regular file")
	}
	if err == nil {
		err = admit(info.Size())
	}
	if err != nil {
		return nil, input.FileError(path, err)
	}
	f := &file{Path: path, size: info.Size(), open: func() (io.ReadCloser, error) { return os.Open(path) }}
	hash := sha256.New()
	err = f.copyTo(hash)
	f.Digest = hex.EncodeToString(hash.Sum(nil))
	return f, err
}

func (f *file) stream(use func(io.Reader) error) error {
	r, err := f.open()
	if err != nil {
		return input.FileError(f.Path, err)
	}
	return errors.Join(use(r), r.Close())
}

func (f *file) copyTo(w io.Writer) error {
	return f.stream(func(r io.Reader) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// content returns the whole file and keeps it. It is for use while a workload loads.
func (f *file) content() ([]byte, error) {
	if f.data == nil {
		buffer := bytes.NewBuffer(make([]byte, 0, f.size+bytes.MinRead))
		if err := f.copyTo(buffer); err != nil {
			return nil, err
		}
		f.data = buffer.Bytes()
	}
	return f.data, nil
}

// paths returns the names under which messages and traces know the files.
func (f *files) paths() []string {
	paths := []string{f.root.Path}
	for _, known := range f.byKey {
		paths = append(paths, known.Path)
	}
	slices.Sort(paths)
	return paths
}

// held returns the bytes kept in memory.
func (f *files) held() (bytes int64) {
	for _, known := range f.byKey {
		bytes += int64(len(known.data))
	}
	return bytes
}
