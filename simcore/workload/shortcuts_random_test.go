package workload_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/workload"
)

// In these, r and d are any register of 32 and 64 bits, R and D one that may be written, n is a
// register or a number, k a number, and s a small one.
var randomSteps = []string{
	"add.s32 R, r, n", "add.s32 R, r, k", "sub.s32 R, r, n", "mul.lo.s32 R, r, n", "mad.lo.s32 R, r, k, r", "mad.lo.s32 R, r, k, r",
	"neg.s32 R, r", "not.b32 R, r", "abs.s32 R, r", "mov.u32 R, r", "mul.hi.s32 R, r, k", "mul.hi.u32 R, r, k", "mad.hi.s32 R, r, k, r",
	"shl.b32 R, r, s", "shr.s32 R, r, s", "shr.u32 R, r, s", "and.b32 R, r, n", "and.b32 R, r, k", "or.b32 R, r, n", "xor.b32 R, r, n",
	"div.s32 R, r, n", "div.u32 R, r, k", "rem.s32 R, r, k", "rem.u32 R, r, n", "min.s32 R, r, n", "max.u32 R, r, n", "max.s32 R, r, n",
	"bfe.u32 R, r, s, s", "bfi.b32 R, r, r, s, s", "cvt.u8.u32 R, r", "cvt.s32.s8 R, r", "cvt.s16.s32 R, r", "cvt.u32.u16 R, r",
	"mul.wide.s32 D, r, n", "mul.wide.u32 D, r, k", "mad.wide.s32 D, r, k, d", "cvt.s64.s32 D, r", "cvt.u64.u32 D, r", "cvt.u32.u64 R, d",
	"add.s64 D, d, d", "mul.lo.s64 D, d, k", "shr.u64 %t, d, 32; cvt.u32.u64 R, %t", "shr.s64 D, d, s", "shl.b64 D, d, s", "and.b64 D, d, k", "rem.u64 D, d, k",
	"setp.lt.s32 %p, r, n; selp.b32 R, r, n, %p", "setp.ne.s32 %p, r, n; @%p add.s32 R, r, k", "setp.ls.u32 %p, r, n; @!%p mov.u32 R, r",
	"setp.ge.s64 %p, d, d; @%p st.global.u32 [%out], 0", "setp.gt.u64 %p, d, k; @%p st.global.u32 [%out], 0",
	"or.b32 %signs, r, r; setp.gt.s32 %p, %signs, -1; @%p st.global.u32 [%out], 0",
	"or.b32 %signs, r, r; setp.eq.s32 %p, %signs, 0; @%p st.global.u32 [%out], 0",
	"{.reg .b32 %a, %b, %c; mul.hi.s32 %a, r, 715827883; shr.u32 %b, %a, 31; shr.s32 %c, %a, 2; add.s32 R, %b, %c;} mov.u32 %x, 0",
	"{.reg .b32 %a, %b; mov.u32 %x, r; mul.hi.s32 %a, %x, -2004318071; add.s32 %b, %a, %x; shr.s32 R, %b, s;} mov.u32 %x, 0",
	"{.reg .b32 %a; mul.hi.u32 %a, r, k; shr.u32 R, %a, s;} mov.u32 %x, 0",
}

var randomAccesses = []string{
	"and.b32 %x, r, 65535; mad.wide.u32 %t, %x, 4, %out; st.global.u32 [%t], 0",
	"and.b32 %x, r, 4095; mad.wide.u32 %t, %x, 128, %out; ld.global.u32 %value, [%t]",
	"shr.u32 %x, r, 20; mad.wide.u32 %t, %x, 128, %out; red.global.add.u32 [%t], 1",
	"and.b32 %x, r, 1020; st.shared.u32 [%x], 0",
}

var (
	randomNumbers = []int{0, 1, 2, 3, 4, 5, 7, 8, 16, 31, 32, 32, 48, 64, 96, 127, 128, 256, 992, 1024, -1, -32, -64, -100, -97, 1 << 28, 1<<31 - 1, -1431655765}
	placeholder   = regexp.MustCompile(` [rRdDnks](?:,|;|$)`)
)

// randomCode returns integer arithmetic on indices, with branches and loops, whose results are addresses.
func randomCode(r *rand.Rand, depth int, labels *int) string {
	fill := func(text string) string {
		return placeholder.ReplaceAllStringFunc(text, func(match string) string {
			number := fmt.Sprint(randomNumbers[r.IntN(len(randomNumbers))])
			register := fmt.Sprintf("%%r%d", r.IntN(9))
			return " " + map[byte]string{
				'r': register, 'R': fmt.Sprintf("%%r%d", r.IntN(4)), 'd': fmt.Sprintf("%%d%d", r.IntN(2)), 'D': fmt.Sprintf("%%d%d", r.IntN(2)),
				'n': []string{number, register}[r.IntN(2)], 'k': number, 's': fmt.Sprint(r.IntN(9)),
			}[match[1]] + match[2:]
		}) + ";\n"
	}
	var code strings.Builder
	for range 2 + r.IntN(5) {
		*labels++
		switch label, choice := *labels, r.IntN(12); {
		case choice < 2 && depth < 2:
			bound := [][]string{{"40", "90", "%r5", "%r6"}, {"2", "7", "7", "%r6"}}[depth][r.IntN(4)]
			fmt.Fprintf(&code, "mov.u32 %%r%d, 0;\nL%d:\n%sadd.s32 %%r%[1]d, %%r%[1]d, 1; setp.lt.s32 %%p, %%r%[1]d, %[4]s; @%%p bra L%[2]d;\n",
				7+depth, label, randomCode(r, depth+1, labels), bound)
		case choice == 2 && depth < 2:
			fmt.Fprintf(&code, "%s@%%p bra L%d;\n%sL%[2]d:\n", fill("setp.le.s32 %p, r, n"), label, randomCode(r, 2, labels))
		case choice < 5:
			code.WriteString(fill(randomAccesses[r.IntN(len(randomAccesses))]))
		default:
			code.WriteString(fill(randomSteps[r.IntN(len(randomSteps))]))
		}
	}
	return code.String() + fill(randomAccesses[r.IntN(len(randomAccesses))])
}

func FuzzShortcutsOnRandomCode(f *testing.F) {
	for seed := range uint64(100) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		workload.TreatAllAsLarge(t)
		r, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		code := randomCode(r, 0, new(int))
		write(t, dir, "k.ptx", `.version 8.0
.target sm_80
.address_size 64
.visible .entry k(.param .u64 out) {
.reg .b32 %r<9>, %x, %signs, %value; .reg .b64 %d<2>, %t, %out; .reg .pred %p; .shared .b32 box[256];
ld.param.u64 %out, [out]; st.shared.u32 [box], 0;
mov.u32 %r4, %tid.x; mov.u32 %r5, %ctaid.x; mov.u32 %r6, %ctaid.y;
mad.lo.s32 %r0, %r5, 64, %r4; mad.lo.s32 %r1, %r6, 32, -70; shl.b32 %r2, %r5, 5; cvt.u64.u32 %d0, %r0; mul.wide.s32 %d1, %r1, 4;
`+code+"ret;\n}")
		write(t, dir, "m.yaml", "ptx: k.ptx\nregisters: 32\nblock: 40\nargs: [{buffer: u32, count: 131072}]\ngrid: "+[]string{"[5, 3]", "[8, 2]", "15"}[seed%3])
		defer func() {
			if t.Failed() {
				t.Log(code)
			}
		}()
		sameAsExecuted(t, load(t, filepath.Join(dir, "m.yaml")), shapes[seed%2])
	})
}
