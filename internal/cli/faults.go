//go:build faults

package cli

import (
	"os"
	"strings"
	"syscall"

	"github.com/smfarm/smfarm/simcore"
)

// injectFault sabotages the simulations that SMFARM_PANIC_AT or SMFARM_KILL_AT
// describe, as in "schedulers=2,warp_slots=16". Only fault tests build it in.
func injectFault(config *simcore.Config) {
	matches := func(variable string) bool {
		for setting := range strings.SplitSeq(os.Getenv(variable), ",") {
			name, want, _ := strings.Cut(setting, "=")
			if got, err := config.Get(name); err != nil || got != want {
				return false
			}
		}
		return true
	}
	if matches("SMFARM_PANIC_AT") {
		panic("injected fault")
	}
	if matches("SMFARM_KILL_AT") {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL) // a process may always kill itself
		select {}
	}
}
