package array

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const npyMagic = "\x93NUMPY"

// npyTypes holds NumPy's codes in the order of TypeNames. It stores bf16 as two opaque bytes.
var npyTypes = []string{"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "V2", "f4", "f8"}

var (
	npyDescr   = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([^'"]*)['"]`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True`)
)

// IsNPY reports whether data starts as a NumPy file does.
func IsNPY(data []byte) bool { return bytes.HasPrefix(data, []byte(npyMagic)) }

// ParseNPY returns the elements of a NumPy file in row-major order. They may share its memory.
func ParseNPY(data []byte) (Array, error) {
	header, body, err := splitNPY(data)
	if err != nil {
		return Array{}, err
	}
	descr, dims := npyDescr.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if descr == nil || dims == nil {
		return Array{}, errors.New("the NumPy header gives no plain dtype and shape; save an array of numbers")
	}
	code := slices.Index(npyTypes, strings.Replace(descr[2], "b1", "u1", 1))
	if code < 0 {
		return Array{}, fmt.Errorf("the dtype %.20q is not supported; use bool, an integer, or float16 to float64", descr[2])
	}
	a := Array{Type: I8 + Type(code)}

	var shape []int
	size := float64(a.Type.Size()) // a float cannot overflow into a plausible size
	for dim := range strings.FieldsSeq(strings.NewReplacer(",", " ", "L", "").Replace(dims[1])) {
		n, err := strconv.Atoi(dim)
		if err != nil || n < 0 || len(shape) == 64 {
			return Array{}, fmt.Errorf("the shape (%.40s) is malformed", dims[1])
		}
		shape, size = append(shape, n), size*float64(n)
	}
	if size != float64(len(body)) {
		return Array{}, fmt.Errorf("the shape (%.40s) of %s needs %.0f bytes, but %d follow the header", dims[1], a.Type, size, len(body))
	}
	a.Data = body
	if npyFortran.MatchString(header) {
		a.Data = rowMajor(a, shape)
	}
	if descr[1] == ">" {
		a.Data = slices.Clone(a.Data)
		for element := range slices.Chunk(a.Data, a.Type.Size()) {
			slices.Reverse(element)
		}
	}
	return a, nil
}

func splitNPY(data []byte) (header string, body []byte, err error) {
	if !IsNPY(data) || len(data) < 12 {
		return "", nil, errors.New("this is no NumPy file; write it with numpy.save")
	}
	length, rest := uint64(binary.LittleEndian.Uint16(data[8:])), data[10:]
	if major := data[len(npyMagic)]; major > 1 {
		length, rest = uint64(binary.LittleEndian.Uint32(data[8:])), data[12:]
	}
	if length > uint64(min(len(rest), 1<<16)) {
		return "", nil, errors.New("the NumPy header is cut off")
	}
	return string(rest[:length]), rest[length:], nil
}

// rowMajor reorders elements that are stored with the first index running fastest.
func rowMajor(a Array, shape []int) []byte {
	data, size := make([]byte, len(a.Data)), a.Type.Size()
	for from := range a.Len() {
		to, rest := 0, from
		for _, dim := range shape {
			to, rest = to*dim+rest%dim, rest/dim
		}
		copy(data[to*size:][:size], a.Data[from*size:])
	}
	return data
}

// NPY returns the array as a NumPy file of one dimension.
func (a Array) NPY() []byte {
	const headerBytes = 128 - 10
	header := fmt.Sprintf("{'descr': '<%s', 'fortran_order': False, 'shape': (%d,), }", npyTypes[a.Type-I8], a.Len())
	return append(fmt.Appendf(nil, "%s\x01\x00%c\x00%-*s\n", npyMagic, headerBytes, headerBytes-1, header), a.Data...)
}
