package accelsim

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const zeroRegister = 255

// registerFile is a kind of register. Its last one is constant, and carries no dependency.
type registerFile struct {
	prefix      string
	first, last int // as the trace numbers them
}

var registerFiles = []registerFile{{"R", 0, zeroRegister}, {"UR", 256, 256 + 63}, {"P", 320, 320 + 7}, {"UP", 328, 328 + 7}}

// operand is a register as a trace names it, and how many in a row it really is.
type operand struct {
	file         *registerFile
	first, count int
}

func parseOperand(name string) (o operand, ok bool) {
	for i, file := range registerFiles {
		if digits, found := strings.CutPrefix(name, file.prefix); found {
			n, err := strconv.ParseUint(digits, 10, 8)
			// Some tracers give every constant register the number of RZ.
			return operand{&registerFiles[i], min(file.first+int(n), file.last), 1}, err == nil
		}
	}
	return operand{file: &registerFiles[0]}, false
}

// generalFirst moves the general registers to the front of a list, and returns their number.
func generalFirst(operands []operand) (count int) {
	slices.SortStableFunc(operands, func(a, b operand) int { return min(a.file.first, 1) - min(b.file.first, 1) })
	for count < len(operands) && operands[count].file.first == 0 {
		count++
	}
	return count
}

// sass is an instruction as written. A trace leaves much unsaid, which inst works out from the opcode.
type sass struct {
	mnemonic      string
	modifiers     []string
	writes, reads []operand
	width         int // bytes per lane as the tracer guessed them; 0 if no addresses follow
	immediate     int64

	extended        bool // as in the header
	commits         bool // a wgmma closes its group
	afterBulkCommit bool // the warp's latest group of copies is of bulk copies
}

func (s *sass) immediateUpTo(most int64) uint32 { return uint32(min(max(s.immediate, 0), most)) }

func (s *sass) has(modifier string) bool { return slices.Contains(s.modifiers, modifier) }

// predicateFirst lists the opcodes that may write a predicate and then a register. The tracer
// lists that register as the first source.
var predicateFirst = []string{"SHFL", "ATOM", "ATOMG", "LOP", "LOP3", "MATCH", "TEX", "TLD", "LDSLK"}

var flopsPerLane = map[string]uint16{
	"FADD": 1, "FMUL": 1, "FFMA": 2, "DADD": 1, "DMUL": 1, "DFMA": 2, "HADD2": 2, "HMUL2": 2, "HFMA2": 4,
}

func (s *sass) inst(unit Unit) trace.Inst {
	if len(s.writes) == 0 && len(s.reads) > 0 && slices.Contains(predicateFirst, s.mnemonic) {
		s.writes, s.reads = s.reads[:1], s.reads[1:]
	}
	inst := trace.Inst{Class: unit.class, Flops: flopsPerLane[strings.TrimSuffix(strings.TrimSuffix(s.mnemonic, "32I"), "_")]}
	switch {
	case unit.class.IsAsync():
		s.describeAsync(&inst)
	case unit.class == trace.AsyncWait:
		inst.Work = s.immediateUpTo(math.MaxUint8)
	case unit.accessesMemory():
		s.widenAccess(&inst)
	case unit.class == trace.Tensor:
		s.widenMatrices(&inst)
	case unit.class == trace.FP64:
		widen(s.writes, 2)
		widen(s.reads, 2)
	case unit.class == trace.Convert:
		s.widenConversion()
	case unit.class == trace.Barrier && s.extended:
		s.writes, s.reads = nil, append(s.writes, s.reads...) // the tracer takes any first operand for a destination
	case unit.class == trace.Barrier && s.has("ARV"):
		inst.Class = trace.Nop // it does not wait, and the trace does not say who waits for it
	case s.has("WIDE"):
		widen(s.writes, 2)
		widen(s.reads[min(2, len(s.reads)):], 2)
	case s.has("64"), s.mnemonic == "CS2R" && !s.has("32"):
		widen(s.writes, 2)
	}
	inst.Writes, inst.Reads = registers(s.writes), registers(s.reads)
	if unit.class < trace.Shuffle {
		inst.Sources = s.sources(inst.Writes)
	}
	return inst
}

// sources returns the operands of arithmetic. A trace has no reuse flags, so each is taken to be
// kept unless the instruction overwrites it: the assembler marks those that are read again.
func (s *sass) sources(written []trace.Reg) (sources trace.Sources) {
	for position, o := range s.reads[:min(len(s.reads), len(sources))] {
		if o.first != zeroRegister {
			sources[position] = trace.Source{Register: uint8(o.first), Count: uint8(o.count), Reuse: !slices.Contains(written, trace.Reg(o.first))}
		}
	}
	return sources
}

