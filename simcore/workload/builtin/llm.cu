// The kernels of a decoder-only language model's layer. Activations are f16, a row for each token,
// and sums are f32. Heads have 128 numbers, and four query heads share one of keys and values.
namespace llm {

typedef unsigned short f16;
constexpr int HEAD = 128, GROUP = 4;
constexpr float LOWEST = -1e30f;

#define LLM_HELPER static __device__ __forceinline__
#define LLM_UNROLL _Pragma("unroll")

LLM_HELPER float2 widen(unsigned pair) {
  float2 f;
  asm("{.reg .b16 lo, hi; mov.b32 {lo, hi}, %2; cvt.f32.f16 %0, lo; cvt.f32.f16 %1, hi;}" : "=f"(f.x), "=f"(f.y) : "r"(pair));
  return f;
}
LLM_HELPER unsigned narrow(float low, float high) {
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}
// Eight numbers are the 16 bytes that a lane can move at once.
struct Eight {
  float at[8];
};
LLM_HELPER Eight widen(uint4 halves) {
  float2 a = widen(halves.x), b = widen(halves.y), c = widen(halves.z), d = widen(halves.w);
  return {{a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y}};
}
LLM_HELPER uint4 narrow(const Eight &e) {
  return make_uint4(narrow(e.at[0], e.at[1]), narrow(e.at[2], e.at[3]), narrow(e.at[4], e.at[5]), narrow(e.at[6], e.at[7]));
}

// Sums and maxima over each run of so many lanes, and over a block.
template <int LANES> LLM_HELPER float lane_sum(float x) {
  LLM_UNROLL for (int d = LANES / 2; d > 0; d /= 2) x += __shfl_xor_sync(0xffffffffu, x, d);
  return x;
}
template <int LANES> LLM_HELPER float lane_max(float x) {
  LLM_UNROLL for (int d = LANES / 2; d > 0; d /= 2) x = fmaxf(x, __shfl_xor_sync(0xffffffffu, x, d));
  return x;
}
LLM_HELPER float each_warps(float x, float otherwise, float *room) {
  if (threadIdx.x % 32 == 0) room[threadIdx.x / 32] = x;
  __syncthreads();
  return threadIdx.x % 32 < blockDim.x / 32 ? room[threadIdx.x % 32] : otherwise;
}
LLM_HELPER float block_sum(float x, float *room) { return lane_sum<32>(each_warps(lane_sum<32>(x), 0.0f, room)); }
LLM_HELPER float block_max(float x, float *room) { return lane_max<32>(each_warps(lane_max<32>(x), LOWEST, room)); }

// The tensor units, and the copies that feed them.
LLM_HELPER void copy_async(unsigned to, const f16 *from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(__cvta_generic_to_global(from)) : "memory");
}
LLM_HELPER void commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int LEFT> LLM_HELPER void await() {
  asm volatile("cp.async.wait_group %0;" ::"n"(LEFT) : "memory");
  __syncthreads();
}
LLM_HELPER void load_fragment(unsigned *f, unsigned row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(f[0]), "=r"(f[1]), "=r"(f[2]), "=r"(f[3]) : "r"(row) : "memory");
}
LLM_HELPER void load_transposed(unsigned *f, unsigned row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(f[0]), "=r"(f[1]), "=r"(f[2]), "=r"(f[3]) : "r"(row) : "memory");
}
LLM_HELPER void multiply(float *c, const unsigned *a, unsigned b0, unsigned b1) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}
// A tile in shared memory has rows of CHUNKS times 16 bytes. The chunks of each row are permuted,
// so that those of one column lie in different banks.
template <int CHUNKS> LLM_HELPER unsigned tile_offset(unsigned row, unsigned chunk) {
  return (row * CHUNKS + (chunk ^ (CHUNKS == 4 ? row / 2 % 4 : row % 8))) * 16;
}
template <int ROWS, int CHUNKS, int THREADS> LLM_HELPER void copy_tile(unsigned to, const f16 *from, int pitch) {
  unsigned row = threadIdx.x / CHUNKS, chunk = threadIdx.x % CHUNKS;
  LLM_UNROLL for (int r = 0; r < ROWS; r += THREADS / CHUNKS)
    copy_async(to + tile_offset<CHUNKS>(row, chunk) + r * CHUNKS * 16, from + (row + r) * pitch + chunk * 8);
}

