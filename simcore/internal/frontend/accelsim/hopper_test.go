package accelsim

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

const clusterHeader = `-kernel name = k
-grid dim = (2,2,1)
-block dim = (64,1,1)
-shmem = 4096
-shmem base_addr = 0x00007f0100000000
-local mem base_addr = 0x00007f0089000000
-accelsim tracer version = 6

#traces format = not to be trusted

`

// inCluster returns a trace in which the first warp of rank 1, in clusters of 1 by 2, has the given lines. The first is line 21.
func inCluster(lines ...string) string {
	return fmt.Sprintf("%s\n#BEGIN_TB\n\nthread block = 0,1,0\ncluster id = 0,0,0\ncluster cta = 0,1,0\ncluster rank = 1\n\nwarp = 0\ninsts = %d\n%s\n\n#END_TB\n",
		clusterHeader, len(lines), strings.Join(lines, "\n"))
}

// recorded is an executed instruction as the trace holds it.
type recorded struct {
	Class   trace.Class
	Work    uint32
	Signals []trace.Signal
	Copies  []trace.Copy
	Barrier string
	Space   trace.Space
}

func recordedIn(t *testing.T, text string) (list []recorded) {
	t.Helper()
	tp := mustRead(t, text)
	w := tp.Launches[0].Warps[4]
	stream := tp.Stream[w.Stream:]
	for at := w.Path; tp.Paths[at] != 0; at++ {
		op := tp.Ops[tp.Paths[at]]
		r := recorded{Class: op.Class}
		if op.Class != trace.Nop {
			r.Work = tp.Code[op.Inst].Work
		}
		if op.Class == trace.Barrier {
			a := trace.Arrival(stream[0])
			r.Barrier, stream = fmt.Sprint(a.ID(), a.Warps(), a.Waits()), stream[1:]
		} else if op.Space != trace.NoSpace {
			words := stream[1:][:trace.Header(stream[0]).Lines()]
			switch stream = stream[1+len(words):]; {
			case op.Class == trace.MBarrier:
				r.Signals = slices.Collect(trace.Signals(words))
			case op.Class.IsBulk():
				r.Copies = slices.Collect(trace.Copies(words))
			default:
				r.Space = op.Space
			}
		}
		list = append(list, r)
	}
	return list
}

const (
	initLine = "0010 00000001 1 UR63 SYNCS.EXCH.64 2 R6 UR4 8 2 0x1000408 0 0 Val 1 00000000 1 01000408 1 7fffe800001ffffa"
	waitLine = "0020 ffffffff 0 SYNCS.PHASECHK.TRANS64.TRYWAIT 2 R0 R4 4 1 0x1000408 0 0 0 Val 1 00000000 1 80000000"
	loadLine = "0030 ffffffff 0 UTMALDG.2D.MULTICAST 0 16 0x01000408 1 0x0003 96 32 4 0x7f0200000100 6 16 1008 16 0 0 NoVal"
	gmmaLine = "0040 ffffffff 1 R24 HGMMA.64x128x16.F32 1 R24 1 0 0 0 Val 1 00000000 1 00000000"
)

