package accelsim

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/smfarm/smfarm/internal/input"
)

// tracez packs blocks of a grid of 2 by 2, whose first warps have the given lines and whose second have none.
// It returns the file, and its text.
func tracez(t testing.TB, dictionary string, frameLines int, blocks ...[]string) (file, text string) {
	options := []zstd.EOption{zstd.WithEncoderConcurrency(1)}
	if dictionary != "" {
		options = append(options, zstd.WithEncoderDictRaw(0, []byte(dictionary)))
	}
	encoder, err := zstd.NewWriter(nil, options...)
	if err != nil {
		t.Fatal(err)
	}
	words := func(to []byte, values ...int) []byte {
		for _, v := range values {
			to = binary.LittleEndian.AppendUint32(to, uint32(v))
		}
		return to
	}
	data := append(words([]byte(clusterHeader+"\x00"), len(dictionary), frameLines), dictionary...)
	index, text := words(nil, len(blocks)), clusterHeader
	for i, first := range blocks {
		x, y := i%2, i/2
		index = words(index, x, y, 0, x, 0, 0, 0, y, 0, y, 2)
		text += fmt.Sprintf("\n#BEGIN_TB\n\nthread block = %d,%d,0\ncluster id = %[1]d,0,0\ncluster cta = 0,%[2]d,0\ncluster rank = %[2]d\n", x, y)
		for warp, lines := range [][]string{first, nil} {
			frames := (len(lines) + frameLines - 1) / frameLines
			index, data = words(index, len(lines), frames, len(data), 0), words(data, len(lines), frames)
			text += fmt.Sprintf("\nwarp = %d\ninsts = %d\n", warp, len(lines))
			for ; len(lines) > 0; lines = lines[min(frameLines, len(lines)):] {
				part := lines[:min(frameLines, len(lines))]
				frame := encoder.EncodeAll([]byte(strings.Join(part, "\n")), nil)
				index, data = words(index, len(part)), append(words(data, len(frame)), frame...)
				text += strings.Join(part, "\n") + "\n"
			}
		}
		text += "\n#END_TB\n"
	}
	return string(words(append(data, index...), len(data), 0)), text
}

var pipeline = []string{initLine, loadLine, waitLine, gmmaLine, load + "1 0x1080 -64 0 0 NoVal"}

func TestTracezIsItsText(t *testing.T) {
	for _, dictionary := range []string{"", strings.Join(pipeline, " ")} {
		for _, frameLines := range []int{1, 2, 2048} {
			file, want := tracez(t, dictionary, frameLines, pipeline, pipeline[:1], nil, pipeline[2:])
			var got bytes.Buffer
			source := func(use func(io.Reader) error) error { return use(strings.NewReader(file)) }
			err := readTracez(input.Pos{}, source, func(r io.Reader) error {
				_, err := got.ReadFrom(r)
				return err
			})
			if diff := cmp.Diff(want, got.String()); err != nil || diff != "" {
				t.Fatalf("%v\n%s", err, diff)
			}
			if tp, err := newImporter().traceOf(t.Context(), "k.tracez", file); err != nil || tp.Launches[0].Total.Instructions != 9 {
				t.Fatalf("got %+v, %v", tp, err)
			}
		}
	}
}

func TestTracezCutAnywhereIsRefused(t *testing.T) {
	file, _ := tracez(t, "ffffffff 0 NoVal", 2, pipeline, nil, pipeline)
	for size := range len(file) {
		if _, err := newImporter().traceOf(t.Context(), "k.tracez", file[:size]); !input.IsBad(err) || !strings.HasPrefix(err.Error(), "k.tracez") {
			t.Fatalf("cut to %d bytes: %v", size, err)
		}
	}
}

func FuzzTracez(f *testing.F) {
	for _, dictionary := range []string{"", "ffffffff 0 NoVal"} {
		file, _ := tracez(f, dictionary, 2, pipeline, nil, pipeline[3:])
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		if _, err := newImporter().traceOf(t.Context(), "k.tracez", file); err != nil && !input.IsBad(err) {
			t.Errorf("not marked as bad input: %v", err)
		}
	})
}
