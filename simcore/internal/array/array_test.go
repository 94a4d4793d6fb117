package array_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/array"
)

func values(a array.Array) []float64 {
	v := make([]float64, a.Len())
	for i := range v {
		v[i] = a.At(i)
	}
	return v
}

func TestBits(t *testing.T) {
	for _, c := range []struct {
		of   array.Type
		x    float64
		want string
	}{
		{array.I8, -128, "80"},
		{array.I8, 128, "out of range"},
		{array.U16, -1, "out of range"},
		{array.I32, 1.5, "not a whole number"},
		{array.U64, 1 << 63, "8000000000000000"},
		{array.F16, 1.5, "3e00"},
		{array.F16, 70000, "out of range"},
		{array.BF16, 1 + 3.0/256, "3f82"}, // a tie goes to the even neighbour
		{array.E4M3, 448, "7e"},
		{array.E4M3, 500, "out of range"},
		{array.E5M2, -1.25, "bd"},
		{array.F32, math.Inf(-1), "ff800000"},
	} {
		if bits, err := c.of.Bits(c.x); !strings.Contains(fmt.Sprintf("%x %v", bits, err), c.want) {
			t.Errorf("%v as %s: got %x, %v; want %s", c.x, c.of, bits, err, c.want)
		}
	}
}

func TestRandomIsSplitmix64(t *testing.T) {
	const first uint64 = 0xe220a8397b1dcdaf // from seed 0
	for _, c := range []struct {
		of                array.Type
		least, span, want float64
	}{
		{array.F64, 0, 1, float64(first>>40) / (1 << 24)},
		{array.E4M3, 0, 1, 0.875},
		{array.I32, 0, 1000, float64(first % 1000)},
		{array.I16, -600, 1000, float64(first%1000) - 600},
		{array.U8, 0, 0, 0xaf},
	} {
		a := array.Array{Type: c.of, Data: make([]byte, 8)}
		if a.Random(0, 0, c.least, c.span); a.At(0) != c.want {
			t.Errorf("%s: got %v, want %v", c.of, a.At(0), c.want)
		}
	}
}

func npy(descr, fortran, shape, body string) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", descr, fortran, shape)
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%s%s", len(header), header, body)
}

var npyCases = []struct {
	file    []byte
	want    []float64
	mistake string
}{
	{file: npy("'<i2'", "False", "(2,)", "\x01\x00\xff\xff"), want: []float64{1, -1}},
	{file: npy("'>f4'", "False", "()", "\x3f\xc0\x00\x00"), want: []float64{1.5}},
	{file: npy("'|b1'", "False", "(1, 2)", "\x01\x00"), want: []float64{1, 0}},
	{file: npy("'|u1'", "True", "(2, 3)", "\x01\x04\x02\x05\x03\x06"), want: []float64{1, 2, 3, 4, 5, 6}},
	{file: npy("'<f4'", "False", "(3,)", "1234"), mistake: "needs 12 bytes, but 4"},
	{file: npy("'<f4'", "False", "(4611686018427387905,)", "1234"), mistake: "but 4"},
	{file: npy("'<c8'", "False", "(0,)", ""), mistake: "not supported"},
	{file: npy("[('x', '<f4')]", "False", "(0,)", ""), mistake: "not supported"},
	{file: npy("'<f4'", "False", "(0,)", "")[:20], mistake: "cut off"},
}

func TestParseNPY(t *testing.T) {
	for _, c := range npyCases {
		a, err := array.ParseNPY(c.file)
		switch {
		case c.mistake != "" && (err == nil || !strings.Contains(err.Error(), c.mistake)), c.mistake == "" && err != nil:
			t.Errorf("%q: got the error %v, want %q", c.file, err, c.mistake)
		case err == nil && !slices.Equal(values(a), c.want):
			t.Errorf("%q: got %v, want %v", c.file, values(a), c.want)
		}
	}
}

func FuzzParseNPY(f *testing.F) {
	for _, c := range npyCases {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		a, err := array.ParseNPY(file)
		if err != nil {
			return
		}
		again, err := array.ParseNPY(a.NPY())
		if err != nil || again.Type != a.Type || !bytes.Equal(again.Data, a.Data) {
			t.Errorf("written and read again, %v became %v, %v", a, again, err)
		}
	})
}
