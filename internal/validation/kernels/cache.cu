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

extern "C" __global__ void laps4(float *out, const float *in, int lap, int total) {
  laps<float, 512>(out, in, lap, total);
}

extern "C" __global__ void laps8(double *out, const double *in, int lap, int total) {
  laps<double, 256>(out, in, lap, total);
}
