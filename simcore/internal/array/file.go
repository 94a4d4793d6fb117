package array

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
)

// File is a user's data file.
type File struct {
	Path string
	Data []byte
	// Type is the type that the elements should have. A NumPy file needs none.
	Type Type
	// Raw says that the bytes are the elements, whatever the file's name and content.
	Raw bool
	// Admit may refuse the size, in bytes, to which a compressed file expands.
	Admit func(size int64) error
}

// Format is how a file stores its elements.
type Format string

// The formats. Any other is the extension of a format that is known and is not read.
const (
	Raw  Format = "raw" // little-endian elements and nothing else
	NPY  Format = "npy"
	NPZ  Format = "npz"
	Text Format = "text"
	Zstd Format = "zstd" // Raw, compressed
)

// otherFormats are extensions of files whose bytes are not elements.
var otherFormats = strings.Fields(`.json .yaml .yml .xml .mtx .mat .h5 .hdf5 .nc .pt .pth .pkl .pickle .safetensors .gguf .onnx
	.parquet .arrow .feather .xls .xlsx .ods .png .jpg .jpeg .bmp .gif .tif .tiff .pgm .ppm .wav .zip .gz .bz2 .xz .tar`)

// Format returns the file's format, from NumPy's signature or else from the name's extension.
func (f File) Format() Format {
	switch extension := strings.ToLower(filepath.Ext(f.Path)); {
	case f.Raw:
		return Raw
	case extension == ".npy" || isNPY(f.Data):
		return NPY
	case extension == ".npz":
		return NPZ
	case extension == ".txt" || extension == ".csv" || extension == ".tsv":
		return Text
	case extension == ".zst":
		return Zstd
	case slices.Contains(otherFormats, extension):
		return Format(extension)
	}
	return Raw
}

// Read returns the file's elements, which may share its memory. Errors name the file.
func (f File) Read() (Array, error) {
	a, err := f.read()
	return a, input.Pos{File: f.Path}.Wrap(err)
}

func (f File) read() (a Array, err error) {
	switch format := f.Format(); {
	case format == NPY:
		a, err = ParseNPY(f.Data)
	case format == NPZ:
		a, err = f.readNPZ()
	case format != Raw && format != Text && format != Zstd:
		return a, fmt.Errorf("%s files are not read; save the array as .npy, .txt or .csv, or add \"raw: true\" to take the bytes as they are", format)
	case f.Type == 0:
		return a, errors.New("the file does not say what its elements are; give the buffer a type, such as f32")
	case format == Text:
		return parseText(f.Path, input.Text(f.Data), f.Type)
	case format == Zstd:
		return f.readZstd()
	default:
		return f.readRaw()
	}
	if f.Type == BF16 && (a.Type == U16 || a.Type == I16) || (f.Type == E4M3 || f.Type == E5M2) && (a.Type == U8 || a.Type == I8) {
		a.Type = f.Type // NumPy lacks these types, so people store their bits
	}
	if err == nil && f.Type != 0 && a.Type != f.Type {
		err = fmt.Errorf("the file holds %s, not %s", a.Type, f.Type)
	}
	return a, err
}

func (f File) readRaw() (Array, error) {
	const partsOfNumbers = "0123456789+-.eE,; \t\r\n"
	switch {
	case !f.Raw && bytes.ContainsAny(f.Data, "0123456789") && bytes.ContainsAny(f.Data, ", \t\n") && len(bytes.TrimLeft(f.Data, partsOfNumbers)) == 0:
		return Array{}, errors.New("the file holds numbers as text; name it .txt or .csv, or add \"raw: true\" to take the bytes as they are")
	case len(f.Data)%f.Type.Size() != 0:
		return Array{}, fmt.Errorf("its %d bytes are no whole number of %s elements", len(f.Data), f.Type)
	}
	return Array{Type: f.Type, Data: f.Data}, nil
}

// readNPZ returns the only array of a NumPy archive.
func (f File) readNPZ() (Array, error) {
	archive, err := zip.NewReader(bytes.NewReader(f.Data), int64(len(f.Data)))
	if err != nil {
		return Array{}, errors.New("this is no NumPy archive; write it with numpy.savez")
	}
	if len(archive.File) != 1 {
		var names []string
		for _, member := range archive.File {
			names = append(names, strings.TrimSuffix(member.Name, ".npy"))
		}
		return Array{}, fmt.Errorf("the .npz file holds %d arrays %q, and a buffer takes one; write each with numpy.save", len(names), names)
	}
	if err := f.Admit(int64(min(archive.File[0].UncompressedSize64, math.MaxInt64/2))); err != nil {
		return Array{}, err
	}
	member, err := archive.File[0].Open()
	if err != nil {
		return Array{}, err
	}
	data, err := io.ReadAll(member) // which fails past the size that was admitted
	if err := errors.Join(err, member.Close()); err != nil {
		return Array{}, err
	}
	return ParseNPY(data)
}
