// fp64 FMA against warps and independent chains: a trip sets up, runs and compares ilp chains.
template <int ilp> __device__ void chains(double *out, double seed, int trips) {
#pragma unroll 1
  for (int n = 0; n < trips; n++) {
    double x[ilp];
#pragma unroll
    for (int c = 0; c < ilp; c++) x[c] = seed + n + c;
#pragma unroll
    for (int s = 0; s < 128 / ilp; s++) {
#pragma unroll
      for (int c = 0; c < ilp; c++) x[c] = x[c] * 0.75 + 0.5;
    }
#pragma unroll
    for (int c = 0; c < ilp; c++)
      if (x[c] == -1) *out = x[c];
  }
}

#define DFMA(ilp) \
  extern "C" __global__ void dfma##ilp(double *out, int trips) { chains<ilp>(out, threadIdx.x, trips); }

DFMA(1) DFMA(2) DFMA(3) DFMA(4) DFMA(5) DFMA(6) DFMA(7) DFMA(8)
