package cudart

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/smfarm/smfarm/simcore/record/internal/host"
)

// function serves a call that returns a cudaError_t.
type function func(*Runtime, *call) status

// hint serves a call that changes nothing but the speed of a real GPU.
func hint(*Runtime, *call) status { return success }

// answer serves a call whose first argument receives a constant.
func answer[T int32 | uint64](value T) function {
	return func(r *Runtime, c *call) status { return r.store(c.Args[0], value) }
}

// queries serve the calls that return something else, or that work after a kernel has failed.
var queries = map[string]func(*Runtime, *call) uint64{
	"__cudaRegisterFatBinary":  (*Runtime).registerFatBinary,
	"__cudaRegisterFunction":   (*Runtime).registerFunction,
	"__cudaRegisterVar":        (*Runtime).registerVariable,
	"__cudaRegisterManagedVar": (*Runtime).registerManagedVariable,
	"__cudaInitModule":         func(*Runtime, *call) uint64 { return 1 },
	"cudaGetLastError":         (*Runtime).getLastError,
	"cudaPeekAtLastError":      (*Runtime).peekAtLastError,
	"cudaGetErrorName":         func(r *Runtime, c *call) uint64 { return r.errorText(status(c.int(0)).describe().name) },
	"cudaGetErrorString":       func(r *Runtime, c *call) uint64 { return r.errorText(status(c.int(0)).describe().text) },

	"cuInit":                    driverCall(hint),
	"cuDriverGetVersion":        driverCall((*Runtime).getVersion),
	"cuGetErrorName":            driverCall(driverErrorText(func(d description) string { return d.name })),
	"cuGetErrorString":          driverCall(driverErrorText(func(d description) string { return d.text })),
	"cuTensorMapEncodeTiled":    driverCall((*Runtime).encodeTensorMap),
	"cuTensorMapReplaceAddress": driverCall((*Runtime).replaceTensorMapAddress),
}

// servedByStandIn are the functions that the stand-in defines without asking.
var servedByStandIn = []string{"__cudaPushCallConfiguration", "__cudaPopCallConfiguration", "__cudaUnregisterFatBinary", "cudaCreateChannelDesc"}

