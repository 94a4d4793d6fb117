package triton

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Kernel is one specialisation of a kernel. Bundles hold it as JSON, whose form must not change.
type Kernel struct {
	// Refusal says why Triton did not compile it, at a Line of the Python file if that is known. Nothing else is set then.
	Refusal string `json:"refusal,omitempty"`
	Line    int    `json:"line,omitempty"`

	Name    string `json:"name"`
	Version string `json:"version"` // Triton's
	// Source is Triton's hash of the kernel's code and of all that it calls. It is empty for a cached kernel.
	Source string `json:"source"`
	PTX    []byte `json:"-"` // a bundle holds it as a file of its own
	// Assembler is the path of the ptxas that Triton uses, if it has just compiled the kernel.
	Assembler string `json:"-"`

	Warps         int  `json:"warps"`
	ClusterBlocks int  `json:"cluster_blocks"` // that run each program
	Cooperative   bool `json:"cooperative"`
	SharedBytes   int  `json:"shared_bytes"`
	Registers     int  `json:"registers"` // 0 if unknown

	// Parameters are those that were not specialised away.
	Parameters []Parameter `json:"parameters"`
	// Constants names those of the launch that the kernel took.
	Constants []string `json:"constants"`
	// TensorMaps has one for each descriptor among the parameters, or none if the code uses no copy engine for them.
	TensorMaps []TensorMap `json:"tensor_maps"`
	// Scratch has the bytes for each block of each buffer that the launcher adds to the arguments.
	Scratch []int `json:"scratch"`
}

// Parameter is one that a kernel takes when it runs.
type Parameter struct {
	Name string `json:"name"`
	Type string `json:"type"` // as a signature spells it: i32, fp32, *fp16 or tensordesc<fp16[64, 64]>
	// Argument is its place among a launch's arguments, or -1 if it has the value Default.
	Argument int    `json:"argument"`
	Default  string `json:"default"`
	// MultipleOf16 says that a cached kernel relies on that of the number or address.
	MultipleOf16 bool `json:"multiple_of_16,omitempty"`
}

// TensorMap is how the code wants a descriptor's blocks to be copied.
type TensorMap struct {
	Box     []int `json:"block_size"` // outermost first
	Swizzle int   `json:"swizzle"`    // as CUtensorMapSwizzle
}

// SwizzleBytes returns the span of the swizzle, which is 0 for none.
func (m *TensorMap) SwizzleBytes() int {
	if m.Swizzle == 0 {
		return 0
	}
	return 16 << (m.Swizzle & 3)
}

// Operand is the value of one parameter of the PTX entry: a number, or else the address of an argument or a tensor map of it.
type Operand struct {
	Type, Number string // such as i32 or f16, and a literal
	Argument     int
	Map          *TensorMap
}

// Operands returns what the launcher passes for the arguments of a launch, before the scratch buffers.
func (k *Kernel) Operands(arguments []Value) (operands []Operand, err error) {
	parameters := k.Parameters
	if k.Source == "" {
		if parameters, err = k.bind(arguments); err != nil {
			return nil, err
		}
	}
	maps := k.TensorMaps
	numbers := func(kind string, lists ...[]int) {
		for _, n := range slices.Concat(lists...) {
			operands = append(operands, Operand{Type: kind, Number: strconv.Itoa(n)})
		}
	}
	for _, p := range parameters {
		v := Value{Kind: Float, Text: p.Default}
		if p.Argument >= 0 && p.Argument < len(arguments) {
			v = arguments[p.Argument]
		}
		switch {
		case v.Kind == Tensor:
			operands = append(operands, Operand{Argument: p.Argument})
		case v.Kind == Bool:
			x, _ := v.AsNumber()
			numbers(scalarType(p.Type), []int{int(x)})
		case v.Kind != Descriptor:
			operands = append(operands, Operand{Type: scalarType(p.Type), Number: v.Text})
		case len(maps) > 0:
			operands, maps = append(operands, Operand{Argument: p.Argument, Map: &maps[0]}), maps[1:]
		default: // the code computes the addresses itself
			operands = append(operands, Operand{Argument: p.Argument})
			numbers("i64", v.Shape, v.Strides)
			numbers("u8", []int{min(len(v.Padding), 1)})
		}
		numbers("i32", v.Shape)
		numbers("i64", v.Strides)
	}
	return operands, nil
}

func scalarType(name string) string {
	if name == "u1" || name == "i1" {
		return "u8"
	}
	return strings.Replace(name, "fp", "f", 1)
}

// bind gives the parameters of a cached kernel their arguments, and checks what its code relies on.
func (k *Kernel) bind(arguments []Value) ([]Parameter, error) {
	if len(arguments) != len(k.Parameters) {
		var names []string
		for _, p := range k.Parameters {
			names = append(names, p.Name)
		}
		return nil, fmt.Errorf("%s was compiled to take (%s); leave out constants, and the integers that were 1", k.Name, strings.Join(names, ", "))
	}
	bound := slices.Clone(k.Parameters)
	for i, p := range bound {
		bound[i].Argument = i
		v := arguments[i]
		n, _ := strconv.ParseInt(v.Text, 10, 64)
		switch want := kindOf(p.Type); {
		case v.Kind != want && (v.Kind != Int || want != Float) && (v.Kind != Bool || want != Int):
			return nil, fmt.Errorf("argument %d is no %s, which %s was compiled to take as %s", i+1, want, k.Name, p.Name)
		case p.MultipleOf16 && (v.Kind == Int && n%16 != 0 || v.Kind == Tensor && !v.Aligned):
			return nil, fmt.Errorf("argument %d is no multiple of 16, but %s was compiled for a %s that is", i+1, k.Name, p.Name)
		}
	}
	return bound, nil
}

func kindOf(signatureType string) Kind {
	switch {
	case strings.HasPrefix(signatureType, "*"):
		return Tensor
	case strings.HasPrefix(signatureType, "tensordesc"):
		return Descriptor
	case strings.Contains(signatureType, "f"):
		return Float
	}
	return Int
}
