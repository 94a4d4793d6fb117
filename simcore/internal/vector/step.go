package vector

import (
	"unsafe"

	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Place is where a register is in a slice of them, in a form that is quicker to use than an index.
type Place uint32

// PlaceOf returns the place of an index.
func PlaceOf(index int) Place { return Place(uintptr(index) * unsafe.Sizeof(Register{})) }

// In returns the register at the place in the slice that starts with origin. Nothing checks that
// the slice is long enough.
func (p Place) In(origin *Register) *Register {
	return (*Register)(unsafe.Add(unsafe.Pointer(origin), p))
}

// Step is a decoded instruction for all 32 lanes. The zero Step is one that the unit leaves to the
// front end.
//
// A kernel takes less time than calling it from Go does. So on amd64 a generated loop goes through
// the steps, and returns only for one that it cannot do. The generator knows the layout of Step and Site.
type Step struct {
	code       uintptr // of a kernel, or of an access
	d, a, b, c Place
	kind       stepKind
	op         *Op
	site       *Site
}

// stepKind tells the generated loop what to do.
type stepKind uint8

const (
	outside    stepKind = iota // return
	kernelStep                 // call the kernel, unless all sources have patterns or one is stale
	copyStep                   // the same, but do the operation on a pattern
	sumStep                    // the same, but add a uniform value to a pattern
	accessStep                 // do the access, if it is like the one that its site remembers
)

// NewStep returns the step that applies an operation.
func NewStep(op *Op, d, a, b, c Place) Step {
	s := Step{code: op.code, d: d, a: a, b: b, c: c, op: op}
	switch {
	case op.code == 0:
	case op.Rule == Copy && !op.Widens:
		s.kind = copyStep
	case op.Rule == Sum:
		s.kind = sumStep
	default:
		s.kind = kernelStep
	}
	return s
}

// Mine reports whether the unit may be able to run the step.
func (s *Step) Mine() bool { return s.kind != outside || s.op != nil }

// Run executes steps on the registers from origin, until it comes to one that the front end must
// execute. It returns how many are done. Unless log is nil, it records the accesses among them.
func (u *Unit) Run(steps []Step, origin *Register, log *trace.Log) int {
	for i := 0; i < len(steps); {
		s := &steps[i]
		if s.kind != outside {
			end := i + runSteps(s, len(steps)-i, origin)
			if log != nil {
				record(steps[i:end], log)
			}
			if i = end; i == len(steps) {
				break
			}
		}
		// Index arithmetic comes in stretches.
		for s = &steps[i]; ; s = &steps[i] {
			if s.op == nil {
				return i
			}
			u.Apply(s.op, s.d.In(origin), s.a.In(origin), s.b.In(origin), s.c.In(origin))
			if i++; i == len(steps) || steps[i].kind != kernelStep || steps[i].op.Rule == 0 {
				break
			}
		}
	}
	return len(steps)
}

func record(steps []Step, log *trace.Log) {
	for i := range steps {
		switch s := steps[i].site; {
		case s == nil:
		case s.header != 0:
			log.Shared(s.Inst, s.header)
		default:
			s.record(log)
		}
	}
}