// out = in * weights' + residual, where in is tokens x k and weights is n x k; residual may be null.
// A block of eight warps owns 128 x 128 outputs. Slices of 32 columns pass through three buffers.
extern "C" __global__ void __launch_bounds__(256, 2)
    llm_gemm(int n, int k, const f16 *in, const f16 *weights, const f16 *residual, f16 *out) {
  constexpr int TILE = 128, SLICE = 32, STAGES = 3, BYTES = TILE * SLICE * 2;
  __shared__ __align__(128) char tiles[STAGES][2][BYTES];
  unsigned shared = (unsigned)__cvta_generic_to_shared(tiles);
  unsigned lane = threadIdx.x % 32, top = threadIdx.x / 128 * 64, left = threadIdx.x / 32 % 4 * 32;
  in += (size_t)blockIdx.x * TILE * k;
  weights += (size_t)blockIdx.y * TILE * k;
  auto fetch = [&](int stage, int column) {
    if (column < k) {
      copy_tile<TILE, 4, 256>(shared + stage * 2 * BYTES, in + column, k);
      copy_tile<TILE, 4, 256>(shared + stage * 2 * BYTES + BYTES, weights + column, k);
    }
    commit();
  };
  float sums[4][4][4] = {};
  fetch(0, 0);
  fetch(1, SLICE);
#pragma unroll 1
  for (int column = 0, now = 0, spare = 2; column < k; column += SLICE, spare = now, now = now == 2 ? 0 : now + 1) {
    await<1>();
    fetch(spare, column + 2 * SLICE);
    unsigned tile = shared + now * 2 * BYTES;
    LLM_UNROLL for (int half = 0; half < 2; half++) {
      unsigned a[4][4], b[2][4], place = tile_offset<4>(lane % 16, 2 * half + lane / 16);
      LLM_UNROLL for (int i = 0; i < 2; i++) load_fragment(b[i], tile + BYTES + (left + 16 * i) * 64 + place);
      LLM_UNROLL for (int i = 0; i < 4; i++) load_fragment(a[i], tile + (top + 16 * i) * 64 + place);
      LLM_UNROLL for (int i = 0; i < 16; i++) multiply(sums[i / 4][i % 4], a[i / 4], b[i % 4 / 2][i % 2], b[i % 4 / 2][i % 2 + 2]);
    }
  }
  size_t corner = (size_t)(blockIdx.x * TILE + top + lane / 4) * n + blockIdx.y * TILE + left + lane % 4 * 2;
  if (residual) {
    LLM_UNROLL for (int i = 0; i < 32; i++) {
      float2 added = widen(*(const unsigned *)(residual + corner + i / 4 * 8 * n + i % 4 * 8));
      float *sum = &sums[i / 8][i % 4][i / 4 % 2 * 2];
      sum[0] += added.x, sum[1] += added.y;
    }
  }
  LLM_UNROLL for (int i = 0; i < 32; i++) {
    float *sum = &sums[i / 8][i % 4][i / 4 % 2 * 2];
    *(unsigned *)(out + corner + i / 4 * 8 * n + i % 4 * 8) = narrow(sum[0], sum[1]);
  }
}

