package guard

import (
	"strings"
	"testing"
)

func TestOnlyAChangeToAGuardedDeclarationCounts(t *testing.T) {
	const source = "package p\n\nconst (\n\ta = 1\n\tb = 2\n)\n\nfunc f() int { return a + b }\n\nfunc g() {}\n"
	all := Digests([]byte(source))
	guarded := []uint64{all[strings.Index(source, "const")], all[strings.Index(source, "func f")]}
	for _, c := range []struct {
		edit, from, to string
		counts         bool
	}{
		{"a comment", "func f", "// f adds.\nfunc f", false},
		{"spacing", "a + b", "a+b", false},
		{"line ends", "\n", "\r\n", false},
		{"another declaration", "func g() {}", "func g() { g() }\n\nvar h int", false},
		{"an operator", "a + b", "a - b", true},
		{"a constant", "b = 2", "b = 3", true},
		{"an old copy in a comment", "func f() int { return a + b }", "/* func f() int { return a + b } */ func f() int { return a }", true},
	} {
		changed, total = nil, 0
		Check("p.go", strings.ReplaceAll(source, c.from, c.to), guarded...)
		if counted := len(Changed()) > 0; counted != c.counts || counted && Usable(total) {
			t.Errorf("%s: the changed files are %v", c.edit, Changed())
		}
	}

	changed, total = nil, 0
	if Check("p.go", source, guarded...); Usable(guarded[0]) || len(Changed()) == 0 {
		t.Error("assembly that was made from other declarations is usable")
	}
}
