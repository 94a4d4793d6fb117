package input

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// maxNodes bounds a document once its aliases are expanded.
const maxNodes = 2_000_000

// Kind is the shape of a [Node].
type Kind uint8

// The kinds of node. A key that is absent or has no value is Null.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// Node is a YAML value and its place, with aliases and merge keys resolved.
// Scalars stay text until they are decoded, so quoting a number changes nothing.
type Node struct {
	Pos
	Kind    Kind
	Text    string  // of a Scalar
	Items   []Node  // of a List
	Entries []Entry // of a Map, in the file's order, with distinct keys
}

// Entry is one key of a mapping. Pos is the key's place.
type Entry struct {
	Pos
	Key   string
	Value Node
}

// Get returns the value under key, or a Null node at n's place.
func (n Node) Get(key string) Node {
	for _, e := range n.Entries {
		if e.Key == key {
			return e.Value
		}
	}
	return Node{Pos: n.Pos}
}

// ParseYAML reads the one YAML document in data; file is its name in messages.
func ParseYAML(file string, data []byte) (Node, error) {
	text := Text(data)
	var lines [][]rune
	for line := range bytes.Lines(text) {
		lines = append(lines, bytes.Runes(line))
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	root := Node{Pos: Pos{File: file, Line: 1}}
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return root, syntaxError(file, lines, err)
		}
		c := converter{file: file, lines: lines, open: map[*yaml.Node]bool{}}
		n, err := c.convert(doc.Content[0])
		switch {
		case err != nil:
			return root, err
		case n.Kind == Null:
		case root.Kind != Null:
			return root, n.Errorf("a second YAML document starts here; a file holds one")
		default:
			root = n
		}
	}
}

const quoteNegation = `YAML drops a "!" at the start of a value; put the expression in quotes, as in "!dual_issue"`

var (
	syntaxMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	bareNegation  = regexp.MustCompile(`^[^#"']*([-:] +|[\[,] *)!`)
)

func syntaxError(file string, lines [][]rune, err error) error {
	m := syntaxMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(m[1]) // the parser leaves out line 1
	at, cause := Pos{file, max(line, 1)}, m[2]
	for i := at.Line - 1; i < min(at.Line+1, len(lines)); i++ { // the parser may name the line before
		if bareNegation.MatchString(string(lines[i])) {
			return Pos{file, i + 1}.Errorf(quoteNegation)
		}
	}
	if slices.ContainsFunc(lines[min(max(at.Line-2, 0), len(lines)):min(at.Line+1, len(lines))], func(l []rune) bool { return slices.Contains(l, '\u00a0') }) {
		cause += " (there is a no-break space here, as in pasted text; type a plain one)"
	}
	if cause == "found character that cannot start any token" {
		cause += " (indent with spaces, not tabs, and quote text that starts with @, ` or %)"
	}
	return at.Errorf("invalid YAML: %s", cause)
}

type converter struct {
	file  string
	lines [][]rune
	nodes int
	open  map[*yaml.Node]bool // the aliases being expanded
}

func (c *converter) convert(y *yaml.Node) (Node, error) {
	n := Node{Pos: Pos{c.file, y.Line}}
	if c.nodes++; c.nodes > maxNodes {
		return n, n.Errorf("the document passes the limit of %d values; use ranges or fewer aliases", maxNodes)
	}
	if c.isTagged(y) {
		return n, n.Errorf(quoteNegation)
	}
	if strings.ContainsRune(y.Value, utf8.RuneError) {
		return n, n.Errorf("%q is not UTF-8; save the file as UTF-8", y.Value)
	}
	switch y.Kind {
	case yaml.AliasNode:
		if c.open[y] {
			return n, n.Errorf("alias *%s contains itself", y.Value)
		}
		c.open[y] = true
		defer delete(c.open, y)
		return c.convert(y.Alias)
	case yaml.SequenceNode:
		n.Kind, n.Items = List, make([]Node, len(y.Content))
		for i, item := range y.Content {
			var err error
			if n.Items[i], err = c.convert(item); err != nil {
				return n, err
			}
		}
	case yaml.MappingNode:
		return c.mapping(n, y.Content)
	default:
		if y.ShortTag() != "!!null" {
			n.Kind, n.Text = Scalar, y.Value
		}
	}
	return n, nil
}

// isTagged reports whether a value starts with a "!" that YAML has taken for a tag and dropped.
// Only the source shows a lone "!", which leaves no mark on the node.
func (c *converter) isTagged(y *yaml.Node) bool {
	if y.Style&yaml.TaggedStyle != 0 {
		return !slices.Contains(standardTags, y.Tag)
	}
	if y.Line > len(c.lines) {
		return false
	}
	line := c.lines[y.Line-1]
	return y.Column <= len(line) && line[y.Column-1] == '!'
}

var standardTags = strings.Fields("!!str !!int !!float !!bool !!null !!seq !!map !!merge")

func (c *converter) mapping(n Node, pairs []*yaml.Node) (Node, error) {
	n.Kind = Map
	lines := map[string]int{}
	var merged []Entry
	for i := 0; i+1 < len(pairs); i += 2 {
		key, at := pairs[i], Pos{c.file, pairs[i].Line}
		value, err := c.convert(pairs[i+1])
		switch {
		case err != nil:
			return n, err
		case c.isTagged(key):
			return n, at.Errorf(quoteNegation)
		case key.Kind != yaml.ScalarNode:
			return n, at.Errorf("a key must be a plain name")
		case key.ShortTag() == "!!merge":
			for _, source := range value.list() {
				if source.Kind != Map {
					return n, source.mismatch("a mapping to merge")
				}
				merged = append(merged, source.Entries...)
			}
		case lines[key.Value] != 0:
			return n, at.Errorf("duplicate key %q; it is already on line %d", key.Value, lines[key.Value])
		default:
			lines[key.Value] = at.Line
			n.Entries = append(n.Entries, Entry{at, key.Value, value})
		}
	}
	for _, e := range merged {
		if lines[e.Key] == 0 {
			lines[e.Key] = e.Line
			n.Entries = append(n.Entries, e)
		}
	}
	return n, nil
}

// list returns n's items, taking a lone value for a list of one.
func (n Node) list() []Node {
	if n.Kind == List {
		return n.Items
	}
	return []Node{n}
}

func (n Node) mismatch(want string) error {
	found := [...]string{Null: "nothing", Scalar: strconv.Quote(n.Text), List: "a list", Map: "a mapping"}[n.Kind]
	return n.Errorf("expected %s, found %s", want, found)
}
