// Kernels that had no part in calibrating the model. Keep it so: they show its error on a user's own.
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL conv1d(int n, const float *x, const float *w, float *y) {
  int i = THREAD;
  if (i >= n) return;
  float s = 0;
#pragma unroll
  for (int k = 0; k < 9; k++) s += x[i + k] * w[k];
  y[i] = s;
}

KERNEL scan(const int *x, int *y) {
  __shared__ int s[2][256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t, p = 0;
  s[0][t] = x[i];
  __syncthreads();
  for (int d = 1; d < 256; d *= 2) {
    int v = s[p][t];
    if (t >= d) v += s[p][t - d];
    p ^= 1;
    s[p][t] = v;
    __syncthreads();
  }
  y[i] = s[p][t];
}

KERNEL gather(const int *k, const float *x, float *y) {
  int i = THREAD;
  y[i] = x[k[i]] * 2;
}

KERNEL hashk(unsigned *y, int r) {
  unsigned i = THREAD, h = i;
  for (int k = 0; k < r; k++) {
    h ^= h >> 16;
    h *= 0x85ebca6b;
    h ^= h >> 13;
    h = h * 0xc2b2ae35 + k;
  }
  y[i] = h;
}

KERNEL kmeans(int n, const float *p, const float *c, int *y) {
  int i = THREAD;
  float b = 1e30f;
  int a = 0;
  for (int k = 0; k < 6; k++) {
    float d = 0;
    for (int f = 0; f < 8; f++) {
      float e = p[f * n + i] - c[k * 8 + f];
      d += e * e;
    }
    if (d < b) b = d, a = k;
  }
  y[i] = a;
}

KERNEL bitonic(int *x) {
  __shared__ int s[128];
  int t = threadIdx.x;
  s[t] = x[blockIdx.x * 128 + t];
  __syncthreads();
  for (int k = 2; k <= 128; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      int o = t ^ j;
      if (o > t) {
        int a = s[t], b = s[o];
        if ((a > b) == ((t & k) == 0)) s[t] = b, s[o] = a;
      }
      __syncthreads();
    }
  x[blockIdx.x * 128 + t] = s[t];
}

KERNEL softmax(const float *x, float *y) {
  int r = THREAD / 32, l = threadIdx.x % 32;
  float v[4], s = 0;
  for (int k = 0; k < 4; k++) {
    v[k] = __expf(x[r * 128 + k * 32 + l]);
    s += v[k];
  }
  for (int d = 16; d; d /= 2) s += __shfl_xor_sync(~0u, s, d);
  for (int k = 0; k < 4; k++) y[r * 128 + k * 32 + l] = v[k] / s;
}

KERNEL rowsum(int m, const float *a, float *y) {
  int i = THREAD;
  float s = 0;
  for (int k = 0; k < m; k++) s += a[i * m + k];
  y[i] = s;
}

KERNEL collatz(const int *x, int *y) {
  int i = THREAD;
  unsigned v = x[i] + 1;
  int n = 0;
  while (v != 1 && n < 40) {
    if (v & 1) v = 3 * v + 1;
    else v /= 2;
    n++;
  }
  y[i] = n;
}

KERNEL aos(const float4 *a, float4 *b) {
  int i = THREAD;
  float4 v = a[i];
  float r = rsqrtf(v.x * v.x + v.y * v.y + v.z * v.z + 1);
  b[i] = make_float4(v.x * r, v.y * r, v.z * r, v.w);
}
