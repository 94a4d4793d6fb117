package workload

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// loadModule parses each PTX file of a manifest once.
func (m *manifest) loadModule(key string, f *files, create func(path string) (*file, error)) (*ptx.Module, error) {
	if module := m.modules[key]; module != nil {
		f.used = append(f.used, f.byKey[key].Digest)
		return module, nil
	}
	found, err := f.get(key, create)
	if err != nil {
		return nil, err
	}
	module, err := parseModule(found)
	m.modules[key] = module
	return module, err
}

func parseModule(f *file) (*ptx.Module, error) {
	text, err := f.content()
	if err != nil {
		return nil, err
	}
	return ptx.Load(f.Path, text)
}

// findEntry returns the entry with the given name, as PTX or as C++ spells it, or the only entry.
func findEntry(module *ptx.Module, name string) (*ptx.Entry, error) {
	var names []string
	var matches []*ptx.Entry
	for _, e := range module.Entries {
		if e.Name == name {
			return e, nil
		}
		if names = append(names, e.Name); name == "" || isNamed(e.Name, name) {
			matches = append(matches, e)
		}
	}
	switch list := strings.Join(names, ", "); {
	case len(matches) == 1:
		return matches[0], nil
	case len(names) == 0:
		return nil, fmt.Errorf("%s has no entry", module.File)
	case len(matches) > 1:
		return nil, fmt.Errorf("give the kernel's whole name; the entries of %s are %s", module.File, list)
	default:
		return nil, fmt.Errorf("unknown kernel %q; did you mean %q? The entries of %s are %s", name, input.Nearest(name, names), module.File, list)
	}
}

// isNamed reports whether a symbol is the mangled form of a C++ name such as scale or lib::scale.
func isNamed(symbol, name string) bool {
	rest, mangled := strings.CutPrefix(symbol, "_Z")
	rest, nested := strings.CutPrefix(rest, "N")
	var parts []string
	for mangled && (nested || parts == nil) {
		rest = strings.TrimPrefix(rest, "L") // static
		text := strings.TrimLeft(rest, "0123456789")
		length, err := strconv.Atoi(rest[:len(rest)-len(text)])
		if err != nil || length > len(text) {
			break
		}
		parts, rest = append(parts, text[:length]), text[length:]
	}
	wanted := strings.Split(name, "::")
	return len(parts) >= len(wanted) && slices.Equal(parts[len(parts)-len(wanted):], wanted)
}
