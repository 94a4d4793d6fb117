// Kernels as people write them, to be given their real sizes.

extern "C" __global__ void sgemm(int n, const float *a, const float *b, float *c) {
  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int k = 0; k < n; k += 16) {
    left[y][x] = row < n && k + x < n ? a[row * n + k + x] : 0;
    right[y][x] = column < n && k + y < n ? b[(k + y) * n + column] : 0;
    __syncthreads();
    for (int i = 0; i < 16; i++) sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

// A thread owns 8 x 8 results, which is more than the scoreboard has slots.
extern "C" __global__ void sgemm_blocked(int n, const float *a, const float *b, float *c) {
  __shared__ float left[8][128], right[8][128];
  int t = threadIdx.x, top = t / 16 * 8, first = t % 16 * 8;
  float sums[8][8] = {};
  for (int k = 0; k < n; k += 8) {
    for (int i = 0; i < 4; i++) {
      left[t % 8][t / 8 + 32 * i] = a[(blockIdx.y * 128 + t / 8 + 32 * i) * n + k + t % 8];
      right[t / 128 + 2 * i][t % 128] = b[(k + t / 128 + 2 * i) * n + blockIdx.x * 128 + t % 128];
    }
    __syncthreads();
#pragma unroll 1
    for (int p = 0; p < 8; p++)
#pragma unroll
      for (int i = 0; i < 64; i++) sums[i / 8][i % 8] += left[p][top + i / 8] * right[p][first + i % 8];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 64; i++) c[(blockIdx.y * 128 + top + i / 8) * n + blockIdx.x * 128 + first + i % 8] = sums[i / 8][i % 8];
}

// Causal attention scores of each head.
extern "C" __global__ void scores(int tokens, int width, const float *q, const float *k, float *out) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= tokens || column >= tokens) return;
  size_t head = (size_t)blockIdx.z * tokens;
  float sum = 0;
  if (column <= row)
    for (int i = 0; i < width; i++) sum += q[(head + row) * width + i] * k[(head + column) * width + i];
  out[(head + row) * tokens + column] = column <= row ? sum * rsqrtf(width) : -1e30f;
}

static __device__ __forceinline__ void relax(int n, int x, int y, int z, const float *in, float *out) {
  int i = (z * n + y) * n + x;
  if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1)
    out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]) / 8 + in[i] / 4;
}

extern "C" __global__ void stencil(int n, const float *in, float *out) {
  relax(n, blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z, in, out);
}

extern "C" __global__ void flat_stencil(int n, const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  relax(n, i % n, i / n % n, i / (n * n), in, out);
}

// The compiler divides by a constant by multiplying.
extern "C" __global__ void fixed_stencil(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  relax(480, i % 480, i / 480 % 480, i / (480 * 480), in, out);
}
