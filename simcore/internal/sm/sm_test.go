package sm

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/asmgen/guard"
)

func TestTheGeneratedLoopIsUpToDate(t *testing.T) {
	if changed := guard.Changed(); len(changed) > 0 {
		t.Errorf("%s changed, so the slower loop runs; run go generate ./simcore/internal/sm", strings.Join(changed, " and "))
	}
}

func randomDesign(r *rand.Rand) *design {
	seldom := func(most int) int { return r.IntN(3) / 2 * r.IntN(most+1) }
	d := textbook()
	d.Schedulers, d.WarpSlots = 1+r.IntN(1+r.IntN(MaxSchedulers)), 8+r.IntN(57)+seldom(192)
	d.Policy, d.FetchGroup = []string{"lrr", "gto", "oldest", "two_level", "last"}[r.IntN(5)], 1+r.IntN(9)
	if r.IntN(3) == 0 {
		d.Schedulers, d.WarpSlots = 1+r.IntN(2), 129+r.IntN(128)
	}
	d.IssueInterval, d.SwitchCycles, d.DualIssue = 1+int64(seldom(2)), int64(seldom(2)), r.IntN(5) == 0
	d.Collectors, d.Pools[r.IntN(int(UnitCount)-1)+1] = r.IntN(2)*r.IntN(5), seldom(3)
	d.ICacheLines, d.FetchLines, d.FetchLatency = r.IntN(2)*(2+r.IntN(30)), 1+r.IntN(2), 1+r.Int64N(40)
	d.BranchCycles, d.BarrierCycles, d.BlockLaunch, d.BlockRetire = 1+r.Int64N(5), 1+r.Int64N(9), r.Int64N(9), 1+r.Int64N(9)
	d.memory.Queue, d.memory.DRAMLatency = 1+r.IntN(8), 100+int64(seldom(2*horizon))
	return d
}

func randomProgram(r *rand.Rand) string {
	names := strings.Fields("add add fma fma sin dadd nop ld lds lds*3 st sts fence bar skip")
	program := []string{"add"}
	for range r.IntN(30) {
		program = append(program, fmt.Sprintf("%s %c=%s", names[r.IntN(len(names))], 'a'+r.IntN(6), "abcdef"[r.IntN(7):]))
	}
	return strings.Join(program, ";")
}

func TestTheGeneratedLoopGivesTheBitsOfItsSource(t *testing.T) {
	generated, m := loop, new(SM)
	defer func() { loop = generated }()
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		d, programs := randomDesign(r), make([]string, 1+r.IntN(8))
		for i := range programs {
			programs[i] = randomProgram(r)
		}
		recorded := assemble(t, 1+r.IntN(3*d.WarpSlots/len(programs)), programs...)

		loop = generated
		got := d.run(m, recorded, 1+r.Int64N(300), nil)
		loop = (*SM).visitUntilStop
		if want := d.run(m, recorded, 1<<20, nil); got != want || got.Stalls[Issued] == 0 {
			t.Fatalf("seed %d, %+v:\n got %+v\nwant %+v", seed, m.features, got, want)
		}
	}
}
