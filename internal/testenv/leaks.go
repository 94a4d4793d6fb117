package testenv

import "go.uber.org/goleak"

// RunWithoutLeaks runs a package's tests and exits. It fails them if they leave a goroutine behind.
func RunWithoutLeaks(m goleak.TestingM) {
	// Two goroutines watch the tests' shared Postgres, which is never closed.
	const localfarm = "github.com/smfarm/smfarm/internal/farm/localfarm/"
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction(localfarm+"internal/runfiles.Server.Watch"),
		goleak.IgnoreAnyFunction(localfarm+"postgres.reap"))
}
