// What nvcc gives every CUDA file, for clang with no CUDA toolkit: keywords,
// built-in variables, vector types, and enough of the host API for host code to parse.
#pragma once

#define __CUDACC__ 1
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(n) __attribute__((aligned(n)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#if __clang_major__ < 15
#define __noinline__ // a keyword from clang 15 on; an attribute here would break libstdc++
#endif
#define SMFARM_DEVICE static __device__ __forceinline__
#define SMFARM_BOTH static __host__ __device__ __forceinline__

#include <stddef.h>

#define SMFARM_VECTORS(name, T)                                           \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                    \
  struct name##3 { T x, y, z; };                                          \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  SMFARM_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  SMFARM_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  SMFARM_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
SMFARM_VECTORS(char, signed char)
SMFARM_VECTORS(uchar, unsigned char)
SMFARM_VECTORS(short, short)
SMFARM_VECTORS(ushort, unsigned short)
SMFARM_VECTORS(int, int)
SMFARM_VECTORS(uint, unsigned)
SMFARM_VECTORS(longlong, long long)
SMFARM_VECTORS(ulonglong, unsigned long long)
SMFARM_VECTORS(float, float)
SMFARM_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
#include <__clang_cuda_builtin_vars.h>

extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ __attribute__((noreturn)) void __assertfail(const char *, const char *, unsigned, const char *, size_t);
extern "C" __device__ inline void __assert_fail(const char *test, const char *file, unsigned line, const char *function) {
  __assertfail(test, file, line, function, 1);
}
SMFARM_DEVICE void *memcpy(void *to, const void *from, size_t n) { return __builtin_memcpy(to, from, n); }
SMFARM_DEVICE void *memset(void *to, int c, size_t n) { return __builtin_memset(to, c, n); }

#include "smfarm_intrinsics.h"
#include "smfarm_math.h"

// nvcc includes these for host code, so programs leave them out.
#if __has_include(<cmath>)
#include <math.h>
#include <stdlib.h>
#include <string.h>
#endif

// Host code is parsed and thrown away, so its calls need only be declared.
enum cudaError { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
typedef cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerMultiprocessor, memPitch, textureAlignment;
  int major, minor, multiProcessorCount, warpSize, clockRate, memoryClockRate, memoryBusWidth, l2CacheSize;
  int regsPerBlock, maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3], deviceOverlap;
};
extern "C" cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);
const char *cudaGetErrorString(cudaError_t);
cudaError_t cudaMalloc(...), cudaMallocHost(...), cudaMallocManaged(...), cudaFree(...), cudaFreeHost(...),
    cudaMemcpy(...), cudaMemcpyAsync(...), cudaMemcpyToSymbol(...), cudaMemcpyFromSymbol(...), cudaMemset(...),
    cudaDeviceSynchronize(), cudaThreadSynchronize(), cudaDeviceReset(), cudaGetLastError(), cudaPeekAtLastError(),
    cudaSetDevice(...), cudaGetDevice(...), cudaGetDeviceCount(...), cudaGetDeviceProperties(...),
    cudaStreamCreate(...), cudaStreamSynchronize(...), cudaStreamDestroy(...), cudaEventCreate(...),
    cudaEventRecord(...), cudaEventSynchronize(...), cudaEventElapsedTime(...), cudaEventDestroy(...);
