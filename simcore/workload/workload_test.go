package workload_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/trace"
	"github.com/smfarm/smfarm/simcore/workload"
)

var adding = launches(add("10", "0", "a", "a"))

func TestHashFollowsContent(t *testing.T) {
	want := load(t, manifest(t, adding)).Hash()
	for name, c := range map[string]struct {
		text, ptx string
		same      bool
	}{
		"another name":  {text: "name: other # and a comment\n" + adding, same: true},
		"Windows":       {text: "\ufeff" + strings.ReplaceAll(adding, "\n", "\r\n"), same: true},
		"quoted":        {text: strings.Replace(adding, "block: 32", `block: "32"`, 1), same: true},
		"another path":  {text: strings.Replace(adding, "kernels.ptx", "./kernels.ptx", 1), same: true},
		"another value": {text: strings.Replace(adding, "n: 100", "n: 99", 1)},
		"other code":    {text: adding, ptx: ".global .u32 more;\n"},
	} {
		path := manifest(t, c.text)
		code, err := os.ReadFile("testdata/kernels.ptx")
		if err != nil {
			t.Fatal(err)
		}
		write(t, filepath.Dir(path), "kernels.ptx", strings.ReplaceAll(string(code), "\n", "\r\n")+c.ptx)
		if same := load(t, path).Hash() == want; same != c.same {
			t.Errorf("%s: the same hash is %v, want %v", name, same, c.same)
		}
	}
}

const sassTrace = `-grid dim = (1,1,1)
-block dim = (32,1,1)
-nregs = 8
-accelsim tracer version = 5
#BEGIN_TB
thread block = 0,0,0
warp = 0
insts = 2
0000 ffffffff 1 R1 FROB 0 0 0
0010 ffffffff 0 EXIT 0 0 0
#END_TB
`

func TestBundleNeedsNoFiles(t *testing.T) {
	traced := manifest(t, "{trace: kernelslist.g, opcodes: {frob: sfu}}")
	write(t, filepath.Dir(traced), "kernelslist.g", "\ufeffMemcpyHtoD,0x1000,4\r\n\r\nkernel é.traceg\r\nkernel é.traceg\r\n")
	write(t, filepath.Dir(traced), "kernel é.traceg", sassTrace)
	cfg := design(t, "a100")
	for _, ref := range []string{"bfs", traced, manifest(t, adding), manifest(t, "synthetic: {ilp: 2}")} {
		w := with(t, load(t, ref), workload.Software{Registers: 64})
		want := simulate(t, w, cfg)
		bundle, err := w.Bundle()
		if err != nil {
			t.Fatal(err)
		}
		if filepath.IsAbs(ref) {
			err = os.RemoveAll(filepath.Dir(ref))
		}
		again, errUnpack := workload.FromBundle(bundle)
		if err = errors.Join(err, errUnpack); err != nil {
			t.Fatal(err)
		}
		if got := simulate(t, again, cfg); got != want || got.Status != simcore.OK || again.Hash() != w.Hash() || again.Name() != w.Name() {
			t.Errorf("%s: from its bundle it gives %+v, want %+v", ref, got, want)
		}
	}
}

func TestTraceIsBuiltOncePerShape(t *testing.T) {
	w, cfg := load(t, "saxpy"), design(t, "h100")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := w.Trace(cancelled, cfg); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v from a cancelled context", err)
	}
	var traces [4]*trace.Trace
	var group sync.WaitGroup
	for i := range traces {
		other := cfg
		other.Schedulers, other.Lowering = i+1, i%2 == 0
		group.Go(func() { traces[i], _ = w.Trace(t.Context(), other) })
	}
	group.Wait()
	if traces[0] == nil || traces[0] != traces[2] || traces[1] != traces[3] || traces[0] == traces[1] {
		t.Errorf("got the traces %p", traces[:])
	}
}

