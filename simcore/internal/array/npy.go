package array

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// npyTypes holds NumPy's codes in the order of TypeNames. It stores bf16 as two opaque bytes, and fp8 as its bits.
var npyTypes = []string{"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "V2", "f4", "f8", "u1", "u1"}

func isNPY(data []byte) bool { return bytes.HasPrefix(data, npy.Magic[:]) }

// ParseNPY returns the elements of a NumPy file in row-major order. They may share its memory.
//
// npyio reads only the header: it would copy the elements, doubling the peak memory of a large buffer.
func ParseNPY(data []byte) (Array, error) {
	header, body, err := splitNPY(data)
	if err != nil {
		return Array{}, err
	}
	dtype, shape := strings.Trim(header.Descr.Type, `'`), header.Descr.Shape
	code := slices.Index(npyTypes, strings.Replace(strings.TrimLeft(dtype, "<>|="), "b1", "u1", 1))
	if code < 0 {
		return Array{}, fmt.Errorf("the dtype %.40q is not supported; use bool, an integer, or float16 to float64", dtype)
	}
	a := Array{Type: I8 + Type(code), Data: body}

	size := float64(a.Type.Size()) // a float cannot overflow into a plausible size
	for _, n := range shape {
		size *= float64(n)
	}
	if size != float64(len(body)) || slices.ContainsFunc(shape, func(n int) bool { return n < 0 }) {
		return Array{}, fmt.Errorf("the shape %v of %s needs %.0f bytes, but %d follow the header", shape, a.Type, size, len(body))
	}
	if header.Descr.Fortran {
		a.Data = rowMajor(a, shape)
	}
	if dtype[0] == '>' {
		a.Data = slices.Clone(a.Data)
		for element := range slices.Chunk(a.Data, a.Type.Size()) {
			slices.Reverse(element)
		}
	}
	return a, nil
}

func splitNPY(data []byte) (header npy.Header, body []byte, err error) {
	if !isNPY(data) {
		return header, nil, errors.New("this is no NumPy file; write it with numpy.save")
	}
	defer func() {
		if recover() != nil || err != nil { // npyio slices a damaged header out of its bounds
			err = errors.New("the NumPy header is damaged or cut off; write the file again with numpy.save")
		}
	}()
	rest := bytes.NewReader(data)
	r, err := npy.NewReader(rest)
	if err != nil {
		return header, nil, err
	}
	return r.Header, data[len(data)-rest.Len():], nil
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

// NPY returns the array as a NumPy file of one dimension. npyio cannot write bf16.
func (a Array) NPY() []byte {
	const headerBytes = 128 - 10
	header := fmt.Sprintf("{'descr': '<%s', 'fortran_order': False, 'shape': (%d,), }", npyTypes[a.Type-I8], a.Len())
	return append(fmt.Appendf(nil, "%s\x01\x00%c\x00%-*s\n", npy.Magic[:], headerBytes, headerBytes-1, header), a.Data...)
}
