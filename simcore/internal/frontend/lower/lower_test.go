package lower

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// kernel wraps a body of PTX in an entry with a pointer and a count for parameters.
func kernel(body string) []byte {
	return []byte(`.version 8.0
.target sm_80
.address_size 64
.entry k(.param .u64 data, .param .u32 n) {
.reg .pred p<8>; .reg .b32 r<999>; .reg .b64 rd<999>; .reg .f32 f<999>; .reg .f64 fd<999>;
.shared .align 4 .b8 tile[4096];
` + body + "}")
}

func load(t *testing.T, body string) *ptx.Entry {
	t.Helper()
	module, err := ptx.Load("k.ptx", kernel(body))
	if err == nil {
		err = module.Entries[0].Runnable()
	}
	if err != nil {
		t.Fatal(err)
	}
	return module.Entries[0]
}

// listing numbers the machine instructions, and shows for each the earlier ones whose results it reads.
func listing(l *trace.Lowering) string {
	var out strings.Builder
	writer := map[trace.Reg]int{}
	for i, in := range l.Code {
		fmt.Fprintf(&out, "%2d %s", i, in.Text)
		separator := " <-"
		for _, r := range in.Reads {
			if w, ok := writer[r]; ok {
				fmt.Fprintf(&out, "%s %d", separator, w)
				separator = ""
			}
		}
		out.WriteByte('\n')
		for _, r := range in.Writes {
			writer[r] = i
		}
	}
	return out.String()
}

// Each case in testdata is a body, a line "----" and its listing. SMFARM_UPDATE=1 rewrites the listings.
func TestRules(t *testing.T) {
	const path = "testdata/rules.txtar"
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			body, want, _ := strings.Cut(string(file.Data), "----\n")
			e := load(t, body)
			got := listing(Kernel(e.Functions, e.Code())) + "\n"
			archive.Files[i].Data = []byte(body + "----\n" + got)
			if diff := cmp.Diff(want, got); diff != "" && os.Getenv("SMFARM_UPDATE") == "" {
				t.Error(diff)
			}
		})
	}
	if os.Getenv("SMFARM_UPDATE") != "" {
		if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestHoistingStopsAtTheRegisterBudget(t *testing.T) {
	var body strings.Builder
	body.WriteString("ld.param.u64 rd0, [data]; mov.u32 r0, %tid.x; mul.wide.u32 rd1, r0, 4; add.s64 rd2, rd0, rd1; mov.f32 f0, 0.0;\n")
	for i := 1; i <= 100; i++ {
		fmt.Fprintf(&body, "ld.global.f32 f%d, [rd2+%d]; add.f32 f%d, f%d, f%[1]d;\n", 500+i, 128*i, i, i-1)
	}
	e := load(t, body.String()+"st.global.f32 [rd2], f100; ret;")
	code := Kernel(e.Functions, e.Code()).Code
	hoisted := 0
	for _, in := range code[:slices.IndexFunc(code, func(in trace.Inst) bool { return in.Class == trace.FP32 })] {
		if in.Class == trace.Load {
			hoisted++
		}
	}
	if registers := Registers(e.Functions, e.Code()); hoisted < 20 || hoisted > 30 || registers != fullOccupancyRegisters {
		t.Errorf("%d loads come before the first add, in %d registers", hoisted, registers)
	}
}

// Two sums share their terms, and the source finishes one before it starts the other.
func TestValuesAreUsedEarlyToSaveRegisters(t *testing.T) {
	const terms = 100
	var body strings.Builder
	body.WriteString("mov.u32 r0, %tid.x; shl.b32 r1, r0, 2; mov.f32 f0, 0.0; mov.f32 f200, 1.0;\n")
	for i := 1; i <= terms; i++ {
		fmt.Fprintf(&body, "ld.shared.f32 f%d, [r1+%d]; add.f32 f%d, f%d, f%[1]d;\n", 500+i, 4*i, i, i-1)
	}
	for i := 1; i <= terms; i++ {
		fmt.Fprintf(&body, "mul.f32 f%d, f%d, f%d;\n", 200+i, 199+i, 500+i)
	}
	e := load(t, body.String()+"st.shared.v2.f32 [r1], {f100, f300}; ret;")
	if _, registers := Compile(e.Functions, e.Code()); registers.Used > fullOccupancyRegisters || registers.Spills() {
		t.Errorf("the estimate is %+v", registers)
	}
}

func TestRecipesUseKnownInstructionsAndInputs(t *testing.T) {
	for name, steps := range expansions {
		known := []string{"a", "b", "c"}
		for step := range strings.SplitSeq(steps, ";") {
			words := strings.Fields(step)
			if _, ok := machineClass[words[0]]; !ok {
				t.Errorf("%s: %s has no class", name, words[0])
			}
			for _, input := range words[2:] {
				if !slices.Contains(known, input) {
					t.Errorf("%s: %q reads %s before it is written", name, step, input)
				}
			}
			known = append(known, words[1])
		}
	}
}

// checkLowering holds any kernel to what the trace relies on, and to the work that must survive.
func checkLowering(t *testing.T, e *ptx.Entry) {
	t.Helper()
	l := Kernel(e.Functions, e.Code())
	region := func(source int) int {
		i, _ := slices.BinarySearch(l.Regions, source+1)
		return i
	}
	if !slices.IsSorted(l.Regions) || !slices.IsSortedFunc(l.From, func(a, b int) int { return region(a) - region(b) }) {
		t.Errorf("%s: instructions left their regions", e.Name)
	}
	type work struct{ flops, stores, barriers int }
	total := func(code []trace.Inst) (w work) {
		for _, in := range code {
			w.flops += int(in.Flops)
			if in.Class == trace.Store || in.Class == trace.Atomic {
				w.stores++
			}
			if in.Class == trace.Barrier {
				w.barriers++
			}
		}
		return w
	}
	if got, want := total(l.Code), total(e.Code()); got != want {
		t.Errorf("%s: lowering made %+v of %+v", e.Name, got, want)
	}
}

func TestLoweringKeepsTheWorkOfEveryKernel(t *testing.T) {
	var files []string
	for _, pattern := range []string{"../../../workload/builtin/*.ptx", "../../../../internal/validation/kernels/*.ptx"} {
		found, err := filepath.Glob(pattern)
		if err != nil || len(found) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		files = append(files, found...)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		module, err := ptx.Load(file, text)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range module.Entries {
			checkLowering(t, e)
		}
	}
}

func FuzzKernel(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/rules.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range archive.Files {
		body, _, _ := strings.Cut(string(file.Data), "----\n")
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if module, err := ptx.Load("k.ptx", kernel(body)); err == nil && module.Entries[0].Runnable() == nil {
			checkLowering(t, module.Entries[0])
		}
	})
}
