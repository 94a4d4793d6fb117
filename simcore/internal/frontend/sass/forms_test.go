package sass_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda/cudatest"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
)

// form is a few instructions of PTX; see testdata/forms.txt.
type form struct {
	code        string
	oldest      int
	results     syntax.Type // if they are floating point
	approximate bool
}

var (
	formPrefix   = regexp.MustCompile(`^(\d\d)? ?(~)?(b?f\d\d)?: `)
	alternatives = regexp.MustCompile(`<([^<>]*)>`)
	words        = regexp.MustCompile(`\b\w+\b`)
)

func expand(line string) (lines []string) {
	at := alternatives.FindStringSubmatchIndex(line)
	if at == nil {
		return []string{line}
	}
	for choice := range strings.SplitSeq(line[at[2]:at[3]], "|") {
		lines = append(lines, expand(line[:at[0]]+choice+line[at[1]:])...)
	}
	return lines
}

func readForms(t *testing.T) (forms []form) {
	text, err := os.ReadFile("testdata/forms.txt")
	must(t, err)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		var f form
		if prefix := formPrefix.FindStringSubmatch(line); prefix != nil {
			f.oldest, _ = strconv.Atoi(prefix[1]) // 0 if there is none
			f.approximate, f.results, line = prefix[2] != "", syntax.TypeNamed(prefix[3]), line[len(prefix[0]):]
		}
		for _, f.code = range expand(line) {
			f.code = strings.ReplaceAll(f.code, "/", "|")
			forms = append(forms, f)
		}
	}
	return forms
}

// Each thread has 8 bytes for each source and result, in an array of their own.
const (
	formThreads = 2 * 4 * 64
	arrayBytes  = 8 * formThreads
)

var (
	formSources = strings.Fields("h0 h1 h2 r0 r1 r2 r3 n0 n1 d0 d1 d2 p0 p1")
	formResults = strings.Fields("H R S D P Q")
	formBits    = map[byte]int{'h': 16, 'r': 32, 's': 32, 'n': 32, 'd': 64, 'p': 32, 'q': 32}
)

func bitsOf(name string) int { return formBits[strings.ToLower(name)[0]] }

func (f form) kernel(name string) string {
	used := map[string]bool{}
	for _, name := range words.FindAllString(f.code, -1) {
		used[name] = true
	}
	var before, after string
	for i, name := range formSources {
		switch {
		case !used[name]:
		case name[0] == 'p':
			before += fmt.Sprintf("ld.global.b32 t, [in+%d]; and.b32 t, t, 1; setp.ne.u32 %s, t, 0;", i*arrayBytes, name)
		default:
			before += fmt.Sprintf("ld.global.b%d %s, [in+%d];", bitsOf(name), name, i*arrayBytes)
		}
	}
	for i, name := range formResults {
		switch {
		case !used[name]:
		case name == "P" || name == "Q":
			after += fmt.Sprintf("selp.b32 t, 1, 0, %s; st.global.b32 [out+%d], t;", name, i*arrayBytes)
		default:
			after += fmt.Sprintf("st.global.b%d [out+%d], %s;", bitsOf(name), i*arrayBytes, name)
		}
	}
	return `.entry ` + name + `(.param .u64 a, .param .u64 b, .param .u64 c, .param .u32 w0, .param .u32 w1, .param .u64 l0, .param .u64 l1) {
		.reg .b16 h<3>, H; .reg .b32 r<4>, n<2>, u<2>, R, S, t, mine; .reg .b64 d<3>, v<2>, D, e, in, out, own; .reg .pred p<2>, P, Q, q;
		.shared .align 16 .b8 memory[1024];
		ld.param.u64 in, [a]; ld.param.u64 out, [b]; ld.param.u64 own, [c];
		ld.param.u32 u0, [w0]; ld.param.u32 u1, [w1]; ld.param.u64 v0, [l0]; ld.param.u64 v1, [l1];
		mov.u32 t, %tid.x; mov.u32 mine, memory; mad.lo.u32 mine, t, 16, mine; mov.u32 S, %ctaid.x; mad.lo.u32 t, S, 64, t;
		mad.wide.u32 in, t, 8, in; mad.wide.u32 out, t, 8, out; mad.wide.u32 own, t, 16, own;
		` + before + "\n" + f.code + ";\n" + after + "}\n"
}

