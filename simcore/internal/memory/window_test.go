package memory

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

func TestWindowEqualsAList(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var w window
	for size := trace.SectorsPerLine; size < 70; size++ {
		w.reset(size)
		leaves := slices.Repeat([]int64{0}, size) // it starts full of entries that have left
		for range 500 {
			n := 1 + r.IntN(trace.SectorsPerLine)
			want := leaves[len(leaves)-size+n-1]
			if got := w.room(n); got != want {
				t.Fatalf("size %d: room for %d at %d, want %d", size, n, got, want)
			}
			leave := want + r.Int64N(100)
			w.take(n, leave)
			for range n {
				leaves = append(leaves, max(leave, leaves[len(leaves)-1]))
			}
		}
	}
}

func TestSectorCount(t *testing.T) {
	for mask := range uint8(1 << trace.SectorsPerLine) {
		if got := sectorCount(mask); got != int64(bits.OnesCount8(mask)) {
			t.Errorf("%04b has %d sectors", mask, got)
		}
	}
}
