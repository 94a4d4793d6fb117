package ptx_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// Each thread copies a word, through the variable scale.
const scaledCopy = header + `.const .u32 scale = 3;
.entry copy(.param .u64 from, .param .u64 to) {
	.reg .u32 r<4>; .reg .u64 a<4>;
	mov.u32 r0, %tid.x; mad.lo.u32 r0, %ctaid.x, %ntid.x, r0; mul.wide.u32 a0, r0, 4;
	ld.param.u64 a1, [from]; add.u64 a1, a1, a0; ld.global.u32 r1, [a1];
	ld.const.u32 r2, [scale]; mul.lo.u32 r1, r1, r2;
	ld.param.u64 a2, [to]; add.u64 a2, a2, a0; st.global.u32 [a2], r1;
}`

func mapWords(t *testing.T, g gpu, name string, mebibyte uint64, words int) *ptx.Buffer {
	t.Helper()
	b, err := g.Map(name, ptx.FirstMapped+mebibyte<<20, make([]byte, 4*words))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestWatchReportsBeforeTheFirstAccessAndWrite(t *testing.T) {
	const blocks, threads = 512, 64
	g := newGPU(load(t, scaledCopy))
	from, to, idle := mapWords(t, g, "from", 2, blocks*threads), mapWords(t, g, "to", 1, blocks*threads), mapWords(t, g, "idle", 3, 1)
	scale := mapWords(t, g, "scale", 4, 1)
	g.Define(g.module.Variables[0], scale)
	from.Data[0] = 5

	for _, want := range [][]string{{"read from", "read scale", "write to"}, {"read scale", "read to", "write to"}} {
		var reports []string
		before := slices.Clone(to.Data)
		for _, b := range []*ptx.Buffer{from, to, idle, scale} {
			g.Watch(b, func(writes bool) {
				reports = append(reports, map[bool]string{false: "read ", true: "write "}[writes]+b.Name)
				if b == to && !slices.Equal(to.Data, before) {
					t.Error("the report came after a write")
				}
			})
		}
		g.run(t, "copy", blocks, threads, from, to)
		if slices.Sort(reports); !slices.Equal(reports, want) {
			t.Errorf("reports are %q, want %q", reports, want)
		}
		from = to
	}
	if got := binary.LittleEndian.Uint32(to.Data); got != 45 {
		t.Errorf("5 scaled twice is %d", got)
	}
}

func TestMappedBuffersKeepTheirBounds(t *testing.T) {
	g := newGPU(load(t, scaledCopy))
	low, high := mapWords(t, g, "low", 1, 128), mapWords(t, g, "high", 2, 128)
	for address, want := range map[uint64]string{low.Address + 512: `offset 512 of buffer "low"`, high.Address - 4: `offset -4 of buffer "high"`} {
		stray := binary.LittleEndian.AppendUint64(nil, address)
		_, err := g.Run(t.Context(), ptx.Launch{Entry: g.module.Entries[0], Grid: [3]int{1, 1, 1}, Block: [3]int{1, 1, 1}, Args: [][]byte{stray, pointer(low)}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, address := range []uint64{low.Address, low.Address + 256, high.Address - 256, low.Address + 1025, 256, ptx.EndMapped - 256} {
		if _, err := g.Map("new", address, make([]byte, 512)); err == nil {
			t.Errorf("512 bytes were mapped at %#x", address)
		}
	}
}
