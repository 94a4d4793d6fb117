package accelsim

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/ulikunitz/xz"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

func newImporter() *Importer {
	refuse := func(over bool) error {
		if over {
			return errors.New("limit")
		}
		return nil
	}
	return &Importer{
		Builder: trace.NewBuilder(trace.Shape{WarpSize: 32, SharedBanks: 32, L1BankBytes: 4}),
		Adjust:  func(g *trace.Geometry) error { return refuse(g.GridBlocks > 1000) },
		Admit:   func(bytes int64) error { return refuse(bytes > 64<<20) },
	}
}

func (im *Importer) trace(ctx context.Context, text string) (*trace.Trace, error) {
	return im.traceOf(ctx, "k.traceg", text)
}

func (im *Importer) traceOf(ctx context.Context, name, content string) (*trace.Trace, error) {
	source := func(use func(io.Reader) error) error { return use(strings.NewReader(content)) }
	if err := errors.Join(im.Read(ctx, name, source), im.Finish()); err != nil {
		return nil, err
	}
	return im.Builder.Finish()
}

func mustRead(t *testing.T, text string) *trace.Trace {
	t.Helper()
	tp, err := newImporter().trace(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	return tp
}

// access is a memory access as the trace holds it.
type access struct {
	Space           trace.Space
	Passes, Sectors int
}

func accesses(tp *trace.Trace) (list []access) {
	for _, w := range tp.Launches[0].Warps {
		stream := tp.Stream[w.Stream:]
		for at := w.Path; tp.Paths[at] != 0; at++ {
			op := tp.Ops[tp.Paths[at]]
			if op.Class == trace.Barrier {
				stream = stream[1:]
			}
			if op.Space == trace.NoSpace {
				continue
			}
			header := trace.Header(stream[0])
			stream = stream[1:]
			a := access{Space: op.Space, Passes: int(header.Passes())}
			for _, line := range stream[:header.Lines()] {
				a.Sectors += bits.OnesCount8(trace.Line(line).Sectors())
			}
			list, stream = append(list, a), stream[header.Lines():]
		}
	}
	return list
}

func TestCorpusCounts(t *testing.T) {
	sources, err := os.ReadFile(testenv.Shared(t, "corpus", "traces", "SOURCES.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(sources)).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatal(rows, err)
	}
	for _, row := range rows[1:] {
		text, err := os.ReadFile(testenv.Shared(t, "corpus", "traces", row[0]))
		if err != nil {
			t.Fatal(err)
		}
		tp := mustRead(t, string(text))
		l, sectors := tp.Launches[0], 0
		for _, a := range accesses(tp) {
			if a.Space == trace.Global {
				sectors += a.Sectors
			}
		}
		for column, got := range map[string]int{
			"blocks": len(l.Warps) / l.WarpsPerBlock, "warps": len(l.Warps), "registers": l.Registers, "shared_bytes": l.SharedBytes,
			"warp_instructions": int(l.Total.Instructions), "thread_instructions": int(l.Total.ThreadInstructions()),
			"global_sectors": sectors,
		} {
			if want := row[slices.Index(rows[0], column)]; fmt.Sprint(got) != want {
				t.Errorf("%s: %s is %d, want %s", row[0], column, got, want)
			}
		}
	}
}

// oneWarp returns a trace whose only warp has the given lines; the first is line 12 of the file.
func oneWarp(version string, lines ...string) string {
	return fmt.Sprintf(`-kernel name = k(int, float)
-grid dim = (2,1,1)
-block dim = (32,1,1)
-shmem base_addr = 0x00007f0002000000
-local mem base_addr = 0x00007f0000000000
-accelsim tracer version = %s
#traces format = not to be trusted
#BEGIN_TB
thread block = 0,0,0
warp = 0
insts = %d
%s
#END_TB
`, version, len(lines), strings.Join(lines, " \n"))
}

func compressed(t testing.TB, text string) string {
	var out strings.Builder
	w, err := xz.WriterConfig{BlockSize: 100, DictCap: 4096}.NewWriter(&out)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write([]byte(text)); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	return out.String()
}

const load = "00a0 00000007 1 R4 LDG.E 1 R2 4 "

func TestSpellingsOfOneAccess(t *testing.T) {
	strided := oneWarp("5", load+"1 0x1080 -64 -7")
	for name, text := range map[string]string{
		"stride":       strided,
		"list":         oneWarp("3", load+"0 0x1080 0x1040 0x1000"),
		"deltas":       oneWarp("4", load+"2 0x1080 -64 -64"),
		"immediate":    oneWarp("4", load+"2 0x1080 -64 -64 16"),
		"version 6":    oneWarp("6", load+"1 0x1080 -64 18446744073709551615 0 NoVal"),
		"values":       oneWarp("6", load+"1 0x1080 -64 0 0 Val 1 0000000a 32"+strings.Repeat(" 0000ffff", 32)),
		"version 1.2":  oneWarp("1.2", "0 0 0 0 "+load+"1 0x1080 -64"),
		"line numbers": oneWarp("4\n-enable lineinfo = 1", "17 "+load+"1 0x1080 -64"),
		"Windows":      "\ufeff" + strings.ReplaceAll(strided, "\n", "\r\n"),
		"xz":           compressed(t, strided),
	} {
		if diff := cmp.Diff([]access{{trace.Global, 2, 3}}, accesses(mustRead(t, text))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestSpaces(t *testing.T) {
	tp := mustRead(t, oneWarp("5",
		"0000 ffffffff 1 R4 LD.E 1 R2 4 1 0x7f0002000000 128 0",
		"0010 ffffffff 1 R4 LD.E 1 R2 4 1 0x7f0000fffbd0 0 0",
		"0020 ffffffff 1 R4 LD.E 1 R2 4 1 0x7f0010000000 4 0",
		"0030 ffffffff 0 STL.64 2 R1 R4 8 1 0xfffbd0 0 0",
		"0040 00000000 1 R7 LDG.E 1 R4 4 1 0x0 0 0",
		"0050 00000001 1 R7 LDG.E.S8 1 R4 4 2 0x101f 0",
	))
	want := []access{{trace.Shared, 32, 0}, {trace.Local, 1, 4}, {trace.Global, 1, 4}, {trace.Local, 2, 8}, {trace.Global, 1, 1}}
	if diff := cmp.Diff(want, accesses(tp)); diff != "" || tp.LocalLines > 4 {
		t.Errorf("%d lines of local memory\n%s", tp.LocalLines, diff)
	}
}

func TestDependencies(t *testing.T) {
	for _, c := range []struct {
		first, second string
		waits         bool
	}{
		{"1 R255 IADD3 1 R1 0", "1 R2 MOV 1 R255 0", false},
		{"0 SHFL.IDX 2 R5 R6 0", "1 R2 MOV 1 R5 0", true},
		{"1 R12 LDS.U.128 1 R2 16 1 0x0 0", "1 R2 MOV 1 R15 0", true},
		{"1 R12 LDS.U.128 1 R2 16 1 0x0 0", "1 R2 MOV 1 R16 0", false},
		{"1 R3 MOV 0 0", "1 R8 LDG.E 1 R2 4 1 0x0 4", true},
		{"1 R7 MOV 0 0", "0 STG.E.128 2 R2 R4 16 1 0x0 16", true},
		{"1 R2 IMAD.WIDE 2 R6 R7 0", "1 R8 MOV 1 R3 0", true},
		{"1 R5 MOV 0 0", "1 R2 DADD 2 R4 R6 0", true},
		{"1 R2 F2F.F64.F32 1 R6 0", "1 R8 MOV 1 R3 0", true},
		{"1 R2 F2F.F32.F64 1 R6 0", "1 R8 MOV 1 R3 0", false},
		{"1 R4 LDSM.16.M88.4 1 R2 2 1 0x0 16", "1 R20 HMMA.16816.F32 3 R12 R6 R20 0", true},
		{"1 R20 HMMA.16816.F32 3 R12 R6 R20 0", "1 R8 MOV 1 R23 0", true},
		{"1 UR4 ULDC.64 0 0", "1 R2 MOV 1 UR5 0", true},
		{"1 UR4 UMOV 0 0", "1 R2 MOV 1 R4 0", false},
		{"1 UR63 UIADD3 0 0", "1 R2 MOV 1 UR63 0", false},
		{"1 P0 ISETP.GE 1 R1 0", "0 BRA 1 P0 0", true},
		{"1 P0 DSETP.GE 1 R2 0", "0 BRA 2 P1 UP0 0", false},
		{"0 LDGDEPBAR 0 0", "0 DEPBAR.LE 0 0 0", true},
		{"0 LDGDEPBAR 0 0", "0 DEPBAR.LE 0 0 1", false},
	} {
		tp := mustRead(t, oneWarp("5", "0000 ffffffff "+c.first, "0010 ffffffff "+c.second))
		if got := tp.Ops[len(tp.Ops)-1].Waits != 0; got != c.waits {
			t.Errorf("%q waits for %q: %v, want %v", c.second, c.first, got, c.waits)
		}
	}
}

func TestTensorWork(t *testing.T) {
	for opcode, want := range map[string]uint32{
		"HMMA.16816.F32": 2048, "HMMA.1688.F32.TF32": 2048, "IMMA.16832.S8.S8": 2048, "DMMA.884": 4096,
		"HMMA.884.F32.F32.STEP0": 256, "HMMA.884.F16.F16.STEP0": 512, "HGMMA.64x128x16.F32": 32768,
	} {
		if got := mustRead(t, oneWarp("5", "0000 ffffffff 1 R0 "+opcode+" 0 0")).Code[1].Work; got != want {
			t.Errorf("%s: work %d, want %d", opcode, got, want)
		}
	}
}

func TestUserOpcodes(t *testing.T) {
	text := oneWarp("5", "0000 ffffffff 1 R1 FROB.X 0 0", "0010 ffffffff 0 BLIP 0 0")
	_, err := newImporter().trace(t.Context(), text)
	if err == nil || !strings.Contains(err.Error(), "k.traceg:13: BLIP\n  k.traceg:12: FROB") {
		t.Errorf("both unknown opcodes should be listed: %v", err)
	}
	im := newImporter()
	im.Opcodes = map[string]Unit{"FROB": units["sfu"], "BLIP": units["nop"]}
	if tp, err := im.trace(t.Context(), text); err != nil || tp.Code[1].Class != trace.SFU || len(tp.Notes) != 2 {
		t.Errorf("mapped opcodes should be used and noted: %+v, %v", tp, err)
	}
}

func TestMistakes(t *testing.T) {
	good := oneWarp("5", load+"1 0x1080 4 0")
	packed := compressed(t, good)
	for want, text := range map[string]string{
		"k.traceg:6: tracer version 7":         oneWarp("7"),
		"no Accel-Sim trace":                   "hello",
		"k.traceg:12: the line ends where":     oneWarp("5", load+"2 0x1080 4"),
		"k.traceg:12: expected a register":     oneWarp("5", "0000 ffffffff 1 X MOV 0 0"),
		"k.traceg:12: expected the end":        oneWarp("5", load+"1 0x1080 4 0 0"),
		"k.traceg:13: the warp is cut off":     strings.Replace(good, "insts = 1", "insts = 2", 1),
		"k.traceg:12: the file is cut off":     strings.TrimSuffix(good, "#END_TB\n"),
		"k.traceg:9: a block coordinate is 2":  strings.Replace(good, "= 0,0,0", "= 2,0,0", 1),
		"k.traceg:15: block 0,0,0 comes twice": good + "#BEGIN_TB\nthread block = 0,0,0",
		"k.traceg: limit":                      strings.Replace(good, "(2,1,1)", "(2000000000,60000,1)", 1),
		"regrouped":                            strings.Replace(good, "#BEGIN_TB\n", "", 1),
		"cut off or damaged":                   packed[:len(packed)-10],
	} {
		if _, err := newImporter().trace(t.Context(), text); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(oneWarp("1.2", "0 0 0 0 "+load+"0 0x1080 0x1040 0x1000"))
	f.Add(oneWarp("4\n-enable lineinfo = 1", "17 "+load+"2 0x1080 -64 -64 16"))
	f.Add(oneWarp("5",
		"0000 ffffffff 0 ST.E.64 2 R2 R4 8 1 0x7f0000fffbd0 0 0", "0010 0000ffff 0 BAR.SYNC 0 0 0",
		"0020 ffffffff 1 R4 LDSM.16.M88.4 1 R2 2 1 0x0 16 0", "0030 ffffffff 1 R8 HMMA.16816.F32 3 R4 R6 R8 0 0",
		"0040 ffffffff 0 ATOMG.E.ADD 3 R1 R2 R4 4 1 0x100 0 0", "0050 ffffffff 0 DEPBAR.LE 0 0 1", "0060 ffffffff 1 R2 F2F.F64.F32 1 R6 0 0"))
	f.Add(inCluster(initLine, loadLine, waitLine, gmmaLine, "0050 00000003 0 STAS 2 R2 R4 4 1 0x40800000500 4 0 0 NoVal",
		"0060 ffffffff 1 R7 BAR.SYNC 1 R7 0 0 0 Val 1 400003 1 400003", "0070 ffffffff 0 ST.E 2 R2 R4 4 1 0x7f0100000400 4 0 0"))
	f.Fuzz(func(t *testing.T, text string) {
		_, listErr := ParseList("kernelslist.g", []byte(text))
		_, err := newImporter().trace(t.Context(), text)
		if err != nil && !input.IsBad(err) || listErr != nil && !input.IsBad(listErr) {
			t.Errorf("not marked as bad input: %v, %v", err, listErr)
		}
	})
}

func TestCopiesLieWhereTheirAddressesDo(t *testing.T) {
	listed, err := ParseList("kernelslist.g", []byte("MemcpyHtoD,0x00007f00001fff00,512\r\nkernel-1.traceg\r\nkernel-2.traceg"))
	if err != nil || len(listed) != 2 || listed[1].Copies != nil {
		t.Fatalf("got %+v, %v", listed, err)
	}
	im := newImporter()
	im.HostWrote(listed[0].Copies)
	tp, err := im.trace(t.Context(), oneWarp("4", "0000 00000001 1 R2 LDG.E 1 R4 4 0 0x7f0000200080"))
	if err != nil {
		t.Fatal(err)
	}
	const second = pageBytes / trace.LineBytes
	var r trace.BlockReader
	l := &tp.Launches[0]
	if want := []trace.LineRange{{First: second - 2, End: second}, {First: second, End: second + 2}}; !slices.Equal(l.Copied, want) || r.Accesses(tp, l, 0, nil)[0].Line.Number() != second+1 {
		t.Errorf("copied %v, want %v; accesses %v", l.Copied, want, r.Accesses(tp, l, 0, nil))
	}
}