// accessBytes returns the size of one lane's access.
func (s *sass) accessBytes() int {
	for _, m := range s.modifiers {
		if bits, _ := strconv.Atoi(strings.TrimLeft(m, "USF")); slices.Contains([]int{8, 16, 32, 64, 128, 256}, bits) {
			return bits / 8
		}
	}
	return min(max(s.width, 4), 32)
}

func (s *sass) widenAccess(inst *trace.Inst) {
	size := s.accessBytes()
	words := (size + 3) / 4
	if matrices := s.matrices(); matrices > 0 {
		size, words = 16, matrices
	}
	inst.Bytes = uint8(size)
	inst.BypassL1 = s.has("BYPASS") || s.has("STRONG") && s.has("GPU")
	widen(s.writes, words)
	general := s.reads[:generalFirst(s.reads)]
	if len(general) == 0 {
		return
	}
	address := 0
	switch inst.Class {
	case trace.AsyncCopy:
		address = len(general) - 1 // the shared address comes first
	case trace.Store, trace.Atomic:
		widen(general[1:], words)
	default:
	}
	if s.has("E") {
		general[address].count = 2
	}
}

// matrices returns the number of 8x8 matrices that LDSM or STSM moves, and 0 for other opcodes.
func (s *sass) matrices() int {
	switch {
	case s.mnemonic != "LDSM" && s.mnemonic != "STSM":
		return 0
	case s.has("4"):
		return 4
	case s.has("2"):
		return 2
	}
	return 1
}

// widenConversion relies on F2F naming its result's type first; I2F and F2I leave out 32-bit types.
func (s *sass) widenConversion() {
	wideFloat, wideInt := s.has("F64"), s.has("S64") || s.has("U64")
	to, from := wideFloat, wideFloat
	switch s.mnemonic {
	case "I2F":
		from = wideInt
	case "F2I":
		to = wideInt
	case "F2F":
		if i := slices.Index(s.modifiers, "F64"); i >= 0 {
			narrow := slices.IndexFunc(s.modifiers, func(m string) bool { return m == "F32" || m == "F16" })
			to, from = narrow < 0 || i < narrow, narrow < i
		}
	}
	if to {
		widen(s.writes, 2)
	}
	if from {
		widen(s.reads, 2)
	}
}

// shape returns the m, n and k of one warp's matrix multiplication. They are run together, as in
// HMMA.16816, except that the four warps of an HGMMA.64x128x16 take a quarter each.
func (s *sass) shape() (m, n, k int) {
	for _, text := range s.modifiers {
		if parts := strings.Split(text, "x"); len(parts) == 3 {
			n, _ = strconv.Atoi(parts[1])
			k, _ = strconv.Atoi(parts[2])
			return 16, min(max(n, 8), 256), min(max(k, 4), 256)
		}
		for m, prefix := range map[int]string{8: "88", 16: "168"} {
			if k, err := strconv.ParseUint(strings.TrimPrefix(text, prefix), 10, 9); err == nil && strings.HasPrefix(text, prefix) {
				return m, 8, int(k)
			}
		}
	}
	return 16, 8, 16
}

func (s *sass) widenMatrices(inst *trace.Inst) {
	m, n, k := s.shape()
	inputBits, sumBits := 16, 32
	switch {
	case s.mnemonic == "DMMA":
		inputBits, sumBits = 64, 64
	case s.mnemonic == "BMMA":
		inputBits = 1
	case s.has("S4") || s.has("U4"):
		inputBits = 4
	case s.mnemonic[0] == 'I' || s.mnemonic[0] == 'Q':
		inputBits = 8
	case s.has("TF32"):
		inputBits = 32
	case !s.has("F32"):
		sumBits = 16
	}
	const registerBits = 32 * warpSize
	sizes := [...]int{m * k * inputBits / registerBits, n * k * inputBits / registerBits, m * n * sumBits / registerBits}
	products := m * n * k
	if s.mnemonic == "HMMA" && k == 4 && m == 8 {
		// Volta multiplies four such matrices at once, in four steps for f32 sums and two for f16.
		sizes, products = [...]int{2, 2, 2}, products*32/sumBits
	}
	inst.Work = uint32(products * inputBits / 16)
	if s.mnemonic == "DMMA" {
		inst.Work *= 4 // fp64 runs at a sixteenth of the fp16 rate
	}
	inst.Flops = uint16(min(2*products/warpSize, 1<<16-1))
	widen(s.writes, sizes[2])
	for i := range min(len(s.reads), len(sizes)) {
		s.reads[i].count = min(max(sizes[i], 1), sizes[2]+4)
	}
}

func widen(operands []operand, count int) {
	for i, o := range operands {
		if !strings.HasSuffix(o.file.prefix, "P") {
			operands[i].count = max(count, 1)
		}
	}
}

func registers(operands []operand) []trace.Reg {
	var regs []trace.Reg
	for _, o := range operands {
		for r := o.first; r < min(o.first+o.count, o.file.last); r++ {
			regs = append(regs, trace.Reg(r))
		}
	}
	return regs
}
