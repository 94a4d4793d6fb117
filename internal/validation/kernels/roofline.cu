// fp32 throughput against arithmetic intensity: a trip loads 16 bytes and runs two chains of FMAs.
// The chains share their multiplier and addend, as the measured ones do; that decides the register banks.
template <int n> __device__ void chains(float &x, float &y, float a, float b) {
#pragma unroll
  for (int s = 0; s < n; s++) {
    x = x * a - b;
    y = y * a - b;
  }
}

extern "C" __global__ void roofline(float *out, const float *p, const float *q, int trips, int fma_steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, all = gridDim.x * blockDim.x;
  float sum = 0;
#pragma unroll 1
  for (int n = 0; n < trips; n++, i += 2 * all) {
    float a = p[i], b = q[i], c = p[i + all], d = q[i + all];
    float x = a - b, y = c - d;
    int left = fma_steps;
#pragma unroll 1
    for (; left >= 64; left -= 64) chains<64>(x, y, a, b);
#pragma unroll 1
    for (; left >= 8; left -= 8) chains<8>(x, y, a, b);
#pragma unroll 1
    for (; left > 0; left--) chains<1>(x, y, a, b);
    sum += x + y;
  }
  if (sum == -1) *out = sum;
}
