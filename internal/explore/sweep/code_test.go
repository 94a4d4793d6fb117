package sweep

import (
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore"
)

func TestAllDesignsTimeTheSameCode(t *testing.T) {
	for text, want := range map[string]simcore.Code{
		"space: {schedulers: [2, 4], registers: [32, 64]}":                 simcore.SASSCode,
		"designs: [{preset: v100}, {preset: rtx4090}]":                     simcore.SASSCode,
		"space: {warp_size: [32, 64]}":                                     simcore.LoweredCode,
		"space: {simd_width: [16, 32]}\nderive: {warp_size: simd_width}":   simcore.LoweredCode,
		"space: {schedulers: [2, 4]}\nconditions: {warp_size: [16, 32]}":   simcore.LoweredCode,
		"designs: [{preset: k40}, {preset: a100}]":                         simcore.LoweredCode,
		"set: {sass_arch: none}\nspace: {schedulers: [2, 4]}":              simcore.LoweredCode,
		"space: {warp_size: [32, 64]}\nwhere: [warp_size == 32]":           simcore.SASSCode,
		"preset: reference\nspace: {warp_size: [32, 64], schedulers: [2]}": simcore.PTXCode,
	} {
		p, workloads, err := parse("s.yaml", []byte(text+"\nworkloads: transpose_conflict"))
		if err != nil {
			t.Fatal(err)
		}
		for _, point := range p.codePoints() {
			w, err := workloads[0].With(point.Software)
			if err != nil {
				t.Fatal(err)
			}
			tr, err := w.Trace(t.Context(), point.Config)
			if err != nil {
				t.Fatal(err)
			}
			if got := simcore.Code(tr.Recorded().Origin); got != want {
				t.Errorf("%q: a design times %s code, not %s", text, got, want)
			}
		}
	}
	if _, _, err := parse("s.yaml", []byte("space: {sass_arch: [none, sm_80]}\nworkloads: saxpy")); err == nil || !strings.Contains(err.Error(), "the same code") {
		t.Errorf("a sweep of both kinds of code gives %v", err)
	}
}
