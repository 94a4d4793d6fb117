// Kernels whose blocks and trips are alike, nearly alike, or not alike at all. Each takes a size,
// a table of numbers from 0 to 63, and buffers to read and write.
#define KERNEL(name) extern "C" __global__ void name(int n, const int *table, const float *in, float *out)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(tail) {
  if (int i = THREAD; i < n) out[i] = 2 * in[i];
}

// Block n alone works longer, and elsewhere.
KERNEL(odd_block) {
  int block = blockIdx.x + gridDim.x * blockIdx.y, trips = block == n ? 40 : 3;
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < trips; i++) sum += in[(block == n ? 7 * i : 32 * block) + threadIdx.x];
  out[block * blockDim.x + threadIdx.x] = sum;
}

// Trip n alone stores, in one warp.
KERNEL(odd_trip) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < 100; i++) {
    sum += in[32 * i + THREAD];
    if (i == n && threadIdx.x >= 40) out[THREAD + 1000] = sum;
    __syncthreads();
  }
  out[THREAD] = sum;
}

KERNEL(trips_by_block) {
  float sum = 0;
  for (int i = 0; i < 8 * (blockIdx.x % n); i++) sum += in[32 * i + threadIdx.x];
  out[THREAD] = sum;
}

KERNEL(trips_by_lane) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n + threadIdx.x % 5 * 9 + blockIdx.x; i++) sum += in[i + THREAD];
  out[THREAD] = sum;
}

KERNEL(trips_from_data) {
  float sum = 0;
  for (int i = 0; i < table[blockIdx.x]; i++) sum += in[(32 * i + blockIdx.y * 64) + threadIdx.x];
  out[blockIdx.y * 4096 + THREAD] = sum;
}

KERNEL(gather) { out[THREAD] = in[33 * table[THREAD] + blockIdx.x]; }

KERNEL(branch_on_data) {
  if (in[THREAD] > 0.97f) out[THREAD] = in[THREAD + 1];
}

// Later blocks take their addresses from what earlier ones wrote.
KERNEL(chain) {
  int *links = (int *)out;
  links[THREAD + blockDim.x] = table[links[THREAD] + threadIdx.x];
}

KERNEL(through_shared) {
  __shared__ int order[256];
  order[threadIdx.x] = threadIdx.x * blockIdx.x % 61;
  __syncthreads();
  out[THREAD] = in[order[blockDim.x - 1 - threadIdx.x]];
}

KERNEL(grid_stride) {
  for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) out[i] = in[i] + in[i + 1];
}

KERNEL(backward) {
  for (long long i = n - 1 - (long long)THREAD; i >= 0; i -= 96 * gridDim.x) atomicAdd(&out[i / 4], in[i]);
}

KERNEL(stencil) {
  int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      if (x + dx >= 0 && y + dy >= 0 && x + dx < n && y + dy < n) sum += in[(z * n + y + dy) * n + x + dx];
  out[(z * n + y) * n + x] = sum + in[(max(z - 1, 0) * n + y) * n + min(x + 2, n - 1)];
}

// Coordinates come from one index, by a divisor that the compiler does not know and by one that it does.
KERNEL(flat_stencil) {
  int i = THREAD, x = i % n, y = i / n % 24, z = i / n / 24;
  if (x > 0 && x < n - 1 && y > 0 && y < 23) out[i] = in[i - 1] + in[i + n] + in[z * 64 + y];
}

KERNEL(causal) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, column = THREAD;
  if (column > row) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += in[row * n + k] * in[column * n + k];
  out[row * 256 + column] = sum;
}

// A few blocks take tiles in turn, in an order that keeps neighbours together.
KERNEL(persistent) {
  __shared__ float stages[3][64];
  for (int tile = blockIdx.x; tile < n; tile += gridDim.x) {
    int row = tile / 32 * 4 + tile % 4, column = tile % 32 / 4;
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < 500; k++) {
      stages[k % 3][threadIdx.x] = in[row * 512 + k * 32 + threadIdx.x] + in[column * 64 + (k & 15) * 1024 + threadIdx.x];
      __syncthreads();
      sum += stages[k % 3][threadIdx.x ^ k % 2];
    }
    out[tile * 64 + threadIdx.x] = sum;
  }
}

KERNEL(nested) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; i++) {
#pragma unroll 1
    for (int j = 0; j < 3; j++) sum += in[i * 96 + j * 32 + THREAD];
    if (threadIdx.x % 2) sum *= in[i * 32];
    __syncthreads();
  }
  out[THREAD] = sum;
}

KERNEL(hashed) {
  unsigned h = (blockIdx.x * 2654435761u ^ blockIdx.x >> 1) + n;
#pragma unroll 1
  for (int i = 0; i < 12; i++) out[(h = h * 1664525u + 1013904223u) >> 20 << 5 | threadIdx.x % 32] = 1;
}

// The index wraps around at 8 and at 32 bits in the middle of the grid and of the loop.
KERNEL(wrapping) {
  float sum = in[(unsigned char)(blockIdx.x * 32) * 32 + threadIdx.x];
#pragma unroll 1
  for (unsigned i = 0xfffff000u + blockIdx.x * 512, left = n; left > 0; i += 128, left--)
    if (i < 0x80000000u) sum += in[i + threadIdx.x];
  out[THREAD] = sum;
}

KERNEL(quadratic) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0, at = 0; i < n; i++, at += 32 * i) sum += in[at + 32 * i * blockIdx.x + threadIdx.x * blockIdx.y];
  out[(blockIdx.x * blockIdx.y + blockIdx.y * 64) * 64 + threadIdx.x] = sum;
}

// One warp hands values to the others through named barriers.
KERNEL(producer) {
  __shared__ float box[32];
  int warp = __shfl_sync(0xffffffffu, threadIdx.x / 32, 0);
#pragma unroll 1
  for (int i = 0; i < n; i++)
    if (warp == 0) {
      box[threadIdx.x] = in[i * 32 + THREAD];
      asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[i * 4096 + THREAD] = box[threadIdx.x - 32];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
}

KERNEL(local_array) {
  float bins[24] = {};
  for (int i = 0; i < n; i++) bins[(i + threadIdx.x) % 24] += in[i * 32 + THREAD];
  out[THREAD] = bins[blockIdx.x % 3];
}
