package sm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/policy"
)

func TestScheduler(t *testing.T) {
	const three = "add; add; add | add; add; add | add; add; add"
	using := func(name string) func(*design) { return func(d *design) { d.Policy, d.FetchGroup = name, 2 } }
	check(t,
		timeline{"loose round robin", unchanged, three, "0 3 6 | 1 4 7 | 2 5 8"},
		timeline{"two levels", using("two_level"), three, "0 2 4 | 1 3 5 | 6 7 8"},
		timeline{"the oldest takes over again", using("oldest"), "add a=; add =a | add; add; add; add; add", "0 4 | 1 2 3 5 6"},
		timeline{"a greedy scheduler stays", using("gto"), "add a=; add =a | add; add; add; add; add", "0 6 | 1 2 3 4 5"},
		timeline{"warps are dealt to schedulers in turn", func(d *design) { d.Schedulers = 2 }, three, "0 2 4 | 0 1 2 | 1 3 5"},
		timeline{"a policy that is not built in", using("last"), three, "6 7 8 | 3 4 5 | 0 1 2"},
	)
}

// chooser is a policy that the generated loop knows nothing of.
type chooser func(*policy.Warps) uint8

func (c chooser) Choose(w *policy.Warps) uint8 { return c(w) }

func init() {
	for name, choose := range map[string]chooser{
		"last": func(w *policy.Warps) (last uint8) {
			for position := range w.Eligible.All() {
				last = position
			}
			return last
		},
		"not eligible":   func(*policy.Warps) uint8 { return 7 },
		"does not exist": func(*policy.Warps) uint8 { return 200 },
	} {
		policy.Schedulers.Register(policy.Policy[policy.Scheduler]{Name: name, New: func(policy.Params) policy.Scheduler { return choose }})
	}
}

func TestAWrongChoiceIsNamed(t *testing.T) {
	for _, fault := range []string{"not eligible", "does not exist"} {
		t.Run(fault, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, fault) {
					t.Errorf("got the panic %q", got)
				}
			}()
			d := textbook()
			d.Policy = fault
			d.run(new(SM), assemble(t, 1, "add"), 1000, nil)
		})
	}
}
