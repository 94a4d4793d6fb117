// One decoding step of a transformer: each head's query attends to its cached f16 keys
// and values, of 64 numbers each. A block is a head, and eight lanes share a key. The
// softmax is computed on the way, so the cache is read once.
constexpr int PARTS = 8, GROUPS = 16;

static __device__ __forceinline__ void widen(float *f, uint4 halves) {
  unsigned pairs[4] = {halves.x, halves.y, halves.z, halves.w};
#pragma unroll
  for (int i = 0; i < 4; i++)
    asm("{.reg .b16 lo, hi; mov.b32 {lo, hi}, %2; cvt.f32.f16 %0, lo; cvt.f32.f16 %1, hi;}"
        : "=f"(f[2 * i]), "=f"(f[2 * i + 1]) : "r"(pairs[i]));
}

extern "C" __global__ void __launch_bounds__(128) attention(int length, float scale, const uint4 *query,
                                                            const uint4 *keys, const uint4 *values, float *out) {
  __shared__ float tops[GROUPS], totals[GROUPS], mixes[GROUPS][64];
  int t = threadIdx.x, part = t % PARTS, group = t / PARTS;
  float q[8], mix[8] = {}, top = -1e30f, total = 0.0f;
  widen(q, query[blockIdx.x * PARTS + part]);
#pragma unroll 2
  for (int key = 0; key < length; key += GROUPS) {
    int at = (blockIdx.x * length + key) * PARTS + t;
    float k[8], v[8], score = 0.0f;
    widen(k, keys[at]);
    widen(v, values[at]);
#pragma unroll
    for (int i = 0; i < 8; i++) score += q[i] * k[i];
#pragma unroll
    for (int d = PARTS / 2; d > 0; d /= 2) score += __shfl_xor_sync(0xffffffffu, score, d);
    float raised = fmaxf(top, score * scale), fade = __expf(top - raised), weight = __expf(score * scale - raised);
    top = raised;
    total = total * fade + weight;
#pragma unroll
    for (int i = 0; i < 8; i++) mix[i] = mix[i] * fade + weight * v[i];
  }
  if (part == 0) tops[group] = top, totals[group] = total;
#pragma unroll
  for (int i = 0; i < 8; i++) mixes[group][part * 8 + i] = mix[i];
  __syncthreads();
  if (t >= 64) return;
  float sum = 0.0f;
  total = 0.0f;
  for (int g = 0; g < GROUPS; g++) top = fmaxf(top, tops[g]);
  for (int g = 0; g < GROUPS; g++) {
    float fade = __expf(tops[g] - top);
    total += fade * totals[g];
    sum += fade * mixes[g][t];
  }
  out[blockIdx.x * 64 + t] = __fdividef(sum, total);
}
