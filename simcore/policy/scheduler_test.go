package policy

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func setOf(positions ...uint8) (s Set) {
	for _, position := range positions {
		s.Add(position)
	}
	return s
}

func TestSchedulers(t *testing.T) {
	const none = MaxWarps - 1
	for _, c := range []struct {
		policy, name string
		eligible     Set
		last         uint8
		exited       bool
		want         uint8
	}{
		{"lrr", "starts at the first", setOf(2, 5), none, true, 2},
		{"lrr", "takes the next", setOf(1, 2, 5), 2, false, 5},
		{"lrr", "goes round", setOf(1, 2, 5), 5, false, 1},
		{"lrr", "stays if it must", setOf(2), 2, false, 2},
		{"oldest", "goes by launch, not by position", setOf(0, 1, 6), 1, false, 6},
		{"gto", "stays", setOf(0, 1, 6), 1, false, 1},
		{"gto", "then takes the oldest", setOf(0, 2, 6), 1, false, 6},
		{"gto", "does not stay with a slot's next warp", setOf(0, 1, 6), 1, true, 6},
		{"two_level", "takes the next of the group", setOf(0, 3, 4), 1, false, 3},
		{"two_level", "goes round within it", setOf(0, 3, 4), 3, false, 0},
		{"two_level", "then moves to the next group", setOf(2, 6), 5, false, 6},
		{"two_level", "and round the groups", setOf(2, 3), 5, false, 2},
	} {
		// Eight warps, launched from position 4 on, in groups of four.
		w := Warps{Eligible: c.eligible, Positions: 8, Last: c.last, LastIsRunning: !c.exited}
		for i := range uint8(8) {
			w.Ages.Launch((4 + i) % 8)
		}
		p, _ := Schedulers.Lookup(c.policy)
		if got := p.New(Params{FetchGroup: 4}).Choose(&w); got != c.want {
			t.Errorf("%s %s: got %d, want %d", c.policy, c.name, got, c.want)
		}
	}
}

func TestMasksAgreeWithPlainSearches(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		w := Warps{Positions: 1 + r.IntN(MaxWarps), Last: MaxWarps - 1}
		var byAge []uint8
		for range 1 + r.IntN(2*w.Positions) {
			position := uint8(r.IntN(w.Positions))
			w.Ages.Launch(position)
			byAge = append(slices.DeleteFunc(byAge, func(p uint8) bool { return p == position }), position)
		}
		for range 1 + r.IntN(4) {
			w.Eligible.Add(byAge[r.IntN(len(byAge))])
		}
		if r.IntN(8) > 0 {
			w.Last = uint8(r.IntN(w.Positions))
		}

		next := w.Last + 1
		for !w.Eligible.Has(next) {
			next++
		}
		oldest := byAge[slices.IndexFunc(byAge, w.Eligible.Has)]
		if w.Next() != next || w.Eligible.From(w.Last+1) != next || w.Ages.Oldest(&w.Eligible) != oldest {
			t.Fatalf("of %v after %d: next %d or %d, want %d; oldest %d, want %d", slices.Collect(w.Eligible.All()), w.Last,
				w.Next(), w.Eligible.From(w.Last+1), next, w.Ages.Oldest(&w.Eligible), oldest)
		}
	}
}