var functions = map[string]function{
	"__cudaRegisterFatBinaryEnd": hint,

	"cudaGetDeviceCount":               answer[int32](1),
	"cudaGetDevice":                    answer[int32](0),
	"cudaChooseDevice":                 answer[int32](0),
	"cudaSetDevice":                    (*Runtime).setDevice,
	"cudaInitDevice":                   (*Runtime).setDevice,
	"cudaDeviceCanAccessPeer":          answer[int32](0),
	"cudaGetDeviceProperties":          (*Runtime).getDeviceProperties,
	"cudaDeviceGetAttribute":           (*Runtime).deviceGetAttribute,
	"cudaRuntimeGetVersion":            (*Runtime).getVersion,
	"cudaDriverGetVersion":             (*Runtime).getVersion,
	"cudaSetDeviceFlags":               (*Runtime).setDeviceFlags,
	"cudaGetDeviceFlags":               func(r *Runtime, c *call) status { return r.store(c.Args[0], r.flags) },
	"cudaDeviceSetLimit":               (*Runtime).setLimit,
	"cudaDeviceGetLimit":               (*Runtime).getLimit,
	"cudaThreadSetLimit":               (*Runtime).setLimit,
	"cudaThreadSetCacheConfig":         hint,
	"cudaDeviceSetCacheConfig":         hint,
	"cudaDeviceGetCacheConfig":         answer[int32](0),
	"cudaDeviceSetSharedMemConfig":     hint,
	"cudaCtxResetPersistingL2Cache":    hint,
	"cudaDeviceGetStreamPriorityRange": (*Runtime).getStreamPriorityRange,
	"cudaDeviceSynchronize":            (*Runtime).deviceSynchronize,
	"cudaThreadSynchronize":            (*Runtime).deviceSynchronize,
	"cudaDeviceReset":                  (*Runtime).deviceReset,
	"cudaThreadExit":                   (*Runtime).deviceReset,
	"cudaProfilerStart":                (*Runtime).profilerStart,
	"cudaProfilerStop":                 (*Runtime).profilerStop,

	"cudaMalloc":                  allocator(deviceMemory),
	"cudaMallocAsync":             allocator(deviceMemory),
	"cudaMallocManaged":           allocator(managedMemory),
	"cudaMallocHost":              allocator(pinnedMemory),
	"cudaHostAlloc":               allocator(pinnedMemory),
	"cudaMallocPitch":             (*Runtime).mallocPitch,
	"cudaMalloc3D":                (*Runtime).malloc3D,
	"cudaFree":                    releaser(deviceMemory, managedMemory),
	"cudaFreeHost":                releaser(pinnedMemory),
	"cudaFreeAsync":               func(r *Runtime, c *call) status { return r.free(c.Args[0], deviceMemory) },
	"cudaHostRegister":            (*Runtime).hostRegister,
	"cudaHostUnregister":          (*Runtime).hostUnregister,
	"cudaHostGetDevicePointer":    (*Runtime).hostGetDevicePointer,
	"cudaPointerGetAttributes":    (*Runtime).pointerGetAttributes,
	"cudaMemGetInfo":              (*Runtime).memGetInfo,
	"cudaDeviceGetDefaultMemPool": answer[uint64](1),
	"cudaMemPoolSetAttribute":     hint,
	"cudaMemPoolTrimTo":           hint,
	"cudaMemAdvise":               hint,
	"cudaMemPrefetchAsync":        hint,
	"cudaStreamAttachMemAsync":    hint,
	"cudaGetSymbolAddress":        (*Runtime).getSymbolAddress,
	"cudaGetSymbolSize":           (*Runtime).getSymbolSize,

	"cudaMemcpy":                 blocking(memcpy),
	"cudaMemcpyAsync":            inStream(4, memcpy),
	"cudaMemcpy2D":               blocking(memcpy2D),
	"cudaMemcpy2DAsync":          inStream(7, memcpy2D),
	"cudaMemcpy3D":               blocking(memcpy3D),
	"cudaMemcpy3DAsync":          inStream(1, memcpy3D),
	"cudaMemcpyToSymbol":         blocking(memcpyToSymbol),
	"cudaMemcpyToSymbolAsync":    inStream(5, memcpyToSymbol),
	"cudaMemcpyFromSymbol":       blocking(memcpyFromSymbol),
	"cudaMemcpyFromSymbolAsync":  inStream(5, memcpyFromSymbol),
	"cudaMemcpyToArray":          blocking(memcpyToArray),
	"cudaMemcpyToArrayAsync":     inStream(6, memcpyToArray),
	"cudaMemcpyFromArray":        blocking(memcpyFromArray),
	"cudaMemcpyFromArrayAsync":   inStream(6, memcpyFromArray),
	"cudaMemcpy2DToArray":        blocking(memcpy2DToArray),
	"cudaMemcpy2DToArrayAsync":   inStream(8, memcpy2DToArray),
	"cudaMemcpy2DFromArray":      blocking(memcpy2DFromArray),
	"cudaMemcpy2DFromArrayAsync": inStream(8, memcpy2DFromArray),
	"cudaMemset":                 blocking(memset),
	"cudaMemsetAsync":            inStream(3, memset),
	"cudaMemset2D":               blocking(memset2D),
	"cudaMemset2DAsync":          inStream(5, memset2D),
	"cudaMemset3D":               blocking(memset3D),
	"cudaMemset3DAsync":          inStream(7, memset3D),

	"cudaMallocArray":          (*Runtime).mallocArray,
	"cudaMalloc3DArray":        (*Runtime).malloc3DArray,
	"cudaFreeArray":            releaser(arrayMemory),
	"cudaGetChannelDesc":       (*Runtime).getChannelDesc,
	"cudaCreateTextureObject":  (*Runtime).createTextureObject,
	"cudaCreateSurfaceObject":  (*Runtime).createSurfaceObject,
	"cudaDestroyTextureObject": (*Runtime).destroyTextureObject,
	"cudaDestroySurfaceObject": (*Runtime).destroyTextureObject,

	"cudaStreamCreate":             func(r *Runtime, c *call) status { return r.createStream(c.Args[0], 0, 0) },
	"cudaStreamCreateWithFlags":    func(r *Runtime, c *call) status { return r.createStream(c.Args[0], c.int(1), 0) },
	"cudaStreamCreateWithPriority": func(r *Runtime, c *call) status { return r.createStream(c.Args[0], c.int(1), c.int(2)) },
	"cudaStreamDestroy":            (*Runtime).destroyStream,
	"cudaStreamSynchronize":        onStream(func(r *Runtime, _ *call, s *stream) status { return r.synchronize(r.enqueue(s)) }),
	"cudaStreamQuery":              onStream(func(r *Runtime, _ *call, s *stream) status { return r.synchronize(r.enqueue(s)) }),
	"cudaStreamWaitEvent":          onStream((*Runtime).streamWaitEvent),
	"cudaStreamGetFlags":           onStream(func(r *Runtime, c *call, s *stream) status { return r.store(c.Args[1], s.flags) }),
	"cudaStreamGetPriority":        onStream(func(r *Runtime, c *call, s *stream) status { return r.store(c.Args[1], s.priority) }),
	"cudaStreamGetId":              onStream(func(r *Runtime, c *call, s *stream) status { return r.store(c.Args[1], s.handle) }),
	"cudaStreamGetDevice":          onStream(storeZero),
	"cudaStreamIsCapturing":        onStream(storeZero),
	"cudaStreamSetAttribute":       hint,
	"cudaLaunchHostFunc":           onStream((*Runtime).beforeCallback),
	"cudaStreamAddCallback":        onStream((*Runtime).beforeCallback),
	"cudaEventCreate":              func(r *Runtime, c *call) status { return r.createEvent(c.Args[0], 0) },
	"cudaEventCreateWithFlags":     func(r *Runtime, c *call) status { return r.createEvent(c.Args[0], c.int(1)) },
	"cudaEventDestroy":             (*Runtime).destroyEvent,
	"cudaEventRecord":              (*Runtime).recordEvent,
	"cudaEventRecordWithFlags":     (*Runtime).recordEvent,
	"cudaEventSynchronize":         (*Runtime).eventSynchronize,
	"cudaEventQuery":               (*Runtime).eventSynchronize,
	"cudaEventElapsedTime":         (*Runtime).eventElapsedTime,

	// A kernel's handle is the address of its host function.
	"__cudaGetKernel":             func(r *Runtime, c *call) status { return r.store(c.Args[0], c.Args[1]) },
	"cudaGetKernel":               func(r *Runtime, c *call) status { return r.store(c.Args[0], c.Args[1]) },
	"__cudaLaunchKernel":          launcher(false),
	"cudaLaunchCooperativeKernel": launcher(true),
	"cudaLaunchKernel":            launcher(false),
	"cudaLaunchKernelExC":         (*Runtime).launchKernelEx,
	"cudaFuncGetAttributes":       onKernel(1, (*Runtime).funcGetAttributes),
	"cudaFuncSetAttribute":        onKernel(0, (*Runtime).funcSetAttribute),
	"cudaFuncSetCacheConfig":      hint,
	"cudaFuncSetSharedMemConfig":  hint,

	"cudaOccupancyMaxActiveBlocksPerMultiprocessor":          onKernel(1, (*Runtime).maxActiveBlocks),
	"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags": onKernel(1, (*Runtime).maxActiveBlocks),
	"cudaOccupancyAvailableDynamicSMemPerBlock":              onKernel(1, (*Runtime).availableSharedMemory),
	"cudaOccupancyMaxActiveClusters":                         onKernel(1, (*Runtime).maxActiveClusters),
	"cudaOccupancyMaxPotentialClusterSize":                   onKernel(1, (*Runtime).maxPotentialClusterSize),

	"cudaGetDriverEntryPoint":          (*Runtime).getDriverEntryPoint,
	"cudaGetDriverEntryPointByVersion": (*Runtime).getDriverEntryPoint,

	// Many programs set cuBLAS up in shared code, and then run only kernels of their own. These
	// calls compute nothing, and those that would are all lacking.
	"cublasCreate":      answer[uint64](1),
	"cublasLtCreate":    answer[uint64](1),
	"cublasDestroy":     hint,
	"cublasLtDestroy":   hint,
	"cublasSetMathMode": hint,
	"cublasSetStream":   hint,
}

func storeZero(r *Runtime, c *call, _ *stream) status { return r.store(c.Args[1], int32(0)) }

// Lacking describes the functions that a program imports and must not call: a line for each library.
func Lacking(imports []host.Function) (lines []string) {
	byLibrary := map[string][]string{}
	for _, f := range imports {
		if functions[f.Name] == nil && queries[f.Name] == nil && !slices.Contains(servedByStandIn, f.Name) {
			byLibrary[f.Library] = append(byLibrary[f.Library], f.Name)
		}
	}
	for _, library := range slices.Sorted(maps.Keys(byLibrary)) {
		names := slices.Compact(slices.Sorted(slices.Values(byLibrary[library])))
		lines = append(lines, fmt.Sprintf("%s (%s)", strings.Join(names, ", "), whyLacking(library)))
	}
	return lines
}

func lackingError(f host.Function) error {
	return fmt.Errorf("the program called %s: %s", f.Name, whyLacking(f.Library))
}

const driverAdvice = "the driver API is not supported, but for making tensor maps; use the runtime's functions"

func whyLacking(library string) string {
	switch library {
	case "":
		return "not supported; docs/record.md says what is"
	case host.Driver:
		return driverAdvice
	}
	return host.ClosedAdvice(library)
}
