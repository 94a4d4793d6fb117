// L1 throughput against stride: eight independent loads and four FMAs a trip, all hits.
template <typename T> __device__ void strided(T *out, const T *in, int stride, int trips, int zero) {
  const T *p = in + threadIdx.x % 64 * stride;
  T sum = 0;
#pragma unroll 1
  for (int n = 0; n < trips; n++) {
    p += zero;  // keeps the loads inside the loop
#pragma unroll
    for (int o = 0; o < 32; o += 8) sum += p[o] * p[o + 4];
  }
  if (sum == -1) *out = sum;
}

extern "C" __global__ void strided4(float *out, const float *in, int stride, int trips, int zero) {
  strided(out, in, stride, trips, zero);
}

extern "C" __global__ void strided8(double *out, const double *in, int stride, int trips, int zero) {
  strided(out, in, stride, trips, zero);
}
