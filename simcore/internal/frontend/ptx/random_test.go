package ptx_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// kernelWriter makes up a kernel that mixes indices, data, divergence and every kind of memory.
type kernelWriter struct {
	*rand.Rand
	strings.Builder
	fresh      int
	statements []string
	recent     map[byte][]string // by kind, the registers that were written last
}

// In a statement, R, D and P stand for a register of 32 bits, 64 bits or 1 to write, and r, d and p
// for one to read. The letter n is a number, and alternatives stand between bars.
var (
	arithmetic = strings.Split(`add|sub|mul.lo|mul.hi|min|max|div|rem.s32|u32 R, r, r
add|sub|mul.lo|div.s32 R, r, n
mad.lo.s32 R, r, n, r
and|or|xor|shl.b32 R, r, n
shr.s32|u32 R, r, n
mov.u32 R, %tid.x|%tid.y|%ctaid.x|%ntid.x|%index
mul|mad.wide.s32|u32 D, r, n(, d)
cvt.s64.s32|u32|s16 D, r
cvt.u32.u64 R, d
add|sub|mul.lo.s64 D, d, d
shl.b64 D, d, n
mov.b64 {R, R}, d
mov.b64 D, {r, r}
setp.eq|ne|lt|ge.s32|u32 P, r, r
setp.lt|gt.s32|u32 P, r, n
setp.le.s64|u64 P, d, d
and|xor.pred P, p, !p
selp.b32 R, r, r, p
lop3.b32 R, r, r, r, 0x96
bfi.b32 R, r, r, 4, 9
fma.rn.f32 R, r, r, r
cvt.rn.f32.s32 R, r
add.cc.u32 R, r, r; addc.u32 R, r, r`, "\n")
	// %slot is the thread's own 16 bytes of the output, and %at is anywhere in a buffer's first 4 KiB.
	accesses = strings.Split(`AT %in; ld.global.u32|s8|u16 R, [%at+n0]
AT %in; ld.s32|u32|u64|s16 D, [%at]
AT %in; ld.global.v4|v2.u32|u16 {R, R(, R, R)}, [%at]
AT %shared; ld.u32|u8 R, [%at]
AT %shared; st.u32|u16 [%at], r
AT %shared; st.v4.u32 [%at], {r, r, r, r}
AT %shared; red.add.u32 [%at], r
AT %local; st.u32 [%at], r
AT %local; ld.u32 R, [%at]
and.b32 %t, r, 1020; ld.shared.u32 R, [%t]
st.global.u32|u8 [%slot+4], r
st.global.u64 [%slot+8], d
ld.global.u32 R, [%slot+4]
AT %in; and.b32 %t, r, 1008; cp.async.ca.shared.global [%t], [%at], 16|4
AT %sums; red.global.add.f32|u32 [%at], r`, "\n")
	exchanges = []string{"shfl.sync.up|down|bfly|idx.b32 R, r, n, 31|0x181f|0, -1", "shfl.sync.idx.b32 R, r, r, 31, -1", "vote.sync.ballot.b32 R, p, -1"}
	// These make blocks depend on each other, or on their order.
	dependences = []string{
		"AT %out; ld.global.u32 R, [%at]",
		"AT %out; st.global.u32 [%at], r",
		"AT %sums; ld.global.u32 R, [%at]",
		"RARELY AT %in; @%rare st.global.u32 [%at], r",
		"RARELY @%rare ld.global.u32 R, [%slot-16]",
		"RARELY @%rare atom.global.add.u32 R, [%sums], 1",
		"RARELY @%rare ld.global.u32 R, [%slot+0x1000000]",
		"RARELY st.u32 [%local], r; @%rare call (%t), vprintf, (%format, %local)",
	}

	alternatives = regexp.MustCompile(`[\w%]+(\.[xy]\b|\.lo|\.hi)?(\|[\w%]+(\.[xy]\b|\.lo|\.hi)?)+`)
	placeholders = regexp.MustCompile(`AT %\w+;|RARELY|\b[RDPrdpn]\b|n0`)
)

func pick[T any](k *kernelWriter, options ...T) T { return options[k.IntN(len(options))] }

// register returns one of a few long-lived registers of a kind, or else a short-lived one.
func (k *kernelWriter) register(kind byte, written bool) string {
	switch recent := k.recent[kind]; {
	case k.IntN(3) == 0 || !written && len(recent) == 0:
		return fmt.Sprintf("%%%c%d", kind, k.IntN(4))
	case !written:
		return pick(k, recent[max(len(recent)-3, 0):]...)
	}
	k.fresh++
	return fmt.Sprintf("%%%c%d", kind, 4+k.fresh)
}

