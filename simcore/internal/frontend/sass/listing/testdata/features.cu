// Kernels whose listings have each kind of section and attribute.
__constant__ float weights[4] = {1, 2, 3, 4};
__device__ int table[3] = {7, 8, 9};
__device__ int zeros[100];
__device__ int *second = &table[1];

struct Mixed { int a; double b; char c; };

__device__ __noinline__ float twice(float x) { return 2 * x; }

extern "C" __global__ __launch_bounds__(128) void data(float *out, int n, Mixed m) {
  __shared__ float tile[64];
  float stack[20];
  for (int i = 0; i < 20; i++) stack[i] = out[i];
  stack[n] = weights[n];
  tile[threadIdx.x] = stack[m.a];
  __syncthreads();
  out[0] = twice(tile[n] + zeros[n] + *second + m.b);
}

extern "C" __global__
#if __CUDA_ARCH__ >= 900
__cluster_dims__(2, 1, 1)
#endif
void jump(int *out, int n) {
  asm volatile(
      "{ targets: .branchtargets A, B, C, D; brx.idx %1, targets;\n"
      "A: st.u32 [%0], 1; B: st.u32 [%0+8], 2; C: st.u32 [%0+16], 3; D: st.u32 [%0+24], 4; }" ::"l"(out), "r"(n));
}

struct Large { int a[2000]; };

extern "C" __global__ void large(int *out, Large l) { *out = l.a[threadIdx.x]; }
