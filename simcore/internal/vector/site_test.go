package vector

import (
	"math"
	"testing"
)

// A remembered access goes ahead exactly when every lane is aligned and within its memory.
func TestASiteKeepsToItsMemory(t *testing.T) {
	const pointer, size = 1 << 40, 512
	u, memory := NewUnit(), make([]byte, size)
	for i := range memory {
		memory[i] = byte(i / 4)
	}
	for _, stride := range []int64{-8, 4, 12} {
		registers := make([]Register, 2)
		for lane := range Lanes {
			u.SetLane(&registers[0], lane, uint64(1000+stride*int64(lane)))
		}
		u.Recognise(&registers[0])
		_, p := u.Addresses(&registers[0], AllLanes, true)
		steps := make([]Step, 1)
		site := &Site{Access: Access{Offset: 4, Significant: math.MaxUint64, Elements: []Place{PlaceOf(1)}, ElementBytes: 4}}
		steps[0].Remember(site, p, Memory{Bytes: memory, Pointer: pointer})
		for at := int64(-600); at < 600; at++ {
			registers[0].base = uint64(pointer + at - 4)
			last := at + stride*(Lanes-1)
			sound := at%4 == 0 && min(at, last) >= 0 && max(at, last)+4 <= size
			switch done := u.Run(steps, &registers[0], nil) == 1; {
			case done != (sound && host.accesses != nil):
				t.Fatalf("with a stride of %d, the access at %d went ahead: %t", stride, at, done)
			case done && uint32(u.Lane(&registers[1], Lanes-1)) != uint32(last/4)*0x01010101:
				t.Fatalf("with a stride of %d, the access at %d loaded %#x", stride, at, registers[1].low)
			}
		}
	}
}
