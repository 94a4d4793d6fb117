// Chains of tensor operations, each accumulating into the result of the one before.
#include <mma.h>
using namespace nvcuda;

constexpr int unroll = 16;

template <typename T> __device__ void wmma_chain(T *out, const half *in, int trips) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, T> c;
  wmma::load_matrix_sync(a, in, 16);
  wmma::load_matrix_sync(b, in, 16);
  wmma::load_matrix_sync(c, out, 16, wmma::mem_row_major);
#pragma unroll 1
  for (int n = 0; n < trips; n++) {
#pragma unroll
    for (int u = 0; u < unroll; u++) wmma::mma_sync(c, a, b, c);
  }
  wmma::store_matrix_sync(out, c, 16, wmma::mem_row_major);
}

extern "C" __global__ void wmma_f32(float *out, const half *in, int trips) { wmma_chain(out, in, trips); }
extern "C" __global__ void wmma_f16(half *out, const half *in, int trips) { wmma_chain(out, in, trips); }

extern "C" __global__ void mma_f16(unsigned *out, const unsigned *in, int trips) {
  unsigned a = in[threadIdx.x], b = in[threadIdx.x + 32], c0 = 0, c1 = 0;
#pragma unroll 1
  for (int n = 0; n < trips; n++) {
#pragma unroll
    for (int u = 0; u < unroll; u++)
      asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%2,%2,%2}, {%3,%3}, {%0,%1};"
                   : "+r"(c0), "+r"(c1)
                   : "r"(a), "r"(b));
  }
  out[threadIdx.x] = c0 ^ c1;
}
