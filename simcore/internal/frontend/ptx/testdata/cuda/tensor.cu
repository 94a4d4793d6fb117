// Products of a row-major A and a column-major B, each by one warp.
#define KERNEL extern "C" __global__ void

__device__ unsigned shared(const void *pointer) { return __cvta_generic_to_shared(pointer); }

// 16x16 by 16x8 in f16, staged by asynchronous copies. B is given row-major, and transposed on loading.
KERNEL staged(const short *a, const short *b, float *d) {
  __shared__ __align__(16) short tileA[16 * 16], tileB[16 * 8];
  int lane = threadIdx.x;
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared(tileA + 8 * lane)), "l"(a + 8 * lane));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(shared(tileB + 4 * lane)), "l"(b + 4 * lane));
  asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
  __syncthreads();
  unsigned x[4], y[2];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3]) : "r"(shared(tileA + lane % 16 * 16 + lane / 16 * 8)));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
               : "=r"(y[0]), "=r"(y[1]) : "r"(shared(tileB + lane % 16 * 8)));
  float *top = d + 2 * lane, *bottom = top + 64;
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(top[0]), "+f"(top[1]), "+f"(bottom[0]), "+f"(bottom[1])
      : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
}

// 16x8 by 8x8 in tf32 and 16x32 by 32x8 in s8 place their words alike.
#define WORDWISE(name, instruction, Sum, constraint)                                                 \
  KERNEL name(const unsigned *a, const unsigned *b, Sum *d) {                                        \
    int at = threadIdx.x / 4 * 8 + threadIdx.x % 4;                                                  \
    Sum *top = d + 2 * threadIdx.x, *bottom = top + 64;                                              \
    asm(instruction " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                         \
        : constraint(top[0]), constraint(top[1]), constraint(bottom[0]), constraint(bottom[1])       \
        : "r"(a[at]), "r"(a[at + 64]), "r"(a[at + 4]), "r"(a[at + 68]), "r"(b[at]), "r"(b[at + 4])); \
  }
WORDWISE(tf32, "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32", float, "+f")
WORDWISE(s8, "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32", int, "+r")

KERNEL f64(const double *a, const double *b, double *d) {
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+d"(d[2 * threadIdx.x]), "+d"(d[2 * threadIdx.x + 1]) : "d"(a[threadIdx.x]), "d"(b[threadIdx.x]));
}

// Volta's 8x4 by 4x8. All four sets of eight lanes compute the same product.
KERNEL quads(const unsigned *a, const unsigned *b, float *d) {
  int lane = threadIdx.x, line = lane % 4 + lane / 16 * 4;
  float *c = d + (lane % 2 + lane / 16 * 4) * 8 + (lane & 2);
  asm("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%10,%11}, {%0,%1,%2,%3,%4,%5,%6,%7};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[16]), "+f"(c[17]), "+f"(c[4]), "+f"(c[5]), "+f"(c[20]), "+f"(c[21])
      : "r"(a[2 * line]), "r"(a[2 * line + 1]), "r"(b[2 * line]), "r"(b[2 * line + 1]));
}

// The rest needs the toolkit's headers.
#ifdef __NVCC__
#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda::wmma;

template <int M, int N, int K, class Input, class Sum, class LayoutB, class Stored = Input>
__device__ void product(const Stored *a, const Stored *b, Sum *d, int strideB) {
  fragment<matrix_a, M, N, K, Input, row_major> x;
  fragment<matrix_b, M, N, K, Input, LayoutB> y;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(x, a, K);
  load_matrix_sync(y, b, strideB);
  load_matrix_sync(sum, d, N, mem_row_major);
  mma_sync(sum, x, y, sum);
  store_matrix_sync(d, sum, N, mem_row_major);
}

KERNEL wmma_f16(const half *a, const half *b, float *d) {
  __shared__ __align__(32) half tile[256];
  __pipeline_memcpy_async(tile + 8 * threadIdx.x, a + 8 * threadIdx.x, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  product<16, 16, 16, half, float, col_major>(tile, b, d, 16);
}
KERNEL wmma_half(const half *a, const half *b, half *d) { product<8, 32, 16, half, half, row_major>(a, b, d, 32); }
KERNEL wmma_bf16(const __nv_bfloat16 *a, const __nv_bfloat16 *b, float *d) { product<32, 8, 16, __nv_bfloat16, float, row_major>(a, b, d, 8); }
KERNEL wmma_tf32(const float *a, const float *b, float *d) { product<16, 16, 8, precision::tf32, float, col_major>(a, b, d, 8); }
KERNEL wmma_s8(const signed char *a, const signed char *b, int *d) { product<32, 8, 16, signed char, int, col_major>(a, b, d, 16); }
KERNEL wmma_s4(const void *a, const void *b, int *d) { product<8, 8, 32, experimental::precision::s4, int, col_major>(a, b, d, 32); }
KERNEL wmma_f64(const double *a, const double *b, double *d) { product<8, 8, 4, double, double, row_major>(a, b, d, 8); }
#endif
