// Cache bandwidth against footprint: every block reads the same buffer, lap after lap.
// A step is one load and an add for doubles; for floats, a load from each half and an FMA.
__device__ inline double step(const double *p, const double *, double sum) { return sum + *p; }
__device__ inline float step(const float *p, const float *q, float sum) { return sum + *p * *q; }

template <typename T, int threads, int unroll>
__device__ void steps(const T *&p, const T *&q, T &sum) {
#pragma unroll
  for (int u = 0; u < unroll; u++) sum = step(p + u * threads, q + u * threads, sum);
  p += unroll * threads;
  q += unroll * threads;
}

// Makes total steps, starting again at the buffer's first element after every lap steps.
template <typename T, int threads> __device__ void laps(T *out, const T *in, int lap, int total) {
  T sum = 0;
#pragma unroll 1
  for (; total > 0; total -= lap) {
    const T *p = in + threadIdx.x, *q = p + lap * threads;
    int left = min(lap, total);
#pragma unroll 1
    for (; left >= 32; left -= 32) steps<T, threads, 32>(p, q, sum);
    if (left & 16) steps<T, threads, 16>(p, q, sum);
    if (left & 8) steps<T, threads, 8>(p, q, sum);
    if (left & 4) steps<T, threads, 4>(p, q, sum);
    if (left & 2) steps<T, threads, 2>(p, q, sum);
    if (left & 1) steps<T, threads, 1>(p, q, sum);
  }
  if (sum == -1) *out = sum;
}

// A buffer of fewer than 32 steps would show the loops above and not the cache. Here a lap is
// always 32 steps, which overlap.
template <typename T, int threads> __device__ void short_laps(T *out, const T *in, int lap, int total) {
  const int line = 128 / sizeof(T), stride = (lap - 1) * threads / 31 / line * line;
  T sum = 0;
#pragma unroll 1
  for (; total > 0; total -= 32) {
    const T *p = in + threadIdx.x + total / (1 << 30) * line;  // adds 0, and keeps the loads in the loop
#pragma unroll
    for (int u = 0; u < 32; u++) sum = step(p + u * stride, p + lap * threads + u * stride, sum);
  }
  if (sum == -1) *out = sum;
}

#define LAPS(name, bytes, T, threads)                                                   \
  extern "C" __global__ void name##bytes(T *out, const T *in, int lap, int total) { \
    name<T, threads>(out, in, lap, total);                                              \
  }

LAPS(laps, 4, float, 512) LAPS(short_laps, 4, float, 512)
LAPS(laps, 8, double, 256) LAPS(short_laps, 8, double, 256)
