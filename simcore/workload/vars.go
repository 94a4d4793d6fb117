package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
)

// Vars holds new values for a manifest's vars. It is text, so that [Software] can be compared:
// lines of name=value in the order of their names. The zero Vars changes nothing.
type Vars string

// With returns the vars with one more, or with another value for one.
func (v Vars) With(name string, value float64) Vars {
	values := v.values()
	values[name] = value
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, fmt.Sprintf("%s=%s", name, input.Value{Number: values[name]}))
	}
	return Vars(strings.Join(lines, "\n"))
}

// SetVar reads the value of one var.
func (s *Software) SetVar(name, text string) error {
	x, err := input.ParseFloat(text)
	if err != nil {
		return input.Errorf("%s: %w", name, err)
	}
	s.Vars = s.Vars.With(name, x)
	return nil
}

// Get returns the value of one var, and whether it has one.
func (v Vars) Get(name string) (float64, bool) {
	x, ok := v.values()[name]
	return x, ok
}

func (v Vars) values() scope {
	values := scope{}
	for line := range strings.Lines(string(v)) {
		name, text, _ := strings.Cut(line, "=")
		values[name], _ = input.ParseFloat(text) // With wrote it
	}
	return values
}

// Vars returns the names of the vars of the manifest and its variants, sorted.
func (w *Workload) Vars() []string {
	var names []string
	for _, m := range w.variants {
		names = append(names, slices.DeleteFunc(m.Vars.names(), m.isConstant)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// withVars returns a copy of the manifest with new values for those of the vars that it has.
//
// What a buffer is expected to hold was written for the manifest's own values. A part of an
// expect is kept only if it is a formula in every var that changes.
func (m *manifest) withVars(vars Vars) *manifest {
	if vars == "" {
		return m
	}
	changed := *m
	changed.Vars, changed.Buffers, changed.Constants = slices.Clone(m.Vars), slices.Clone(m.Buffers), slices.Clone(m.Constants)
	values, own := vars.values(), scope{}
	var moved []string
	for i, v := range m.Vars {
		own[v.name], _ = v.value.eval(own) // a mistake in it is reported when the manifest runs
		if x, ok := values[v.name]; ok {
			changed.Vars[i].value = &number{Pos: v.Pos, text: input.Value{Number: x}.String()}
			if x != own[v.name] {
				moved = append(moved, v.name)
			}
		}
	}
	if moved == nil {
		return m
	}
	changed.lostExpect = map[*buffer]bool{}
	for i, b := range m.Buffers {
		changed.Buffers[i].value = changed.keepValidExpect(*b.value, moved)
	}
	for i, c := range m.Constants {
		if c.value.buffer != nil {
			changed.Constants[i].value = &constant{buffer: changed.keepValidExpect(*c.value.buffer, moved)}
		}
	}
	return &changed
}

func (m *manifest) keepValidExpect(b buffer, moved []string) *buffer {
	isStale := func(n number) bool {
		return n.isSet() && slices.ContainsFunc(moved, func(name string) bool { return !m.uses(n, name) })
	}
	e := &b.Expect
	m.lostExpect[&b] = isStale(e.Sum) || isStale(e.Weighted) || e.File.IsSet() || slices.ContainsFunc(e.Values, isStale)
	if isStale(e.Sum) {
		e.Sum = number{}
	}
	if isStale(e.Weighted) {
		e.Weighted = number{}
	}
	if slices.ContainsFunc(e.Values, isStale) {
		e.Values = nil
	}
	e.File = input.At[string]{}
	return &b
}

// uses reports whether a number depends on a var, directly or through later vars.
func (m *manifest) uses(n number, name string) bool {
	names := slices.Clone(n.names())
	for _, v := range slices.Backward(m.Vars) {
		if slices.Contains(names, v.name) {
			names = append(names, v.value.names()...)
		}
	}
	return slices.Contains(names, name)
}