func TestHopperInstructions(t *testing.T) {
	signals := func(s ...trace.Signal) recorded { return recorded{Class: trace.MBarrier, Signals: s} }
	copied := func(class trace.Class, c trace.Copy) recorded { return recorded{Class: class, Copies: []trace.Copy{c}} }
	arrive := func(form, mask, addresses, value string) string {
		return fmt.Sprintf("0000 %s 1 R255 SYNCS.ARRIVE.TRANS64%s 2 R0 R4 4 %s 0 0 Val 1 0 1 0 1 %s", mask, form, addresses, value)
	}
	for line, want := range map[string]recorded{
		initLine: signals(trace.Signal{Kind: trace.Init, Offset: 0x408, Value: 3}),
		waitLine: signals(trace.Signal{Kind: trace.AwaitPhase, Offset: 0x408, Value: 1}),
		arrive("", "00000001", "2 0x1000408", "4000"): signals(
			trace.Signal{Kind: trace.ExpectBytes, Offset: 0x408, Value: 0x4000}, trace.Signal{Kind: trace.Arrive, Offset: 0x408, Value: 1}),
		arrive(".RED.A1T0", "00010007", "2 0x408 0 0 16777216", "0"): signals(
			trace.Signal{Kind: trace.Arrive, Offset: 0x408, Value: 3, Remote: true}, trace.Signal{Kind: trace.Arrive, Offset: 0x408, Value: 1}),
		arrive(".OPTOUT.ART0", "00000001", "2 0x1000408", "5"):                 signals(trace.Signal{Kind: trace.ArriveAndDrop, Offset: 0x408, Value: 5}),
		arrive(".RED.A0TX", "00000001", "2 0x1000408", "80"):                   signals(trace.Signal{Kind: trace.CompleteBytes, Offset: 0x408, Value: 128}),
		"0000 0000000f 0 ARRIVES.LDGSTSBAR.64.ARVCNT 1 R0 8 1 0x1000408 0 0 0": signals(trace.Signal{Kind: trace.ArriveAfterCopies, Offset: 0x408, Value: 4}),

		loadLine: copied(trace.BulkLoad, trace.Copy{
			Box: trace.Box{Address: 0x100, RowBytes: 32, Axes: [4]trace.Extent{{Count: 2, Stride: 1024}}}, Bytes: 96, MBarrier: 0x408, Ranks: 3, Mapped: true,
		}),
		"0000 ffffffff 0 UTMALDG.1D 0 2 0x01000408 0 64 64 4 0x0 32 0 0 NoVal":      copied(trace.BulkLoad, trace.Copy{Bytes: 64, MBarrier: 0x408, Mapped: true}),
		"0000 ffffffff 0 UBLKCP.G.S 0 16 0x00000000 0 32 0 3 2 0x20 0x30 0 0 NoVal": copied(trace.BulkStore, trace.Copy{Box: trace.Box{Address: 32, RowBytes: 32}, Bytes: 32}),
		"0000 ffffffff 0 UBLKRED.G.S.ADD 0 16 0x0 0 16 0 3 1 0x20 0 0":              copied(trace.BulkReduce, trace.Copy{Box: trace.Box{Address: 32, RowBytes: 16}, Bytes: 16}),
		"0000 ffffffff 0 UBLKCP.S.S 0 16 0x00000408 0 32 0 4 0x0 2 0 0 NoVal":       copied(trace.BulkToPeer, trace.Copy{Bytes: 32, MBarrier: 0x408, Ranks: 1}),
		"0000 00000003 0 STAS.64 2 R2 R4 8 1 0x40800000500 8 0 0 NoVal":             copied(trace.BulkToPeer, trace.Copy{Bytes: 16, MBarrier: 0x408, Ranks: 1}),
		"0000 00000000 0 UTMASTG.2D 0 0 0x0 0 0 0 4 0x0 0 0 0 NoVal":                {Class: trace.Nop},

		gmmaLine: {Class: trace.AsyncTensor, Work: 16 * 128 * 16},
		"0000 ffffffff 0 WARPGROUP.DEPBAR.LE 0 0 1 0 Val":              {Class: trace.TensorWait, Work: 1},
		"0000 ffffffff 0 USETMAXREG.DEALLOC.CTAPOOL 0 0 40 0 NoVal":    {Class: trace.SetRegisters, Work: 40},
		"0000 ffffffff 0 BAR.ARV 0 0 4 64 Val":                         {Class: trace.Barrier, Barrier: "4 2 false"},
		"0000 ffffffff 1 R4 BAR.SYNC 0 0 32 0 Val 1 9":                 {Class: trace.Barrier, Barrier: "9 1 true"},
		"0000 ffffffff 1 R7 BAR.SYNC 1 R7 0 0 0 Val 1 400003 1 400003": {Class: trace.Barrier, Barrier: "3 2 true"},
		"0000 ffffffff 1 R4 LD.E 1 R2 4 1 0x7f0101000400 4 0 0 NoVal":  {Class: trace.Load, Space: trace.Shared},
		"0000 ffffffff 0 ST.E 2 R2 R4 4 1 0x7f0100000400 4 0 0 NoVal":  {Class: trace.Store, Space: trace.Cluster},
	} {
		if diff := cmp.Diff([]recorded{want}, recordedIn(t, inCluster(line))); diff != "" {
			t.Errorf("%s:\n%s", line, diff)
		}
	}
	if l := mustRead(t, inCluster(gmmaLine)).Launches[0]; l.Cluster != [3]int{1, 2, 1} || l.BlockOf(0, 1) != 2 {
		t.Errorf("clusters are %v in a grid of %v", l.Cluster, l.Grid)
	}
}

