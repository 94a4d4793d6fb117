package overlay

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

// block makes some accesses of four lanes to memory, or through an overlay if that is not nil. It
// stages its writes to the second half, and returns all that it read.
func block(seed uint64, memory []byte, o *Overlay) (read []byte) {
	random, half := rand.New(rand.NewPCG(seed, 1)), len(memory)/2
	for range 4 {
		size, lanes, kind := uint64(1)<<random.IntN(4), 1+random.Uint64N(15), random.IntN(4)
		data, offsets := memory[:half], make([]uint64, 4)
		for lane := range offsets {
			if offsets[lane] = size * random.Uint64N(uint64(half)/size); lane > 0 && random.IntN(2) == 0 {
				offsets[lane] = min(offsets[lane-1]+size, (uint64(half)/size-1)*size)
			}
		}
		use := []Use{Reads, Writes, Reads | Writes, Writes}[kind]
		switch {
		case kind == 3 && o != nil:
			data = o.Reserve(4 * size)
			for lane, offset := range offsets {
				if offsets[lane] = uint64(lane) * size; lanes>>lane&1 != 0 {
					o.Stage(memory[half:][offset:][:size], offsets[lane])
				}
			}
		case kind == 3:
			data = memory[half:]
		case o != nil:
			data = o.Redirect(data, offsets, lanes, size, use)
		}
		for lane, offset := range offsets {
			for i := offset; i < offset+size && lanes>>lane&1 != 0; i++ {
				if use&Reads != 0 {
					read = append(read, data[i])
				}
				if use&Writes != 0 {
					data[i] = byte(random.Uint32())
				}
			}
		}
	}
	return read
}

func TestAnOverlayIsValidExactlyIfItReadWhatItWouldHaveInItsTurn(t *testing.T) {
	var o Overlay
	valid := 0
	const rounds = 2000
	for seed := range uint64(rounds) {
		memory := make([]byte, 2*200) // the last line is short
		block(seed+2*rounds, memory, nil)
		o.Reset()
		ahead := block(seed, memory, &o)
		block(seed+rounds, memory, nil) // the block before
		want := slices.Clone(memory)
		if inTurn := block(seed, want, nil); o.Valid() != bytes.Equal(ahead, inTurn) {
			t.Fatalf("seed %d: valid is %t after reading %x for %x", seed, o.Valid(), ahead, inTurn)
		}
		if o.Valid() {
			valid++
			o.CommitStaged()
			if o.Commit(); !bytes.Equal(memory, want) {
				t.Fatalf("seed %d: memory is\n%x, want\n%x", seed, memory, want)
			}
		}
	}
	if valid < rounds/10 || valid > rounds*9/10 {
		t.Errorf("%d of %d overlays were valid, which tests too little", valid, rounds)
	}
}

func TestDeferredChangesKeepTheirOrderAndExcludeOtherUses(t *testing.T) {
	var o Overlay
	memory := make([]byte, 128)
	appendDigit := func(cell []byte, digit uint64) { cell[0] = cell[0]*10 + byte(digit) }
	if !o.Defer(memory, 3, 1, 2, appendDigit) || !o.Defer(memory, 3, 1, 3, appendDigit) {
		t.Fatal("the changes were refused")
	}
	memory[3] = 1
	if o.Commit(); !o.Valid() || memory[3] != 123 {
		t.Errorf("the cell holds %d", memory[3])
	}
	if o.Redirect(memory, []uint64{3}, 1, 1, Reads) != nil {
		t.Error("a read of a cell with deferred changes was served")
	}
	if o.Redirect(memory, []uint64{64}, 1, 1, Writes) == nil || o.Defer(memory, 64, 1, 1, appendDigit) {
		t.Error("a change of a cell that was written was deferred")
	}
}
