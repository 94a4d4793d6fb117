package accelsim

import (
	"math"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// asyncClass returns how an instruction of Hopper's asynchronous units is timed, in a trace that has their operands.
func (s *sass) asyncClass() (class trace.Class, ok bool) {
	switch s.mnemonic {
	case "HGMMA", "IGMMA", "QGMMA", "BGMMA":
		return trace.AsyncTensor, true
	case "WARPGROUP":
		if s.has("DEPBAR") {
			return trace.TensorWait, true
		}
		return trace.Nop, true
	case "UTMALDG":
		return trace.BulkLoad, true
	case "UTMASTG":
		return trace.BulkStore, true
	case "UTMAREDG":
		return trace.BulkReduce, true
	case "UTMAPF", "UBLKPF":
		return trace.BulkPrefetch, true
	case "UBLKCP", "UBLKRED":
		return s.bulkClass(), true
	case "STAS", "REDAS":
		return trace.BulkToPeer, true
	case "UTMACMDFLUSH":
		return trace.BulkCommit, true
	case "DEPBAR":
		// The same instruction waits for either kind of copy. A wait for the writes differs only in what follows it.
		return trace.BulkReadWait, s.afterBulkCommit
	case "SYNCS", "ARRIVES":
		if s.has("CCTL") {
			return trace.Nop, true
		}
		return trace.MBarrier, true
	case "UCGABAR_ARV":
		return trace.ClusterArrive, true
	case "UCGABAR_WAIT":
		return trace.ClusterWait, true
	case "USETMAXREG":
		return trace.SetRegisters, true
	case "FENCE", "UTMACCTL", "ACQBULK":
		return trace.Nop, true
	}
	return 0, false
}

// bulkClass goes by the spaces in an opcode such as UBLKCP.S.G, of which the destination comes first.
func (s *sass) bulkClass() trace.Class {
	switch global := slices.Index(s.modifiers, "G"); {
	case global < 0:
		return trace.BulkToPeer
	case slices.Contains(s.modifiers[:global], "S"):
		return trace.BulkLoad
	case s.mnemonic == "UBLKRED":
		return trace.BulkReduce
	}
	return trace.BulkStore
}

// describeAsync completes an instruction whose class is from asyncClass.
func (s *sass) describeAsync(inst *trace.Inst) {
	switch inst.Class {
	case trace.AsyncTensor:
		s.describeGroupProduct(inst)
	case trace.TensorWait, trace.BulkReadWait:
		inst.Work = s.immediateUpTo(math.MaxUint8)
	case trace.SetRegisters:
		inst.Work = s.immediateUpTo(zeroRegister + 1)
	default:
	}
}

// describeGroupProduct describes one warp's quarter of a wgmma. Whatever their type, its rows have 32 bytes.
func (s *sass) describeGroupProduct(inst *trace.Inst) {
	const rowBytes, fp16PerRow, warps, fragmentRegisters = 32, 16, 4, 4
	m, n, k := s.shape()
	inst.Work, inst.Flops = uint32(m*n*fp16PerRow), uint16(min(2*m*n*k/warpSize, math.MaxUint16))
	inst.Commits, inst.SharedBytes = s.commits, uint32(n*rowBytes/warps)
	sums := m * n / warpSize
	if s.mnemonic != "IGMMA" && s.mnemonic != "BGMMA" && !s.has("F32") {
		sums /= 2
	}
	widen(s.writes, sums)
	// The last general register that it reads holds the sums, and one before that holds A.
	general := s.reads[:generalFirst(s.reads)]
	if widen(general, sums); len(general) > 1 {
		general[0].count = fragmentRegisters
	} else {
		inst.SharedBytes += uint32(m * rowBytes)
	}
}

// hasCopyFields reports whether an opcode's line describes a request to the copy engine.
func hasCopyFields(opcode []byte) bool {
	if len(opcode) < len("UTMAPF") || opcode[0] != 'U' {
		return false
	}
	mnemonic, _, _ := strings.Cut(string(opcode), ".")
	return slices.Contains([]string{"UTMALDG", "UTMASTG", "UTMAPF", "UTMAREDG", "UBLKCP", "UBLKPF", "UBLKRED"}, mnemonic)
}
