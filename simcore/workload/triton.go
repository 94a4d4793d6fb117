package workload

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/triton"
)

// A manifest with Triton kernels is translated into one with PTX: each call is compiled, and then
// written as the launch that Triton's launcher would make. This file reads the calls.

var (
	// tritonOptions are the keywords of a call that go to the compiler.
	tritonOptions = []string{"num_warps", "num_stages", "num_ctas", "maxnreg"}
	tritonKeys    = append([]string{"triton", "arch", "constants"}, tritonOptions...)
	// compiledKeys are the keys of a launch that follow from Triton's code.
	compiledKeys = []string{"block", "registers", "shared_bytes", "cluster", "cooperative"}
)

// tritonProgram is a manifest's calls of Triton kernels, under one setting of its vars and constants.
type tritonProgram struct {
	root  input.Node // a copy, without the keys that only Triton reads
	files *files
	calls []*tritonCall

	buffers named[buffer]
	limits  limits
	scope   scope
	vars    []string
	// constants are the manifest's own that are numbers, and so can be set and used like vars.
	constants []input.Entry
	changed   []string      // "name=value" of each constant that is not as written
	unused    []input.Entry // constants, until something uses them
	added     []input.Entry // buffers that arguments declare, or that the launcher adds
	scratch   []string      // the names of the latter
}

// tritonContext is what a step takes from the one around it.
type tritonContext struct {
	file, arch input.At[string]
	grid       input.Node
	keywords   []input.At[tritonKeyword] // the last of a name counts
}

// tritonKeyword is a constant or an option.
type tritonKeyword struct {
	name  string
	value triton.Value
}

// tritonCall is one launch of a Triton kernel.
type tritonCall struct {
	tritonContext
	step     *input.Node // in the program's root
	launch   triton.Launch
	pointers []input.Node // for each argument that is a tensor or a descriptor, its buffer

	source triton.Source // with no text for a folder of the cache
	key    string        // of the compiled kernel among the workload's files
	kernel *triton.Kernel
}

func isGiven(n input.Node) bool { return n.Kind != input.Null }

// usesTriton reports whether a step, or one inside it, names a Triton file.
func usesTriton(step input.Node) bool {
	return isGiven(step.Get("triton")) || slices.ContainsFunc(step.Get("launches").Items, usesTriton) || slices.ContainsFunc(step.Get("together").Items, usesTriton)
}

// readTriton evaluates the calls of a manifest. Settings replace the values of vars and constants.
func readTriton(root input.Node, settings scope, f *files) (*tritonProgram, error) {
	p := &tritonProgram{root: root, files: f, limits: defaultLimits, scope: scope{}}
	var vars named[number]
	if err := input.Join(checkTritonKeys(root), root.Get("vars").Decode(&vars), root.Get("buffers").Decode(&p.buffers), root.Get("limits").Decode(&p.limits)); err != nil {
		return nil, err
	}
	p.vars = vars.names()
	for _, v := range vars {
		x, err := v.value.eval(p.scope)
		if err != nil {
			return nil, err
		}
		if set, isSet := settings[v.name]; isSet {
			x = set
		}
		p.scope[v.name] = x
	}
	return p, p.readStep(&p.root, tritonContext{}, settings)
}

// checkTritonKeys finds a mistyped key before the time that compiling takes.
func checkTritonKeys(root input.Node) error {
	if !isGiven(root.Get("triton")) {
		return nil
	}
	known := slices.Concat(commonKeys, frontEnds["triton"])
	var errs []error
	for _, e := range root.Entries {
		if isGiven(e.Value) && !slices.Contains(known, e.Key) {
			errs = append(errs, e.Wrap(input.Unknown("key", e.Key, known)))
		}
	}
	return input.Join(errs...)
}

// readStep finds the calls in a step, which it replaces with a copy.
func (p *tritonProgram) readStep(step *input.Node, c tritonContext, settings scope) error {
	if isGiven(step.Get("ptx")) || isGiven(step.Get("cuda")) {
		c.file = input.At[string]{}
	}
	if err := input.Join(step.Get("triton").Decode(&c.file), step.Get("grid").Decode(&c.grid)); err != nil {
		return err
	}
	step.Entries = slices.Clone(step.Entries)
	if c.file.IsSet() {
		if err := p.takeTritonKeys(step, &c, settings); err != nil {
			return err
		}
	}
	isCall := c.file.IsSet()
	var errs []error
	for i, e := range step.Entries {
		switch e.Key {
		case "launches", "together":
			var items []input.Node
			errs = append(errs, e.Value.Decode(&items))
			for j := range items {
				errs = append(errs, p.readStep(&items[j], c, nil))
			}
			step.Entries[i].Value = input.Node{Pos: e.Value.Pos, Kind: input.List, Items: items}
			isCall = false
		case "reset", "swap", "copy", "write":
			isCall = false
		}
	}
	if isCall {
		errs = append(errs, p.readCall(step, c))
	}
	return input.Join(errs...)
}

