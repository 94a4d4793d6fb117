package workload

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore"
	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// Report is what [Workload.Check] found.
type Report struct {
	Launches         int
	WarpInstructions int64
	Buffers          []Buffer
	// Code is what the design of [Workload.CheckFor] times, and CodeNote says more about it.
	Code     simcore.Code
	CodeNote string
}

// Buffer is a buffer after the last launch.
type Buffer struct {
	Name     string
	Type     string
	Count    int
	Sum      float64
	Weighted float64
	// Expected says whether the manifest expects anything of it, and Differences how it falls short.
	Expected    bool
	Differences []string

	content array.Array
}

// NPY returns the buffer's elements as a NumPy file.
func (b *Buffer) NPY() []byte { return b.content.NPY() }

// Check executes every block of the workload and compares its buffers with what the manifest
// expects. A difference is no error. What kernels print goes to output, which may be nil.
func (w *Workload) Check(ctx context.Context, output io.Writer) (Report, error) {
	code, err := w.chooseCode(ctx, plainShape(cudaWarpSize), w.software.Registers)
	if err != nil {
		return Report{}, err
	}
	return w.check(ctx, code, output)
}

// CheckFor is Check, and also finds which code a design times. It executes that if the manifest
// asks for machine code, and otherwise the PTX.
func (w *Workload) CheckFor(ctx context.Context, cfg simcore.Config, output io.Writer) (Report, error) {
	shape := cfg.Shape()
	maxRegisters := w.software.Registers
	if w.assembler.Shipped {
		maxRegisters = 0
	}
	code, err := w.chooseCode(ctx, shape, maxRegisters)
	if err != nil {
		return Report{}, err
	}
	report, err := w.check(ctx, code, output)
	report.Code, report.CodeNote = code.kind(w.manifest, shape), w.describeCode(code, shape)
	return report, err
}

// describeCode says what is timed, and if that is lowered code, why. It returns "" if there is no choice.
func (w *Workload) describeCode(code chosenCode, shape trace.Shape) string {
	lowered := w.name + " is timed as lowered PTX, since "
	switch {
	case code.note != "", code.infeasible != "":
		return cmp.Or(code.infeasible, code.note)
	case code.entries != nil:
		return fmt.Sprintf("%s is timed as machine code (SASS) for sm_%d, from ptxas %s", w.name, code.arch, w.assembler.Version)
	case !w.manifest.mayAssemble() || !shape.Lowering:
		return ""
	case !shape.HasMachineCode():
		return lowered + "the design runs no machine code (sass_arch)"
	}
	return lowered + cmp.Or(w.assembler.Absent, "it was stored without machine code")
}

func (w *Workload) check(ctx context.Context, code chosenCode, output io.Writer) (Report, error) {
	r := &run{manifest: w.manifest, blockSize: w.software.BlockSize, output: output}
	if w.manifest.demandsMachineCode() {
		if code.infeasible != "" {
			return Report{}, w.manifest.at.Errorf("%s", code.infeasible)
		}
		r.machine = code.machineCode
	}
	if len(r.modules) == 0 { // these front ends can only record
		r.builder = trace.NewBuilder(plainShape(cudaWarpSize))
	}
	if err := w.execute(ctx, "executing", r); err != nil {
		return Report{}, err
	}
	report := Report{Launches: r.launches, WarpInstructions: r.instructions}
	if r.builder != nil {
		t, err := r.builder.Finish()
		if err != nil {
			return report, err
		}
		report.WarpInstructions = t.Instructions()
	}
	var err error
	report.Buffers, err = r.results(func(*buffer) bool { return true })
	return report, err
}

// plainShape is for recordings that are never timed.
func plainShape(warpSize int) trace.Shape {
	return trace.Shape{WarpSize: warpSize, SharedBanks: 32, L1BankBytes: 4, L1TagBanks: 1}
}

