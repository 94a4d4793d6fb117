package sass

import (
	"slices"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

// A call becomes one of PTX, whose arguments and results are the registers that carry values in and out.
// So the executor knows where to return to, and a routine's registers are not confused with its callers'.

// systemCalls gives the sizes in words of the arguments of each function that the driver provides.
var systemCalls = map[string][]int{"vprintf": {2, 2}, "__assertfail": {2, 2, 1, 2, 2}, "malloc": {2}, "free": {2}}

// firstArgument is where the calling convention has arguments start, and results too.
const firstArgument register = 4

func (t *translator) call() {
	t.ignore("NOINC")
	switch relative := t.OneOf("REL", "ABS") == "REL"; {
	case relative && t.nextIs(listing.Label) && !t.startsRoutine(t.left[0].Int):
		t.jump(t.guard, t.blockAt[t.label()]) // the assembler's way to leave some long loops
	case relative && t.nextIs(listing.Label):
		t.main = t.callRoutine(t.label())
	case relative:
		address := t.low(t.readLong(t.nextRegister()))
		t.require(t.label() == 0)
		t.callOneOf(len(t.Routines), func(i int) value { return t.test("setp.eq.u32", address, t.word(uint32(t.Routines[i].Offset))) },
			func(i int) { t.callRoutine(t.Routines[i].Offset / listing.InstructionBytes) })
	case t.nextIs(listing.Symbolic):
		t.callSystem(t.next(listing.Symbolic).Reference.Symbol)
	default:
		address, names := t.readLong(t.nextRegister()), t.systemCalls
		t.callOneOf(len(names), func(i int) value {
			return t.test("setp.eq.u64", address, t.addressOf(listing.Reference{Symbol: names[i]}))
		},
			func(i int) { t.callSystem(names[i]) })
	}
}

// callOneOf has each lane call the one of n functions that it points at.
func (t *translator) callOneOf(n int, pointsAt func(i int) value, call func(i int)) {
	t.main = t.add(&op{name: "nop", guard: none})
	guard, lost := t.guard, t.guard
	for i := range n {
		t.guard = t.and(guard, pointsAt(i))
		lost = t.and(lost, t.not(t.guard))
		call(i)
		t.commit()
	}
	t.guard = lost
	t.also("trap")
}

func (t *translator) callRoutine(start int) *op {
	callee := t.kernel.routine(start, t.silent || t.onSlowPath[t.inst] || t.isSlowPath(start))
	var args, results []value
	for r := range callee.used.all() {
		args = append(args, t.assuming(t.guard, true, t.get(r)))
	}
	for r := range callee.changed.all() {
		results = append(results, t.newValue(r.typ()))
		t.assigned = append(t.assigned, assignment{r, results[len(results)-1]})
	}
	call := t.also("call", written(list(results...)), list(args...))
	call.callee = callee
	return call
}

func (t *translator) callSystem(name string) {
	sizes, known := systemCalls[name]
	if !known {
		t.refuse("a call of %s, which is not part of the kernel's own code (as in a build with -G or -rdc)", name)
		return
	}
	var args []value
	next := firstArgument
	for _, words := range sizes {
		next += next % register(words)
		args, next = append(args, t.elements(next, words, words == 2)...), next+register(words)
	}
	result := t.newValue(syntax.B64)
	t.also("call", written(list(result)), in(t.addressOf(listing.Reference{Symbol: name})), list(args...))
	t.setLong(firstArgument, result)
}

func (t *translator) ret() {
	t.ignore("REL", "ABS", "NODEC")
	taken := t.and(t.guard, t.optionalPredicate())
	t.readLong(t.nextRegister())
	t.left = nil
	t.jump(taken, t.exit)
}

func (k *kernel) startsRoutine(address int64) bool {
	return slices.ContainsFunc(k.Routines, func(s listing.Symbol) bool { return int64(s.Offset) == address })
}
