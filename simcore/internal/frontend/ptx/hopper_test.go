package ptx_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

const hopperHeader = ".version 8.5\n.target sm_90a\n.address_size 64\n"

// inBothCodes runs a test on some kernels as PTX, and as the machine code of each toolkit.
func inBothCodes(t *testing.T, text string, test func(t *testing.T, m *ptx.Module)) {
	t.Helper()
	t.Run("ptx", func(t *testing.T) { test(t, load(t, text)) })
	for _, nvcc := range []string{"nvcc12", "nvcc13"} {
		t.Run(nvcc, func(t *testing.T) {
			toolkit, err := cuda.ToolkitBeside(testenv.Tool(t, nvcc))
			must(t, err)
			cubin, _, err := toolkit.Assemble(t.Context(), []byte(text), cuda.Target{})
			must(t, err)
			listed, err := toolkit.Disassemble(t.Context(), cubin)
			must(t, err)
			code, err := listing.Parse("k.sass", listed)
			must(t, err)
			test(t, sass.Load(code, "k.ptx"))
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sharedImageBytes is the shared memory that stagedKernel fills.
const sharedImageBytes = 40 << 10

// stagedKernel returns a kernel of 128 threads that copies the buffer "image" to shared memory at
// %base, runs some code, and copies shared memory back. %t is the thread's index.
func stagedKernel(name, params, code string) string {
	move := func(label, from, to string) string {
		return fmt.Sprintf(`mul.lo.u32 %%at, %%t, 16;
%[1]s: add.u32 %%shared, %%base, %%at; cvt.u64.u32 %%global, %%at; add.u64 %%global, %%global, %%image;
ld.%[2]s.v4.b32 {%%w0, %%w1, %%w2, %%w3}, [%%%[2]s]; st.%[3]s.v4.b32 [%%%[3]s], {%%w0, %%w1, %%w2, %%w3};
add.u32 %%at, %%at, 2048; setp.lt.u32 %%p, %%at, %[4]d; @%%p bra %[1]s;
`, label, from, to, sharedImageBytes)
	}
	return fmt.Sprintf(`.entry %s(.param .u64 image, %s) {
.shared .align 1024 .b8 tile[%d]; .shared .align 8 .b64 full;
.reg .b32 %%t, %%base, %%at, %%shared, %%w<4>; .reg .b64 %%image, %%global; .reg .pred %%p;
mov.u32 %%t, %%tid.x; mov.u32 %%base, tile; ld.param.u64 %%image, [image];
%sfence.proxy.async; bar.sync 0;
%s
bar.sync 0;
%sret; }
`, name, params, sharedImageBytes, move("IN", "global", "shared"), code, move("OUT", "shared", "global"))
}

// swizzled returns where the manual's swizzle over so many bytes puts an offset: the bits that number a
// chunk of 16 bytes are XORed with as many from bit 7 on.
func swizzled(offset, bytes int) int { return offset ^ offset>>7%max(bytes/16, 1)<<4 }

func TestHopperKernels(t *testing.T) {
	text, sound := hopperHeader, []kernelCase(nil)
	for _, c := range readCases(t, "testdata/hopper.txt") {
		if strings.HasPrefix(c.want[0], "out:") {
			text, sound = text+c.entry(fmt.Sprint("k", len(sound)))+"\n", append(sound, c)
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			c.expect(t, c.run(t, load(t, strings.ReplaceAll(hopperHeader, "\n", " ")+c.entry("k")).Entries[0]))
		})
	}
	inBothCodes(t, text, func(t *testing.T, m *ptx.Module) {
		for i, c := range sound {
			t.Run(c.name, func(t *testing.T) {
				e, err := m.Entry(fmt.Sprint("k", i))
				must(t, err)
				c.expect(t, c.run(t, e))
			})
		}
	})
}
