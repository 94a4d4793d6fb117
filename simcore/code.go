package simcore

import (
	"strconv"
	"strings"
)

// SASSArch names the architecture whose machine code a design runs, such as sm_80.
type SASSArch string

// NoSASS is for a design that runs the machine code of no NVIDIA chip since Volta.
const NoSASS SASSArch = "none"

var sassArchs = []SASSArch{NoSASS, "sm_70", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90"}

// capability returns 80 for sm_80, and 0 for none.
func (a SASSArch) capability() int {
	digits, ok := strings.CutPrefix(string(a), "sm_")
	if !ok {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}

// Code says which instructions a result timed.
type Code string

// The kinds of code.
const (
	SASSCode      Code = "sass"      // machine code from NVIDIA's assembler
	LoweredCode   Code = "lowered"   // an imitation of that, made from PTX
	PTXCode       Code = "ptx"       // PTX as written
	TraceCode     Code = "trace"     // what a real GPU ran, from an Accel-Sim trace
	SyntheticCode Code = "synthetic" // a kernel made from a mix of instructions
)

// Description names the code for people.
func (c Code) Description() string {
	switch c {
	case SASSCode:
		return "machine code (SASS)"
	case LoweredCode:
		return "lowered PTX, an imitation of machine code"
	case PTXCode:
		return "PTX as written"
	case TraceCode:
		return "a trace of a real GPU"
	case SyntheticCode:
		return "a synthetic kernel"
	}
	return string(c)
}
