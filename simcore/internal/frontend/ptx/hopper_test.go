package ptx_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

const hopperHeader = ".version 8.5\n.target sm_90a\n.address_size 64\n"

// inBothCodes runs a test on some kernels as PTX.
func inBothCodes(t *testing.T, text string, test func(t *testing.T, m *ptx.Module)) {
	t.Helper()
	t.Run("ptx", func(t *testing.T) { test(t, load(t, text)) })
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
	cases := readCases(t, "testdata/hopper.txt")
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			m, err := ptx.Load("k.ptx", []byte(strings.ReplaceAll(hopperHeader, "\n", " ")+c.entry("k")))
			if err != nil {
				t.Fatal(err)
			}
			c.expect(t, c.run(t, m.Entries[0]))
		})
	}
}
