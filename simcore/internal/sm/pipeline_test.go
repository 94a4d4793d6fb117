package sm

import "testing"

func TestPipelines(t *testing.T) {
	pool := func(size int) func(*design) { return func(d *design) { d.Pools[SFUUnit] = size } }
	check(t,
		timeline{"a pipeline takes an instruction every interval", unchanged, "sin a=; sin b=; sin c=", "0 4 8"},
		timeline{"from whichever warp", unchanged, "fma a=; fma b= | fma a=; fma b=", "0 4 | 2 6"},
		timeline{"pipelines work side by side", unchanged, "sin a=; fma b=; dadd c=; dadd d=; sin e=", "0 1 2 5 6"},
		timeline{"a busy pipeline holds only the warps that need it", unchanged, "sin a= | sin a= | add a=", "0 | 4 | 1"},
		timeline{"each scheduler has its own", func(d *design) { d.Schedulers = 2 }, "sin a= | sin a=", "0 | 0"},
		timeline{"unless they share a pool", func(d *design) { d.Schedulers, d.Pools[SFUUnit] = 2, 1 }, "sin a= | nop; sin a=", "0 | 0 4"},
		timeline{"a pool of two takes two in an interval", pool(2), "sin a=; sin b=; sin c=; sin d=", "0 1 4 5"},
		timeline{"and one of three, three", pool(3), "sin a=; sin b=; sin c=; sin d=", "0 1 2 4"},
	)
}