func (k *kernelWriter) statement(text string) {
	text = alternatives.ReplaceAllStringFunc(text, func(all string) string { return pick(k, strings.Split(all, "|")...) })
	if before, rest, ok := strings.Cut(text, "(, "); ok { // only mad and v4 have these operands
		extra, after, _ := strings.Cut(rest, ")")
		if text = before + after; strings.Contains(before, "mad") || strings.Contains(before, "v4") {
			text = before + ", " + extra + after
		}
	}
	var written []string
	text = placeholders.ReplaceAllStringFunc(text, func(p string) string {
		switch {
		case p == "n":
			return fmt.Sprint(pick(k, 0, 1, 2, 4, 5, 16, 31, 40, -1, -64, 1<<26, 1<<31-20))
		case p == "n0":
			return fmt.Sprint(4 * k.IntN(40))
		case p == "RARELY":
			return fmt.Sprintf("rem.u32 %%t, %%index, %d; setp.eq.u32 %%rare, %%t, 1500;", 1501+k.IntN(4000))
		case p[0] == 'A':
			base := p[3 : len(p)-1]
			return fmt.Sprintf("and.b32 %%t, %s, %d; mad.wide.u32 %%at, %%t, 16, %s;", k.register('r', false), map[bool]int{true: 3, false: 255}[base == "%local"], base)
		case p[0] < 'a':
			written = append(written, k.register(p[0]+'a'-'A', true))
			return written[len(written)-1]
		}
		return k.register(p[0], false)
	})
	for _, r := range written {
		k.recent[r[1]] = append(k.recent[r[1]], r)
	}
	if !strings.Contains(text, ";") && k.IntN(8) == 0 {
		text = pick(k, "@", "@!") + k.register('p', false) + " " + text
	}
	k.WriteString(text + ";\n")
}

func (k *kernelWriter) body(statements, depth int) {
	for range statements {
		k.fresh++
		switch label, choice := k.fresh, k.IntN(30); {
		case choice < 2 && depth < 2:
			fmt.Fprintf(k, "@%s bra L%d;\n", k.register('p', false), label)
			k.body(6, depth+1)
			fmt.Fprintf(k, "L%d:\n", label)
		case choice == 2 && depth < 2:
			fmt.Fprintf(k, "and.b32 %%trips%d, %s, 3;\nL%d:\n", depth, k.register('r', false), label)
			k.body(6, depth+1)
			fmt.Fprintf(k, "sub.s32 %%trips%d, %%trips%[1]d, 1; setp.gt.s32 %%rare, %%trips%[1]d, 0; @%%rare bra L%d;\n", depth, label)
		case choice == 3 && depth == 0:
			k.WriteString("bar.sync 0;\n")
		default:
			k.statement(pick(k, k.statements...))
		}
	}
}

func randomKernel(t testing.TB, seed uint64) job {
	k := &kernelWriter{Rand: rand.New(rand.NewPCG(seed, 2)), recent: map[byte][]string{}}
	j := job{name: fmt.Sprint(seed), grid: [3]int{200, 1, 1}, warpSize: pick(k, 32, 32, 32, 32, 16, 64)}
	j.block = pick(k, [3]int{128, 1, 1}, [3]int{16, 8, 1}, [3]int{20, 5, 1})
	j.args = randomArguments()
	k.statements = append(append(k.statements, arithmetic...), accesses...)
	if j.warpSize == 32 {
		k.statements = append(k.statements, exchanges...)
	}
	if seed%2 == 1 {
		k.statements = append(k.statements, pick(k, dependences...), pick(k, dependences...))
	}
	k.body(50, 0)
	j.entry = load(t, randomHeader+randomEntry("k", "", k.String())).Entries[0]
	return j
}

func randomArguments() []argument {
	return []argument{randomWords(2048, (*rand.Rand).Uint32), zeros(200 * 128 * 4), zeros(2048)}
}

const randomHeader = `.version 8.0
	.target sm_80
	.address_size 64
	.extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 args);
	.global .b8 text[4] = {37, 120, 10, 0};`

// randomEntry puts a body in a kernel, with some code before the first registers get their values.
func randomEntry(name, first, body string) string {
	return `
		.entry ` + name + `(.param .u64 in, .param .u64 out, .param .u64 sums) {
		.reg .b32 %r<999>, %t, %index, %trips<2>; .reg .pred %p<999>, %rare;
		.reg .b64 %d<999>, %in, %out, %sums, %slot, %at, %shared, %local, %format;
		.shared .align 16 .b8 shared[4096]; .local .align 16 .b8 local[64];
		ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; ld.param.u64 %sums, [sums];
		cvta.shared.u64 %shared, shared; cvta.local.u64 %local, local; cvta.global.u64 %format, text;` + first + `
		mov.u32 %r0, %tid.x; mov.u32 %r1, %ctaid.x; mov.u32 %r2, %tid.y; mov.u32 %t, %ntid.x;
		mad.lo.u32 %r2, %r2, %t, %r0; mad.lo.u32 %index, %r1, 128, %r2; mad.wide.u32 %slot, %index, 16, %out;
		mul.wide.u32 %d0, %index, 3; setp.lt.u32 %p0, %r0, 11; setp.lt.u32 %p1, %r1, 150;
		` + body + `xor.b32 %t, %r0, %r1; xor.b32 %t, %t, %r2; xor.b32 %t, %t, %r3; st.global.u32 [%slot], %t; }`
}
