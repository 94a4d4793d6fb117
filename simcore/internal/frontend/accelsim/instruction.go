package accelsim

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const (
	warpSize     = 32
	maxOperands  = 8
	localChunk   = 16  // bytes; no access to local memory crosses a multiple of it
	bytesPerInst = 256 // roughly what a distinct instruction takes while a trace is read
)

// kernel is the code of one kernel, gathered as its instructions are met.
type kernel struct {
	*trace.Kernel
	decoded map[string]*decoded // by pc and text, since functions number their pcs alike
	local   map[uint64]uint64   // a chunk of local memory to its dense number
}

type decoded struct {
	Unit
	index int
	rows  int // lanes whose address counts, if not all
}

// instruction records the instruction on the scanner's line.
func (f *file) instruction(log *trace.Log) {
	if f.version < 3 {
		for range 4 {
			f.count("a block or warp number", math.MaxInt32)
		}
	}
	line := 0
	if f.lineInfo {
		line = f.count("a line number", math.MaxInt32)
	}
	pc, mask := f.hex("a pc"), f.hex("a lane mask")
	if mask > math.MaxUint32 {
		f.fail("the mask %x has more than 32 lanes", mask)
		return
	}
	text := f.rest
	for range f.count("the number of destinations", maxOperands) + 1 {
		f.field()
	}
	for range f.count("the number of sources", maxOperands) {
		f.field()
	}
	width := f.count("the access width", 1<<16)
	text = bytes.TrimSpace(text[:len(text)-len(f.rest)])
	if width > 0 {
		f.readAddresses(mask)
	}
	var immediate int64
	if len(f.rest) > 0 {
		immediate = f.signed("an immediate")
	}
	if len(f.rest) > 0 {
		f.expected("the end of the line", f.rest)
	}
	if f.err != nil {
		return
	}

	f.key = append(binary.LittleEndian.AppendUint64(f.key[:0], pc), text...)
	d := f.kernel.decoded[string(f.key)]
	if d == nil {
		d = f.decode(text, pc, line, immediate)
		f.kernel.decoded[string(f.key)] = d
	}
	switch {
	case d.class == trace.Barrier && mask != 0:
		log.Barrier(d.index, mask, 0, 0, true)
	case d.accessesMemory() && mask != 0:
		if width == 0 {
			f.addresses = [warpSize]uint64{} // not recorded, as for textures: a hit after the first
		}
		log.Access(d.index, f.place(d, mask), mask, f.addresses[:])
	default:
		log.Exec(d.index, mask)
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

// place returns the space of an access, and rewrites its addresses as the trace wants them.
func (f *file) place(d *decoded, mask uint64) trace.Space {
	space := d.space
	if space == trace.NoSpace {
		space = f.spaceOf(f.addresses[bits.TrailingZeros64(mask)])
	}
	for lane := d.rows; d.rows > 0 && lane < warpSize; lane++ {
		f.addresses[lane] = f.addresses[lane%d.rows]
	}
	if space != trace.Local && space != trace.Shared && !f.pages.translate(&f.addresses, mask, space) {
		f.fail("the traces touch more than the limit of %d GiB of memory", trace.AddressSpace>>30)
	}
	// A stack lies near the top of its window, so offsets are packed in the order of first use.
	for m := mask; space == trace.Local && m != 0; m &= m - 1 {
		address := &f.addresses[bits.TrailingZeros64(m)]
		chunk := *address % windowBytes / localChunk
		dense, ok := f.kernel.local[chunk]
		if !ok {
			dense = uint64(len(f.kernel.local))
			f.kernel.local[chunk] = dense
		}
		*address = dense*localChunk + *address%localChunk
	}
	return space
}

// decode adds an instruction that is met for the first time to the kernel.
func (f *file) decode(text []byte, pc uint64, line int, immediate int64) *decoded {
	fields := scanner{Pos: f.Pos, rest: text}
	var s sass
	var names []string
	operands := func() (list []operand) {
		for range fields.count("the number of registers", maxOperands) {
			name := fields.field()
			n, err := strconv.ParseUint(strings.TrimPrefix(string(name), "R"), 10, 8)
			if err != nil {
				fields.expected("a register from R0 to R255", name)
			}
			list, names = append(list, operand{int(n), 1}), append(names, string(name))
		}
		return list
	}
	s.writes = operands()
	opcode := string(fields.field())
	s.reads = operands()
	s.width = int(fields.signed("the access width"))
	parts := strings.Split(strings.ToUpper(opcode), ".")
	s.mnemonic, s.modifiers = parts[0], strings.Split(opcode, ".")[1:]
	if s.mnemonic == "" {
		fields.expected("an opcode", []byte(opcode))
	}
	if f.err = fields.err; f.err != nil {
		return &decoded{Unit: units["nop"]}
	}

	unit := f.unitOf(s.mnemonic, f.Pos)
	inst := s.inst(unit)
	unit.class = inst.Class
	inst.PC, inst.Text = uint32(pc), strings.TrimSpace(opcode+" "+strings.Join(names, ", "))
	inst.File, inst.Line = f.File, f.Line
	if f.lineInfo {
		inst.File, inst.Line = f.name, line
	}
	if unit.class == trace.AsyncWait {
		inst.Work = uint32(min(max(immediate, 0), math.MaxUint8))
	}
	f.codeBytes += bytesPerInst + 2*int64(len(text))
	return &decoded{Unit: unit, index: f.kernel.Append(inst), rows: 8 * s.matrices()}
}
