package workload_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/workload"
)

func TestIdentityFollowsEachVariant(t *testing.T) {
	const text = "synthetic: {instructions: 100}\nvariants: {Tuned: {synthetic: {instructions: 50}}}"
	before, after := load(t, manifest(t, text)), load(t, manifest(t, strings.Replace(text, "50", "400", 1)))
	if before.Hash() != after.Hash() || before.Identity().BundleHash() == after.Identity().BundleHash() {
		t.Error("an edited variant must change the bundle's hash, and not that of the unchanged manifest")
	}
	seen := map[string]bool{}
	for _, s := range []workload.Software{{Variant: "tuned"}, {Variant: "Tuned", BlockSize: 64}, {Variant: "tuned", Registers: 64}} {
		for _, w := range []*workload.Workload{before, after} {
			hash := with(t, w, s).Hash()
			if seen[hash] || w.Identity().Hash(s) != hash {
				t.Errorf("%+v: the hash %s is not new, or not the identity's", s, hash)
			}
			seen[hash] = true
		}
	}
}

func TestConstantsThatSwapTheirFilesChangeTheHash(t *testing.T) {
	hash := func(constants string) string {
		path := manifest(t, adding+"constants: "+constants)
		write(t, filepath.Dir(path), "one.bin", "1111")
		write(t, filepath.Dir(path), "two.bin", "2222")
		return load(t, path).Hash()
	}
	if hash("{x: {type: i32, file: one.bin}, y: {type: i32, file: two.bin}}") == hash("{y: {type: i32, file: one.bin}, x: {type: i32, file: two.bin}}") {
		t.Error("the hashes are equal")
	}
}

func TestHashOfCUDAFollowsHeadersAndNotNames(t *testing.T) {
	for compiler, tool := range map[string]string{"clang": "clang", "nvcc": "nvcc13"} {
		t.Run(tool, func(t *testing.T) {
			t.Setenv("SMFARM_"+strings.ToUpper(compiler), testenv.Tool(t, tool))
			hash := func(source, value string) string {
				dir, headers := t.TempDir(), t.TempDir()
				write(t, headers, "value.h", "__device__ inline float value(int i) { return i * "+value+"; }")
				write(t, dir, source, "#include \"value.h\"\n__global__ void fill(float *x) { x[threadIdx.x] = value(threadIdx.x); }")
				return load(t, write(t, dir, "m.yaml", "{cuda: "+source+", compiler: "+compiler+", includes: ["+headers+
					"], grid: 1, block: 8, args: [{buffer: f32, count: 8}]}")).Hash()
			}
			want := hash("a.cu", "3")
			if hash("renamed.cu", "3") != want || hash("a.cu", "5") == want {
				t.Error("the hash must change with the header's text, and only with that")
			}
		})
	}
}

func TestFilesAreNotReadAgain(t *testing.T) {
	path, cfg := manifest(t, "{trace: k.traceg, opcodes: {frob: sfu}}"), design(t, "a100")
	write(t, filepath.Dir(path), "k.traceg", sassTrace)
	w, want := load(t, path), simulate(t, load(t, path), cfg)
	write(t, filepath.Dir(path), "k.traceg", strings.Replace(sassTrace, "insts = 2\n", "insts = 3\n0000 ffffffff 1 R2 FROB 0 0 0\n", 1))

	bundle, err := w.Bundle()
	if err != nil {
		t.Fatal(err)
	}
	unpacked, err := workload.FromBundle(bundle)
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range []*workload.Workload{w, unpacked} {
		if got := simulate(t, w, cfg); got.Status != simcore.OK || got.WarpInstructions != want.WarpInstructions {
			t.Errorf("%d instructions were timed, and %d hashed", got.WarpInstructions, want.WarpInstructions)
		}
	}
	if unpacked.Hash() != w.Hash() || load(t, path).Hash() == w.Hash() {
		t.Error("the hash does not follow the trace that was read")
	}
}
