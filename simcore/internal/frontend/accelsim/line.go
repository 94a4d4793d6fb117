package accelsim

import (
	"bytes"
	"iter"
	"math"
	"math/bits"
)

// fields is what an instruction's line says.
type fields struct {
	sourceLine int
	pc, mask   uint64
	text       []byte // from the destinations to the width: all that is the same at each execution
	width      int
	addresses  [warpSize]uint64
	copy       copyFields
	immediates [2]int64
	values     [][warpSize]uint32 // of each register that the line names, if the tracer recorded them
}

// readLine fills f.fields.
func (f *file) readLine() {
	if f.version < 3 {
		for range 4 {
			f.count("a block or warp number", math.MaxInt32)
		}
	}
	if f.lineInfo && (!f.extended || !bytes.HasPrefix(f.rest, []byte(replayMarker))) {
		f.sourceLine = f.count("a line number", math.MaxInt32)
	}
	if f.pc, f.mask = f.hex("a pc"), f.hex("a lane mask"); f.mask > math.MaxUint32 {
		f.fail("the mask %x has more than 32 lanes", f.mask)
		return
	}
	text := f.rest
	registers := f.skipRegisters("the number of destinations")
	opcode := f.field()
	registers += f.skipRegisters("the number of sources")
	if f.extended && isGroupProduct(opcode) {
		f.count("the flag that closes a group", 1)
	}
	f.width = f.count("the access width", 1<<16)
	f.text = bytes.TrimSpace(text[:len(text)-len(f.rest)])
	if f.extended && hasCopyFields(opcode) {
		f.readCopy(f.width)
	} else if f.width > 0 {
		f.readAddresses(f.mask)
	}
	f.immediates, f.values = [2]int64{}, f.values[:0]
	for i := 0; len(f.rest) > 0 && f.rest[0] <= '9' && (i == 0 || i == 1 && f.extended); i++ {
		f.immediates[i] = f.immediate()
	}
	if f.extended && len(f.rest) > 0 {
		f.readValues(registers)
	}
	if len(f.rest) > 0 {
		f.expected("the end of the line", f.rest)
	}
}

// replayMarker starts the lines around a spin loop, which never have a line number.
const replayMarker = "0000 ffffffff 0 REPLAY_"

func isGroupProduct(opcode []byte) bool { return len(opcode) > 4 && string(opcode[1:5]) == "GMMA" }

func (f *file) skipRegisters(what string) int {
	count := f.count(what, maxOperands)
	for range count {
		f.field()
	}
	return count
}

// readValues reads "NoVal", or "Val" and for each register one value for all lanes or one for each.
func (f *file) readValues(registers int) {
	if word := f.field(); string(word) == "NoVal" {
		return
	} else if string(word) != "Val" {
		f.expected("Val or NoVal", word)
	}
	for range registers {
		count := f.count("the number of a register's values", warpSize)
		if count != 1 && count != warpSize {
			f.fail("a register has 1 value or %d, not %d", warpSize, count)
			return
		}
		var values [warpSize]uint32
		for lane := range values {
			if values[lane] = values[0]; lane < count {
				values[lane] = uint32(f.hex("a register's value"))
			}
		}
		f.values = append(f.values, values)
	}
}

func (f *file) readAddresses(mask uint64) {
	const listed, strided = 0, 1 // and 2 gives the step from each lane to the next
	mode := f.count("the address mode", 2)
	var address uint64
	var step int64
	if mode != listed {
		address = f.hex("a base address")
	}
	if mode == strided {
		step = f.signed("a stride")
	}
	for m := mask; m != 0; m &= m - 1 {
		switch {
		case mode == listed:
			address = f.hex("an address")
		case m == mask:
		case mode == strided:
			address += uint64(step)
		default:
			address += uint64(f.signed("an address delta"))
		}
		f.addresses[bits.TrailingZeros64(m)] = address
	}
}

// lanes yields the lanes of a mask.
func lanes(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros64(mask)) {
			mask &= mask - 1
		}
	}
}
