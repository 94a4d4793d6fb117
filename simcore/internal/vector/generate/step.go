package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layouts of vector.Register, Step and Site. A test there checks them.
const (
	registerBase, registerState = 256, 264
	staleBit, uniformForm       = 1 << 31, 1

	stepCode, stepD, stepA, stepB, stepC, stepKind, stepSite, stepBytes = 0, 8, 12, 16, 20, 24, 40, 48

	siteForm, siteMisaligned, siteOffset, siteSignificant = 0, 4, 8, 16
	siteLeast, siteRoom, siteAt, siteStart                = 24, 32, 40, 48
	siteTable, siteElements                               = 56, 64
)

// The values of vector.stepKind.
const (
	kernelStep = iota + 1
	copyStep
	sumStep
	accessStep
)

// Kernels and accesses take their arguments in registers. They leave those from R9 up alone, so the
// loop keeps its own state there.
var (
	kernelResult  = operand.Mem{Base: reg.RDX}
	kernelSources = []operand.Mem{{Base: reg.RAX}, {Base: reg.RBX}, {Base: reg.RCX}}

	accessBase, accessTable = operand.Mem{Base: reg.RAX}, operand.Mem{Base: reg.RBX}
	accessSite              = operand.Mem{Base: reg.R8}
	origin                  = reg.R9
)

// registerAt returns the vector register whose Place is in memory.
func registerAt(r interface {
	reg.Register
	reg.GP
}, place operand.Mem) operand.Mem {
	x.MOVL(place, r.As32())
	x.ADDQ(origin, r)
	return operand.Mem{Base: r}
}

func stepRoutines() {
	routine("callKernel", "(code uintptr, d, a, b, c *Register)", func() {
		makesCalls()
		for i, name := range []string{"a", "b", "c"} {
			x.Load(x.Param(name), kernelSources[i].Base)
		}
		x.Load(x.Param("d"), kernelResult.Base)
		x.Load(x.Param("code"), reg.RSI)
		call(reg.RSI)
	})
	routine("runSteps", "(steps *Step, n int, origin *Register) int", runSteps)
}

// makesCalls gives the function a frame and a check of the stack. That leaves some 800 bytes for
// callees, and the largest needs 300.
func makesCalls() {
	x.Attributes(0)
	x.AllocLocal(8)
}

// call emits an indirect call, which avo does not know.
func call(code reg.Physical) { x.CALL(operand.LabelRef(code.Asm())) }

