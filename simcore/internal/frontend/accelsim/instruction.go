package accelsim

import (
	"bytes"
	"encoding/binary"
	"math/bits"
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

// decoded is a distinct instruction.
type decoded struct {
	Unit
	index  int
	marker string // REPLAY_START or REPLAY_END, which are no instructions
	rows   int    // lanes whose address counts, if not all

	steps     []mbarrierStep // of an MBarrier
	mapped    bool           // a copy has a tensor map
	laneBytes uint32         // of a copy from registers

	// Of a Barrier.
	registers                                      int
	numberInRegister, countInRegister, onlyArrives bool
}

// warpState is what the reading of a warp's instruction needs to know of those before it.
type warpState struct {
	polling         polling
	inSpinLoop      bool
	afterBulkCommit bool
	atClusterWait   bool // it has arrived at the cluster's barrier, and not yet waited
}

// instruction records the instruction on the scanner's line.
func (f *file) instruction(log *trace.Log) {
	if f.readLine(); f.err != nil {
		return
	}
	f.key = append(binary.LittleEndian.AppendUint64(f.key[:0], f.pc), f.text...)
	if f.afterBulkCommit && bytes.Contains(f.text, []byte(" DEPBAR")) {
		f.key = append(f.key, 0)
	}
	d := f.kernel.decoded[string(f.key)]
	if d == nil {
		if d = f.decode(); f.err != nil {
			return
		}
		f.kernel.decoded[string(f.key)] = d
	}
	switch {
	case d.marker != "":
		f.inSpinLoop = d.marker == "REPLAY_START"
	case f.mask == 0 || int(d.class) < trace.TableClasses:
		f.polling.exec(log, d.index, f.mask)
	case d.class == trace.MBarrier && f.width == 0:
		f.fail("the mbarrier has no address")
	case d.class == trace.MBarrier:
		f.polling.mbarrier(log, d.index, f.mask, f.mbarrierSignals(d, f.mask))
	default:
		f.polling.end(log)
		f.record(log, d, f.mask)
	}
}

// record records an instruction that some lanes execute, and that reaches beyond their registers.
func (f *file) record(log *trace.Log, d *decoded, mask uint64) {
	switch {
	case d.accessesMemory():
		if f.width == 0 {
			f.addresses = [warpSize]uint64{} // not recorded, as for textures: a hit after the first
		}
		if f.inSpinLoop {
			f.Builder.MarkOrderDependent()
		}
		log.Access(d.index, f.place(d, mask), mask, f.addresses[:])
	case d.class == trace.Barrier && f.extended:
		f.namedBarrier(log, d, mask)
	case d.class == trace.Barrier:
		log.Barrier(d.index, mask, 0, 0, true)
	case d.laneBytes != 0:
		log.Bulk(d.index, mask, f.asyncStores(d, mask)...)
	case d.class.IsBulk():
		log.Bulk(d.index, mask, f.copies(d)...)
	case d.class == trace.ClusterArrive || d.class == trace.ClusterWait:
		// A warp that gets there in divergent parts counts once.
		arrives := d.class == trace.ClusterArrive
		if arrives == f.atClusterWait {
			mask = 0
		}
		f.atClusterWait = arrives
		log.Exec(d.index, mask)
	case d.class == trace.BulkCommit || d.class == trace.AsyncCommit:
		f.afterBulkCommit = d.class == trace.BulkCommit
		log.Exec(d.index, mask)
	default:
		log.Exec(d.index, mask)
	}
}

// place returns the space of an access, and rewrites its addresses as the trace wants them.
func (f *file) place(d *decoded, mask uint64) trace.Space {
	space := d.space
	if space == trace.NoSpace {
		if space = f.spaceOf(f.addresses[bits.TrailingZeros64(mask)]); space == trace.Shared && f.hasClusterWindow() {
			return f.placeShared(mask)
		}
	}
	for lane := d.rows; d.rows > 0 && lane < warpSize; lane++ {
		f.addresses[lane] = f.addresses[lane%d.rows]
	}
	if space != trace.Local && space != trace.Shared {
		f.pages.translate(&f.addresses, mask, space)
		f.admitPages()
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

// decode adds the line's instruction, which is met for the first time, to the kernel.
func (f *file) decode() *decoded {
	s, text := f.parseText()
	if f.err != nil {
		return nil
	}
	if s.extended && (s.mnemonic == "REPLAY_START" || s.mnemonic == "REPLAY_END") {
		return &decoded{marker: s.mnemonic}
	}
	d := &decoded{Unit: f.unitOf(&s), rows: 8 * s.matrices(), mapped: strings.HasPrefix(s.mnemonic, "UTMA")}
	switch {
	case d.class == trace.Barrier:
		d.registers, d.onlyArrives = len(s.writes)+len(s.reads), s.has("ARV")
		d.numberInRegister, d.countInRegister = generalFirst(s.writes) > 0, generalFirst(s.reads) > 0
	case d.class == trace.MBarrier:
		if d.steps = s.mbarrierSteps(); d.steps == nil {
			f.fail("%.60s is no operation on an mbarrier that smfarm knows", text)
		}
	case d.class == trace.BulkToPeer && !strings.HasPrefix(s.mnemonic, "UBLK"):
		d.laneBytes = uint32(s.accessBytes())
	}
	inst := s.inst(d.Unit)
	inst.PC, inst.Text = uint32(f.pc), text
	inst.File, inst.Line = f.File, f.Line
	if f.lineInfo {
		inst.File, inst.Line = f.name, f.sourceLine
	}
	f.codeBytes += bytesPerInst + 2*int64(len(text))
	d.class, d.index = inst.Class, f.kernel.Append(inst)
	return d
}

// parseText takes the line's instruction apart, and returns it also as a listing would show it.
func (f *file) parseText() (s sass, text string) {
	fields := scanner{Pos: f.Pos, rest: f.text}
	s = sass{width: f.width, immediate: f.immediates[0], extended: f.extended, afterBulkCommit: f.afterBulkCommit}
	var names []string
	operands := func() (list []operand) {
		for range fields.count("the number of registers", maxOperands) {
			name := fields.field()
			o, ok := parseOperand(string(name))
			if !ok {
				fields.expected("a register such as R0, UR4 or P0", name)
			}
			list, names = append(list, o), append(names, string(name))
		}
		return list
	}
	s.writes = operands()
	opcode := fields.field()
	s.reads = operands()
	s.commits = f.extended && isGroupProduct(opcode) && string(fields.field()) == "1"
	parts := strings.Split(string(opcode), ".")
	if s.mnemonic, s.modifiers = strings.ToUpper(parts[0]), parts[1:]; s.mnemonic == "" {
		fields.expected("an opcode", opcode)
	}
	f.err = fields.err
	return s, strings.TrimSpace(string(opcode) + " " + strings.Join(names, ", "))
}
