package sweep

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/cost"
	"github.com/smfarm/smfarm/simcore/preset"
	"github.com/smfarm/smfarm/simcore/workload"
)

// file is a sweep file as it is written.
type file struct {
	Name           input.At[string]      `yaml:"name"`
	Preset         input.At[string]      `yaml:"preset"`
	Set            []input.Entry         `yaml:"set"`
	Fidelity       input.Node            `yaml:"fidelity"`
	Workloads      []workloadEntry       `yaml:"workloads"`
	Designs        []input.At[fileNamed] `yaml:"designs"`
	Space          []input.Entry         `yaml:"space"`
	Conditions     []input.Entry         `yaml:"conditions"`
	Derive         []input.Entry         `yaml:"derive"`
	ChipAreaMM2    input.At[float64]     `yaml:"chip_area_mm2"`
	Where          []fileExpr            `yaml:"where"`
	Constraints    []fileExpr            `yaml:"constraints"`
	Objectives     fileObjectives        `yaml:"objectives"`
	Score          input.At[string]      `yaml:"score"`
	Cost           input.At[string]      `yaml:"cost"`
	Search         input.At[fileSearch]  `yaml:"search"`
	Finalists      input.At[uint8]       `yaml:"finalists"`
	MaxSimulations input.At[uint64]      `yaml:"max_simulations"`
}

type fileNamed struct {
	Name   string           `yaml:"name"`
	Preset input.At[string] `yaml:"preset"`
	Set    []input.Entry    `yaml:"set"`
}

type fileSearch struct {
	Strategy input.At[string] `yaml:"strategy"`
	Budget   input.At[int64]  `yaml:"budget"`
	Seed     input.At[uint64] `yaml:"seed"`
}

// workloadEntry is a reference, alone or in a mapping with a weight and a name.
type workloadEntry struct {
	Ref    input.At[string]  `yaml:"workload"`
	Name   string            `yaml:"name"`
	Weight input.At[float64] `yaml:"weight"`
}

func (w *workloadEntry) UnmarshalNode(n input.Node) error {
	if n.Kind != input.Map {
		return n.Decode(&w.Ref)
	}
	type fields workloadEntry
	err := n.Decode((*fields)(w))
	if !w.Ref.IsSet() { // {name: saxpy, weight: 2} is clear enough
		w.Ref, w.Name = input.At[string]{Pos: n.Pos, Value: w.Name}, ""
	}
	return err
}

const totalTimeScore = "total_time"

// scores are the values of the key score, with the default first.
var scores = []string{"geometric_mean", totalTimeScore}

// fidelityKey is the one parameter that is also a key of the file.
const fidelityKey = "fidelity"

const (
	defaultMaxSimulations = 1_000_000_000
	maxIndex              = 1 << 62
	maxConditions         = 10_000
)

// Load reads a sweep file and the presets, workloads and cost coefficients
// that it names. The workloads come in the order of the plan's. It reports all
// the mistakes that it can find at once, each as an [input.Error].
func Load(path string) (*Plan, []*workload.Workload, error) {
	data, err := input.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*Plan, []*workload.Workload, error) {
	root, err := input.ParseYAML(path, data)
	if err != nil {
		return nil, nil, err
	}
	l := loader{root: root, dir: filepath.Dir(path), Plan: &Plan{}, owner: map[string]input.Entry{}}
	l.decode()
	decoded := l.problems == nil
	l.readName(path)
	l.Preset, l.Base = l.readPreset(l.file.Preset)
	l.readCost()
	l.readWorkloads()
	l.findConstants()
	l.readValues()
	if decoded { // else half-read values would give misleading messages
		l.readExpressions()
		l.readSearch()
		l.readScore()
		if len(l.file.Workloads) == 0 {
			l.report(l.at("workloads").Errorf("the file lists no workloads; add, for example, \"workloads: [saxpy]\""))
		}
	}
	if l.problems == nil {
		l.measure()
	}
	if l.problems == nil {
		l.prepareWorkloads()
	}
	if l.problems != nil {
		return nil, nil, input.Join(l.problems...)
	}
	return l.Plan, l.workloads, nil
}

// loader turns a file into a plan, and goes on after a mistake to find the rest.
type loader struct {
	*Plan
	file      file
	root      input.Node
	dir       string
	workloads []*workload.Workload
	variants  []input.Node
	owner     map[string]input.Entry // by parameter: the top-level key that sets it, and where
	problems  []error
}

// report keeps err and reports whether it is nil.
func (l *loader) report(err error) bool {
	if err != nil {
		l.problems = append(l.problems, err)
	}
	return err == nil
}

// decode fills l.file. A parameter among its keys has lost its indentation, and resembles no key.
func (l *loader) decode() {
	root := l.root
	root.Entries = nil
	for _, e := range l.root.Entries {
		if settables[e.Key] != nil && e.Key != fidelityKey {
			l.report(e.Errorf("%s is a parameter; indent it under space to sweep it, or under set to fix it", e.Key))
		} else {
			root.Entries = append(root.Entries, e)
		}
	}
	l.report(root.Decode(&l.file))
}

// at returns the place of a top-level key, or the start of the file.
func (l *loader) at(key string) input.Pos {
	if i := slices.IndexFunc(l.root.Entries, func(e input.Entry) bool { return e.Key == key }); i >= 0 {
		return l.root.Entries[i].Pos
	}
	return l.root.Pos
}

