// C = A*B' on the tensor units: A is m x k and B is n x k in f16, C is m x n in f32.
// A block of eight warps owns a 128x128 tile of C. Slices of 32 columns arrive by
// asynchronous copy while the slice before them is multiplied.
constexpr int TILE = 128, SLICE = 32, PITCH = SLICE + 8; // the padding spreads rows over the banks
typedef unsigned short f16;

static __device__ __forceinline__ unsigned shared_address(const void *p) {
  return (unsigned)__cvta_generic_to_shared(p);
}
static __device__ __forceinline__ void stage(f16 (*to)[PITCH], const f16 *from, int k) {
  int row = threadIdx.x / 4, col = threadIdx.x % 4 * 8;
#pragma unroll
  for (int r = 0; r < TILE; r += 64)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(&to[row + r][col])),
                 "l"(__cvta_generic_to_global(from + (row + r) * k + col)) : "memory");
}
static __device__ __forceinline__ void load_fragment(unsigned *f, const f16 *row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(f[0]), "=r"(f[1]), "=r"(f[2]), "=r"(f[3]) : "r"(shared_address(row)) : "memory");
}
static __device__ __forceinline__ void multiply(float *c, const unsigned *a, unsigned b0, unsigned b1) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

extern "C" __global__ void __launch_bounds__(256, 2) gemm_tensor(int n, int k, const f16 *a, const f16 *b, float *c) {
  __shared__ __align__(16) f16 ta[2][TILE][PITCH], tb[2][TILE][PITCH];
  int lane = threadIdx.x % 32, warp_row = threadIdx.x / 128 * 64, warp_col = threadIdx.x / 32 % 4 * 32;
  a += blockIdx.y * TILE * k;
  b += blockIdx.x * TILE * k;
  float acc[4][4][4] = {};
  stage(ta[0], a, k);
  stage(tb[0], b, k);
#pragma unroll 1
  for (int next = SLICE, now = 0; next <= k; next += SLICE, now ^= 1) {
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    if (next < k) {
      stage(ta[now ^ 1], a + next, k);
      stage(tb[now ^ 1], b + next, k);
    }
#pragma unroll
    for (int p = 0; p < SLICE; p += 16) {
      unsigned fa[4][4], fb[2][4];
#pragma unroll
      for (int i = 0; i < 2; i++) load_fragment(fb[i], &tb[now][warp_col + 16 * i + lane % 16][p + lane / 16 * 8]);
#pragma unroll
      for (int i = 0; i < 4; i++) load_fragment(fa[i], &ta[now][warp_row + 16 * i + lane % 16][p + lane / 16 * 8]);
#pragma unroll
      for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 4; j++) multiply(acc[i][j], fa[i], fb[j / 2][j % 2], fb[j / 2][j % 2 + 2]);
    }
  }
  c += (blockIdx.y * TILE + warp_row + lane / 4) * n + blockIdx.x * TILE + warp_col + lane % 4 * 2;
#pragma unroll
  for (int i = 0; i < 8; i++)
#pragma unroll
    for (int j = 0; j < 4; j++)
      *(float2 *)(c + 8 * i * n + 8 * j) = make_float2(acc[i / 2][j][i % 2 * 2], acc[i / 2][j][i % 2 * 2 + 1]);
}
