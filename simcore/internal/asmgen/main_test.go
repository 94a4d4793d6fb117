package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/asmgen/guard"
)

var functionCount = flag.Int("functions", 40, "the number of random functions to translate")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return text
}

func absolute(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

// The sample's own tests compare translations with Go. They run in a copy of as much of the module as they need.
func TestSample(t *testing.T) {
	if !guard.Usable(0) {
		t.Skip("this processor cannot run the assembly")
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	dir := filepath.Join(root, "simcore/sample")
	must(t, os.CopyFS(dir, os.DirFS("testdata/sample")))
	must(t, os.CopyFS(filepath.Join(root, "simcore/internal/asmgen/guard"), os.DirFS("guard")))
	for _, name := range []string{"go.mod", "go.sum"} {
		must(t, os.WriteFile(filepath.Join(root, name), read(t, "../../../"+name), 0o666))
	}
	must(t, os.WriteFile(filepath.Join(dir, "random.go"), []byte(randomFunctions(*functionCount)), 0o666))
	must(t, generate(dir, nil))

	test := func(pattern, want string) {
		t.Helper()
		command := exec.CommandContext(t.Context(), "go", "test", "-tags=", "-v", "-vet=asmdecl,framepointer", "-run", pattern)
		command.Dir = dir
		if output, err := command.CombinedOutput(); err != nil || !bytes.Contains(output, []byte(want)) {
			t.Fatalf("want %q, got %v:\n%s", want, err, output)
		}
	}
	test(".", "the answer is 41")

	// An edit takes effect without a new translation.
	path := filepath.Join(dir, "sample.go")
	must(t, os.WriteFile(path, bytes.Replace(read(t, path), []byte("answer = 41"), []byte("answer = 42"), 1), 0o666))
	test("Answer", "the answer is 42")
}

func TestRefusalsNameTheLineAndTheCause(t *testing.T) {
	path := absolute(t, "testdata/refused/refused.go")
	var wanted []string
	for i, line := range strings.Split(string(read(t, path)), "\n") {
		if _, words, ok := strings.Cut(line, "// want: "); ok {
			wanted = append(wanted, fmt.Sprintf(`refused\.go:%d:\d+: .*%s`, i+1, regexp.QuoteMeta(words)))
		}
	}
	s, err := load(filepath.Dir(path), nil)
	must(t, err)
	for _, d := range s.declarations {
		if !s.isMarked(d.object, "translate") {
			continue
		}
		err := func() (err error) {
			defer catch(&err)
			s.translateVariable(d)
			return nil
		}()
		if !regexp.MustCompile(wanted[0]).MatchString(fmt.Sprint(err)) {
			t.Errorf("%s: got %v, want %s", d.object.Name(), err, wanted[0])
		}
		wanted = wanted[1:]
	}
	if len(wanted) > 0 {
		t.Errorf("never met %q", wanted)
	}
}

// This also catches an edit to the assembly, or to the translator.
func TestTheLoopIsWhatTheTranslatorMakes(t *testing.T) {
	arguments := regexp.MustCompile(`//go:generate go run \.\./asmgen (.*)`).FindSubmatch(read(t, "../sm/sm.go"))[1]
	files, err := translate(absolute(t, "../sm"), strings.Fields(string(arguments)))
	must(t, err)
	for path, want := range files {
		if got, _ := os.ReadFile(path); !bytes.Equal(got, want) { // a file that is not needed must be missing
			t.Errorf("%s is out of date; run go generate ./simcore/internal/sm", path)
		}
	}
}
