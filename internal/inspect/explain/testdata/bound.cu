// Kernels that are each built to have one bottleneck. All take the same arguments.
// bound.ptx is from: nvcc -ptx -arch=sm_80 -lineinfo bound.cu

#define KERNEL(name) extern "C" __global__ void name(float *data, int n, int knob)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__device__ __forceinline__ float chain(float x, float a, int steps) {
#pragma unroll 16
  for (int i = 0; i < steps; i++) x = x * a + 0.5f;
  return x;
}

// Each load's address waits for the load before. The data is zero.
KERNEL(chase) {
  int at = THREAD;
  for (int i = 0; i < n; i++) at += knob + __float_as_int(data[at]);
  data[THREAD] = at == 0;
}

KERNEL(dependent) { data[THREAD] = chain(threadIdx.x, knob, n); }

KERNEL(independent) {
  float a = threadIdx.x, b = a + 1, c = a + 2, d = a + 3;
#pragma unroll 8
  for (int i = 0; i < n; i++) {
    a = a * a + 0.1f, b = b * b + 0.2f, c = c * c + 0.3f, d = d * d + 0.4f;
  }
  data[THREAD] = a + b + c + d;
}

// Each thread reads n elements, with knob elements between neighbouring threads.
KERNEL(stream) {
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < n; i++) sum += data[(THREAD + i * gridDim.x * blockDim.x) * knob];
  if (sum != 0) data[THREAD] = sum;
}

KERNEL(copy) { data[n + THREAD] = data[THREAD]; }

// Neighbouring threads are knob words apart.
KERNEL(strided_shared) {
  __shared__ volatile float tile[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = i;
  __syncthreads();
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < n; i++) sum += tile[(threadIdx.x * knob + i) % 1024];
  data[THREAD] = sum;
}

// A 16-byte access takes four passes with no conflict.
KERNEL(wide_shared) {
  __shared__ float4 tile[256];
  tile[threadIdx.x] = make_float4(threadIdx.x, 1, 2, 3);
  __syncthreads();
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < n; i++) {
    float4 v = tile[(threadIdx.x + i) % 256];
    sum += v.x * v.y + v.z * v.w;
  }
  data[THREAD] = sum;
}

// A warp's threads take knob different paths.
KERNEL(paths) {
  float x = threadIdx.x;
#pragma unroll 1
  for (int path = 0; path < knob; path++) {
    if (threadIdx.x % knob == path) x = chain(x, path, n);
    __syncwarp();
  }
  data[THREAD] = x;
}

// Between barriers, one warp of a block works while the others wait.
KERNEL(take_turns) {
  float x = threadIdx.x;
#pragma unroll 1
  for (int i = 0; i < n; i++) {
    if (threadIdx.x / 32 == i % (blockDim.x / 32)) x = chain(x, i, knob);
    __syncthreads();
  }
  data[THREAD] = x;
}

// Every warp does the same little work between barriers.
KERNEL(lockstep) {
  __shared__ float tile[1024];
  float x = threadIdx.x;
#pragma unroll 4
  for (int i = 0; i < n; i++) {
    tile[threadIdx.x] = x;
    __syncthreads();
    x += tile[(threadIdx.x + 32) & (blockDim.x - 1)];
    __syncthreads();
  }
  data[THREAD] = x;
}

KERNEL(only_barriers) {
  float x = threadIdx.x;
  for (int i = 0; i < n; i++) {
    x = x * 1.5f + 1;
    __syncthreads();
  }
  data[THREAD] = x;
}
