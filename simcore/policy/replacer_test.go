package policy

import (
	"slices"
	"testing"
)

// The second of two sets is filled in order, and its ways 1 and 0 are then used again.
func TestReplacersEvictInTheirOrder(t *testing.T) {
	const ways = 4
	for name, want := range map[string][]int{
		"lru":           {2, 3, 1, 0},
		"second_chance": {2, 3, 0, 1},
		"fifo":          {0, 1, 2, 3},
	} {
		described, _ := Replacers.Lookup(name)
		p := described.New(Params{})
		p.Reset(2, ways)
		for way := range ways {
			p.Fill(ways+way, 0)
		}
		p.Hit(ways + 1)
		p.Hit(ways)
		var got []int
		for range want {
			way := p.Victim(1)
			p.Fill(ways+way, 0)
			got = append(got, way)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s evicts ways %v, want %v", name, got, want)
		}
	}
}

func TestRandomVictimsRepeatAfterAReset(t *testing.T) {
	p := newRandomVictim(Params{})
	draw := func() (ways []int) {
		p.Reset(1, 4)
		for range 40 {
			ways = append(ways, p.Victim(0))
		}
		return ways
	}
	first, second := draw(), draw()
	if !slices.Equal(first, second) || slices.Min(first) != 0 || slices.Max(first) != 3 {
		t.Errorf("got %v and then %v", first, second)
	}
}
