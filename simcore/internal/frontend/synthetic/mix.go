package synthetic

import (
	"math"
	"slices"

	"github.com/smfarm/smfarm/internal/input"
	"github.com/smfarm/smfarm/simcore/internal/trace"
)

// kind is a sort of instruction that a mix may hold.
type kind struct {
	name  string
	class trace.Class
	space trace.Space
	flops uint16 // per lane
}

const tensorProducts = 16 * 8 * 16 // an mma.m16n8k16

const globalLoad, defaultKind = 0, 1 // indices in kinds

var kinds = []kind{
	{name: "load", class: trace.Load, space: trace.Global},
	{name: "fma", class: trace.FMA, flops: 2},
	{name: "fp32", class: trace.FP32, flops: 1},
	{name: "fp16", class: trace.FP16, flops: 4},
	{name: "fp64", class: trace.FP64, flops: 2},
	{name: "int", class: trace.IntAdd},
	{name: "int_mad", class: trace.IntMad},
	{name: "logic", class: trace.Logic},
	{name: "sfu", class: trace.SFU},
	{name: "convert", class: trace.Convert},
	{name: "shuffle", class: trace.Shuffle},
	{name: "tensor", class: trace.Tensor, flops: 2 * tensorProducts / 32},
	{name: "branch", class: trace.Branch},
	{name: "store", class: trace.Store, space: trace.Global},
	{name: "atomic", class: trace.Atomic, space: trace.Global},
	{name: "shared_load", class: trace.Load, space: trace.Shared},
	{name: "shared_store", class: trace.Store, space: trace.Shared},
	{name: "barrier", class: trace.Barrier},
}

// inst returns an instruction that continues the chain of dependencies held in a register.
func (k *kind) inst(chain trace.Reg) trace.Inst {
	inst := trace.Inst{Class: k.class, Flops: k.flops, Reads: []trace.Reg{chain}}
	if k.class != trace.Store && k.class != trace.Branch && k.class != trace.Barrier {
		inst.Writes = inst.Reads
	}
	if k.space != trace.NoSpace {
		inst.Bytes = wordBytes
	}
	if k.class == trace.Tensor {
		inst.Work = tensorProducts
	}
	return inst
}

// shares returns each kind's share of the instructions.
func (s *Spec) shares() ([]float64, error) {
	var names []string
	for _, k := range kinds {
		names = append(names, k.name)
	}
	weights := make([]float64, len(kinds))
	if len(s.Mix) == 0 {
		weights[defaultKind] = 1
	}
	for _, e := range s.Mix {
		i, err := input.Choose("kind of instruction", e.Key, names)
		if err != nil {
			return nil, e.Wrap(err)
		}
		var weight input.At[float64]
		if err := input.Join(e.Value.Decode(&weight), within(weight, "the weight of "+e.Key, 0, 1e9)); err != nil {
			return nil, err
		}
		weights[i] = weight.Value
	}
	if s.Intensity.Value > 0 {
		var flops, accesses float64
		for i, k := range kinds {
			flops += float64(weights[i] * float64(k.flops))
			if k.space == trace.Global && i != globalLoad {
				accesses += weights[i]
			}
		}
		loads := flops/s.Intensity.Value/wordBytes - accesses
		if flops == 0 || loads < 0 || weights[globalLoad] > 0 {
			return nil, s.Intensity.Errorf("intensity sets the weight of load, so the mix needs floating-point work, no load, and few enough stores")
		}
		weights[globalLoad] = loads
	}
	var total float64
	for _, w := range weights {
		total += w
	}
	if total == 0 {
		return nil, s.Mix[0].Errorf("every weight of the mix is 0")
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights, nil
}

// spread returns the kinds of the shortest loop that holds the shares to 1%.
func spread(shares []float64, instructions int) []int {
	const shortest, longest = 128, 4096 // a long loop hides its branch, and a short one fits the cache
	length := shortest
	for length < longest && slices.ContainsFunc(shares, func(share float64) bool {
		exact := float64(share * float64(length))
		return math.Abs(exact-math.Round(exact)) > exact/100
	}) {
		length++
	}
	loop := make([]int, min(length, instructions))
	owed := make([]float64, len(shares))
	for place := range loop {
		for i, share := range shares {
			owed[i] += share
		}
		loop[place] = slices.Index(owed, slices.Max(owed))
		owed[loop[place]]--
	}
	return loop
}
