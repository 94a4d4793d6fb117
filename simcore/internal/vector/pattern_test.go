package vector

import "testing"

func TestIndexArithmeticStaysScalarUntilALaneWraps(t *testing.T) {
	widen := NewOp("", func(a, b, _ uint64) uint64 { return uint64(int64(int32(a)) * int64(int32(b))) })
	widen.Affine = Affine{Rule: Product, Bits: 32, Signed: true, Widens: true}
	u := NewUnit()
	for first, scalar := range map[uint64]bool{5: true, 1<<31 - 32: true, 1<<31 - 31: false} {
		var index, four, d Register
		for lane := range Lanes {
			u.SetLane(&index, lane, uint64(lane))
		}
		u.Recognise(&index)
		index.base, index.state = first, index.state|stale
		four.SetUniform(4)
		if u.Apply(&widen, &d, &index, &four, &four); d.stale() != scalar {
			t.Errorf("from %d, the product is scalar: %t", first, d.stale())
		}
		if got, want := u.Lane(&d, 31), widen.Lane(first+31, 4, 0); got != want {
			t.Errorf("from %d, the last lane is %#x, want %#x", first, got, want)
		}
	}
}

func TestAFullUnitStillFindsPatterns(t *testing.T) {
	u := NewUnit()
	for i := range uint64(maxPatterns + 10) {
		var r Register
		u.SetLane(&r, 3, i)
		u.Recognise(&r)
		if _, p := u.Addresses(&r, AllLanes, true); p.Most != int64(i) || u.Lane(&r, 3) != i {
			t.Fatalf("pattern %d has offsets %d", i, p.Offsets)
		}
	}
	if !u.Full() || len(u.patterns) > maxPatterns+1 {
		t.Errorf("the unit keeps %d patterns", len(u.patterns))
	}
	if u.Reset(); u.Full() {
		t.Error("the unit is full after a reset")
	}
}
