package simcore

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
