//go:build !purego

package simcore

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// The assembly takes this layout for granted.
var (
	_ [16]byte  = [unsafe.Sizeof(gate{})]byte{}
	_ [16]byte  = [unsafe.Sizeof(action{})]byte{}
	_ [32]byte  = [unsafe.Sizeof(op{})]byte{}
	_ [128]byte = [unsafe.Sizeof(warp{})]byte{}
	_ [8]byte   = [1 << reasonBits]byte{}
	_ [1]byte   = [unsafe.Offsetof(action{}.more) - unsafe.Offsetof(action{}.accesses)]byte{}
	_ [0]byte   = [memoryPipeBit]byte{}
)

var useAssembly = cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// runInAssembly is runWord for a simple machine, with visit and issue folded in.
// It goes on while cycles follow without a gap, and returns the base of its last word.
// The Go is the definition, and a property test holds the two equal. A new
// mechanism needs no assembly if it makes its ops need finishing, or its machines not simple.
func runInAssembly(m *sm, base int64) (last int64)

// Assembly cannot call methods, so it calls access and these.
var _, _, _ = access, finishIssue, advanceWarp

func finishIssue(m *sm, s *scheduler, w *warp, start, now int64) bool {
	return m.finish(s, w, start, now)
}

func advanceWarp(m *sm, s *scheduler, w *warp, now int64) { m.advance(s, w, now, 0) }
