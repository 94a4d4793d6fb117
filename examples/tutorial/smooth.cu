// A moving average. Each block stages its inputs in shared memory.
// smooth.ptx is from: nvcc -ptx -arch=sm_80 -lineinfo smooth.cu
#define TAPS 32

extern "C" __global__ void smooth(const float *in, float *out) {
  extern __shared__ float tile[];
  int first = blockIdx.x * blockDim.x;
  for (int i = threadIdx.x; i < blockDim.x + TAPS; i += blockDim.x) tile[i] = in[first + i];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < TAPS; k++) sum += tile[threadIdx.x + k];
  out[first + threadIdx.x] = sum / TAPS;
}

#include <cstdio>

int main() {
  const int n = 1 << 20, threads = 256;
  float *in, *out;
  cudaMallocManaged(&in, (n + TAPS) * sizeof(float));
  cudaMallocManaged(&out, n * sizeof(float));
  for (int i = 0; i < n + TAPS; i++) in[i] = i % 64;
  smooth<<<n / threads, threads, (threads + TAPS) * sizeof(float)>>>(in, out);
  cudaDeviceSynchronize();
  printf("out[0] = %g\n", out[0]);
  return out[0] != 15.5f;
}
