package sm

import "testing"

func TestLoadStoreUnit(t *testing.T) {
	check(t,
		timeline{"a load from shared memory", unchanged, "lds a=; add =a", "0 20"},
		timeline{"a bank conflict takes a cycle for each further pass", unchanged, "lds*4 a=; add =a", "0 23"},
		timeline{"and delays the access behind it", unchanged, "lds*4 a=; lds b=; add =b", "0 1 24"},
		timeline{"which cannot issue if the queue is full", func(d *design) { d.memory.Queue = 1 }, "lds*4; lds", "0 4"},
		timeline{"a narrow unit", func(d *design) { d.LSUInterval = 2 }, "lds; sts; lds", "0 2 4"},
		timeline{"loads from DRAM overlap", unchanged, "ld a=; ld b=; add =a; add =b", "0 1 100 101"},
		timeline{"nothing waits for a store", unchanged, "st; add", "0 1"},
		timeline{"but what follows a fence", unchanged, "st; fence; add", "0 1 50"},
	)
}
