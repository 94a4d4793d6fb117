// Long kernels of the kinds that language models run, for tests and benchmarks of the executor.
// long.ptx comes from: nvcc -ptx -arch=sm_80 long.cu
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

// Attention scores, exp(q.k / 8) for rows of 64 numbers, under a causal mask.
extern "C" __global__ void scores(int n, const float *q, const float *k, float *s) {
  __shared__ float tq[16][65], tk[16][65];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, col = blockIdx.x * 16 + tx;
  for (int d = tx; d < 64; d += 16) {
    tq[ty][d] = q[row * 64 + d];
    tk[ty][d] = k[(blockIdx.x * 16 + ty) * 64 + d];
  }
  __syncthreads();
  float sum = 0;
#pragma unroll 16
  for (int d = 0; d < 64; d++) sum += tq[ty][d] * tk[tx][d];
  s[row * n + col] = col <= row ? __expf(sum * 0.125f) : 0.0f;
}

// C = A*B for n x n matrices, with 4 x 4 results in each thread's registers.
extern "C" __global__ void sgemm_registers(int n, const float *a, const float *b, float *c) {
  __shared__ __align__(16) float ta[16][64], tb[16][64];
  int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4;
  float acc[4][4] = {};
#pragma unroll 1
  for (int base = 0; base < n; base += 16) {
    float4 v = *(const float4 *)&a[(blockIdx.y * 64 + t / 4) * n + base + t % 4 * 4];
    ta[t % 4 * 4][t / 4] = v.x, ta[t % 4 * 4 + 1][t / 4] = v.y, ta[t % 4 * 4 + 2][t / 4] = v.z, ta[t % 4 * 4 + 3][t / 4] = v.w;
    *(float4 *)&tb[t / 16][x] = *(const float4 *)&b[(base + t / 16) * n + blockIdx.x * 64 + x];
    __syncthreads();
#pragma unroll 4
    for (int p = 0; p < 16; p++)
#pragma unroll
      for (int i = 0; i < 16; i++) acc[i / 4][i % 4] += ta[p][y + i / 4] * tb[p][x + i % 4];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 4; i++)
    *(float4 *)&c[(blockIdx.y * 64 + y + i) * n + blockIdx.x * 64 + x] = make_float4(acc[i][0], acc[i][1], acc[i][2], acc[i][3]);
}

// The softmax of rows of n halves, with a warp for each row.
extern "C" __global__ void softmax(int n, const half *in, half *out) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * n, lane = threadIdx.x % 32;
  float top = -INFINITY, total = 0;
#pragma unroll 1
  for (int i = lane; i < n; i += 32) top = fmaxf(top, __half2float(in[first + i]));
  for (int d = 16; d > 0; d /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
#pragma unroll 1
  for (int i = lane; i < n; i += 32) total += expf(__half2float(in[first + i]) - top);
  for (int d = 16; d > 0; d /= 2) total += __shfl_xor_sync(~0u, total, d);
#pragma unroll 1
  for (int i = lane; i < n; i += 32) out[first + i] = __float2half(expf(__half2float(in[first + i]) - top) / total);
}

// y += W*x for 4-bit weights, with a warp for each row of n, in pairs of halves.
extern "C" __global__ void gemv_int4(int n, const unsigned *w, const uint4 *x, float *y) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  half2 sum = __float2half2_rn(0), zero = __float2half2_rn(1032);
#pragma unroll 1
  for (int i = lane; i < n / 8; i += 32) {
    unsigned packed = w[row * (n / 8) + i];
    uint4 v = x[i];
#pragma unroll
    for (int j = 0; j < 4; j++) {
      unsigned pair = (packed >> 4 * j & 0x000f000f) | 0x64006400;
      sum = __hfma2(__hsub2(*(half2 *)&pair, zero), ((half2 *)&v)[j], sum);
    }
  }
  float total = __low2float(sum) + __high2float(sum);
  for (int d = 16; d > 0; d /= 2) total += __shfl_down_sync(~0u, total, d);
  if (lane == 0) atomicAdd(&y[row % 64], total);
}

// C = A*B for n x n matrices of halves, with a warp for each 16 x 16 tile.
extern "C" __global__ void gemm_wmma(int n, const half *a, const half *b, float *c) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> fb;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> fc;
  int row = blockIdx.y * 16, col = (blockIdx.x * 4 + threadIdx.x / 32) * 16;
  wmma::fill_fragment(fc, 0.0f);
#pragma unroll 1
  for (int k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(fa, a + row * n + k, n);
    wmma::load_matrix_sync(fb, b + k * n + col, n);
    wmma::mma_sync(fc, fa, fb, fc);
  }
  wmma::store_matrix_sync(c + row * n + col, fc, n, wmma::mem_row_major);
}
