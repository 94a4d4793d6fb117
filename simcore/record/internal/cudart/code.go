package cudart

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/smfarm/smfarm/simcore/internal/array"
	"github.com/smfarm/smfarm/simcore/internal/frontend/lower"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx"
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/syntax"
	"github.com/smfarm/smfarm/simcore/record/internal/fatbin"
	"github.com/smfarm/smfarm/simcore/record/internal/host"
	"github.com/smfarm/smfarm/simcore/record/internal/recording"
)

// code holds what the program registers before main. A module is read when it is first used.
type code struct {
	modules   []*module // by handle, less one
	kernels   map[uint64]*kernel
	symbols   map[uint64]symbol
	fileNames map[string]bool
}

func newCode() code {
	return code{kernels: map[uint64]*kernel{}, symbols: map[uint64]symbol{}, fileNames: map[string]bool{}}
}

// module is the device code of one source file.
type module struct {
	recording.Module
	wrapper   uint64 // the address of the struct that points to its fat binary
	arch      int
	resources map[string]fatbin.Resources
	variables map[*syntax.Variable]*allocation
	managed   map[string]bool
}

// kernel is a __global__ function, known to the program by the address of its host function.
type kernel struct {
	recording.Kernel
	module *module
	symbol string
	chosen bool // by the selection's names

	estimate   int // of its registers, if ptxas has not told
	maxDynamic int // shared memory
	carveout   int
	warned     bool
	clusterSettings
}

// symbol is a __device__ or __constant__ variable, known by the address of its host shadow.
type symbol struct {
	module *module
	name   string
}

func (r *Runtime) registerFatBinary(c *call) uint64 {
	r.modules = append(r.modules, &module{wrapper: c.Args[0], managed: map[string]bool{}})
	return uint64(len(r.modules))
}

// readRegistration returns the module and the device's name that a registering call gives.
func (r *Runtime) readRegistration(c *call) (symbol, bool) {
	if c.Args[0]-1 >= uint64(len(r.modules)) {
		r.refuse(c, "no such fat binary was registered")
		return symbol{}, false
	}
	return symbol{r.modules[c.Args[0]-1], r.process.ReadString(c.Args[3])}, true
}

func (r *Runtime) registerFunction(c *call) uint64 {
	// Every file that uses a template registers it, and the linker has kept one host function.
	if s, ok := r.readRegistration(c); ok && r.kernels[c.Args[1]] == nil {
		r.kernels[c.Args[1]] = &kernel{module: s.module, symbol: s.name}
	}
	return 0
}

func (r *Runtime) registerVariable(c *call) uint64 {
	if s, ok := r.readRegistration(c); ok {
		r.symbols[c.Args[1]] = s
	}
	return 0
}

// registerManagedVariable gives the variable its memory at once, since the host uses it through a pointer.
func (r *Runtime) registerManagedVariable(c *call) uint64 {
	s, ok := r.readRegistration(c)
	if !ok {
		return 0
	}
	s.module.managed[s.name] = true
	if a := r.variable(s); a != nil {
		r.symbols[a.Address] = s
		r.store(c.Args[1], a.Address)
	}
	return 0
}

// sourceFolders matches the folders in PTX's line information, which would tie a recording to one machine.
var sourceFolders = regexp.MustCompile(`(?m)^(\s*\.file\s+\d+\s+")[^"\n]*/`)

// loadModule reads a module's PTX from the program's memory, unless it has been.
func (r *Runtime) loadModule(m *module) error {
	if m.Module.Module != nil {
		return nil
	}
	images, err := r.readImages(m.wrapper)
	if err != nil {
		return err
	}
	// Code for chips after Hopper is apt to use instructions that the executor lacks.
	image, found := fatbin.Choose(images, fatbin.PTX, min(max(r.Capability, hopper-1), hopper))
	if !found {
		return host.ErrNoPTX
	}
	text, err := image.Code()
	if err != nil {
		return err
	}
	stem := host.PlainName(cmp.Or(strings.TrimSpace(image.Source), r.Program))
	name := stem + ".ptx"
	for n := 2; r.fileNames[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d.ptx", stem, n)
	}
	r.fileNames[strings.ToLower(name)] = true
	m.Text, m.arch, m.variables = sourceFolders.ReplaceAll(text, []byte("$1")), image.Arch, map[*syntax.Variable]*allocation{}
	if m.Module.Module, err = ptx.Load(name, m.Text); err != nil {
		return err
	}
	if cubin, found := fatbin.Choose(images, fatbin.Cubin, r.Capability); found {
		if file, err := cubin.Code(); err == nil {
			m.resources, _ = fatbin.KernelResources(file) // without them, registers are estimated
		}
	}
	return nil
}

func (r *Runtime) readImages(wrapperAddress uint64) ([]fatbin.Image, error) {
	var wrapper struct {
		Magic, Version uint32
		FatBinary      uint64
	}
	var header [fatbin.HeaderBytes]byte
	r.load(wrapperAddress, &wrapper)
	r.load(wrapper.FatBinary, &header)
	size, err := fatbin.Size(header[:])
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	r.process.Read(host.Piece{Address: wrapper.FatBinary, Data: data})
	return fatbin.Images(data)
}