// takeTritonKeys moves the keys that only Triton reads from a step into its context.
func (p *tritonProgram) takeTritonKeys(step *input.Node, c *tritonContext, settings scope) error {
	var keywords []input.Entry
	errs := []error{step.Get("arch").Decode(&c.arch), step.Get("constants").Decode(&keywords)}
	for _, e := range step.Entries {
		switch {
		case !isGiven(e.Value):
		case slices.Contains(compiledKeys, e.Key):
			errs = append(errs, e.Errorf("%s follows from the code that Triton compiles; its options are %s", e.Key, strings.Join(tritonOptions, ", ")))
		case slices.Contains(tritonOptions, e.Key):
			keywords = put(slices.Clone(keywords), e)
		case e.Key == "ptx" || e.Key == "cuda":
			errs = append(errs, e.Errorf("%s does not go with triton", e.Key))
		}
	}
	step.Entries = slices.DeleteFunc(step.Entries, func(e input.Entry) bool { return slices.Contains(tritonKeys, e.Key) })
	c.keywords = slices.Clone(c.keywords)
	for _, e := range keywords {
		v, err := p.constant(e)
		if err == nil && step == &p.root {
			v, err = p.settle(e, v, settings)
		}
		if err != nil {
			return input.Join(append(errs, err)...)
		}
		c.keywords = append(c.keywords, input.At[tritonKeyword]{Pos: e.Pos, Value: tritonKeyword{e.Key, v}})
		if !slices.Contains(tritonOptions, e.Key) {
			p.unused = append(p.unused, e)
		}
	}
	for _, name := range tritonOptions { // an option can be set although the manifest leaves it to Triton
		x, isSet := settings[name]
		if _, isKnown := p.scope[name]; isSet && !isKnown {
			c.keywords = append(c.keywords, input.At[tritonKeyword]{Pos: c.file.Pos, Value: tritonKeyword{name, triton.Number(x)}})
			p.changed = append(p.changed, fmt.Sprintf("%s=%s", name, input.Value{Number: x}))
		}
	}
	return input.Join(errs...)
}

// settle gives one of the manifest's own constants its setting, and lets expressions use it.
func (p *tritonProgram) settle(e input.Entry, v triton.Value, settings scope) (triton.Value, error) {
	x, isNumber := v.AsNumber()
	switch {
	case slices.Contains(p.vars, e.Key) && (!isNumber || x != p.scope[e.Key]):
		return v, e.Errorf("%s is a var too, with another value; write %[1]s: %[1]s", e.Key)
	case slices.Contains(p.vars, e.Key) || !isNumber:
		return v, nil
	}
	if set, isSet := settings[e.Key]; isSet && set != x {
		x, v = set, v.WithNumber(set)
		p.changed = append(p.changed, fmt.Sprintf("%s=%s", e.Key, input.Value{Number: x}))
	}
	p.scope[e.Key] = x
	p.constants = append(p.constants, input.Entry{Pos: e.Pos, Key: e.Key, Value: scalarNode(e.Pos, input.Value{Number: x}.String())})
	return v, nil
}

func (p *tritonProgram) readCall(step *input.Node, context tritonContext) error {
	c := &tritonCall{tritonContext: context, step: step}
	c.launch.Constants, c.launch.Options = map[string]triton.Value{}, map[string]int{}
	var args []input.Node
	var grid []number
	if err := input.Join(step.Get("kernel").Decode(&c.launch.Kernel), step.Get("args").Decode(&args), c.grid.Decode(&grid)); err != nil {
		return err
	}
	if grid == nil {
		return step.Errorf("the launch needs a grid, which counts Triton's programs")
	}
	for _, size := range grid {
		p.use(size.names()...)
	}
	var errs []error
	for _, k := range c.keywords {
		name, v := k.Value.name, k.Value.value
		x, _ := v.AsNumber()
		switch {
		case !c.isPython():
			errs = append(errs, k.Errorf("a kernel from Triton's cache is compiled already, so it takes no %s; vars can hold what the grid needs", name))
		case !slices.Contains(tritonOptions, name):
			c.launch.Constants[name] = v
		case v.Kind != triton.Int || x < 0 || x > maxRegisters:
			errs = append(errs, k.Errorf("%s is %s, not a whole number from 0 to %d", name, v.Text, maxRegisters))
		default:
			c.launch.Options[name] = int(x)
		}
	}
	for i, arg := range args {
		v, pointer, err := p.argument(arg, fmt.Sprint("argument ", i+1))
		c.launch.Arguments, c.pointers, errs = append(c.launch.Arguments, v), append(c.pointers, pointer), append(errs, err)
	}
	p.calls = append(p.calls, c)
	return input.Join(errs...)
}

func (c *tritonCall) isPython() bool { return isPython(c.file.Value) }

func isPython(path string) bool { return strings.EqualFold(filepath.Ext(path), ".py") }

// refusePython answers a Python file that is given in place of a manifest.
func refusePython(path string) error {
	return input.Pos{File: path}.Errorf("a Triton kernel needs a manifest with the keys triton, kernel, constants, grid and args; see docs/triton.md")
}

// at returns the place for a mistake in the call.
func (c *tritonCall) at(key string) input.Pos { return cmp.Or(c.step.Get(key).Pos, c.file.Pos) }

// use notes that something depends on these names, if they are constants.
func (p *tritonProgram) use(names ...string) {
	p.unused = slices.DeleteFunc(p.unused, func(e input.Entry) bool { return slices.Contains(names, e.Key) })
}
