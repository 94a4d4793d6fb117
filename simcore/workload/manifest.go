package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/accelsim"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/synthetic"
)

// manifest is a manifest file, or one of its variants. Its own launch keys are its first step.
type manifest struct {
	Name        string               `yaml:"name"`
	Description string               `yaml:"description"`
	Launch      launchMode           `yaml:"launch"`
	Execute     executeMode          `yaml:"execute"`
	Code        input.At[codeChoice] `yaml:"code"`
	Limits      limits               `yaml:"limits"`
	Vars        named[number]        `yaml:"vars"`
	Variants    []input.Entry        `yaml:"variants"`

	Step      step            `yaml:",inline"`
	CUDA      cudaSource      `yaml:",inline"`
	Buffers   named[buffer]   `yaml:"buffers"`
	Constants named[constant] `yaml:"constants"`
	Textures  named[texture]  `yaml:"textures"`

	Trace     input.At[string]         `yaml:"trace"`
	Opcodes   named[accelsim.Unit]     `yaml:"opcodes"`
	Synthetic input.At[synthetic.Spec] `yaml:"synthetic"`

	at       input.Pos
	hash     string
	modules  map[string]*ptx.Module // by the key of the file
	entries  map[entryName]*ptx.Entry
	hasCubin bool
	traces   []listedTrace
	kernel   *synthetic.Kernel
	triton   *tritonManifest // if this is the translation of one with Triton kernels

	lostExpect map[*buffer]bool // those whose expect does not hold under changed vars
}

type (
	launchMode  string
	executeMode string
)

const (
	launchChip      launchMode  = "chip"
	launchPerSM     launchMode  = "per_sm"
	executeAll      executeMode = "all"
	executeReplayed executeMode = "replayed"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *launchMode) UnmarshalText(text []byte) error {
	return choose(m, "launch mode", text, launchChip, launchPerSM)
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *executeMode) UnmarshalText(text []byte) error {
	return choose(m, "execute mode", text, executeAll, executeReplayed)
}

func choose[T ~string](target *T, kind string, text []byte, choices ...T) error {
	names := make([]string, len(choices))
	for i, c := range choices {
		names[i] = string(c)
	}
	i, err := input.Choose(kind, string(text), names)
	if err == nil {
		*target = choices[i]
	}
	return err
}

// frontEnds gives the keys that choose a front end, and the keys that each one reads besides
// those of every manifest.
var frontEnds = func() map[string][]string {
	program := strings.Fields(`kernel grid block cluster cooperative registers shared_bytes args launches together
		repeat until while counter buffers constants textures code`)
	return map[string][]string{
		"ptx":       program,
		"cubin":     program,
		"cuda":      append(strings.Fields("defines includes compiler arch debug fast_math"), program...),
		"triton":    slices.Concat(tritonKeys, program),
		"trace":     {"opcodes"},
		"synthetic": {"grid", "block", "registers", "shared_bytes"},
	}
}()

var commonKeys = []string{"name", "description", "launch", "execute", "limits", "vars", "variants"}

// readManifest returns the manifest under the name "", and each of its variants.
func readManifest(f *files) (map[string]*manifest, error) {
	root, err := input.ParseYAML(f.root.Path, []byte(f.root.Text))
	if err != nil {
		return nil, err
	}
	base, err := decodeVariant(root, f)
	if err != nil {
		return nil, err
	}
	variants := map[string]*manifest{"": base}
	for _, v := range base.Variants {
		if v.Key == "" || v.Value.Kind == input.Scalar || v.Value.Kind == input.List {
			return nil, v.Errorf("a variant has a name, and the keys of the manifest that it changes")
		}
		if variants[v.Key], err = decodeVariant(overlay(root, v.Value), f); err != nil {
			return nil, fmt.Errorf("%w (in variant %s)", err, v.Key)
		}
	}
	return variants, nil
}

func decodeVariant(root input.Node, f *files) (*manifest, error) {
	if usesTriton(root) {
		return decodeTriton(root, f)
	}
	return decodeManifest(root, f)
}

func decodeManifest(root input.Node, f *files) (*manifest, error) {
	m := &manifest{at: root.Pos, Limits: defaultLimits, modules: map[string]*ptx.Module{}, entries: map[entryName]*ptx.Entry{}}
	if err := root.Decode(m); err != nil {
		return nil, err
	}
	if err := checkKeys(root); err != nil {
		return nil, err
	}
	f.used = nil
	var err error
	switch {
	case m.Trace.IsSet():
		err = m.findTraces(f)
	case m.Synthetic.IsSet():
		if m.Step.Grid == nil {
			m.Launch = cmp.Or(m.Launch, launchPerSM)
		}
		m.kernel, err = m.Synthetic.Value.Compile(m.Synthetic.Pos)
	default:
		err = m.link(f)
	}
	if err == nil && !f.isStored() { // a stored campaign must open, whatever its release let pass
		err = m.refuseIgnoredKeys(root)
	}
	if err != nil {
		return nil, err
	}
	m.hash = hashManifest(root, f)
	return m, nil
}

// checkKeys refuses keys that the manifest's front end would ignore.
func checkKeys(root input.Node) error {
	chosen := "ptx" // which each launch may name for itself
	if i := slices.IndexFunc(root.Entries, choosesFrontEnd); i >= 0 {
		chosen = root.Entries[i].Key
	}
	var errs []error
	for _, e := range root.Entries {
		if e.Value.Kind != input.Null && e.Key != chosen && !slices.Contains(commonKeys, e.Key) && !slices.Contains(frontEnds[chosen], e.Key) {
			errs = append(errs, e.Errorf("%s does not go with %s", e.Key, chosen))
		}
	}
	return input.Join(errs...)
}

func choosesFrontEnd(e input.Entry) bool {
	return frontEnds[e.Key] != nil && e.Value.Kind != input.Null
}

// overlay returns a manifest with a variant's changes. Mappings, such as vars, change key by key.
func overlay(root, changes input.Node) input.Node {
	root.Entries = slices.Clone(root.Entries)
	for _, change := range changes.Entries {
		if old := root.Get(change.Key); old.Kind == input.Map && change.Value.Kind == input.Map {
			old.Entries = slices.Clone(old.Entries)
			for _, e := range change.Value.Entries {
				old.Entries = put(old.Entries, e)
			}
			change.Value = old
		} else if choosesFrontEnd(change) {
			root.Entries = slices.DeleteFunc(root.Entries, choosesFrontEnd)
		}
		root.Entries = put(root.Entries, change)
	}
	return root
}

func put(entries []input.Entry, e input.Entry) []input.Entry {
	if i := slices.IndexFunc(entries, func(old input.Entry) bool { return old.Key == e.Key }); i >= 0 {
		return slices.Replace(entries, i, i+1, e)
	}
	return append(entries, e)
}
