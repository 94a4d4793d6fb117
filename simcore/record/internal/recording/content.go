package recording

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/smfarm/smfarm/simcore/internal/array"
)

const (
	dataDir = "data"
	// maxListed is the most elements that the manifest spells out.
	maxListed = 8
)

// dataFiles stores data compressed, under a name made from its content.
type dataFiles struct {
	dir     string
	encoder *zstd.Encoder
	bytes   int64 // on disk
	largest int   // once expanded
}

func newDataFiles(dir string) (*dataFiles, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithAllLitEntropyCompression(true))
	return &dataFiles{dir: dir, encoder: encoder}, err
}

// put returns the path that the manifest gives.
func (d *dataFiles) put(data []byte) (string, error) {
	sum := sha256.Sum256(data)
	name := path.Join(dataDir, fmt.Sprintf("%x.zst", sum[:10]))
	file := filepath.Join(d.dir, name)
	if _, err := os.Stat(file); err == nil {
		return name, nil
	}
	packed := d.encoder.EncodeAll(data, nil)
	d.bytes, d.largest = d.bytes+int64(len(packed)), max(d.largest, len(data))
	return name, cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, packed, 0o666))
}

func (r *Recorder) file(data []byte) string {
	name, err := r.data.put(data)
	r.err = cmp.Or(r.err, err)
	return "file: " + name
}

// repeats reports whether data is its first n bytes over and over.
func repeats(data []byte, n int) bool {
	return len(data) <= n || bytes.Equal(data[n:], data[:len(data)-n])
}

func isZero(data []byte) bool { return len(data) == 0 || data[0] == 0 && repeats(data, 1) }

// initialContent returns the keys of a buffer that give it its present content.
func (r *Recorder) initialContent(h *history) string {
	if isZero(h.Data) {
		return ""
	}
	var s stepText
	r.content(&s, array.Array{Type: h.elementType(), Data: h.Data}, false)
	return s.step().String()
}

// writeStep returns the step that gives a span of a buffer its present content.
func (r *Recorder) writeStep(h *history, changed span) step {
	var s stepText
	if changed == (span{0, len(h.Data)}) && isZero(h.Data) { // which says nothing of its type
		s.printf("write: {to: %s, fill: 0}", h.Name)
		return s.step()
	}
	t := h.elementType()
	start, end := changed.start/t.Size()*t.Size(), (changed.end+t.Size()-1)/t.Size()*t.Size()
	s.printf("write: {to: ")
	s.pointer(h, start)
	s.printf(", ")
	r.content(&s, array.Array{Type: t, Data: h.Data[start:end]}, true)
	s.printf("}")
	return s.step()
}

// content writes the shortest keys that give an array's exact bits.
func (r *Recorder) content(s *stepText, a array.Array, withCount bool) {
	switch size := a.Type.Size(); {
	case a.Len() <= maxListed && hasLiterals(a):
		s.printf("values: [%s]", s.elements(a))
	case repeats(a.Data, size) && hasLiterals(array.Array{Type: a.Type, Data: a.Data[:size]}):
		s.printf("fill: %s", s.element(a, 0))
		if withCount {
			s.printf(", count: %s", s.number(int64(a.Len())))
		}
	default:
		s.printf("%s", r.file(a.Data))
	}
}

// hasLiterals reports whether the elements can be written as text. A NaN would lose its bits.
func hasLiterals(a array.Array) bool {
	for i := range a.Len() {
		if math.IsNaN(a.At(i)) {
			return false
		}
	}
	return true
}

func (s *stepText) elements(a array.Array) string {
	texts := make([]string, a.Len())
	for i := range texts {
		texts[i] = s.element(a, i)
	}
	return strings.Join(texts, ", ")
}

// element returns text that reads back as the same bits. Whole numbers may vary within a loop.
func (s *stepText) element(a array.Array, i int) string {
	x := a.At(i)
	switch {
	case x == math.Trunc(x) && math.Abs(x) <= maxNumber && (x != 0 || !math.Signbit(x)):
		return s.number(int64(x))
	case a.Type == array.U64:
		return fmt.Sprintf("%#x", binary.LittleEndian.Uint64(a.Data[8*i:]))
	case !a.Type.IsFloat():
		return a.Text(i)
	case math.IsInf(x, 0):
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))
	}
	// A manifest's numbers are read as float64 and then rounded, which may not give the shortest form back.
	short := strconv.FormatFloat(x, 'g', -1, 32)
	if back, err := strconv.ParseFloat(short, 64); err == nil && a.Type.Round(back) == a.Type.Round(x) {
		return short
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// expectation returns what the manifest expects of a buffer that has its final content.
func (r *Recorder) expectation(h *history) string {
	a := array.Array{Type: h.elementType(), Data: h.Data}
	if a.Len() <= maxListed && hasLiterals(a) {
		var s stepText
		s.printf("values: [%s]", s.elements(a))
		return s.step().String()
	}
	sums, magnitudes := a.Sums()
	if math.IsNaN(magnitudes.Weighted) || math.IsInf(magnitudes.Weighted, 0) {
		return r.file(a.Data)
	}
	return fmt.Sprintf("sum: %.17g, weighted: %.17g", sums.Plain, sums.Weighted)
}
