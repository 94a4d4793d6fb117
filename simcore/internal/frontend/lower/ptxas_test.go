package lower

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// mix counts instructions: floating point, special function, memory, control, and all others.
type mix [5]int

const (
	floating = iota
	specialFunction
	memory
	control
	other
)

func (m mix) total() int { return m[floating] + m[specialFunction] + m[memory] + m[control] + m[other] }

// distance is the instructions that would have to be added or taken away to give want, as a share of want.
func (m mix) distance(want mix) float64 {
	sum := 0
	for kind := range m {
		sum += max(m[kind]-want[kind], want[kind]-m[kind])
	}
	return float64(sum) / float64(want.total())
}

func mixOf(code []trace.Inst) (m mix) {
	for _, in := range code {
		switch class := in.Class; {
		case class >= trace.FP32 && class <= trace.FP64Div, class == trace.Tensor:
			m[floating]++
		case class == trace.SFU, class == trace.Convert:
			m[specialFunction]++
		case class == trace.Branch, class > trace.AsyncCopy:
			m[control]++
		case class >= trace.Load, class == trace.Shuffle, class == trace.Param:
			m[memory]++
		default:
			m[other]++
		}
	}
	return m
}

var (
	sassLine  = regexp.MustCompile(`(?m)^\s+/\*[0-9a-f]{4}\*/\s+(?:@\S+ )?(\S+)`)
	sassKinds = [other]*regexp.Regexp{
		floating:        regexp.MustCompile(`^([FD](ADD|MUL|FMA|MNMX)|H(ADD|MUL|FMA)2($|\.[^M])|[HI]MMA|DSETP|F2FP)`),
		specialFunction: regexp.MustCompile(`^(MUFU|I2FP?|F2I|F2F|FRND|POPC|FLO|BREV)\b`),
		memory:          regexp.MustCompile(`^(LD[GSLC]?|LDSM|LDGSTS|ST[GSL]?|ATOM[GS]?|RED|SHFL|REDUX)\b`),
		control:         regexp.MustCompile(`^(BRA|EXIT|BAR|CALL|RET|BSSY|BSYNC|WARPSYNC|YIELD|L?D?G?DEPBAR)`),
	}
	usedRegisters = regexp.MustCompile(`Used (\d+) registers`)
)

// assembler runs the ptxas and nvdisasm that lie beside nvcc.
type assembler struct {
	t        *testing.T
	bin, dir string
}

func (a assembler) run(tool string, args ...string) string {
	a.t.Helper()
	cmd := exec.CommandContext(a.t.Context(), filepath.Join(a.bin, tool), args...)
	cmd.Dir = a.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		a.t.Fatalf("%s: %v\n%s", tool, err, out)
	}
	return string(out)
}

func (a assembler) assemble(text, entry string) string {
	a.t.Helper()
	if err := os.WriteFile(filepath.Join(a.dir, "k.ptx"), []byte(text), 0o600); err != nil {
		a.t.Fatal(err)
	}
	return a.run("ptxas", "-v", "-arch=sm_80", "-e", entry, "-o", "k.cubin", "k.ptx")
}

func (a assembler) registers(text, entry string) int {
	a.t.Helper()
	n, err := strconv.Atoi(usedRegisters.FindStringSubmatch(a.assemble(text, entry))[1])
	if err != nil {
		a.t.Fatal(err)
	}
	return n
}

// mix counts the entry's SASS, without the routines for rare inputs that follow it. Unrolling is
// off, so that a static count of each side is the same number of loop trips.
func (a assembler) mix(text, entry string) (m mix) {
	a.t.Helper()
	a.assemble(strings.Replace(text, ".address_size 64", ".address_size 64\n.pragma \"nounroll\";", 1), entry)
	sass := a.run("nvdisasm", "-c", "k.cubin")
	for _, line := range sassLine.FindAllStringSubmatch(sass[:strings.LastIndex(sass, "EXIT ;")+len("EXIT")], -1) {
		kind := 0
		for kind < other && !sassKinds[kind].MatchString(line[1]) {
			kind++
		}
		if line[1] != "NOP" {
			m[kind]++
		}
	}
	return m
}

// With SMFARM_UPDATE=1 it also rewrites the table in docs/lowering.md. With -v it lists each kernel.
func TestBuiltInKernelsComeCloseToPtxas(t *testing.T) {
	a := assembler{t, filepath.Dir(testenv.Tool(t, "nvcc12")), t.TempDir()}
	files, err := filepath.Glob("../../../workload/builtin/*.ptx")
	if err != nil || len(files) < 12 {
		t.Fatalf("found the kernels %v: %v", files, err)
	}
	var table strings.Builder
	table.WriteString("| kernel | PTX | lowered | SASS | floating point | special | memory | control | integer, moves | registers |\n" +
		"| --- |" + strings.Repeat(" ---: |", 9) + "\n")
	var sums struct{ kernels, sourceCount, count, sourceMix, mix, registers float64 }
	relative := func(got, want int) float64 { return math.Abs(float64(got)/float64(want) - 1) }
	for _, file := range files {
		if filepath.Base(file) == "hopper.ptx" { // it is for a later architecture
			continue
		}
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		module, err := ptx.Load(file, text)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range module.Entries {
			source, got, want := mixOf(e.Code()), mixOf(Kernel(e.Functions, e.Code()).Code), a.mix(string(text), e.Name)
			estimate, registers := Registers(e.Functions, e.Code()), a.registers(string(text), e.Name)
			fmt.Fprintf(&table, "| `%s` | %d | %d | %d |", e.Name, source.total(), got.total(), want.total())
			for kind := range got {
				fmt.Fprintf(&table, " %d / %d |", got[kind], want[kind])
			}
			fmt.Fprintf(&table, " %d / %d |\n", estimate, registers)
			sums.kernels++
			sums.sourceCount += relative(source.total(), want.total())
			sums.count += relative(got.total(), want.total())
			sums.sourceMix += source.distance(want)
			sums.mix += got.distance(want)
			sums.registers += relative(estimate, registers)
		}
	}
	mean := func(sum float64) float64 { return 100 * sum / sums.kernels }
	summary := fmt.Sprintf("| mean error against ptxas | PTX as written | lowered |\n| --- | ---: | ---: |\n"+
		"| instruction count | %.0f%% | %.0f%% |\n| mix | %.0f%% | %.0f%% |\n| registers | | %.0f%% |\n",
		mean(sums.sourceCount), mean(sums.count), mean(sums.sourceMix), mean(sums.mix), mean(sums.registers))
	t.Log("\n" + table.String() + "\n" + summary)
	if mean(sums.count) > 12 || mean(sums.mix) > 15 || mean(sums.registers) > 20 {
		t.Error("the errors pass 12% in count, 15% in mix or 20% in registers")
	}
	if os.Getenv("SMFARM_UPDATE") != "" {
		rewriteTable(t, "../../../../docs/lowering.md", summary)
	}
}

func rewriteTable(t *testing.T, path, table string) {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	generated := regexp.MustCompile(`(?s)(<!-- begin generated -->\n).*(<!-- end generated -->)`)
	if err := os.WriteFile(path, generated.ReplaceAll(page, []byte("${1}"+table+"${2}")), 0o600); err != nil {
		t.Fatal(err)
	}
}
