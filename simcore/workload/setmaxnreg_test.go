package workload_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore"
)

func TestSetMaxNRegMovesRegistersOnlyWhereTheAssemblerLetsIt(t *testing.T) {
	const kernel = `.version 8.0
.target sm_90a
.address_size 64
.entry k() %s {
	.reg .pred p; .reg .b32 t;
	mov.u32 t, %%tid.x;
	setp.lt.u32 p, t, 128;
	@p bra LOWER;
	setmaxnreg.inc.sync.aligned.u32 %d;
	bra DONE;
LOWER:
	setmaxnreg.dec.sync.aligned.u32 40;
DONE:
	bar.sync 0;
	ret;
}`
	for _, c := range []struct {
		name, directive, registers string
		raised                     int
		moves                      bool
		failure                    string
	}{
		{"the count follows from the launch bounds", ".maxntid 384", "", 232, true, ""},
		{"or from the limit", ".maxnreg 168", "", 232, true, ""},
		{"the count is given", ".maxntid 384", ", registers: 168", 232, true, ""},
		{"a lower count shows that it was ignored", ".maxntid 384", ", registers: 154", 232, false, ""},
		{"it is ignored without a limit", "", "", 232, false, ""},
		{"the block has too few", ".maxntid 384", "", 240, true, "for 72 more registers a thread, of which its block has 8 to spare"},
	} {
		dir := t.TempDir()
		write(t, dir, "k.ptx", fmt.Sprintf(kernel, c.directive, c.raised))
		w := load(t, write(t, dir, "m.yaml", "{ptx: k.ptx, grid: 1, block: 384"+c.registers+"}"))
		cfg := design(t, "h100")
		tr := traceOf(t, w, cfg)
		got, err := simcore.Run(t.Context(), cfg, tr)
		if err != nil || (got.Status == simcore.OK) != (c.failure == "") || !strings.Contains(got.Reason, c.failure) {
			t.Errorf("%s: %s: %s, %v", c.name, got.Status, got.Reason, err)
		}
		cfg.DynamicRegisters = false
		if reason, err := simcore.Check(cfg, tr); err != nil || (reason != "") != c.moves {
			t.Errorf("%s: without dynamic registers: %q, %v", c.name, reason, err)
		}
	}
}
