// Chains of one operation. One warp shows the unit's latency, a full SM its rate.
template <int ilp, int ops, typename T, typename F> __device__ void chains(T *out, int trips, F next) {
  T x[ilp], k = out[1];
#pragma unroll
  for (int c = 0; c < ilp; c++) x[c] = threadIdx.x + c;
#pragma unroll 1
  for (int n = 0; n < trips; n++) {
#pragma unroll
    for (int s = 0; s < ops; s++) x[s % ilp] = next(x[s % ilp], k);
  }
#pragma unroll
  for (int c = 1; c < ilp; c++) x[0] += x[c];
  if (x[0] == -1) *out = x[0];
}

#define CHAIN(name, T, ilp, ops, next)                       \
  extern "C" __global__ void name(T *out, int trips) {       \
    chains<ilp, ops>(out, trips, [](T x, T k) { return next; }); \
  }

CHAIN(fp32_chain, float, 1, 256, x * k + k)
CHAIN(fp32_chains, float, 4, 256, x * k + k)
CHAIN(fp64_chain, double, 1, 128, x * k + k)
CHAIN(int_chain, int, 1, 128, x * x + k)
CHAIN(sine_chain, float, 1, 32, __sinf(x))
