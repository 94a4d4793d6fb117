package fatbin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

// Resources is what ptxas gave each thread of a kernel.
type Resources struct{ Registers, LocalBytes int }

// The section .nv.info of a cubin is a list of attributes. Each starts with a format, a kind and
// 16 bits, which in the sized format count the bytes that follow.
const (
	sizedFormat   = 4
	frameSize     = 0x11
	registerCount = 0x2f
)

// KernelResources returns what a cubin says of its functions, by their names.
func KernelResources(cubin []byte) (map[string]Resources, error) {
	// CUDA 12 puts its own version where ELF has 1.
	const versionOffset = 20
	if cubin = bytes.Clone(cubin); len(cubin) >= versionOffset+4 {
		binary.LittleEndian.PutUint32(cubin[versionOffset:], uint32(elf.EV_CURRENT))
	}
	file, err := elf.NewFile(bytes.NewReader(cubin))
	if err != nil {
		return nil, err
	}
	section := file.Section(".nv.info")
	if section == nil {
		return nil, nil
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	info, err := section.Data()
	resources := map[string]Resources{}
	for len(info) >= 4 {
		kind, size := info[1], 0
		if info[0] == sizedFormat {
			size = min(int(binary.LittleEndian.Uint16(info[2:])), len(info)-4)
		}
		value := info[4:][:size]
		info = info[4+size:]
		if size != 8 || kind != frameSize && kind != registerCount {
			continue
		}
		index, amount := binary.LittleEndian.Uint32(value)-1, int(binary.LittleEndian.Uint32(value[4:])) // Symbols omits symbol 0
		if int(index) >= len(symbols) {
			return nil, errDamaged
		}
		r := resources[symbols[index].Name]
		if kind == registerCount {
			r.Registers = amount
		} else {
			r.LocalBytes = amount
		}
		resources[symbols[index].Name] = r
	}
	return resources, err
}