// Causal attention over a prompt, with the softmax computed on the way. A row of qkv holds a token's
// queries, keys and values. The grid is (tiles of 64 queries, heads, sequences), the longest tile first.
extern "C" __global__ void __launch_bounds__(128, 2) llm_attention(float scale, const f16 *qkv, f16 *out) {
  constexpr int TILE = 64, ROW = HEAD * 2;
  __shared__ __align__(128) char tiles[2][TILE * ROW];
  unsigned keys = (unsigned)__cvta_generic_to_shared(tiles), values = keys + TILE * ROW;
  unsigned lane = threadIdx.x % 32, own = threadIdx.x / 32 * 16;
  int heads = gridDim.y, pitch = (heads + 2 * heads / GROUP) * HEAD, last = gridDim.x - 1 - blockIdx.x;
  size_t first_token = (size_t)blockIdx.z * gridDim.x * TILE;
  const f16 *key = qkv + first_token * pitch + (heads + blockIdx.y / GROUP) * HEAD, *value = key + heads / GROUP * HEAD;

  unsigned query[8][4];
  copy_tile<TILE, 16, 128>(values, qkv + (first_token + last * TILE) * pitch + blockIdx.y * HEAD, pitch);
  copy_tile<TILE, 16, 128>(keys, key, pitch);
  commit();
  await<0>();
  LLM_UNROLL for (int d = 0; d < 8; d++) load_fragment(query[d], values + own * ROW + tile_offset<16>(lane % 16, 2 * d + lane / 16));

  float mix[16][4] = {}, top[2] = {LOWEST, LOWEST}, total[2] = {}; // a lane has parts of two rows
#pragma unroll 1
  for (int tile = 0; tile <= last; tile++, value += TILE * pitch) {
    await<0>();
    copy_tile<TILE, 16, 128>(values, value, pitch);
    commit();
    float score[8][4] = {};
    LLM_UNROLL for (int i = 0; i < 32; i++) {
      unsigned d = i / 4, j = i % 4, k[4];
      load_fragment(k, keys + 16 * j * ROW + tile_offset<16>(lane % 16, 2 * d + lane / 16));
      multiply(score[2 * j], query[d], k[0], k[2]);
      multiply(score[2 * j + 1], query[d], k[1], k[3]);
    }
    await<0>();
    if (tile < last) {
      copy_tile<TILE, 16, 128>(keys, key += TILE * pitch, pitch);
      commit();
    } else {
      LLM_UNROLL for (int i = 0; i < 32; i++)
        if (i / 4 * 8 + lane % 4 * 2 + i % 2 > own + lane / 4 + i / 2 % 2 * 8) score[i / 4][i % 4] = LOWEST;
    }
    LLM_UNROLL for (int r = 0; r < 2; r++) {
      float raised = top[r];
      LLM_UNROLL for (int i = 0; i < 16; i++) raised = fmaxf(raised, score[i / 2][2 * r + i % 2]);
      raised = lane_max<4>(raised);
      float fade = __expf((top[r] - raised) * scale);
      top[r] = raised, total[r] *= fade;
      LLM_UNROLL for (int i = 0; i < 32; i++) mix[i / 2][2 * r + i % 2] *= fade;
      LLM_UNROLL for (int i = 0; i < 16; i++) {
        float &s = score[i / 2][2 * r + i % 2];
        total[r] += s = __expf((s - raised) * scale);
      }
    }
    LLM_UNROLL for (int j = 0; j < 4; j++) {
      const float *a = score[2 * j], *b = score[2 * j + 1];
      unsigned weights[4] = {narrow(a[0], a[1]), narrow(a[2], a[3]), narrow(b[0], b[1]), narrow(b[2], b[3])}, v[4];
      LLM_UNROLL for (int d = 0; d < 8; d++) {
        load_transposed(v, values + 16 * j * ROW + tile_offset<16>(lane % 16, 2 * d + lane / 16));
        multiply(mix[2 * d], weights, v[0], v[1]);
        multiply(mix[2 * d + 1], weights, v[2], v[3]);
      }
    }
  }
  out += ((first_token + last * TILE + own + lane / 4) * heads + blockIdx.y) * HEAD + lane % 4 * 2;
  LLM_UNROLL for (int r = 0; r < 2; r++) {
    float share = __fdividef(1.0f, lane_sum<4>(total[r]));
    LLM_UNROLL for (int d = 0; d < 16; d++)
      *(unsigned *)(out + 8 * r * heads * HEAD + 8 * d) = narrow(mix[d][2 * r] * share, mix[d][2 * r + 1] * share);
  }
}

// A part of one new token's attention: its weighted sum of values, greatest score and sum of weights.
struct Partial {
  float mix[HEAD], top, total, padding[6];
};

