package syntax

import "slices"

// Modifiers hands out an instruction's modifiers, each once. Whatever is left after decoding
// was not understood, and must be refused rather than ignored.
type Modifiers struct{ left []string }

// ReadModifiers returns a reader of the instruction's modifiers.
func (in *Instruction) ReadModifiers() *Modifiers {
	return &Modifiers{left: slices.Clone(in.Modifiers)}
}

// First takes the first modifier that matches, or returns "".
func (m *Modifiers) First(match func(string) bool) string {
	i := slices.IndexFunc(m.left, match)
	if i < 0 {
		return ""
	}
	name := m.left[i]
	m.left = slices.Delete(m.left, i, i+1)
	return name
}

// OneOf takes the first modifier that is among the names, or returns "".
func (m *Modifiers) OneOf(names ...string) string {
	return m.First(func(name string) bool { return slices.Contains(names, name) })
}

// Take takes the named modifier and reports whether it was there.
func (m *Modifiers) Take(name string) bool { return m.OneOf(name) != "" }

// Skip drops all modifiers that match.
func (m *Modifiers) Skip(match func(string) bool) { m.left = slices.DeleteFunc(m.left, match) }

// Type takes the next type, or returns NoType.
func (m *Modifiers) Type() Type {
	return TypeNamed(m.First(func(name string) bool { return TypeNamed(name) != NoType }))
}

// Space takes the next state space, or returns SpaceGeneric.
func (m *Modifiers) Space() Space {
	return SpaceNamed(m.First(func(name string) bool { return SpaceNamed(name) > SpaceReg }))
}

// Vector takes .v2, .v4 or .v8 and returns the number of elements, 1 if there is none.
func (m *Modifiers) Vector() int {
	if name := m.OneOf("v2", "v4", "v8"); name != "" {
		return int(name[1] - '0')
	}
	return 1
}

// Done reports whether all modifiers have been taken.
func (m *Modifiers) Done() bool { return len(m.left) == 0 }
