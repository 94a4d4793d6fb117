package workload

import (
	"cmp"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
)

// step is an item of a list of launches: a launch, a group of steps, or what a host program does
// between launches. Any step can be repeated.
type step struct {
	PTX         input.At[string]     `yaml:"ptx"`
	Cubin       input.At[string]     `yaml:"cubin"`
	Kernel      input.At[string]     `yaml:"kernel"`
	Grid        []number             `yaml:"grid"`
	Block       []number             `yaml:"block"`
	Cluster     []number             `yaml:"cluster"`
	Cooperative bool                 `yaml:"cooperative"`
	Registers   number               `yaml:"registers"`
	SharedBytes number               `yaml:"shared_bytes"`
	Args        input.At[[]argument] `yaml:"args"`

	Launches []input.At[step] `yaml:"launches"`
	Together []input.At[step] `yaml:"together"`
	Reset    []bufferName     `yaml:"reset"`
	Swap     []bufferName     `yaml:"swap"`
	Copy     []bufferName     `yaml:"copy"`
	Write    *hostWrite       `yaml:"write"`

	Repeat  number     `yaml:"repeat"`
	Until   bufferName `yaml:"until"`
	While   bufferName `yaml:"while"`
	Counter string     `yaml:"counter"`

	at     input.Pos
	module *ptx.Module
	entry  *ptx.Entry // if the step is a launch
}

type bufferName = input.At[string]

func (s *step) loops() bool { return s.Repeat.isSet() || s.Until.IsSet() || s.While.IsSet() }

// link reads the manifest's files, and checks all that can be checked without executing it.
func (m *manifest) link(f *files) error {
	var errs []error
	for _, b := range m.Buffers {
		errs = append(errs, m.linkBuffer(b.value, b.name, b.Pos, f))
	}
	for _, c := range m.Constants {
		switch {
		case slices.Contains(m.Buffers.names(), c.name):
			errs = append(errs, c.Errorf("%s is both a buffer and a constant", c.name))
		case c.value.buffer != nil:
			errs = append(errs, m.linkBuffer(c.value.buffer, c.name, c.Pos, f))
		default:
			errs = append(errs, m.linkArgument(c.value.argument, "constant "+c.name, f))
		}
	}
	for _, t := range m.Textures {
		errs = append(errs, m.knowsBuffer(bufferName{Pos: t.Pos, Value: t.value.Buffer}))
	}
	var outer step
	if m.CUDA.File.IsSet() {
		var err error
		if outer.module, err = m.compile(f); err != nil {
			return err
		}
	}
	return input.Join(append(errs, m.linkStep(&m.Step, m.at, &outer, f))...)
}

// linkStep checks a step, which takes its file, grid and block from the one around it if it has none.
func (m *manifest) linkStep(s *step, at input.Pos, outer *step, f *files) error {
	s.at, s.module = at, outer.module
	var err error
	if s.Cubin.IsSet() {
		if s.module, err = m.linkCubin(s, f); err != nil {
			return s.Cubin.Wrap(err)
		}
	} else if s.PTX.IsSet() {
		if s.module, err = m.loadModule(s.PTX.Value, f, textFile); err != nil {
			return s.PTX.Wrap(err)
		}
	}
	if s.Grid == nil {
		s.Grid = outer.Grid
	}
	if s.Block == nil {
		s.Block = outer.Block
	}

	isLaunch := s.Kernel.IsSet() || s.Args.IsSet() || s.Registers.isSet() || s.SharedBytes.isSet() || s.Cluster != nil || s.Cooperative
	kinds := slices.DeleteFunc([]bool{isLaunch, s.Launches != nil, s.Together != nil, s.Reset != nil, s.Swap != nil, s.Copy != nil, s.Write != nil},
		func(present bool) bool { return !present })
	switch {
	case len(kinds) > 1:
		return at.Errorf("a step is one of: a kernel with its args, launches, together, reset, swap, copy and write")
	case s.Swap != nil && len(s.Swap) != 2, s.Copy != nil && len(s.Copy) != 2:
		return at.Errorf("swap and copy take two buffers, as in copy: [from, to]")
	case s.Until.IsSet() && s.While.IsSet():
		return s.While.Errorf("a step has until or while, not both")
	case s.Counter != "" && !s.loops():
		return at.Errorf("counter goes with repeat, until or while")
	}

	var errs []error
	if isLaunch || len(kinds) == 0 {
		errs = append(errs, m.linkLaunch(s, f))
	}
	if s.Write != nil {
		errs = append(errs, m.linkWrite(s.Write, at, f))
	}
	for _, group := range [][]input.At[step]{s.Launches, s.Together} {
		for i := range group {
			errs = append(errs, m.linkStep(&group[i].Value, group[i].Pos, s, f))
		}
	}
	for _, inner := range s.Together {
		if inner.Value.entry == nil && inner.Value.Write == nil && input.Join(errs...) == nil {
			errs = append(errs, inner.Errorf("only launches of kernels run together, with writes between them"))
		}
	}
	for _, name := range slices.Concat(s.Reset, s.Swap, s.Copy, []bufferName{s.Until, s.While}) {
		if name.IsSet() {
			errs = append(errs, m.knowsBuffer(name))
		}
	}
	return input.Join(errs...)
}

func (m *manifest) linkLaunch(s *step, f *files) (err error) {
	if s.module == nil {
		return s.at.Errorf("there is nothing to run: a manifest needs one of the keys ptx, cuda, cubin, triton, trace and synthetic")
	}
	if s.entry, err = m.entry(s.module, s.Kernel.Value); err != nil {
		return cmp.Or(s.Kernel.Pos, s.at).Wrap(err)
	}
	if err := s.entry.Runnable(); err != nil {
		return err
	}
	if s.Grid == nil || s.Block == nil {
		return s.at.Errorf("the launch of %s needs a grid and a block", s.entry.Name)
	}
	return m.linkArguments(s, f)
}

// knowsBuffer checks the name of a buffer, or of a constant that is declared as one.
func (m *manifest) knowsBuffer(name bufferName) error {
	names := m.Buffers.names()
	for _, c := range m.Constants {
		if c.value.buffer != nil {
			names = append(names, c.name)
		}
	}
	switch {
	case slices.Contains(names, name.Value):
		return nil
	case len(names) == 0:
		return name.Errorf("unknown buffer %q: the manifest names none under buffers", name.Value)
	}
	return name.Wrap(input.Unknown("buffer", name.Value, names))
}
