package cuda

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/frontend/sass/listing"
)

// Archs are the architectures whose machine code can be timed, by their compute capabilities.
var Archs = []int{70, 75, 80, 86, 89, 90}

// Target says what to assemble, and for which chip.
type Target struct {
	// Arch is one of [Archs], or 0 for the one that the PTX names.
	Arch int
	// MaxRegisters, if not 0, caps each thread's registers, whatever a kernel's directives say.
	MaxRegisters int
	// Entries names the kernels to assemble; none stands for all.
	Entries []string
}

var (
	targetDirective  = regexp.MustCompile(`(?m)^([ \t]*\.target\s+(?:\w+\s*,\s*)*)(?:sm|compute)_(\d+)[af]?`)
	versionDirective = regexp.MustCompile(`(?m)^([ \t]*\.version\s+)\d+\.\d+`)
	newestVersion    = regexp.MustCompile(`Unsupported \.version .* current version is '(\d+\.\d+)'`)
)

// Assemble returns the cubin of PTX, and the architecture that it is for. That is the target's, or
// the next that the toolkit has. PTX that was compiled for a later chip, or by a later toolkit, is
// assembled all the same if it uses nothing new; if it does, the cubin is for the PTX's own chip.
// The error is a [RefusedError] if the fault is the PTX's.
func (t *Toolkit) Assemble(ctx context.Context, text []byte, target Target) (cubin []byte, arch int, err error) {
	var written int
	if match := targetDirective.FindSubmatch(text); match != nil {
		written, _ = strconv.Atoi(string(match[2]))
	}
	own := t.oldestFrom(written)
	if arch = own; target.Arch != 0 {
		arch = t.oldestFrom(target.Arch)
	}
	cubin, err = t.assemble(ctx, text, written, arch, target)
	if _, refused := errors.AsType[*RefusedError](err); refused && own > arch {
		arch = own
		cubin, err = t.assemble(ctx, text, written, arch, target)
	}
	return cubin, arch, err
}

// oldestFrom returns the oldest of Archs that is no older than arch and that ptxas has, or else the newest of Archs.
func (t *Toolkit) oldestFrom(arch int) int {
	for _, candidate := range Archs {
		if candidate >= arch && slices.Contains(t.archs, candidate) {
			return candidate
		}
	}
	return Archs[len(Archs)-1]
}

// assemble edits no more than the words of two directives, so that lines keep their numbers.
func (t *Toolkit) assemble(ctx context.Context, text []byte, written, arch int, target Target) ([]byte, error) {
	const hopper = 90
	name := fmt.Sprint("sm_", arch)
	if arch == hopper {
		name += "a" // with the instructions that later chips lack
	}
	if written > arch {
		text = targetDirective.ReplaceAll(text, []byte("${1}"+name))
	}
	args := []string{"-arch", name, "-lineinfo", "-o", "kernels.cubin"}
	if target.MaxRegisters != 0 {
		args = append(args, "-maxrregcount", strconv.Itoa(target.MaxRegisters), "--override-directive-values")
	}
	if len(target.Entries) > 0 {
		args = append(args, "-e", strings.Join(target.Entries, ","))
	}
	cubin, err := runOnFile(ctx, t.ptxas, args, "kernels.ptx", text, "kernels.cubin")
	if refusal, ok := errors.AsType[*RefusedError](err); ok {
		if newest := newestVersion.FindStringSubmatch(refusal.Message); newest != nil {
			return runOnFile(ctx, t.ptxas, args, "kernels.ptx", versionDirective.ReplaceAll(text, []byte("${1}"+newest[1])), "kernels.cubin")
		}
	}
	return cubin, err
}

// Disassemble returns the listing of a cubin, for [listing.Parse]: its data, its code with both
// words of each instruction, and the lines of PTX and source that each came from.
func (t *Toolkit) Disassemble(ctx context.Context, cubin []byte) ([]byte, error) {
	text, err := runOnFile(ctx, t.nvdisasm, []string{"-hex", "-g", "-gp"}, "kernels.cubin", cubin, "")
	if err != nil {
		return nil, err
	}
	return listing.Compact(text, t.Version), nil
}