// Attention of new tokens over their caches, which are (sequences, key heads, positions, HEAD). A block
// reads `span` positions once for the four heads that share them, sixteen lanes to a position. The grid is
// (spans, key heads, sequences), and the queries of a sequence start `pitch` numbers after the one before.
extern "C" __global__ void __launch_bounds__(128)
    llm_kv_attention(int span, int pitch, float scale, const f16 *queries, const uint4 *keys, const uint4 *values, Partial *partials) {
  constexpr int TEAMS = 8;
  __shared__ float mixes[TEAMS][GROUP][HEAD], tops[TEAMS][GROUP], totals[TEAMS][GROUP];
  unsigned t = threadIdx.x, part = t % 16, team = t / 16, cache = blockIdx.z * gridDim.y + blockIdx.y;
  Eight query[GROUP], mix[GROUP] = {};
  float top[GROUP], total[GROUP] = {};
  LLM_UNROLL for (int h = 0; h < GROUP; h++) {
    query[h] = widen(((const uint4 *)(queries + blockIdx.z * pitch + (blockIdx.y * GROUP + h) * HEAD))[part]);
    top[h] = LOWEST;
  }
  size_t at = ((size_t)cache * gridDim.x + blockIdx.x) * span * 16 + t;
#pragma unroll 2
  for (int position = 0; position < span; position += TEAMS, at += 128) {
    Eight key = widen(keys[at]), value = widen(values[at]);
    LLM_UNROLL for (int h = 0; h < GROUP; h++) {
      float score = 0.0f;
      LLM_UNROLL for (int i = 0; i < 8; i++) score += query[h].at[i] * key.at[i];
      score = lane_sum<16>(score) * scale;
      float raised = fmaxf(top[h], score), fade = __expf(top[h] - raised), weight = __expf(score - raised);
      top[h] = raised, total[h] = total[h] * fade + weight;
      LLM_UNROLL for (int i = 0; i < 8; i++) mix[h].at[i] = mix[h].at[i] * fade + weight * value.at[i];
    }
  }
  LLM_UNROLL for (int h = 0; h < GROUP; h++) {
    if (part == 0) tops[team][h] = top[h], totals[team][h] = total[h];
    LLM_UNROLL for (int i = 0; i < 8; i++) mixes[team][h][part * 8 + i] = mix[h].at[i];
  }
  __syncthreads();
  LLM_UNROLL for (int h = 0; h < GROUP; h++) {
    float greatest = LOWEST, sum = 0.0f, weights = 0.0f;
    LLM_UNROLL for (int i = 0; i < TEAMS; i++) greatest = fmaxf(greatest, tops[i][h]);
    LLM_UNROLL for (int i = 0; i < TEAMS; i++) {
      float fade = __expf(tops[i][h] - greatest);
      sum += fade * mixes[i][h][t], weights += fade * totals[i][h];
    }
    Partial &p = partials[(cache * GROUP + h) * gridDim.x + blockIdx.x];
    p.mix[t] = sum;
    if (t == 0) p.top = greatest, p.total = weights;
  }
}

// Joins the spans of llm_kv_attention. A block of 64 threads is a head.
extern "C" __global__ void __launch_bounds__(64) llm_kv_join(int spans, const Partial *partials, unsigned *out) {
  float top = LOWEST, total = 0.0f, x = 0.0f, y = 0.0f;
  for (int i = 0; i < spans; i++) {
    const Partial &p = partials[blockIdx.x * spans + i];
    float2 mix = ((const float2 *)p.mix)[threadIdx.x];
    float raised = fmaxf(top, p.top), fade = __expf(top - raised), weight = __expf(p.top - raised);
    top = raised, total = total * fade + p.total * weight;
    x = x * fade + mix.x * weight, y = y * fade + mix.y * weight;
  }
  out[blockIdx.x * HEAD / 2 + threadIdx.x] = narrow(__fdividef(x, total), __fdividef(y, total));
}

// Adds to a pair of f16 sums the products of a pair of inputs and the 4-bit weights at bits 0 and 16.
// Within the f16 number 1024, whose last bit is 1, a weight w reads as 1024 + w.
LLM_HELPER unsigned add_products(unsigned sums, unsigned weights, unsigned inputs) {
  asm("{.reg .b32 w; lop3.b32 w, %1, 0x000f000f, 0x64006400, 0xea; sub.f16x2 w, w, %3; fma.rn.f16x2 %0, w, %2, %0;}"
      : "+r"(sums) : "r"(weights), "r"(inputs), "r"(0x64086408u));
  return sums;
}

// out = in * weights' + residual for a few tokens, with weights of 4 bits, less 8, times a scale for each
// 128 of them. Nibbles i and i + 4 of a word go with inputs 2i and 2i + 1. A warp owns two outputs, and
// the grid is (tokens, n / outputs of a block).
extern "C" __global__ void llm_gemv(int n, int k, const uint4 *in, const uint4 *weights, const f16 *scales, const unsigned *residual, unsigned *out) {
  unsigned lane = threadIdx.x % 32, pair = blockIdx.y * (blockDim.x / 32) + threadIdx.x / 32, chunks = k / 32;
  float sums[2] = {};
  in += blockIdx.x * chunks * 4;
#pragma unroll 2
  for (unsigned chunk = lane; chunk < chunks; chunk += 32) {
    LLM_UNROLL for (int row = 0; row < 2; row++) {
      unsigned at = (2 * pair + row) * chunks + chunk, halves = 0;
      uint4 packed = weights[at];
      unsigned words[4] = {packed.x, packed.y, packed.z, packed.w};
      LLM_UNROLL for (int i = 0; i < 4; i++) {
        uint4 x = in[4 * chunk + i];
        halves = add_products(add_products(halves, words[i], x.x), words[i] >> 4, x.y);
        halves = add_products(add_products(halves, words[i] >> 8, x.z), words[i] >> 12, x.w);
      }
      float2 both = widen(halves);
      sums[row] += (both.x + both.y) * widen((unsigned)scales[at / 4]).x;
    }
  }
  float low = lane_sum<32>(sums[0]), high = lane_sum<32>(sums[1]);
  if (lane == 0) {
    unsigned at = blockIdx.x * n / 2 + pair;
    float2 added = widen(residual ? residual[at] : 0u);
    out[at] = narrow(low + added.x, high + added.y);
  }
}

