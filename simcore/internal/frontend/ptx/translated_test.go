package ptx_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda/cudatest"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// The tests in this file, and those that use withEachCompiler, run the kernels of the others as machine code.

// as returns the job with the kernel of the same name from another module.
func (j job) as(t *testing.T, m *ptx.Module) job {
	t.Helper()
	var err error
	if j.entry, err = m.Entry(j.entry.Name); err != nil {
		t.Fatal(err)
	}
	return j
}

// expectSameValues compares the buffers that two jobs leave.
func expectSameValues(t *testing.T, source, machine job) {
	t.Helper()
	want, _ := source.run(t, 1)
	got, _ := machine.run(t, 1)
	if want.Error != "" || got.Error != "" || !slices.Equal(want.Buffers, got.Buffers) {
		t.Errorf("%s leaves other values as machine code; errors: %q and %q", source.name, want.Error, got.Error)
	}
}

// definedStatements returns those statements of random kernels whose outcome PTX fixes: no race, and no division by zero.
func definedStatements() []string {
	statements := slices.Concat(arithmetic, accesses, []string{
		"or.b32 %t, r, 2; div|rem.s32|u32 R, r, %t", "or.b64 %at, d, 2; div|rem.s64|u64 D, d, %at", "AT %sums; red.global.add.u32 [%at], r",
		"cvt.rn.f32.s32 %t, r; div.rn.f32 %t, 0f3f800000, %t; cvt.rzi.s32.f32 R, %t",
	})
	statements[slices.Index(statements, "shl.b64 D, d, n")] = "shl.b64 D, d, 1|5|31|40|70" // ptxas 12.6 takes -64 for 0
	for i, s := range statements[:len(arithmetic)] {
		statements[i] = strings.NewReplacer("|div|rem", "", "|div", "", "s64.s32|u32|s16", "s64.s32|s16", "fma.rn.f32", "mad.hi.u32").Replace(s)
	}
	return slices.DeleteFunc(statements, func(s string) bool {
		return strings.Contains(s, "shared") || strings.Contains(s, "f32|u32") || strings.HasPrefix(s, "cvt.rn.f32.s32 R")
	})
}

func TestRandomKernelsAsMachineCode(t *testing.T) {
	cudatest.OnTargets(t, func(t *testing.T, on cudatest.Target) {
		var jobs []job
		text := []string{randomHeader}
		for seed := range 66 {
			if !on.Has(seed, 0) {
				continue
			}
			k := &kernelWriter{Rand: rand.New(rand.NewPCG(uint64(seed), 3)), recent: map[byte][]string{}, statements: definedStatements()}
			for range 4 {
				k.body(20, 0)
				k.statement(pick(k, "shfl.sync.up|down|bfly|idx.b32 R, r, n, 31|0x181f|0, -1; ", "vote.sync.ballot.b32 R, p, -1; "))
			}
			code := k.String()
			k.Reset()
			for i := range 4 + k.fresh + 1 {
				fmt.Fprintf(k, "mov.b32 %%r%d, 0; mov.b64 %%d%[1]d, 0; mov.pred %%p%[1]d, 0;\n", i)
			}
			for i := range 4 {
				fmt.Fprintf(k, "st.v2.b64 [%%local+%d], {0, 0};\n", 16*i)
			}
			entry := randomEntry(fmt.Sprint("k", seed), k.String(), strings.ReplaceAll(code, "; ;", ";"))
			text = append(text, entry)
			jobs = append(jobs, job{name: entry, entry: load(t, randomHeader+entry).Entries[0], grid: [3]int{3, 1, 1}, block: [3]int{16, 8, 1}, args: randomArguments(), warpSize: 32})
		}
		m := on.Load(t, strings.Join(text, ""))
		for _, j := range jobs {
			expectSameValues(t, j, j.as(t, m))
		}
	})
}

func TestLongKernelsAsMachineCode(t *testing.T) {
	cudatest.OnTargets(t, func(t *testing.T, on cudatest.Target) {
		if !on.Has(0, 80) {
			return
		}
		text := readFile(t, "testdata/long.ptx")
		m, plain := on.Load(t, text), on.Load(t, text)
		for _, j := range longKernels(t, 128) {
			if strings.Contains(text, ".entry "+j.name+"(") {
				expectSameValues(t, j, j.as(t, m))
				expectSameAsPlain(t, j.as(t, m), j.as(t, plain))
				expectSameOnThreads(t, j.as(t, m))
			}
		}
	})
}

func TestKernelCasesAsMachineCode(t *testing.T) {
	values := func(report string) string {
		text, _, _ := strings.Cut(report, "instructions:")
		return text
	}
	cudatest.OnTargets(t, func(t *testing.T, on cudatest.Target) {
		text, cases := fmt.Sprintf(".version 8.5\n.target sm_%d\n.address_size 64\n", on.Arch), map[string]kernelCase{}
		for i, c := range readCases(t, "testdata/kernels.txt") {
			if c.options["warp"] == 32 && c.options["ptx"] == 0 && on.Has(i, c.options["sm"]) && strings.Contains(c.report(t), "out: ") {
				// The executor starts registers at zero, and the assembler does not.
				const zeros = "mov.u32 %v, 0; mov.u32 %r1, 0; mov.u32 %r2, 0; mov.pred %p1, 0; "
				name := fmt.Sprint("k", i)
				cases[name], text = c, text+strings.Replace(c.entry(name), "mov.u32 %t, %tid.x;", zeros+"mov.u32 %t, %tid.x;", 1)+"\n"
			}
		}
		for _, e := range on.Load(t, text).Entries {
			if c := cases[e.Name]; values(c.run(t, e)) != values(c.report(t)) {
				t.Errorf("%s: got %s\nwant %s", c.name, c.run(t, e), c.report(t))
			}
		}
	})
}
