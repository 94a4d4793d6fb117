package cudart

import (
	"github.com/smfarm/smfarm/simcore/internal/frontend/ptx/tma"
)

// Of the driver API, a program may use what it takes to make tensor maps, for which the runtime has
// no function. A CUresult has the number of the cudaError_t that means the same.

// driverErrors has what the driver says of the results that those functions return.
var driverErrors = map[status]description{
	success:      {"CUDA_SUCCESS", "no error"},
	invalidValue: {"CUDA_ERROR_INVALID_VALUE", "invalid argument"},
}

// driverCall serves a function of the driver, which leaves the runtime's last error alone.
func driverCall(serve function) func(*Runtime, *call) uint64 {
	return func(r *Runtime, c *call) uint64 { return uint64(serve(r, c)) }
}

func driverErrorText(text func(description) string) function {
	return func(r *Runtime, c *call) status {
		d, known := driverErrors[status(c.int(0))]
		if !known {
			r.store(c.Args[1], uint64(0))
			return invalidValue
		}
		return r.store(c.Args[1], r.errorText(text(d)))
	}
}

// getDriverEntryPoint gets the name of a function, what the stand-in has found for it, and where to say so.
func (r *Runtime) getDriverEntryPoint(c *call) status {
	if c.Args[1] == 0 {
		return r.refuse(c, r.process.ReadString(c.Args[0])+": "+driverAdvice)
	}
	r.store(c.Args[2], int32(0)) // unless the program does not ask
	return success
}

// driverTypes holds the type for each CUtensorMapDataType.
var driverTypes = []tma.Type{
	tma.U8, tma.U16, tma.U32, tma.S32, tma.U64, tma.S64, tma.F16, tma.F32, tma.F64, tma.BF16, tma.F32FlushToZero, tma.TF32, tma.TF32FlushToZero,
}

// encodeTensorMap serves cuTensorMapEncodeTiled. How much L2 is to fetch at a time is only a hint.
func (r *Runtime) encodeTensorMap(c *call) status {
	elementType, interleave, swizzle := uint32(c.Args[1]), c.int(8), uint32(c.Args[9])
	m := tma.Map{Rank: c.int(2), Address: c.Args[3], Swizzle: tma.Swizzle(swizzle), FillNaN: c.int(11) != 0}
	switch {
	case interleave != 0:
		return r.refuse(c, "interleaved layouts are not supported")
	case int(elementType) >= len(driverTypes) || swizzle > uint32(tma.Swizzle128):
		return r.refuse(c, "Blackwell's types and swizzles are not supported")
	}
	m.Type = driverTypes[elementType]
	if m.Rank >= 1 && m.Rank <= tma.MaxRank {
		r.load(c.Args[4], m.Size[:m.Rank])
		r.load(c.Args[5], m.Strides[:m.Rank-1])
		r.load(c.Args[6], m.Box[:m.Rank])
		r.load(c.Args[7], m.Steps[:m.Rank])
	}
	return r.storeTensorMap(c, &m)
}

func (r *Runtime) replaceTensorMapAddress(c *call) status {
	var encoded tma.Encoded
	r.load(c.Args[0], &encoded)
	m, _ := encoded.Decode() // it is checked with its new address
	m.Address = c.Args[1]
	return r.storeTensorMap(c, &m)
}

// storeTensorMap writes a map where the first argument points, or tells the user why the driver would not.
func (r *Runtime) storeTensorMap(c *call, m *tma.Map) status {
	if err := m.Check(); err != nil {
		r.Warn(c.Name + " fails with " + driverErrors[invalidValue].name + ", since the tensor map is bad: " + err.Error())
		return invalidValue
	}
	return r.store(c.Args[0], m.Encode())
}
