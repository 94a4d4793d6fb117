package workload

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// loadModule parses each PTX file of a manifest once.
func (m *manifest) loadModule(key string, f *files, create func(path string) (*file, error)) (*ptx.Module, error) {
	return m.loadWith(key, f, create, parseModule)
}

func (m *manifest) loadWith(key string, f *files, create func(path string) (*file, error), parse func(*file) (*ptx.Module, error)) (*ptx.Module, error) {
	if module := m.modules[key]; module != nil {
		f.used = append(f.used, f.byKey[key].Digest)
		return module, nil
	}
	found, err := f.get(key, create)
	if err != nil {
		return nil, err
	}
	module, err := parse(found)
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

type entryName struct {
	module *ptx.Module
	name   string
}

// entry is findEntry, once for each name, since a recording may have thousands of launches.
func (m *manifest) entry(module *ptx.Module, name string) (e *ptx.Entry, err error) {
	key := entryName{module, name}
	if e = m.entries[key]; e == nil {
		if e, err = findEntry(module, name); err == nil {
			m.entries[key] = e
		}
	}
	return e, err
}

// findEntry returns the entry with the given name, as PTX or as C++ spells it, or the only entry.
func findEntry(module *ptx.Module, name string) (*ptx.Entry, error) {
	var matches []*ptx.Entry
	for _, e := range module.Entries {
		if e.Name == name {
			return e, nil
		}
		if name == "" || isNamed(e.Name, name) {
			matches = append(matches, e)
		}
	}
	if len(matches) > 1 { // k is not lib::k if there is a k
		whole := slices.DeleteFunc(slices.Clone(matches), func(e *ptx.Entry) bool { return !slices.Contains(spellings(e.Name), compact(name)) })
		if len(whole) == 1 {
			matches = whole
		}
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	names := entryNames(module)
	switch list := strings.Join(names, ", "); {
	case len(names) == 0:
		return nil, fmt.Errorf("%s has no entry", module.File)
	case len(matches) > 1:
		return nil, fmt.Errorf("give the kernel's whole name; the entries of %s are %s", module.File, list)
	default:
		return nil, fmt.Errorf("unknown kernel %q; did you mean %q? The entries of %s are %s", name, input.Nearest(name, names), module.File, list)
	}
}

// entryNames returns the C++ name of each entry, such as scale<float, 4>. Overloads have their parameters too.
func entryNames(module *ptx.Module) []string {
	names, uses := make([]string, len(module.Entries)), map[string]int{}
	for i, e := range module.Entries {
		names[i] = demangle.Filter(e.Name, demangle.NoParams)
		uses[names[i]]++
	}
	for i, e := range module.Entries {
		if uses[names[i]] > 1 {
			names[i] = signature(e.Name)
		}
	}
	return names
}

func signature(symbol string) string { return strings.TrimPrefix(demangle.Filter(symbol), "void ") }

// isNamed reports whether a C++ name stands for a symbol. It may leave out outer namespaces.
func isNamed(symbol, name string) bool {
	return slices.ContainsFunc(spellings(symbol), func(s string) bool { return strings.HasSuffix("::"+s, "::"+compact(name)) })
}

// spellings returns a symbol's name with its parameters, without them, and without its template arguments too.
func spellings(symbol string) []string {
	return []string{
		compact(signature(symbol)),
		compact(demangle.Filter(symbol, demangle.NoParams)),
		compact(demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams)),
	}
}

// optionalText matches what people leave out: spaces, the u of 4u, and the int of unsigned int.
var optionalText = regexp.MustCompile(`\s+|\b(\d+)[uUlL]+\b|\b(unsigned) int\b`)

func compact(name string) string { return optionalText.ReplaceAllString(name, "$1$2") }
