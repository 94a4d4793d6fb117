package array_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/simcore/internal/array"
)

var oneToFour = []float64{1, 2, 3, 4}

func npz(t *testing.T, body string, names ...string) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range names {
		member, _ := w.Create(name + ".npy")
		if _, err := member.Write(npy("'<i2'", "False", "(4,)", body)); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func readFile(name, content string) (array.Array, error) {
	admit := func(size int64) error {
		if size > 1000 {
			return errors.New("too large")
		}
		return nil
	}
	return array.File{Path: name, Data: []byte(content), Type: array.I16, Admit: admit}.Read()
}

const rawOneToFour = "\x01\x00\x02\x00\x03\x00\x04\x00"

func TestFilesGiveTheirNumbers(t *testing.T) {
	for name, content := range map[string]string{
		"lines.txt":     "1\n2\n3\n4\n",
		"savetxt.TXT":   "# x y\n1.000000000000000000e+00 2.0\n3 4 # last",
		"excel.csv":     "\ufeffx,\"y value\"\r\n1,\"2\"\r\n,\r\n3, 4\r\n",
		"semicolon.csv": "1;2;\n3;4;",
		"tabs.tsv":      "1\t2\n3\t4\n",
		"utf16.txt":     "\xff\xfe1\x00 \x002\x00 \x003\x00 \x004\x00",
		"one.npz":       npz(t, rawOneToFour, "x"),
		"bytes.dat":     rawOneToFour,
	} {
		if a, err := readFile(name, content); err != nil || !slices.Equal(values(a), oneToFour) {
			t.Errorf("%s: got %v, %v", name, a, err)
		}
	}
	raw, err := array.File{Path: "book.txt", Data: []byte("12"), Type: array.U8, Raw: true}.Read()
	if err != nil || !slices.Equal(values(raw), []float64{'1', '2'}) {
		t.Errorf("raw text: got %v, %v", raw, err)
	}
}

func TestFilesThatAreNotUnderstoodAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"x.txt", "1\n2\nthree\n", `x.txt:3: "three" is not a number`},
		{"x.txt", "1\n2.5\n", "x.txt:2: 2.5 is not a whole number"},
		{"x.txt", "NA\n1\n", `x.txt:1: "NA" is not a number`},
		{"x.txt", "", "holds no numbers"},
		{"x.csv", "1,5;2,5\n", "write a decimal point"},
		{"x.csv", "\"1,000\"\n", "no comma between thousands"},
		{"x.csv", ",a\n0,1\n", "x.csv:1: a cell is empty"},
		{"x.csv", "1\n#DIV/0!\n", `x.csv:2: "#DIV/0!" is not a number`},
		{"x.csv", "999\n1,000\n", "x.csv:2: this row has 2 cells"},
		{"x.csv", "1,2\n3,\n", "x.csv:2: this row has 1 cells"},
		{"x.dat", "1\n2\n3\n4\n", "x.dat: the file holds numbers as text"},
		{"x.json", "[1, 2]", "x.json: .json files are not read"},
		{"x.npz", npz(t, rawOneToFour, "a", "b"), `holds 2 arrays ["a" "b"]`},
		{"x.npz", npz(t, strings.Repeat("0", 2000), "a"), "too large"},
		{"x.npz", rawOneToFour, "no NumPy archive"},
	} {
		if _, err := readFile(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s with %q: got %v, want %s", c[0], c[1], err, c[2])
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("x,y\n1,\"2\"\n3;4 # five\n")
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := readFile("x.csv", text); err == nil && (a.Len() == 0 || a.Len() > len(text)) {
			t.Errorf("%d bytes gave %d numbers", len(text), a.Len())
		}
	})
}
