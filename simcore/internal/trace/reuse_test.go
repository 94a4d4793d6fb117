package trace

import "testing"

func TestAnOperandIsKeptUntilTheNextReadAtItsPosition(t *testing.T) {
	plain, kept := Source{Register: 4, Count: 1}, Source{Register: 4, Count: 1, Reuse: true}
	var cache reuseCache
	for i, step := range []struct {
		inst  Inst
		found bool
	}{
		{Inst{Sources: Sources{1: kept}}, false},
		{Inst{Sources: Sources{0: plain}}, false}, // another position
		{Inst{Sources: Sources{1: kept}}, true},
		{Inst{Sources: Sources{1: plain}}, true},
		{Inst{Sources: Sources{1: kept}}, false}, // the read before did not keep it
		{Inst{Class: Branch}, false},
		{Inst{Sources: Sources{1: kept}}, false},
		{Inst{Sources: Sources{1: {Register: 6, Count: 1}}}, false},
		{Inst{Sources: Sources{1: plain}}, false},
	} {
		cache.read(&step.inst)
		if s := step.inst.Sources; s[0].Reused || s[1].Reused != step.found {
			t.Errorf("instruction %d has %+v, want operand B found: %v", i, s, step.found)
		}
	}
}
