package input

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes bounds the files that ReadFile holds in memory.
const maxFileBytes = 256 << 20

// ReadFile returns the [Text] of a user's file. A file that cannot be read is
// an [Error], which suggests a neighbour with a similar name.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, FileError(path, err)
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return nil, FileError(path, err)
	}
	if len(data) > maxFileBytes {
		return nil, Pos{File: path}.Errorf("the file passes the limit of %d MiB for text; split it", maxFileBytes>>20)
	}
	return Text(data), nil
}

// FileError turns the failure to open or read a user's file into an [Error].
func FileError(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(filepath.Dir(path)) // the hint is optional
		var alike []string
		for _, e := range entries {
			if !e.IsDir() && strings.EqualFold(filepath.Ext(e.Name()), filepath.Ext(path)) {
				alike = append(alike, e.Name())
			}
		}
		if len(alike) > 0 {
			return Pos{File: path}.Errorf("%w; did you mean %q?", err, Nearest(filepath.Base(path), alike))
		}
	}
	return Pos{File: path}.Wrap(err)
}

// Resolve returns where a path written in a file of the directory dir points.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Text returns data as UTF-8 with "\n" line ends. A byte-order mark is dropped, and may
// announce UTF-16. Bytes that are not text become U+FFFD.
func Text(data []byte) []byte {
	data, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // these decoders replace, and never fail
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}
