package workload_test

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/workload"
)

// recorded writes a manifest, and beside it words.zst with the 32-bit words 7 and 8, and
// pointer.zst with a pointer to the second word at address 0x1000000000.
func recorded(t *testing.T, text string) string {
	t.Helper()
	path := manifest(t, text)
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]uint64{"words.zst": 8<<32 | 7, "pointer.zst": 0x1000000004} {
		write(t, filepath.Dir(path), name, string(encoder.EncodeAll(binary.LittleEndian.AppendUint64(nil, value), nil)))
	}
	write(t, filepath.Dir(path), "cut.zst", string(encoder.EncodeAll(make([]byte, 8), nil)[:12]))
	return path
}

func TestHostWrites(t *testing.T) {
	mustPass(t, load(t, recorded(t, `
ptx: kernels.ptx
buffers:
  x: {type: u32, count: 8, expect: {values: [4, 4, 4, 7, 8, 0, 1, 1]}}
  y: {type: u32, count: 8, expect: {values: [14, 14, 14, 17, 18, 10, 14, 17]}}
  flag: {type: u32, count: 1}
launches:
  - write: {to: x, fill: 1}
  - together:
      - write: {to: x, fill: 4, count: 3}
      - write: {to: {buffer: x, offset: 3}, file: words.zst}
      - {repeat: 2, counter: i, write: {to: {buffer: x, offset: 5 + i}, values: [i]}}
      - {kernel: add, grid: 1, block: 8, args: [{u32: 8}, {u32: 10}, {u32: 0}, x, y, flag]}
  - write: {to: {buffer: y, offset: 6}, from: {buffer: y, offset: 2}}`)))
}

func TestAddressesKeepStoredPointersRight(t *testing.T) {
	mustPass(t, load(t, recorded(t, `
ptx: indirect.ptx
buffers:
  table: {type: u64, file: pointer.zst}
  words: {type: u32, file: words.zst, address: 0x1000000000}
  out: {type: u32, count: 1, expect: {values: [8]}}
grid: 1
block: 1
args: [table, out]`)))
}

func TestABufferCanBeAVariable(t *testing.T) {
	mustPass(t, load(t, recorded(t, `
ptx: kernels.ptx
buffers:
  g: {type: f32, values: [1, 2], variable: gains, address: 0x1000000000}
  out: {type: f32, count: 4, expect: {values: [0, 0, 0, 2]}}
kernel: unpack
grid: 1
block: 1
args: [{struct: [{i8: 0}, {f16: 0}, out, {bf16: 0}]}]`)))
}

func TestMistakesInWritesAndAddresses(t *testing.T) {
	const text = `ptx: kernels.ptx
buffers:
  x: {type: u32, count: 4, address: 0x1000000000}
  y: {type: u32, count: 1, %s}
launches:
  - write: {%s}`
	for _, c := range []struct{ buffer, write, want string }{
		{"", "to: x", ":6: a write has to, and one of"},
		{"", "to: x, fill: 0, values: [1]", ":6: a write has to, and one of"},
		{"", "to: z, fill: 0", `:6: unknown buffer "z"`},
		{"", "to: {u32: 1}, fill: 0", ":6: to and from are a buffer's name"},
		{"", "to: x, count: 1, values: [1]", ":6: count goes with"},
		{"", "to: {buffer: x, offset: 2}, count: 3, fill: 0", ":6: count is 3"},
		{"", "to: x, from: y", ":6: 16 bytes are to be copied, and y has 4"},
		{"", "to: y, file: words.zst", ":6: the 2 elements of words.zst do not fit in 1"},
		{"", "to: x, file: cut.zst", "cut.zst: the file is damaged"},
		{"address: 0x1000000000", "to: x, fill: 0", `:4: the 4 bytes at 0x1000000000 overlap buffer "x"`},
		{"address: 4096", "to: x, fill: 0", ":4: a buffer's address is"},
		{"variable: gain", "to: x, fill: 0", `did you mean "gains"`},
		{"variable: gains", "to: x, fill: 0", ":4: the variable has 8 bytes, and the buffer 4"},
	} {
		w, err := workload.Load(recorded(t, fmt.Sprintf(text, c.buffer, c.write)), "")
		if err == nil {
			_, err = w.Check(t.Context(), nil)
		}
		if !input.IsBad(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %s", c.buffer, c.write, err, c.want)
		}
	}
}