func (l *loader) readName(path string) {
	l.Name = cmp.Or(l.file.Name.Value, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "sweep")
	l.checkName(l.file.Name.Pos, l.Name)
}

func (l *loader) checkName(at input.Pos, name string) {
	if strings.ContainsRune(name, 0) {
		l.report(at.Errorf("a name cannot hold a NUL character"))
	}
}

func (l *loader) readPreset(ref input.At[string]) (string, simcore.Config) {
	p, err := preset.LoadFrom(l.dir, ref.Value)
	l.report(ref.Wrap(err))
	return p.Name, p.Config
}

func (l *loader) readCost() {
	if l.Cost = cost.Default(); l.file.Cost.IsSet() {
		model, err := cost.Load(input.Resolve(l.dir, l.file.Cost.Value))
		if l.report(l.file.Cost.Wrap(err)) {
			l.Cost = model
		}
	}
}

func (l *loader) readWorkloads() {
	for _, entry := range l.file.Workloads {
		if entry.Weight.IsSet() && (entry.Weight.Value <= 0 || entry.Weight.Value > 1e12) {
			l.report(entry.Weight.Errorf("weight: %v is out of range: above 0, up to 1e12", entry.Weight.Value))
		}
		if !entry.Ref.IsSet() {
			continue // decoding has said why
		}
		w, err := workload.Load(entry.Ref.Value, l.dir)
		if !l.report(entry.Ref.Wrap(err)) {
			continue
		}
		name := cmp.Or(entry.Name, w.Name())
		l.checkName(entry.Ref.Pos, name)
		if slices.ContainsFunc(l.Workloads, func(other Workload) bool { return other.Name == name }) {
			l.report(entry.Ref.Errorf("two workloads are named %q; write one as {workload: %q, name: another}", name, entry.Ref.Value))
		}
		l.Workloads = append(l.Workloads, Workload{Name: name, Weight: cmp.Or(entry.Weight.Value, 1)})
		l.workloads = append(l.workloads, w)
	}
}

func (l *loader) readScore() {
	i, err := input.Choose("score", cmp.Or(l.file.Score.Value, scores[0]), scores)
	l.TotalTime = l.report(l.file.Score.Wrap(err)) && scores[i] == totalTimeScore
}

func (l *loader) readSearch() {
	s := l.file.Search.Value
	i, err := input.Choose("strategy", cmp.Or(s.Strategy.Value, string(Grid)), strategies)
	switch l.Search.Strategy = Strategy(strategies[i]); {
	case !l.report(s.Strategy.Wrap(err)):
	case l.Search.Strategy == Grid:
		if s.Budget.IsSet() {
			l.report(s.Budget.Errorf("a budget needs \"strategy: random\" or \"strategy: adaptive\"; a grid runs every design"))
		} else if s.Seed.IsSet() {
			l.report(s.Seed.Errorf("a seed needs \"strategy: random\" or \"strategy: adaptive\"; a grid runs every design"))
		}
	case !s.Budget.IsSet():
		l.report(s.Strategy.Errorf("the %s strategy needs a budget: how many designs to simulate", l.Search.Strategy))
	case s.Budget.Value < 1:
		l.report(s.Budget.Errorf("budget: %d is out of range: at least 1", s.Budget.Value))
	default:
		if l.Search.Budget, l.Search.Seed = s.Budget.Value, 1; s.Seed.IsSet() {
			l.Search.Seed = s.Seed.Value
		}
	}
}

// measure checks the size of a plan that is otherwise sound, and counts its designs.
func (l *loader) measure() {
	size := func(axes []Axis) float64 { // a float cannot overflow
		n := 1.0
		for _, a := range axes {
			n *= float64(len(a.Values))
		}
		return n
	}
	designs, conditions, at := size(l.Axes()), size(l.Conditions), l.at("space")
	planned := designs
	if l.Search.Strategy != Grid {
		planned, at = min(designs, float64(l.Search.Budget)), l.file.Search.Value.Budget.Pos
	}
	simulations := planned * conditions * float64(len(l.Workloads))
	limit := math.Min(float64(cmp.Or(l.file.MaxSimulations.Value, defaultMaxSimulations)), maxIndex)
	switch {
	case l.file.MaxSimulations.IsSet() && l.file.MaxSimulations.Value == 0:
		l.report(l.file.MaxSimulations.Errorf("max_simulations: 0 is out of range: at least 1"))
	case conditions > maxConditions:
		l.report(l.at("conditions").Errorf("%.0f conditions pass the limit of %d; move some axes to space", conditions, maxConditions))
	case simulations > limit:
		l.report(at.Errorf("%.0f simulations pass the limit of %.0f; sample the space with \"search: {strategy: adaptive, budget: 1000}\", or raise the limit with the key max_simulations", simulations, limit))
	case designs > maxIndex:
		l.report(l.at("space").Errorf("%.3g designs pass the limit of %.3g in one space; take coarser steps", designs, float64(maxIndex)))
	default:
		if l.Total = l.count(); l.Total == 0 {
			l.report(l.at("where").Errorf("where leaves no design of the %.0f in the space", designs))
		}
	}
	// Reruns stay a few percent of the campaign unless the file asks for more.
	if l.Finalists = int(min(max(l.Total/100, 4), 32)); l.file.Finalists.IsSet() {
		l.Finalists = int(l.file.Finalists.Value)
	}
}