// results sums and compares the buffers that are wanted.
func (r *run) results(wanted func(*buffer) bool) ([]Buffer, error) {
	results := []Buffer{}
	for _, name := range r.order {
		m := r.memory[name]
		if !wanted(m.buffer) {
			continue
		}
		a := m.array()
		sums, magnitudes := a.Sums()
		differences, err := m.Expect.compare(a, sums, magnitudes, r.scope)
		if err != nil {
			return nil, err
		}
		results = append(results, Buffer{
			Name: name, Type: a.Type.String(), Count: a.Len(), Sum: sums.Plain, Weighted: sums.Weighted,
			Expected: m.isExpected(), Differences: differences, content: a,
		})
	}
	return results, nil
}

const defaultTolerance = 1e-4

// expectation is what a buffer should hold after the last launch.
type expectation struct {
	Sum       number            `yaml:"sum"`
	Weighted  number            `yaml:"weighted"`
	Values    []number          `yaml:"values"` // of the first elements
	File      input.At[string]  `yaml:"file"`
	Tolerance input.At[float64] `yaml:"tolerance"`
	content   array.Array       // of File
}

func (b *buffer) isExpected() bool {
	e := &b.Expect
	return e.Sum.isSet() || e.Weighted.isSet() || e.File.IsSet() || len(e.Values) > 0
}

func (e *expectation) toleranceFor(t array.Type) float64 {
	if t.IsFloat() && !e.Tolerance.IsSet() {
		return defaultTolerance
	}
	return e.Tolerance.Value
}

// compare holds integers to equality, and floats to a share of the magnitudes that made them.
func (e *expectation) compare(a array.Array, sums, magnitudes array.Sums, s scope) ([]string, error) {
	tolerance := e.toleranceFor(a.Type)
	sum, errSum := e.Sum.or(s, sums.Plain)
	weighted, errWeighted := e.Weighted.or(s, sums.Weighted)
	leading := array.Array{Type: a.Type, Data: make([]byte, min(len(e.Values), a.Len())*a.Type.Size())}
	if err := input.Join(errSum, errWeighted, s.store(leading, e.Values)); err != nil {
		return nil, err
	}
	differences := []string{}
	compareSum := func(what string, got, want, scale float64) {
		if !agree(got, want, scale, tolerance) {
			differences = append(differences, fmt.Sprintf("%s is %s, expected %s", what, input.Value{Number: got}, input.Value{Number: want}))
		}
	}
	compareSum("sum", sums.Plain, sum, magnitudes.Plain)
	compareSum("weighted", sums.Weighted, weighted, magnitudes.Weighted)

	references := []array.Array{leading}
	if e.File.IsSet() {
		if e.content.Len() != a.Len() {
			return nil, e.File.Errorf("%s holds %d elements and the buffer %d", e.File.Value, e.content.Len(), a.Len())
		}
		references = append(references, e.content)
	}
	for _, reference := range references {
		if i := firstDifference(a, reference, tolerance); i >= 0 {
			differences = append(differences, fmt.Sprintf("element %d is %s, expected %s", i, a.Text(i), reference.Text(i)))
		}
	}
	return differences, nil
}

// firstDifference returns the first index at which a is not as in reference, or -1.
func firstDifference(a, reference array.Array, tolerance float64) int {
	if tolerance == 0 && !a.Type.IsFloat() { // integers, which a float64 may round
		for at, b := range reference.Data {
			if a.Data[at] != b {
				return at / a.Type.Size()
			}
		}
		return -1
	}
	var typical float64 // so that an element near zero is not held to its own size
	for i := range reference.Len() {
		if x := math.Abs(reference.At(i)); x <= math.MaxFloat64 {
			typical += x / float64(reference.Len())
		}
	}
	for i := range reference.Len() {
		got, want := a.At(i), reference.At(i)
		if !agree(got, want, max(math.Abs(want), typical), tolerance) {
			return i
		}
	}
	return -1
}

func agree(got, want, scale, tolerance float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) || !math.IsInf(scale, 0) && math.Abs(got-want) <= tolerance*scale
}
