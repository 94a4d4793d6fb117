package sm

import (
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

func TestTheBusiestBankDecidesTheReadTime(t *testing.T) {
	of := func(count, a, b, c uint8) trace.Sources {
		return trace.Sources{{Register: a, Count: count}, {Register: b, Count: count}, {Register: c, Count: count}}
	}
	secondKept := of(1, 0, 2, 5)
	secondKept[1].Reused = true
	volta := RegisterFile{Banks: 2, Ports: 1, ReuseCache: true}
	for name, c := range map[string]struct {
		file    RegisterFile
		sources trace.Sources
		want    int64
	}{
		"three in one bank":      {volta, of(1, 0, 2, 4), 3},
		"two in one bank":        {volta, of(1, 0, 2, 5), 2},
		"one of the two is kept": {volta, secondKept, 1},
		"no cache to keep it":    {RegisterFile{Banks: 2, Ports: 1}, secondKept, 2},
		"a square":               {volta, of(1, 2, 2, 5), 1},
		"pairs":                  {volta, of(2, 0, 2, 4), 3},
		"two ports":              {RegisterFile{Banks: 2, Ports: 2}, of(1, 0, 2, 4), 2},
		"four banks":             {RegisterFile{Banks: 4, Ports: 1}, of(1, 0, 2, 5), 1},
		"no registers":           {volta, trace.Sources{}, 0},
	} {
		if got := c.file.readCycles(&c.sources); got != c.want {
			t.Errorf("%s: %d cycles, want %d", name, got, c.want)
		}
	}
}
