package accelsim

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/trace"
	"github.com/smfarm/smfarm/simcore/preset"
	public "github.com/smfarm/smfarm/simcore/trace"
)

// specialised returns the trace of a block in which a producer warp copies 4 KiB into each of a ring
// of buffers, and a warpgroup makes four products of each. A wait polls as often as asked.
func specialised(trips, stages, polls int) string {
	const full, empty, copyBytes, width = 0x400, 0x480, 4096, 16
	var producer, consumer []string
	initialise := func(barrier, arrivals int) string {
		return fmt.Sprintf("0010 00000001 1 UR63 SYNCS.EXCH.64 2 R6 UR4 8 2 %#x 0 0 Val 1 0 1 0 1 %x", barrier, uint32(-2*arrivals))
	}
	await := func(barrier, parity int) []string {
		poll := fmt.Sprintf("0030 ffffffff 0 SYNCS.PHASECHK.TRANS64.TRYWAIT 2 R0 R4 4 1 %#x 0 0 0 Val 1 0 1 %x", barrier, parity%2<<31)
		return slices.Repeat([]string{poll, "0040 ffffffff 0 BRA 0 0 48 0 NoVal"}, polls)
	}
	arrive := func(pc, form string, barrier, bytes int) string {
		return fmt.Sprintf("%s 00000001 1 R255 SYNCS.ARRIVE.TRANS64%s 2 R0 R4 4 2 %#x 0 0 Val 1 0 1 0 1 %x", pc, form, barrier, bytes)
	}
	for stage := range stages {
		producer = append(producer, initialise(full+8*stage, 1), initialise(empty+8*stage, 4))
	}
	const meet = "0020 ffffffff 0 BAR.SYNC 0 0 0 0 Val"
	producer, consumer = append(producer, meet), append(consumer, meet)
	for trip := range trips {
		stage, lap := trip%stages, trip/stages
		producer = append(append(producer, await(empty+8*stage, lap+1)...), arrive("0050", "", full+8*stage, copyBytes),
			fmt.Sprintf("0060 ffffffff 0 UTMALDG.2D 0 %d %#x 0 %d 0 4 0x7f0200000000 %d%s 0 0 NoVal",
				width, full+8*stage, copyBytes, copyBytes/width, strings.Repeat(fmt.Sprint(" ", width), copyBytes/width-1)))
		consumer = slices.Concat(consumer, await(full+8*stage, lap),
			slices.Repeat([]string{"0070 ffffffff 1 R24 HGMMA.64x128x16.F32 1 R24 0 0 0 0 NoVal"}, 3),
			[]string{"0080 ffffffff 1 R24 HGMMA.64x128x16.F32 1 R24 1 0 0 0 NoVal", "0090 ffffffff 0 WARPGROUP.DEPBAR.LE 0 0 1 0 Val"})
		if trip > 0 {
			consumer = append(consumer, arrive("00a0", ".A1T0", empty+8*((trip-1)%stages), 0))
		}
	}
	var text strings.Builder
	text.WriteString(strings.NewReplacer("(2,2,1)", "(1,1,1)", "(64,1,1)", "(160,1,1)").Replace(clusterHeader) + "#BEGIN_TB\nthread block = 0,0,0\n")
	for warp, lines := range [][]string{consumer, consumer, consumer, consumer, producer} {
		fmt.Fprintf(&text, "warp = %d\ninsts = %d\n%s\n", warp, len(lines), strings.Join(lines, "\n"))
	}
	return text.String() + "#END_TB\n"
}

func h100(t testing.TB, settings ...string) simcore.Config {
	t.Helper()
	p, err := preset.Load("h100")
	for _, setting := range settings {
		if name, value, _ := strings.Cut(setting, "="); err == nil {
			err = p.Config.Set(name, value)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return p.Config
}

// timeOn reads a trace for a design, and simulates it.
func timeOn(t *testing.T, cfg simcore.Config, text string) (simcore.Result, error) {
	t.Helper()
	im := newImporter()
	im.Builder = trace.NewBuilder(cfg.Shape())
	recorded, err := im.trace(t.Context(), text)
	if err != nil {
		return simcore.Result{}, err
	}
	return simcore.Run(t.Context(), cfg, public.New(recorded))
}

func TestHopperTracesAreTimedByTheAsynchronousUnits(t *testing.T) {
	perTrip := func(stages, polls int, settings ...string) float64 {
		const trips = 32
		var cycles [2]int64
		for i := range cycles {
			r, err := timeOn(t, h100(t, settings...), specialised((i+1)*trips, stages, polls))
			if err != nil || r.Status != simcore.OK {
				t.Fatalf("%q: %v %s", settings, err, r.Reason)
			}
			cycles[i] = r.Cycles
		}
		return float64(cycles[1]-cycles[0]) / trips
	}
	for _, c := range []struct {
		limit     string
		got, want float64
	}{
		{"four products of 64 cycles", perTrip(8, 1), 4 * 64},
		{"the same, however often the GPU polled", perTrip(8, 50), 4 * 64},
		{"a tensor unit of half the rate", perTrip(8, 1, "tensor_fmas=256"), 8 * 64},
		{"a slow copy engine", perTrip(8, 1, "copy_bytes_per_cycle=4"), 4096 / 4},
		{"a longer latency, with two of three buffers being filled", perTrip(3, 1, "copy_latency=3000") - perTrip(3, 1, "copy_latency=2000"), 1000 / 2},
	} {
		if math.Abs(c.got/c.want-1) > 0.02 {
			t.Errorf("%s: a trip takes %.1f cycles, want %.0f", c.limit, c.got, c.want)
		}
	}
	for _, lacking := range []string{"async_tensor_queue=0", "copy_bytes_per_cycle=0"} {
		if r, err := timeOn(t, h100(t, lacking), specialised(2, 2, 1)); err != nil || r.Status != simcore.Infeasible {
			t.Errorf("with %s: %v, %s", lacking, err, r.Status)
		}
	}
}

// No executor has checked the barriers of a trace, so the model must end whatever they are.
func FuzzTiming(f *testing.F) {
	f.Add(specialised(3, 2, 2))
	f.Add(specialised(2, 1, 1))
	f.Add(strings.ReplaceAll(specialised(3, 2, 1), " 1 1000\n", " 1 800\n"))
	f.Add(inCluster(initLine, loadLine, waitLine, gmmaLine, "0050 00000003 0 STAS 2 R2 R4 4 1 0x40800000500 4 0 0 NoVal",
		"0060 ffffffff 0 UCGABAR_ARV 0 0 0 0 Val", "0070 ffffffff 0 UCGABAR_WAIT 0 0 0 0 Val", "0080 ffffffff 0 USETMAXREG.TRY_ALLOC.CTAPOOL 0 0 232 0 NoVal"))
	cfg := h100(f, "sm_count=4", "l2_kb=1024")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := timeOn(t, cfg, text)
		if err != nil && !input.IsBad(err) || err == nil && r.Status != simcore.OK && r.Reason == "" {
			t.Errorf("%v, %s: %s", err, r.Status, r.Reason)
		}
	})
}
