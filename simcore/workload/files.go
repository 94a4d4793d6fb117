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

// maxCopiedBytes bounds the temporary copy of a workload's trace files.
const maxCopiedBytes = 1 << 30

// files holds all that a workload reads. Every file goes through get while the workload loads,
// and so into its hash and its bundle. Whatever happens to a path later, the workload sees the
// bytes that were hashed or an error.
type files struct {
	root  manifestFile
	dir   string           // where further files are found; "" if byKey has them all
	byKey map[string]*file // by the path in the manifest
	used  []string         // what identifies each file of the variant being read, in order
	ptxas string           // the path of Triton's, once that has compiled a kernel

	copies      *os.File // a temporary file with no name, which holds the files not kept in memory
	copiedBytes int64
	loadedBytes int64 // of the files that get has put in memory
}

type manifestFile struct {
	Path string `json:"path"`
	Name string `json:"name"` // for a manifest that gives none
	Text string `json:"text"`
}

type file struct {
	Path   string `json:"path"` // for messages
	Digest string `json:"sha256"`

	data []byte                        // if it is held in memory
	open func() (io.ReadCloser, error) // gives the content in either case
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// get returns the file known by key, and makes it with create if it is new.
func (f *files) get(key string, create func(path string) (*file, error)) (*file, error) {
	if f.byKey[key] == nil {
		if f.isStored() {
			return nil, input.Errorf("the workload holds no file %q", key)
		}
		created, err := create(input.Resolve(f.dir, key))
		if err != nil {
			return nil, err
		}
		f.byKey[key] = created
		f.loadedBytes += int64(len(created.data))
	}
	f.used = append(f.used, f.byKey[key].Digest)
	return f.byKey[key], nil
}

// isStored reports whether the files come from a bundle or a built-in, and not from the user's disk.
func (f *files) isStored() bool { return f.dir == "" }

func memoryFile(path string, data []byte) *file {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return &file{Path: path, Digest: digest(data), data: data, open: open}
}

// textFile reads a file whose encoding and line ends do not matter.
func textFile(path string) (*file, error) {
	data, err := input.ReadFile(path)
	return memoryFile(path, data), err
}

// binaryFile reads a file as it is, unless admit refuses its size.
func binaryFile(path string, admit func(size int64) error) (*file, error) {
	size, err := regularFileSize(path)
	if err == nil {
		err = admit(size)
	}
	var data []byte
	if err == nil {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, input.FileError(path, err)
	}
	return memoryFile(path, data), nil
}

func regularFileSize(path string) (int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		return 0, errors.New("not a regular file")
	}
	return info.Size(), nil
}

// largeFile hashes a file that may not fit in memory, and copies it in the same pass. A file for
// which there is no room is read from its path again, and stream then notices any change.
func (f *files) largeFile(path string) (*file, error) {
	size, err := regularFileSize(path)
	if err != nil {
		return nil, input.FileError(path, err)
	}
	large := &file{Path: path, open: func() (io.ReadCloser, error) { return os.Open(path) }}
	if f.copiedBytes+size <= maxCopiedBytes && f.copyAside(large) == nil {
		return large, nil
	}
	large.Digest, err = large.read(func(io.Reader) error { return nil })
	return large, err
}

// copyAside appends a file to f.copies, sets its digest, and makes it read from there.
func (f *files) copyAside(large *file) (err error) {
	if f.copies == nil {
		if f.copies, err = os.CreateTemp("", "smfarm-"); err != nil {
			return err
		}
		_ = os.Remove(f.copies.Name()) // its space is freed when the workload is
	}
	copies, start, size := f.copies, f.copiedBytes, int64(0)
	large.Digest, err = large.read(func(r io.Reader) (err error) {
		size, err = io.Copy(io.NewOffsetWriter(copies, start), r)
		return err
	})
	if err != nil {
		return errors.Join(err, copies.Truncate(start))
	}
	f.copiedBytes += size
	large.open = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(copies, start, size)), nil }
	return nil
}

// read hands the content to use, and returns the digest of all of it.
func (f *file) read(use func(io.Reader) error) (string, error) {
	r, err := f.open()
	if err != nil {
		return "", input.FileError(f.Path, err)
	}
	defer r.Close()
	hash := sha256.New()
	if err := use(io.TeeReader(r, hash)); err != nil {
		return "", err
	}
	_, err = io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// stream hands the content to use, and fails if it was not what was hashed.
func (f *file) stream(use func(io.Reader) error) error {
	found, err := f.read(use)
	if err == nil && found != f.Digest {
		return errors.New(f.Path + " changed after the workload was loaded; run the command again")
	}
	return err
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
		var buffer bytes.Buffer
		if err := f.copyTo(&buffer); err != nil {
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
	return slices.Compact(paths)
}

// held returns the bytes kept in memory.
func (f *files) held() (bytes int64) {
	for _, known := range f.byKey {
		bytes += int64(len(known.data))
	}
	return bytes
}
