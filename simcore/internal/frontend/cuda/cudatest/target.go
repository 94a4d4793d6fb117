package cudatest

import (
	"flag"
	"fmt"
	"testing"

	"github.com/smfarm/smfarm/internal/testenv"
	"github.com/smfarm/smfarm/simcore/internal/frontend/cuda"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass"
	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

var everyTarget = flag.Bool("every-target", false, "assemble every case for every target, and not each for one")

// Target is a toolkit and an architecture to assemble for.
type Target struct {
	Tool string // as testenv.Tool knows it
	Arch int
}

// Targets are all that there are, the most unlike first.
var Targets = []Target{
	{"nvcc12", 70}, {"nvcc13", 90}, {"nvcc12", 80}, {"nvcc13", 75}, {"nvcc12", 89}, {"nvcc13", 86},
	{"nvcc12", 90}, {"nvcc13", 80}, {"nvcc12", 75}, {"nvcc13", 89}, {"nvcc12", 86},
}

// OnTargets runs a test for each target.
func OnTargets(t *testing.T, test func(t *testing.T, on Target)) {
	t.Helper()
	for _, on := range Targets {
		t.Run(fmt.Sprint(on.Tool, "-sm_", on.Arch), func(t *testing.T) {
			t.Parallel()
			test(t, on)
		})
	}
}

// Has reports whether the target is to run the i-th case of a test, given the case's oldest architecture.
// The targets take turns, unless the flag -every-target is set.
func (on Target) Has(i, oldest int) bool {
	for Targets[i%len(Targets)].Arch < oldest {
		i++
	}
	return Targets[i%len(Targets)] == on || *everyTarget && on.Arch >= oldest
}

// Load returns the machine code of PTX. It ends the test if the toolkit is missing or fails.
func (on Target) Load(t testing.TB, text string) *ptx.Module {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	toolkit, err := cuda.ToolkitBeside(testenv.Tool(t, on.Tool))
	check(err)
	cubin, _, err := toolkit.Assemble(t.Context(), []byte(text), cuda.Target{Arch: on.Arch})
	check(err)
	listed, err := toolkit.Disassemble(t.Context(), cubin)
	check(err)
	code, err := listing.Parse("k.sass", listed)
	check(err)
	return sass.Load(code, "k.ptx")
}
