// Package output writes the files that commands produce, and never over what a user gave them.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
)

// A Kind is the extensions that an output's format usually has.
type Kind []string

// The kinds of output.
var (
	Preset   = Kind{".yaml", ".yml"}
	Buffer   = Kind{".npy"}
	Timeline = Kind{".json"}
	Report   = Kind{".html"}
	Plot     = Kind{".svg", ".png", ".pdf"}
)

// sourceExtensions mark files that are someone's input even where this command does not know it,
// such as a header that the compiler read or the sweep file of a campaign.
var sourceExtensions = strings.Fields(`.yaml .yml .ptx .cu .cuh .h .hh .hpp .hxx .inc .inl .c .cc .cpp .cubin
	.npy .npz .csv .tsv .g .traceg .tracez .xz .zst`)

// Files keeps one command's outputs apart from its inputs and from each other.
// The zero value is ready for use.
type Files struct {
	inputs, outputs []string
}

// Protect notes files that the command reads.
func (f *Files) Protect(paths ...string) { f.inputs = append(f.inputs, paths...) }

// Reserve checks that a file may be written. Reserving all outputs first keeps a command from
// failing after long work, or with only some of them written. An empty path is no output.
func (f *Files) Reserve(path string, kind Kind) error {
	if path == "" {
		return nil
	}
	at, extension := input.Pos{File: path}, strings.ToLower(filepath.Ext(path))
	info, err := os.Stat(path)
	isSame := func(other string) bool {
		otherInfo, otherErr := os.Stat(other)
		return err == nil && otherErr == nil && os.SameFile(info, otherInfo)
	}
	absolute, _ := filepath.Abs(path) // it fails only with no working directory, and then so does writing
	switch {
	case err == nil && info.IsDir():
		return at.Errorf("this is a directory; name a file")
	case err == nil && !info.Mode().IsRegular():
		return nil // such as /dev/stdout
	case slices.ContainsFunc(f.inputs, isSame):
		return at.Errorf("this command reads the file, and will not write over it; name another place")
	case slices.Contains(f.outputs, absolute) || slices.ContainsFunc(f.outputs, isSame):
		return at.Errorf("two outputs would go to this file")
	case err == nil && info.Size() > 0 && slices.Contains(sourceExtensions, extension) && !slices.Contains(kind, extension):
		return at.Errorf("the file exists and is no earlier output of this kind (%s); name another", strings.Join(kind, ", "))
	}
	f.outputs = append(f.outputs, absolute)
	return nil
}

// Bytes returns the function for [Replace] that writes data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Replace gives a reserved file what write writes. If that fails, an earlier file stays whole.
// The mode is that of a new file, before the umask.
func Replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return writeTo(path, os.O_WRONLY, mode, write)
	}
	if err == nil {
		mode = old.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	partial := filepath.Join(filepath.Dir(path), fmt.Sprintf(".smfarm-%s.partial", rand.Text()))
	err = writeTo(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, write)
	if err == nil {
		return os.Rename(partial, path)
	}
	_ = os.Remove(partial) // it may never have been made
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Op == "open" && failure.Path == partial {
		return input.Pos{File: path}.Wrap(failure.Err)
	}
	return err
}

func writeTo(path string, flags int, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, flags, mode)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

var punctuation = regexp.MustCompile(`[^\pL\pN_-]+`)

// fileNames returns a plain file name for each of some names. They differ even where letter case
// does not count, and a name that is plain already is the first to be kept as it is.
func fileNames(names []string) []string {
	files, taken := make([]string, len(names)), map[string]bool{}
	for _, wantPlain := range []bool{true, false} {
		for i, name := range names {
			plain := punctuation.ReplaceAllString(name, "_")
			if (plain == name) != wantPlain {
				continue
			}
			files[i] = plain
			for n := 2; taken[strings.ToLower(files[i])]; n++ {
				files[i] = fmt.Sprintf("%s.%d", plain, n)
			}
			taken[strings.ToLower(files[i])] = true
		}
	}
	return files
}
