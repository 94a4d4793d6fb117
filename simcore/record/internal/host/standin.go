package host

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
)

//go:embed standin/standin.c
var standInSource []byte

const standInName = "standin.so"

// buildStandIn compiles a library with every CUDA function that the program imports. Links give it
// the name of each CUDA library that the program needs, so that none has to be installed.
func (p *Program) buildStandIn(ctx context.Context, dir string) error {
	compiler, err := findCCompiler()
	if err != nil {
		return err
	}
	var calls, versions bytes.Buffer
	byVersion := map[string]string{}
	for i, f := range p.Imports {
		fmt.Fprintf(&calls, "#ifdef DEFINE_%[1]s\nDEFINE_%[1]s(%d, %s)\n#else\nFORWARD(%[2]d, %s)\n#endif\n", f.Name, i, f.symbol)
		byVersion[cmp.Or(f.version, p.runtime)] += f.symbol + "; "
	}
	calls.WriteString("static void *entry_point(const char *name) {\n")
	for _, f := range p.Imports {
		if slices.Contains(entryPoints, f.Name) {
			fmt.Fprintf(&calls, "if (!strcmp(name, %q)) return %s;\n", f.Name, f.symbol)
		}
	}
	calls.WriteString("return NULL; }\n")
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		fmt.Fprintf(&versions, "%s { global: %s};\n", version, byVersion[version])
	}
	errs := []error{
		os.WriteFile(filepath.Join(dir, "standin.c"), standInSource, 0o600),
		os.WriteFile(filepath.Join(dir, "calls.h"), calls.Bytes(), 0o600),
		os.WriteFile(filepath.Join(dir, "versions"), versions.Bytes(), 0o600),
	}
	for _, library := range p.libraries {
		errs = append(errs, os.Symlink(standInName, filepath.Join(dir, library)))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	cmd := tool(ctx, dir, compiler, "-shared", "-fPIC", "-pipe", "-pthread", "-w", "-o", standInName, "standin.c",
		"-Wl,-soname,"+p.runtime, "-Wl,--version-script=versions")
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("build the stand-in for the CUDA runtime with %s: %w\n%s", compiler, err, output))
	}
	return nil
}

func findCCompiler() (string, error) {
	for _, name := range []string{os.Getenv("CC"), "cc", "gcc", "clang"} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", input.Errorf("recording needs a C compiler, to build its stand-in for the CUDA runtime; install gcc, or name one in CC")
}