// Divides each row by its root mean square, and multiplies it by the gains. A block is a row.
extern "C" __global__ void llm_rmsnorm(int width, const uint4 *in, const uint4 *gains, uint4 *out) {
  __shared__ float room[32];
  size_t row = (size_t)blockIdx.x * (width / 8);
  float squares = 0.0f;
  for (int at = threadIdx.x; at < width / 8; at += blockDim.x) {
    Eight x = widen(in[row + at]);
    LLM_UNROLL for (int i = 0; i < 8; i++) squares += x.at[i] * x.at[i];
  }
  float factor = rsqrtf(__fdividef(block_sum(squares, room), width) + 1e-5f);
  for (int at = threadIdx.x; at < width / 8; at += blockDim.x) {
    Eight x = widen(in[row + at]), gain = widen(gains[at]);
    LLM_UNROLL for (int i = 0; i < 8; i++) x.at[i] *= factor * gain.at[i];
    out[row + at] = narrow(x);
  }
}

// Turns each row of f32 scores into probabilities, in two passes. A block is a row.
extern "C" __global__ void llm_softmax(int width, const float4 *in, float4 *out) {
  __shared__ float tops[32], totals[32];
  size_t row = (size_t)blockIdx.x * (width / 4);
  float top = LOWEST, total = 0.0f;
  for (int at = threadIdx.x; at < width / 4; at += blockDim.x) {
    float4 x = in[row + at];
    float raised = fmaxf(fmaxf(top, fmaxf(x.x, x.y)), fmaxf(x.z, x.w));
    total = total * __expf(top - raised) + __expf(x.x - raised) + __expf(x.y - raised) + __expf(x.z - raised) + __expf(x.w - raised);
    top = raised;
  }
  float greatest = block_max(top, tops), share = __fdividef(1.0f, block_sum(total * __expf(top - greatest), totals));
  for (int at = threadIdx.x; at < width / 4; at += blockDim.x) {
    float4 x = in[row + at];
    out[row + at] = make_float4(__expf(x.x - greatest) * share, __expf(x.y - greatest) * share,
                                __expf(x.z - greatest) * share, __expf(x.w - greatest) * share);
  }
}

// Turns each pair of the first `width` numbers of a row by an angle in proportion to the token's
// position. The grid is (positions from `first`, sequences).
extern "C" __global__ void llm_rotate(int width, int pitch, int first, uint4 *rows) {
  rows += ((size_t)blockIdx.y * gridDim.x + blockIdx.x) * (pitch / 8);
  for (unsigned at = threadIdx.x; at < width / 8; at += blockDim.x) {
    Eight x = widen(rows[at]), turned;
    LLM_UNROLL for (int i = 0; i < 8; i += 2) {
      float angle = (first + blockIdx.x) * __expf((at * 8 % HEAD + i) * (-9.2103404f / HEAD)), c = __cosf(angle), s = __sinf(angle);
      turned.at[i] = x.at[i] * c - x.at[i + 1] * s, turned.at[i + 1] = x.at[i] * s + x.at[i + 1] * c;
    }
    rows[at] = narrow(turned);
  }
}

// out = silu(gate) * up, where a row of `in` holds `width` gates and then as many ups. The grid is
// (parts of a row, tokens).
extern "C" __global__ void llm_swiglu(int width, const uint4 *in, uint4 *out) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= width / 8) return;
  size_t row = (size_t)blockIdx.y * (width / 8);
  Eight gate = widen(in[2 * row + at]), up = widen(in[2 * row + width / 8 + at]);
  LLM_UNROLL for (int i = 0; i < 8; i++) up.at[i] *= __fdividef(gate.at[i], 1.0f + __expf(-gate.at[i]));
  out[row + at] = narrow(up);
}

} // namespace llm