func TestGroupProductOperands(t *testing.T) {
	for text, want := range map[string]trace.Inst{
		"HGMMA.64x128x16.F32 1 R24 1":           {SharedBytes: 1024 + 512, Commits: true, Flops: 2048},
		"HGMMA.64x128x16.F32 3 R88 UR4 R24 0":   {SharedBytes: 1024, Flops: 2048},
		"QGMMA.64x64x32.F32.E4M3.E4M3 1 R255 0": {SharedBytes: 512 + 512, Flops: 2048},
	} {
		got := mustRead(t, inCluster("0000 ffffffff 1 R24 "+text+" 0 0 0 NoVal")).Code[1]
		if got.SharedBytes != want.SharedBytes || got.Commits != want.Commits || got.Flops != want.Flops {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestSequences(t *testing.T) {
	const (
		retry  = "0800 ffffffff 0 SYNCS.PHASECHK.TRANS64.TRYWAIT 2 R0 R4 4 1 0x1000408 0 0 0 Val 1 0 1 80000000"
		branch = "0810 ffffffff 0 BRA 0 0 2048 0 NoVal"
		depbar = "0900 ffffffff 0 DEPBAR.LE 0 0 0 0 Val"
	)
	for name, c := range map[string]struct {
		lines []string
		want  []trace.Class
	}{
		"polls are one wait": {
			[]string{waitLine, branch, "0000 ffffffff 0 REPLAY_START 0 0 0 0", retry, branch, retry, branch, "0000 ffffffff 0 REPLAY_END 0 0 0 0", gmmaLine},
			[]trace.Class{trace.MBarrier, trace.Branch, trace.AsyncTensor},
		},
		"a wait after work is for a later phase": {
			[]string{waitLine, gmmaLine, waitLine, branch},
			[]trace.Class{trace.MBarrier, trace.AsyncTensor, trace.MBarrier, trace.Branch},
		},
		"so is one for the other parity": {
			[]string{waitLine, branch, strings.Replace(waitLine, "80000000", "00000000", 1)},
			[]trace.Class{trace.MBarrier, trace.Branch, trace.MBarrier},
		},
		"a wait for groups is for the kind that was committed": {
			[]string{"0000 ffffffff 0 UTMACMDFLUSH 0 0 0 0 NoVal", depbar, "0010 ffffffff 0 LDGDEPBAR 0 0 0 0 Val", depbar},
			[]trace.Class{trace.BulkCommit, trace.BulkReadWait, trace.AsyncCommit, trace.AsyncWait},
		},
		"divergent parts arrive once": {
			[]string{"0000 0000ffff 0 UCGABAR_ARV 0 0 0 0 Val", "0000 ffff0000 0 UCGABAR_ARV 0 0 0 0 Val", "0010 ffffffff 0 UCGABAR_WAIT 0 0 0 0 Val"},
			[]trace.Class{trace.ClusterArrive, trace.Nop, trace.ClusterWait},
		},
	} {
		var got []trace.Class
		for _, r := range recordedIn(t, inCluster(c.lines...)) {
			got = append(got, r.Class)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// Whatever the shape of a copy, and wherever pages cut it, its boxes have the sectors that its addresses have.
func TestBoxesHaveTheListedSectors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		const width = 16
		var addresses []uint64
		base := uint64(0x7f0200000000 + pageBytes - width*random.IntN(3000))
		row, rows, planes := 1+random.IntN(9), 1+random.IntN(9), 1+random.IntN(4)
		rowStride := row + random.IntN(2)*random.IntN(500)
		planeStride, gaps := rows*rowStride+random.IntN(2)*random.IntN(200000), random.IntN(2)
		for i := range row * rows * planes {
			if i == 0 || gaps == 0 || random.IntN(10) > 0 {
				addresses = append(addresses, base+width*uint64(i%row+i/row%rows*rowStride+i/row/rows*planeStride))
			}
		}
		line := fmt.Appendf(nil, "0000 ffffffff 0 UTMALDG.3D 0 16 0x1000408 0 %d 0 4 %#x %d", width*len(addresses), base, len(addresses))
		var pages pageTable
		want, got := map[uint64]bool{}, map[uint64]bool{}
		for i, a := range addresses {
			if want[(pages.place(page{number: a / pageBytes})+a%pageBytes)/trace.SectorBytes] = true; i > 0 {
				line = fmt.Append(line, " ", a-addresses[i-1])
			}
		}
		var copies []trace.Copy
		for _, r := range recordedIn(t, inCluster(string(line)+" 0 0 NoVal")) {
			copies = append(copies, r.Copies...)
		}
		bytes := 0
		for _, c := range copies {
			bytes += int(c.Bytes)
			for _, word := range c.Box.AppendLines(nil) {
				for sector := range lanes(uint64(trace.Line(word).Sectors())) {
					got[uint64(trace.Line(word).Number())*4+uint64(sector)] = true
				}
			}
		}
		if !maps.Equal(got, want) || bytes != width*len(addresses) || gaps == 0 && len(pages.placed) == 1 && len(copies) != 1 {
			t.Fatalf("%s\ngave %+v", line, copies)
		}
	}
}

func TestHopperMistakes(t *testing.T) {
	for want, line := range map[string]string{
		":21: an mbarrier cannot be timed without": "0000 ffffffff 0 SYNCS.PHASECHK.TRANS64 2 R0 R4 4 1 0x408 0 0 0 NoVal",
		":21: a barrier that a register names":     "0000 ffffffff 1 R4 BAR.SYNC 0 0 32 0 NoVal",
		":21: the barrier waits for 96 threads":    "0000 ffffffff 0 BAR.SYNC 0 0 1 96 Val",
		":21: no mbarrier can lie at 0x1000409":    strings.Replace(initLine, "0x1000408", "0x1000409", 1),
		":21: SYNCS.NEW R0 is no operation":        "0000 ffffffff 0 SYNCS.NEW 1 R0 4 1 0x408 0 0 0 NoVal",
		":21: a register has 1 value or 32":        "0000 ffffffff 1 R4 MOV 0 0 0 0 Val 2 1 2",
		":21: the address mode of a copy":          "0000 ffffffff 0 UBLKCP.S.G 0 16 0x408 0 32 0 1 0x20 16 0 0",
		"reaches rank 2 of a cluster":              strings.Replace(loadLine, "0x0003", "0x0007", 1),
	} {
		if _, err := newImporter().trace(t.Context(), inCluster(line)); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}

// The tracer that writes version 6 calls its files version 5 if it records no values.
func TestLaterVersion5(t *testing.T) {
	text := strings.Replace(inCluster("0040 ffffffff 1 R24 HGMMA.64x128x16.F32 1 R24 1 0 0 0"), "version = 6", "version = 5", 1)
	if got := recordedIn(t, text); got[0].Class != trace.AsyncTensor {
		t.Errorf("got %+v", got)
	}
}