// variable returns a symbol's memory, or nil after ending the recording.
func (r *Runtime) variable(s symbol) *allocation {
	var v *syntax.Variable
	err := r.loadModule(s.module)
	if err == nil {
		v, err = s.module.Variable(s.name)
	}
	if err == nil {
		err = r.define(s.module, v)
	}
	if err != nil {
		r.abort(fmt.Errorf("variable %s: %w", recording.Demangle(s.name).Title, err))
		return nil
	}
	return s.module.variables[v]
}

// define gives a variable, and those that its initial value points to, memory and that value.
func (r *Runtime) define(m *module, v *syntax.Variable) error {
	if m.variables[v] != nil || v.Size() == 0 {
		return nil
	}
	kind := variableMemory
	if m.managed[v.Name] {
		kind = managedMemory
	}
	a := r.newAllocation(kind, bufferName(v.Name), int(v.Size()))
	if a == nil {
		return fmt.Errorf("there is no memory for the %d bytes of %s", v.Size(), v.Name)
	}
	m.variables[v], a.Module, a.Variable, a.uniform = a, &m.Module, v.Name, unknown
	r.resize(a, len(a.Data))
	r.device.Define(v, a.device)
	for _, relocation := range v.Relocations {
		if target := relocation.Symbol.Variable; target != nil && ptx.InDeviceMemory(target) {
			if err := r.define(m, target); err != nil {
				return err
			}
		}
	}
	_, err := r.device.Symbol(m.Module.Module, v.Name)
	if len(v.Data) > 0 || len(v.Relocations) > 0 {
		a.initial = bytes.Clone(a.Data)
	}
	return err
}

var notInName = regexp.MustCompile(`\W+`)

// bufferName returns a variable's name in a form that a manifest cannot take for a type or a number.
func bufferName(symbol string) string {
	name := notInName.ReplaceAllString(recording.Demangle(symbol).Base, "_")
	_, isNumber := array.F64.Literal(name)
	if name == "" || isNumber || strings.EqualFold(name, "null") || new(array.Type).UnmarshalText([]byte(name)) == nil {
		return name + "_"
	}
	return name
}

// symbolAt returns the address of a byte of a variable.
func (r *Runtime) symbolAt(shadow uint64, offset int) (uint64, status) {
	a, result := r.symbol(shadow)
	if result != success {
		return 0, result
	}
	if offset > a.size {
		return 0, invalidValue
	}
	return a.Address + uint64(offset), success
}

func (r *Runtime) symbol(shadow uint64) (*allocation, status) {
	if s, known := r.symbols[shadow]; known {
		if a := r.variable(s); a != nil {
			return a, success
		}
	}
	return nil, invalidSymbol
}

func (r *Runtime) getSymbolAddress(c *call) status {
	a, result := r.symbol(c.Args[1])
	if result != success {
		return result
	}
	return r.store(c.Args[0], a.Address)
}

func (r *Runtime) getSymbolSize(c *call) status {
	a, result := r.symbol(c.Args[1])
	if result != success {
		return result
	}
	return r.store(c.Args[0], uint64(a.size))
}

// kernel returns the kernel of a host function, with its module loaded.
func (r *Runtime) kernel(function uint64) (*kernel, status) {
	k := r.kernels[function]
	if k == nil {
		return nil, invalidDeviceFunction
	}
	if k.Entry != nil {
		return k, success
	}
	k.Signature = recording.Demangle(k.symbol)
	err := r.loadModule(k.module)
	if err == nil {
		k.Entry, err = k.module.Entry(k.symbol)
	}
	if err != nil {
		return nil, r.abort(fmt.Errorf("kernel %s: %w", k.Title, err))
	}
	k.Module, k.Registers = &k.module.Module, k.module.resources[k.symbol].Registers
	k.maxDynamic, k.carveout = max(r.defaultSharedBytes()-k.SharedBytes, 0), -1
	k.chosen = r.Selection.choosesKernel(k.symbol)
	return k, success
}

// onKernel serves a function whose i-th argument is a kernel.
func onKernel(i int, serve func(*Runtime, *call, *kernel) status) function {
	return func(r *Runtime, c *call) status {
		k, result := r.kernel(c.Args[i])
		if result != success {
			return result
		}
		return serve(r, c, k)
	}
}

func (k *kernel) registers() int {
	if k.Registers == 0 && k.estimate == 0 && k.Runnable() == nil {
		k.estimate = lower.Registers(k.Functions, k.Code())
	}
	return cmp.Or(k.Registers, k.estimate)
}

// maxThreads returns the most threads that the kernel's source allows a block.
func (k *kernel) maxThreads() int {
	return cmp.Or(product(k.RequiredThreads[:]...), product(k.MaxThreads[:]...), math.MaxInt32)
}
