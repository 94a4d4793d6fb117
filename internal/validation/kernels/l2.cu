// L2 and DRAM bandwidth at full occupancy: block b reads piece b mod pieces, of 512 KiB, once.
constexpr int threads = 1024, steps = 32;

extern "C" __global__ void __launch_bounds__(threads, 2) pieces(double *out, const double *in, int pieces) {
  const double *p = in + (size_t)(blockIdx.x % pieces) * 2 * steps * threads + threadIdx.x;
  double sum = 0;
#pragma unroll
  for (int s = 0; s < steps; s++) sum += p[2 * s * threads] * p[(2 * s + 1) * threads];
  if (sum == -1) *out = sum;
}
