package campaign

import (
	"slices"
	"testing"
)

func TestCheapScenariosGetExactAndTheRestALargerSample(t *testing.T) {
	work := []levelWork{{20, 40, 80, 160, 320, 640, 5000}, {2, 4, 8, 16, 32, 64, 10}, {}}
	for room, want := range map[float64][]level{
		1:    {0, 0, exact},
		30:   {0, exact, exact},
		200:  {3, exact, exact},
		5009: {5, exact, exact},
		5010: {exact, exact, exact},
	} {
		if got := chooseLevels(work, room); !slices.Equal(got, want) {
			t.Errorf("with room for %v: got %v, want %v", room, got, want)
		}
	}
}
