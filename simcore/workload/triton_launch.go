package workload

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/triton"
)

// translate returns the manifest with each compiled call as a launch of PTX, and the constants as vars.
func (p *tritonProgram) translate() (input.Node, error) {
	for _, c := range p.calls {
		if err := c.refusal(); err != nil {
			return p.root, err
		}
		if err := p.writeLaunch(c); err != nil {
			return p.root, err
		}
		p.use(c.kernel.Constants...)
	}
	if len(p.unused) > 0 {
		return p.root, p.unused[0].Errorf("no kernel takes the constant %s after its args", p.unused[0].Key)
	}
	changes := mapping{at: p.root.Pos}
	changes.set("vars", mapping{p.root.Pos, p.constants}.node())
	changes.set("buffers", mapping{p.root.Pos, p.added}.node())
	return overlay(p.root, changes.node()), nil
}

func (p *tritonProgram) writeLaunch(c *tritonCall) error {
	k, launch := c.kernel, mapping{c.at("kernel"), c.step.Entries}
	operands, err := k.Operands(c.launch.Arguments)
	if err != nil {
		return c.at("args").Wrap(err)
	}
	args := input.Node{Pos: c.at("args"), Kind: input.List}
	for _, o := range operands {
		args.Items = append(args.Items, c.operand(o, args.Pos))
	}

	var grid []input.Node
	_ = c.grid.Decode(&grid) // readCall has done so
	if k.ClusterBlocks > 1 {
		grid[0].Text = fmt.Sprintf("ceil(%s) * %d", grid[0].Text, k.ClusterBlocks)
		launch.setText("cluster", strconv.Itoa(k.ClusterBlocks))
	}
	for _, bytes := range k.Scratch {
		args.Items = append(args.Items, p.scratchBuffer(bytes, grid))
	}
	launch.setText("ptx", c.key+tritonPTXSuffix)
	launch.setText("kernel", k.Name)
	launch.set("grid", input.Node{Pos: c.grid.Pos, Kind: input.List, Items: grid})
	launch.setText("block", strconv.Itoa(k.Warps*cudaWarpSize))
	launch.setText("shared_bytes", strconv.Itoa(k.SharedBytes))
	launch.set("args", args)
	if k.Registers > 0 {
		launch.setText("registers", strconv.Itoa(k.Registers))
	}
	if k.Cooperative {
		launch.setText("cooperative", "true")
	}
	c.step.Entries = launch.entries
	return nil
}

// operand writes one parameter of the PTX entry as an argument.
func (c *tritonCall) operand(o triton.Operand, at input.Pos) input.Node {
	m := mapping{at: at}
	switch {
	case o.Type != "":
		m.setText(o.Type, o.Number)
	case o.Map == nil:
		return c.pointers[o.Argument]
	default:
		v := c.launch.Arguments[o.Argument]
		elementBytes := (array.I8 + array.Type(slices.Index(tritonTypes, v.Text))).Size()
		m.at = c.pointers[o.Argument].Pos
		m.set("tensor_map", c.pointers[o.Argument])
		m.setAxes("shape", v.Shape, 1)
		m.setAxes("strides_bytes", v.Strides[:len(v.Strides)-1], elementBytes)
		m.setAxes("box", o.Map.Box, 1)
		m.setText("swizzle", strconv.Itoa(o.Map.SwizzleBytes()))
		if v.Padding != "" {
			m.setText("out_of_bounds", v.Padding)
		}
	}
	return m.node()
}

// scratchBuffer returns the argument for memory of which each block gets so many bytes.
func (p *tritonProgram) scratchBuffer(bytes int, grid []input.Node) input.Node {
	m := mapping{at: grid[0].Pos}
	if bytes == 0 {
		m.setText("u64", "0")
		return m.node()
	}
	factors := []string{strconv.Itoa(bytes)}
	for _, size := range grid {
		factors = append(factors, "ceil("+size.Text+")")
	}
	m.setText("type", "u8")
	m.setText("count", strings.Join(factors, " * "))
	name := p.addBuffer("Triton's scratch", m.node(), &buffer{Type: array.U8})
	p.scratch = append(p.scratch, name)
	return scalarNode(m.at, name)
}

// mapping builds YAML whose mistakes are reported at one place.
type mapping struct {
	at      input.Pos
	entries []input.Entry
}

func (m mapping) node() input.Node { return input.Node{Pos: m.at, Kind: input.Map, Entries: m.entries} }

func (m *mapping) set(key string, value input.Node) {
	m.entries = put(m.entries, input.Entry{Pos: m.at, Key: key, Value: value})
}

func (m *mapping) setText(key, text string) { m.set(key, scalarNode(m.at, text)) }

// setAxes writes multiples of Triton's sizes in CUDA's order, which is the reverse.
func (m *mapping) setAxes(key string, sizes []int, factor int) {
	list := input.Node{Pos: m.at, Kind: input.List}
	for _, size := range slices.Backward(sizes) {
		list.Items = append(list.Items, scalarNode(m.at, strconv.Itoa(size*factor)))
	}
	m.set(key, list)
}

func scalarNode(at input.Pos, text string) input.Node {
	return input.Node{Pos: at, Kind: input.Scalar, Text: text}
}