func runSteps() {
	makesCalls()
	step, done, count := operand.Mem{Base: reg.R10}, reg.R11, reg.R12
	label := func(name string) operand.Op { return operand.LabelRef(name) }
	next := func() {
		x.ADDQ(imm(stepBytes), step.Base)
		x.INCQ(done)
		x.CMPQ(done, count)
		x.JNE(label("step"))
		x.JMP(label("stop"))
	}
	callCode := func() {
		x.MOVQ(step.Offset(stepCode), reg.RSI)
		call(reg.RSI)
	}
	x.Load(x.Param("steps"), step.Base)
	x.Load(x.Param("n"), count)
	x.Load(x.Param("origin"), origin)
	x.XORL(done.As32(), done.As32())

	x.Label("step")
	a := registerAt(reg.RAX, step.Offset(stepA))
	x.CMPB(step.Offset(stepKind), imm(accessStep))
	x.JEQ(label("access"))
	x.CMPB(step.Offset(stepKind), imm(kernelStep))
	x.JLT(label("stop"))
	b, c, d := registerAt(reg.RBX, step.Offset(stepB)), registerAt(reg.RCX, step.Offset(stepC)), registerAt(reg.RDX, step.Offset(stepD))
	states, spare := reg.ESI, reg.EDI
	x.MOVL(a.Offset(registerState), states)
	x.ORL(b.Offset(registerState), states)
	x.ORL(c.Offset(registerState), states)
	x.JNE(label("patterns"))
	x.Label("kernel")
	x.MOVL(operand.U32(0), d.Offset(registerState))
	callCode()
	next()

	x.Comment("Some source has a pattern.")
	x.Label("patterns")
	for _, source := range []operand.Mem{a, b, c} {
		x.CMPL(source.Offset(registerState), imm(0))
		x.JEQ(label("mixed"))
	}
	x.MOVL(a.Offset(registerState), states)
	x.MOVQ(a.Offset(registerBase), reg.RCX)
	x.CMPB(step.Offset(stepKind), imm(copyStep))
	x.JLT(label("stop"))
	x.JEQ(label("scalar"))
	x.ADDQ(b.Offset(registerBase), reg.RCX)
	for _, other := range []operand.Mem{b, a} { // if it is uniform, the sum has the pattern in states
		x.MOVL(other.Offset(registerState), spare)
		x.ORL(operand.U32(staleBit), spare)
		x.CMPL(spare, operand.U32(staleBit|uniformForm))
		x.JEQ(label("scalar"))
		x.MOVL(spare, states)
	}
	x.JMP(label("stop"))
	x.Label("scalar")
	x.ORL(operand.U32(staleBit), states)
	x.MOVL(states, d.Offset(registerState))
	x.MOVQ(reg.RCX, d.Offset(registerBase))
	next()
	x.Label("mixed")
	x.TESTL(states, states)
	x.JPL(label("kernel"))
	x.JMP(label("stop"))

	x.Label("access")
	site, at := accessSite, reg.RCX
	x.MOVQ(step.Offset(stepSite), site.Base)
	x.MOVL(a.Offset(registerState), states)
	x.ANDL(operand.U32(staleBit-1), states)
	x.CMPL(states, site.Offset(siteForm))
	x.JNE(label("stop"))
	x.MOVQ(a.Offset(registerBase), at)
	x.ADDQ(site.Offset(siteOffset), at)
	x.ANDQ(site.Offset(siteSignificant), at)
	x.SUBQ(site.Offset(siteLeast), at)
	x.CMPQ(at, site.Offset(siteRoom))
	x.JHI(label("stop"))
	x.TESTL(at.As32(), site.Offset(siteMisaligned))
	x.JNE(label("stop"))
	x.MOVQ(at, site.Offset(siteAt))
	x.MOVQ(site.Offset(siteStart), accessBase.Base)
	x.ADDQ(at, accessBase.Base)
	x.MOVQ(site.Offset(siteTable), accessTable.Base)
	x.Comment("The access clears the zero flag if it cannot go ahead.")
	callCode()
	x.JNE(label("stop"))
	next()

	x.Label("stop")
	x.Store(done, x.ReturnIndex(0))
}

// access emits the code for one kind of access, which moves data to or from some planes.
func access(elements, elementBytes int, stores bool, lanes string, move mover) {
	name := fmt.Sprintf("access%dx%d", elements, elementBytes) + map[bool]string{true: "Store"}[stores] + strings.ToUpper(lanes[:1]) + lanes[1:]
	index := subroutine(name, func() {
		var planes []operand.Mem
		for i := range elements {
			r := registerAt(x.GP64(), accessSite.Offset(siteElements+4*i))
			if planes = append(planes, r); elementBytes == 8 {
				planes = append(planes, r.Offset(planeBytes))
			}
			if stores {
				x.TESTL(operand.U32(staleBit), r.Offset(registerState))
				x.JNE(operand.LabelRef("stale"))
			} else {
				x.MOVL(operand.U32(0), r.Offset(registerState))
			}
		}
		move(planes, accessBase, accessTable)
		x.XORL(reg.EAX, reg.EAX)
		x.Label("stale")
	})
	fmt.Fprintf(&accessList, "{%d, %d, %t, %s}: avx2Code[%d],\n", elements, elementBytes, stores, lanes, index)
}

// subroutines lists the code that only other generated code calls.
var subroutines []string

// subroutine emits such code, and returns its index in the table of addresses.
func subroutine(name string, body func()) int {
	x.Function(name)
	x.Attributes(build.NOSPLIT)
	body()
	x.RET()
	subroutines = append(subroutines, name)
	return len(subroutines) - 1
}
