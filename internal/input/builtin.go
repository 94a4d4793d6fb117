package input

import (
	"errors"
	"io/fs"
	"os"
	"strings"
)

// BuiltinPrefix marks a name as that of a built-in workload or preset, whatever files there are.
const BuiltinPrefix = "builtin:"

// Builtin returns the one of names that ref stands for, or "" if ref is a path from dir.
// It is an error if ref could be either, or is neither.
func Builtin(kind, ref, dir string, names []string) (string, error) {
	bare, isMarked := strings.CutPrefix(ref, BuiltinPrefix)
	i, unknown := Choose(kind, bare, names)
	info, err := os.Stat(Resolve(dir, ref))
	switch {
	case unknown == nil && !isMarked && err == nil && couldBe(kind, info):
		return "", Errorf("the %s %q is ambiguous: write %s%s for the built-in one, or ./%[2]s for yours", kind, ref, BuiltinPrefix, names[i])
	case unknown == nil:
		return names[i], nil
	case isMarked, errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(ref, `./\`):
		return "", unknown
	}
	return "", nil
}

// couldBe reports whether a file might hold a workload or preset. Only a workload can be a
// directory, and neither is a compiled program.
func couldBe(kind string, info fs.FileInfo) bool {
	if info.IsDir() {
		return kind == "workload"
	}
	return info.Mode()&0o100 == 0
}