// unusual returns a value of so many bits that is often at an edge, as an integer or as a floating-point number.
func unusual(random *rand.Rand, bits int) uint64 {
	fraction := map[int]int{16: 10, 32: 23, 64: 52}[bits]
	one, sign := uint64(1)<<(bits-2)-1<<fraction, random.Uint64()&1<<(bits-1)
	switch random.IntN(8) {
	case 0:
		return uint64(random.IntN(7) - 3)
	case 1:
		return sign | []uint64{0, one, 1<<(bits-1) - 1, 1<<(bits-1) - 1<<fraction, 1 << fraction, 1<<(bits-1) - 1<<fraction - 1}[random.IntN(6)]
	case 2:
		return sign | random.Uint64()>>(64-random.IntN(bits))
	case 3, 4:
		return sign | (one+random.Uint64N(12<<fraction)-4<<fraction)&^(1<<random.IntN(fraction)-1)
	}
	return random.Uint64()
}

func formJob(name string, seed uint64) job {
	random := rand.New(rand.NewPCG(seed, 1))
	var sources []byte
	for _, name := range formSources {
		for range formThreads {
			x := unusual(random, bitsOf(name))
			switch {
			case name[0] == 'n':
				x = random.Uint64N(70)
			case name[0] == 'r' && random.IntN(4) == 0:
				x = unusual(random, 16)<<16 | unusual(random, 16)&math.MaxUint16
			}
			sources = binary.LittleEndian.AppendUint64(sources, x)
		}
	}
	return job{kernel: name, grid: [3]int{formThreads / 64, 1, 1}, block: [3]int{64, 1, 1}, args: []argument{
		buffer(sources), buffer(make([]byte, len(formResults)*arrayBytes)), buffer(make([]byte, 16*formThreads)),
		word(uint32(unusual(random, 32))), word(random.Uint32()), long(unusual(random, 64)), long(random.Uint64()),
	}}
}

// agree compares two results, each of which holds one number or several.
func (f form) agree(want, got uint64) bool {
	if want == got || f.results == syntax.NoType {
		return want == got
	}
	for at := 0; at < 64; at += f.results.Bits() {
		x, y := f.results.Format().Decode(want>>at), f.results.Format().Decode(got>>at)
		tolerance := map[syntax.Type]float64{syntax.F16: 2e-3, syntax.F32: 2e-5, syntax.F64: 1e-6}[f.results]
		near := f.approximate && (x == y || math.Abs(x-y) <= tolerance*max(math.Abs(x), 1))
		if math.Float64bits(x) != math.Float64bits(y) && !near && (!math.IsNaN(x) || !math.IsNaN(y)) {
			return false
		}
	}
	return true
}

func TestFormsGiveTheValuesOfPTX(t *testing.T) {
	forms := readForms(t)
	cudatest.OnTargets(t, func(t *testing.T, on cudatest.Target) {
		var kernels strings.Builder
		fmt.Fprintf(&kernels, ".version 8.5\n.target sm_%d\n.address_size 64\n", on.Arch)
		for i, f := range forms {
			if on.Has(i, f.oldest) {
				kernels.WriteString(f.kernel(fmt.Sprint("k", i)))
			}
		}
		source, err := ptx.Load("k.ptx", []byte(kernels.String()))
		must(t, err)
		machine := on.Load(t, kernels.String())
		for i, f := range forms {
			if !on.Has(i, f.oldest) {
				continue
			}
			j := formJob(fmt.Sprint("k", i), uint64(i))
			want, err := j.run(t, source)
			must(t, err)
			got, err := j.run(t, machine)
			if err == nil {
				err = f.compare(want, got)
			}
			if err != nil {
				t.Errorf("%s: %v\n%.1500s", f.code, err, text(machine, j.kernel))
			}
		}
	})
}

func (f form) compare(want, got [][]byte) error {
	at := func(data []byte, array, thread int) uint64 {
		return binary.LittleEndian.Uint64(data[array*arrayBytes+8*thread:])
	}
	for array, result := range formResults {
		for thread := range formThreads {
			if x, y := at(want[1], array, thread), at(got[1], array, thread); !f.agree(x, y) {
				var sources []byte
				for i, name := range formSources {
					if strings.Contains(f.code, name) {
						sources = fmt.Appendf(sources, " %s=%#x", name, at(want[0], i, thread)&(1<<bitsOf(name)-1))
					}
				}
				return fmt.Errorf("thread %d has %s=%#x, not %#x, from%s", thread, result, y, x, sources)
			}
		}
	}
	return nil
}
