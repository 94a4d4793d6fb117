// DRAM bandwidth against occupancy. A thread handles one element and exits, so block turnover counts.
#define STREAM(name, work)                                                                  \
  extern "C" __global__ void name(double *a, const double *__restrict__ b,                  \
                                  const double *__restrict__ c, const double *__restrict__ d, \
                                  int n) {                                                  \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                                          \
    if (i >= n) return;                                                                     \
    work;                                                                                   \
  }

STREAM(init, a[i] = 0.25)
STREAM(read, if (b[i] == -1.0) a[i] = 0.25)
STREAM(scale, a[i] = b[i] * 1.5)
STREAM(triad, a[i] = b[i] * d[i] + c[i])
STREAM(stencil3, if (i >= 1 && i < n - 1) a[i] = 0.25 * b[i - 1] + 0.5 * b[i] + 0.3 * b[i + 1])
STREAM(stencil5, if (i >= 2 && i < n - 2)
                     a[i] = 0.1 * b[i - 2] + 0.2 * b[i - 1] + 0.4 * b[i] + 0.25 * b[i + 1] + 0.15 * b[i + 2])
