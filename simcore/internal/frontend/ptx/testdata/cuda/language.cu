// What compilers make of the language and its library. cuda_test.go has the same in Go.
#include <assert.h>
#include <cuda_fp16.h>
#include <stdio.h>

#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

template <class T> __device__ void functions(T x, T *y) {
  y[0] = sin(40 * x), y[1] = cos(40 * x), y[2] = exp(x), y[3] = log(x), y[4] = sqrt(x), y[5] = 1 / x;
}

KERNEL math32(const float *in, float *out) {
  float x = in[INDEX], *y = out + 12 * INDEX;
  functions(x, y);
  y[6] = powf(x, 2.5f), y[7] = atan2f(x, 0.5f), y[8] = erff(x), y[9] = tanhf(x), y[10] = cbrtf(x), y[11] = rsqrtf(x);
}

KERNEL math64(const double *in, double *out) {
  double x = in[INDEX], *y = out + 12 * INDEX;
  functions(x, y);
  y[6] = pow(x, 2.5), y[7] = atan2(x, 0.5), y[8] = erf(x), y[9] = tanh(x), y[10] = cbrt(x), y[11] = rsqrt(x);
}

KERNEL integers(const unsigned long long *in, unsigned long long *out) {
  unsigned long long x = in[INDEX];
  unsigned __int128 wide = (unsigned __int128)x * x + x;
  out[INDEX] = x / (INDEX + 3) + (long long)x % 1000 + (unsigned long long)(wide >> 70) + __popcll(x) + __clz((int)x) + (signed char)x;
}

#ifdef __NVCC__ // clang 14 cannot divide 128-bit integers on the device
KERNEL wide_division(const unsigned long long *in, unsigned long long *out) {
  unsigned __int128 x = in[INDEX], divisor = (x << 64 | ~in[INDEX]) >> INDEX;
  out[INDEX] = x * x / divisor;
}
#endif

KERNEL halves(const float *in, float *out) {
  __half2 pair = __floats2half2_rn(in[INDEX], 2);
  pair = __hfma2(pair, pair, pair);
  out[INDEX] = __low2float(pair) + __high2float(pair);
}

__device__ __noinline__ int ackermann(int m, int n) {
  return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

KERNEL recursion(int *out) { out[INDEX] = ackermann(INDEX % 3, INDEX % 5); }

struct Shape {
  __device__ virtual int area(int side) const = 0;
};
struct Square : Shape {
  __device__ int area(int side) const override { return side * side; }
};
struct Triangle : Shape {
  __device__ int area(int side) const override { return side * side / 2; }
};
__device__ __noinline__ int measure(const Shape &shape, int side) { return shape.area(side); }

KERNEL virtuals(int *out) {
  Square square;
  Triangle triangle;
  out[INDEX] = measure(INDEX % 3 ? static_cast<Shape &>(square) : triangle, INDEX);
}

// The median of nine, by sorting a local array.
KERNEL locals(const int *in, int *out) {
  int sorted[9];
  for (int n = 0; n < 9; n++) {
    int x = in[9 * INDEX + n], at = n;
    for (; at > 0 && sorted[at - 1] > x; at--) sorted[at] = sorted[at - 1];
    sorted[at] = x;
  }
  out[INDEX] = sorted[4];
}

__constant__ int weights[4];
__constant__ short primes[5] = {2, 3, 5, 7, 11};
__device__ int offset = 200;
__device__ int *chosen = &offset;
struct Settings {
  char scale;
  double bias;
  short steps[4];
};

KERNEL constants(Settings settings, int *out) {
  out[INDEX] = weights[INDEX % 4] * primes[INDEX % 5] * settings.scale + *chosen + settings.steps[INDEX % 4] + int(settings.bias);
}

// Each warp packs its odd values to the front, and ends with their sum.
KERNEL votes(const int *in, int *out) {
  int x = in[INDEX], lane = threadIdx.x % 32, sum = x & 1 ? x : 0;
  unsigned odd = __ballot_sync(~0u, x & 1);
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  if (x & 1) out[INDEX - lane + __popc(odd & ((1u << lane) - 1))] = x;
  __syncwarp();
  if (__any_sync(~0u, x & 1) && !__all_sync(~0u, x & 1) && lane == 31) out[INDEX] = sum;
}

KERNEL lock(int *state) {
  while (atomicCAS(state, 0, 1) != 0) {}
  ((volatile int *)state)[1] += INDEX;
  __threadfence();
  atomicExch(state, 0);
}

// A prefix sum in one pass: each block takes a ticket and looks back at the one before.
KERNEL lookback(const int *in, int *out, int *tickets, volatile int *totals) {
  __shared__ int tile, before, sums[64];
  if (threadIdx.x == 0) tile = atomicAdd(tickets, 1);
  __syncthreads();
  sums[threadIdx.x] = in[tile * 64 + threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int i = 1; i < 64; i++) sums[i] += sums[i - 1];
    int seen = 1; // totals are stored plus one, so that zero means not yet
    while (tile > 0 && (seen = totals[tile - 1]) == 0) {}
    before = seen - 1;
    totals[tile] = seen + sums[63];
  }
  __syncthreads();
  out[tile * 64 + threadIdx.x] = before + sums[threadIdx.x];
}

KERNEL histogram(const int *in, int *bins) { atomicAdd(&bins[in[INDEX] % 4], 1); }

KERNEL talk() {
  printf("%s %2d %.2f\n", "thread", threadIdx.x, threadIdx.x / 4.0f);
  assert(threadIdx.x < 1);
}