func TestDiskCache(t *testing.T) {
	dir, cfg := t.TempDir(), design(t, "h100")
	fresh := func(ref string) []byte {
		w := load(t, ref)
		w.CacheIn(dir)
		data, err := traceOf(t, w, cfg).MarshalBinary()
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	path := manifest(t, adding)
	built := fresh(path)
	traces, err := filepath.Glob(filepath.Join(dir, "*.trace"))
	if err != nil || len(traces) != 1 {
		t.Fatalf("the cache holds %v, %v", traces, err)
	}
	name := filepath.Base(traces[0])
	planted := fresh(manifest(t, "synthetic: {instructions: 3}"))
	if write(t, dir, name, string(planted)); !bytes.Equal(fresh(path), planted) {
		t.Error("the stored trace was not used")
	}
	damaged := write(t, dir, name, string(built[:len(built)/2]))
	if !bytes.Equal(fresh(path), built) {
		t.Error("a damaged trace was not built again")
	}
	if mended, err := os.ReadFile(damaged); !bytes.Equal(mended, built) {
		t.Errorf("a damaged trace was not replaced: %v", err)
	}
}

func TestSoftwareAxes(t *testing.T) {
	byVar := manifest(t, strings.NewReplacer("n: 100", "n: 100, block_size: 32", "block: 32", "block: block_size", "block.x", "block_size").Replace(adding))
	varied := manifest(t, adding+"variants: {Wide: {block: 50}}")
	for _, c := range []struct {
		ref      string
		software workload.Software
		want     string // blocks, threads and registers, or why it is infeasible
	}{
		{"saxpy", workload.Software{BlockSize: 96}, "1366 96 10"},
		{"saxpy", workload.Software{Registers: 128}, "512 256 128"},
		{"saxpy", workload.Software{Registers: 8}, "saxpy needs 10 registers per thread and has 8"},
		{"stencil2d", workload.Software{BlockSize: 64}, "1024 64 16"},
		{"stencil2d", workload.Software{BlockSize: 16}, "4096 16 16"},
		{"stencil2d", workload.Software{BlockSize: 48}, "do not make whole rows"},
		{"sgemm_tiled", workload.Software{BlockSize: 128}, "with blocks of 128 threads"},
		{"transpose_conflict", workload.Software{BlockSize: 128}, "with blocks of 128 threads"},
		{"attention", workload.Software{BlockSize: 256}, "allows at most 128 threads"},
		{"bfs", workload.Software{BlockSize: 1000}, "7 1000 18"},
		{byVar, workload.Software{BlockSize: 10, Registers: 20}, "10 10 20"},
		{varied, workload.Software{Variant: "wide", Registers: 20}, "2 50 20"},
		{varied, workload.Software{Variant: "default", Registers: 20}, "4 32 20"},
	} {
		base, cfg := load(t, c.ref), design(t, "reference")
		w := with(t, base, c.software)
		r := simulate(t, w, cfg)
		got := r.Reason
		if r.Status != simcore.Infeasible {
			l := traceOf(t, w, cfg).Recorded().Launches[0]
			got = fmt.Sprint(l.GridBlocks, l.Threads, l.Registers)
		}
		if !strings.Contains(got, c.want) || w.Hash() == base.Hash() {
			t.Errorf("%s with %+v: got %s, want %s and a hash of its own", c.ref, c.software, got, c.want)
		}
	}
	if _, err := load(t, varied).With(workload.Software{Variant: "wid"}); err == nil || !strings.Contains(err.Error(), `"Wide"`) {
		t.Errorf("an unknown variant gives %v", err)
	}
}

func TestWarpSize(t *testing.T) {
	cfg := design(t, "reference")
	cfg.WarpSize = 16
	for name, want := range map[string]simcore.Status{"saxpy": simcore.OK, "reduce": simcore.Infeasible, "gemm_tensor": simcore.Infeasible} {
		if r := simulate(t, load(t, name), cfg); r.Status != want {
			t.Errorf("%s in warps of 16 is %s (%s), want %s", name, r.Status, r.Reason, want)
		}
	}
}

func TestExecuteReplayedChangesNothing(t *testing.T) {
	text, cfg := strings.Replace(adding, "n: 100", "n: 32 * 132 * 20", 1), design(t, "h100")
	whole, part := simulate(t, load(t, manifest(t, text)), cfg), simulate(t, load(t, manifest(t, text+"execute: replayed")), cfg)
	if whole.Cycles != part.Cycles || whole.Events != part.Events {
		t.Errorf("all %+v\nreplayed %+v", whole, part)
	}
}

func TestInspectNamesWhatTheHostMustSet(t *testing.T) {
	for _, c := range [][3]string{
		{"builtin/reduce.ptx", "", "shared_bytes: 16384 # the size of part"},
		{"testdata/kernels.ptx", "sample", "# textures: {picture:"},
		{"testdata/kernels.ptx", "unpack", "# constants: {gains:"},
	} {
		if in, err := workload.Inspect(t.Context(), c[0], workload.InspectOptions{Kernel: c[1]}); err != nil || !strings.Contains(in.Entries[0].Manifest, c[2]) {
			t.Errorf("got %+v, %v; want a manifest with %q", in, err, c[2])
		}
	}
}

func TestInspectGivesAManifestThatRuns(t *testing.T) {
	dir := filepath.Dir(manifest(t, ""))
	in, err := workload.Inspect(t.Context(), filepath.Join(dir, "kernels.ptx"), workload.InspectOptions{Kernel: "add"})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(in.Entries[0].Params[2:4]), "[{limit u32 4 false} {in u64 8 true}]"; got != want {
		t.Errorf("got the parameters %s, want %s", got, want)
	}
	if r := simulate(t, load(t, write(t, dir, "add.yaml", in.Entries[0].Manifest)), design(t, "v100")); r.Status != simcore.OK {
		t.Errorf("%s\ngives %+v", in.Entries[0].Manifest, r)
	}
}
