// A language model's two heaviest kernels, written for Hopper. Both are warp-specialised: one thread
// of the first warpgroup, the producer, has the copy engine fill a ring of buffers in shared memory,
// and each further warpgroup, a consumer, multiplies 64 rows. The block's size says how many consumers
// there are. Tensors are f16 with three axes, and all boxes are 64 numbers wide with the 128-byte swizzle.
//
// nvcc -arch=sm_90a -ptx hopper.cu
namespace hopper {

struct alignas(64) TensorMap {
  char opaque[128];
};

constexpr unsigned WARPGROUP = 128, ROWS = 64, WIDTH = 64, ROW_BYTES = 2 * WIDTH, BOX_BYTES = ROWS * ROW_BYTES;
constexpr int LAUNCH_REGISTERS = 168, PRODUCER_REGISTERS = 40, CONSUMER_REGISTERS = 208; // enough for three consumers

#define HOPPER_HELPER __device__ __forceinline__
#define HOPPER_UNROLL _Pragma("unroll")
#define HOPPER_ROLLED _Pragma("unroll 1")

extern __shared__ __align__(1024) char memory[];
HOPPER_HELPER unsigned shared_start() { return (unsigned)__cvta_generic_to_shared(memory); }

// The shuffle tells the compiler that all lanes agree, so that it uses uniform registers.
HOPPER_HELPER unsigned own_warpgroup() { return __shfl_sync(0xffffffffu, threadIdx.x / WARPGROUP, 0); }
HOPPER_HELPER void become_producer() { asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(PRODUCER_REGISTERS)); }
HOPPER_HELPER void become_consumer() { asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(CONSUMER_REGISTERS)); }
HOPPER_HELPER void meet(unsigned barrier, unsigned threads) { asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory"); }

// An mbarrier is its address in shared memory.
HOPPER_HELPER void initialise(unsigned barrier, unsigned arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}
HOPPER_HELPER void publish_barriers() { asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory"); }
HOPPER_HELPER void expect(unsigned barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}
HOPPER_HELPER void arrive(unsigned barrier) { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory"); }
HOPPER_HELPER void arrive_in_block(unsigned barrier, unsigned rank) {
  asm volatile("{.reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [remote];}"
               ::"r"(barrier), "r"(rank) : "memory");
}
HOPPER_HELPER void await(unsigned barrier, unsigned parity) {
  asm volatile("{.reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again;}"
               ::"r"(barrier), "r"(parity) : "memory");
}

// A Ring is one thread's place in a ring of buffers, each with a barrier for full and one for empty.
struct Ring {
  unsigned buffers, bytes, barriers, stages, stage = 0, lap = 0;

  HOPPER_HELPER unsigned buffer() const { return buffers + stage * bytes; }
  HOPPER_HELPER unsigned full() const { return barriers + stage * 16; }
  HOPPER_HELPER unsigned empty() const { return full() + 8; }
  HOPPER_HELPER void advance() {
    if (++stage == stages) stage = 0, lap ^= 1;
  }
  HOPPER_HELPER void set_up(unsigned readers) const {
    HOPPER_ROLLED for (unsigned i = 0; i < stages; i++) initialise(barriers + i * 16, 1), initialise(barriers + i * 16 + 8, readers);
  }
  HOPPER_HELPER void begin_filling() const { await(empty(), lap ^ 1), expect(full(), bytes); } // the first lap does not wait
  HOPPER_HELPER void await_full() const { await(full(), lap); }
};

HOPPER_HELPER void load_box(unsigned to, unsigned barrier, const TensorMap &map, int x, int y, int z) {
  asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%2, {%3, %4, %5}], [%1];"
               ::"r"(to), "r"(barrier), "l"(&map), "r"(x), "r"(y), "r"(z) : "memory");
}
HOPPER_HELPER void load_box_for_both_blocks(unsigned to, unsigned barrier, const TensorMap &map, int x, int y, int z) {
  asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%2, {%3, %4, %5}], [%1], %6;"
               ::"r"(to), "r"(barrier), "l"(&map), "r"(x), "r"(y), "r"(z), "h"((unsigned short)3) : "memory");
}

HOPPER_HELPER unsigned narrow(float low, float high) {
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

// Writes a consumer's 64 rows of sums to a tensor, by way of shared memory that nothing else uses.
template <int N> HOPPER_HELPER void store_rows(const float (&sums)[N], unsigned staging, unsigned consumer, const TensorMap &map, int x, int y, int z) {
  unsigned row = threadIdx.x % WARPGROUP / 32 * 16 + threadIdx.x % 16;
  HOPPER_UNROLL for (int i = 0; i < N / 8; i++) {
    const float *s = sums + 8 * i;
    unsigned chunk = (i % 4 * 2 + threadIdx.x / 16 % 2) ^ row % 8, to = staging + i / 4 * BOX_BYTES + row * ROW_BYTES + chunk * 16;
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to),
                 "r"(narrow(s[0], s[1])), "r"(narrow(s[2], s[3])), "r"(narrow(s[4], s[5])), "r"(narrow(s[6], s[7])) : "memory");
  }
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  meet(2 + consumer, WARPGROUP);
  if (threadIdx.x % WARPGROUP != 0) return;
  HOPPER_UNROLL for (int i = 0; i < 2 * N / WIDTH; i++)
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];"
                 ::"r"(staging + i * BOX_BYTES), "l"(&map), "r"(x + i * WIDTH), "r"(y), "r"(z) : "memory");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
}

// A matrix descriptor cannot reach beyond 256 KiB, however much shared memory a design has.
HOPPER_HELPER void require_reachable(unsigned bytes) {
  if (bytes > 255 * 1024) __trap();
}

// Describes a matrix in shared memory to the tensor unit. Only a transposed one spans boxes.
HOPPER_HELPER unsigned long long matrix(unsigned start, unsigned next_box = 16) {
  constexpr unsigned long long SWIZZLE_128 = 1ull << 62, NEXT_EIGHT_ROWS = 8ull * ROW_BYTES / 16 << 32;
  return SWIZZLE_128 | NEXT_EIGHT_ROWS | next_box / 16 << 16 | start / 16 % (1 << 14);
}
HOPPER_HELPER void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
HOPPER_HELPER void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int LEFT> HOPPER_HELPER void await_products() { asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(LEFT) : "memory"); }
// Keeps the compiler from moving other uses of the sums across this point.
template <int N> HOPPER_HELPER void pin(float (&sums)[N]) {
  HOPPER_UNROLL for (int i = 0; i < N; i++) asm volatile("" : "+f"(sums[i])::"memory");
}

#define TEN(t) "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#define SIXTY TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5)
#define SUMS_4(s) "+f"((s)[0]), "+f"((s)[1]), "+f"((s)[2]), "+f"((s)[3])
#define SUMS_16(s) SUMS_4(s), SUMS_4(s + 4), SUMS_4(s + 8), SUMS_4(s + 12)
#define SUMS_64(s) SUMS_16(s), SUMS_16(s + 16), SUMS_16(s + 32), SUMS_16(s + 48)

// sums += a * b', over 16 columns.
HOPPER_HELPER void multiply(float (&sums)[128], unsigned long long a, unsigned long long b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {" SIXTY TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11)
               "%120,%121,%122,%123,%124,%125,%126,%127}, %128, %129, 1, 1, 1, 0, 0;" : SUMS_64(sums), SUMS_64(sums + 64) : "l"(a), "l"(b));
}
// sums = a * b', or with ADD sums += a * b'.
template <int ADD> HOPPER_HELPER void multiply(float (&sums)[64], unsigned long long a, unsigned long long b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" SIXTY "%60,%61,%62,%63}, %64, %65, %66, 1, 1, 0, 0;"
               : SUMS_64(sums) : "l"(a), "l"(b), "n"(ADD));
}
// sums += a * b, with a in registers.
HOPPER_HELPER void multiply(float (&sums)[64], const unsigned *a, unsigned long long b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" SIXTY "%60,%61,%62,%63}, {%64,%65,%66,%67}, %68, 1, 1, 1, 1;"
               : SUMS_64(sums) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));
}

// out = in * weights', where in is tokens x k and weights is n x k. A block owns 256 columns of out.
// The two blocks of a cluster lie above each other, and each loads half of the weights for both.
// The grid is (rows of blocks in a band, columns, bands), so that a wave's operands stay in L2.
extern "C" __global__ void __cluster_dims__(2, 1, 1) __maxnreg__(LAUNCH_REGISTERS)
    hopper_gemm(int tokens, int k, unsigned stages, const __grid_constant__ TensorMap in,
                const __grid_constant__ TensorMap weights, const __grid_constant__ TensorMap out) {
  constexpr unsigned COLUMNS = 256, WEIGHT_BYTES = COLUMNS * ROW_BYTES;
  unsigned consumers = blockDim.x / WARPGROUP - 1, height = consumers * ROWS, rank = blockIdx.x % 2;
  int top = (blockIdx.z * gridDim.x + blockIdx.x) * height, left = blockIdx.y * COLUMNS;
  if (top - (int)(rank * height) >= tokens) return;

  unsigned bytes = WEIGHT_BYTES + consumers * BOX_BYTES, warpgroup = own_warpgroup();
  require_reachable(stages * bytes);
  Ring ring = {shared_start(), bytes, shared_start() + stages * bytes, stages};
  if (threadIdx.x == 0) ring.set_up(2 * consumers), publish_barriers();
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");

  if (warpgroup == 0) {
    become_producer();
    if (threadIdx.x != 0) return;
    HOPPER_ROLLED for (int column = 0; column < k; column += WIDTH, ring.advance()) {
      ring.begin_filling();
      load_box(ring.buffer() + WEIGHT_BYTES, ring.full(), in, column, top, 0);
      load_box_for_both_blocks(ring.buffer() + rank * WEIGHT_BYTES / 2, ring.full(), weights, column, left + rank * COLUMNS / 2, 0);
    }
    return;
  }

  become_consumer();
  unsigned consumer = warpgroup - 1, thread = threadIdx.x % WARPGROUP, previous = 0;
  int refilled = k - (stages - 1) * WIDTH; // from here on no producer waits, and its block may be gone
  float sums[COLUMNS / 2] = {};
  pin(sums);
  HOPPER_ROLLED for (int column = 0; column < k; column += WIDTH, previous = ring.empty(), ring.advance()) {
    ring.await_full();
    begin_products();
    unsigned long long a = matrix(ring.buffer() + WEIGHT_BYTES + consumer * BOX_BYTES), b = matrix(ring.buffer());
    HOPPER_UNROLL for (int i = 0; i < WIDTH / 16; i++) multiply(sums, a + 2 * i, b + 2 * i);
    commit_products();
    await_products<1>();
    if (column > 0 && column < refilled && thread < 2) arrive_in_block(previous, thread);
  }
  await_products<0>();
  pin(sums);
  meet(1, consumers * WARPGROUP); // the ring is free
  store_rows(sums, ring.buffers + consumer * ROWS * COLUMNS * 2, consumer, out, left, top + consumer * ROWS, 0);
}

constexpr unsigned HEAD = 128, GROUP = 4, KEYS = 128, HALF_BYTES = KEYS * ROW_BYTES;

// Softmax is a lane's part of the softmax of two rows, whose scores come a tile at a time.
struct Softmax {
  float scale, top[2] = {-1e30f, -1e30f}, total[2] = {}, fade[2];

  // Turns scores into weights, and finds the factor by which earlier weights fade. In the first row,
  // the keys after the one numbered last are in the future.
  HOPPER_HELPER void weigh(float (&scores)[64], int last) {
    if (last < (int)KEYS) {
      int beyond = last + threadIdx.x % WARPGROUP / 32 * 16 + threadIdx.x % 32 / 4 - threadIdx.x % 4 * 2;
      HOPPER_UNROLL for (int i = 0; i < 64; i++) scores[i] = i / 4 * 8 + i % 2 - i / 2 % 2 * 8 > beyond ? -1e30f : scores[i];
    }
    HOPPER_UNROLL for (int r = 0; r < 2; r++) {
      float raised = top[r];
      HOPPER_UNROLL for (int i = 0; i < 32; i++) raised = fmaxf(raised, scores[i / 2 * 4 + 2 * r + i % 2]);
      HOPPER_UNROLL for (int d = 1; d < 4; d *= 2) raised = fmaxf(raised, __shfl_xor_sync(0xffffffffu, raised, d));
      fade[r] = power_of_two((top[r] - raised) * scale);
      top[r] = raised, total[r] *= fade[r];
      HOPPER_UNROLL for (int i = 0; i < 32; i++) {
        float &s = scores[i / 2 * 4 + 2 * r + i % 2];
        total[r] += s = power_of_two(fmaf(s, scale, -raised * scale));
      }
    }
  }
  HOPPER_HELPER void normalise(float (&mix)[64]) {
    HOPPER_UNROLL for (int r = 0; r < 2; r++) {
      HOPPER_UNROLL for (int d = 1; d < 4; d *= 2) total[r] += __shfl_xor_sync(0xffffffffu, total[r], d);
      total[r] = __fdividef(1, total[r]);
    }
    HOPPER_UNROLL for (int i = 0; i < 64; i++) mix[i] *= total[i / 2 % 2];
  }
  static HOPPER_HELPER float power_of_two(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
};

HOPPER_HELPER void begin_scores(float (&scores)[64], unsigned queries, const Ring &keys) {
  keys.await_full();
  begin_products();
  unsigned long long a = matrix(queries), b = matrix(keys.buffer());
  multiply<0>(scores, a, b);
  HOPPER_UNROLL for (int i = 1; i < HEAD / 16; i++) multiply<1>(scores, a + i / 4 * BOX_BYTES / 16 + i % 4 * 2, b + i / 4 * HALF_BYTES / 16 + i % 4 * 2);
  commit_products();
}
HOPPER_HELPER void begin_mixing(float (&mix)[64], const unsigned (&weights)[32], const Ring &values) {
  values.await_full();
  begin_products();
  unsigned long long b = matrix(values.buffer(), HALF_BYTES);
  HOPPER_UNROLL for (int i = 0; i < KEYS / 16; i++) multiply(mix, weights + 4 * i, b + i * ROW_BYTES);
  commit_products();
}
HOPPER_HELPER void release(Ring &ring) {
  if (threadIdx.x % WARPGROUP == 0) arrive(ring.empty());
  ring.advance();
}
HOPPER_HELPER void load_head(Ring &ring, const TensorMap &map, int head, int token, int sequence) {
  ring.begin_filling();
  HOPPER_UNROLL for (int i = 0; i < 2; i++) load_box(ring.buffer() + i * HALF_BYTES, ring.full(), map, head * HEAD + i * WIDTH, token, sequence);
  ring.advance();
}

// Causal attention over a prompt. A token's row holds its queries, keys and values, and four heads of
// queries share one of keys and values. The two maps of those rows have boxes of 64 and of 128 tokens.
// One tile's softmax is computed while the tensor unit mixes the values of the tile before.
// The grid is (heads, tiles of queries, sequences), the longest tile first.
extern "C" __global__ void __maxnreg__(LAUNCH_REGISTERS)
    hopper_attention(float scale, unsigned stages, const __grid_constant__ TensorMap queries,
                     const __grid_constant__ TensorMap keys_and_values, const __grid_constant__ TensorMap out) {
  constexpr unsigned TILE_BYTES = 2 * HALF_BYTES, QUERY_BYTES = 2 * BOX_BYTES;
  unsigned consumers = blockDim.x / WARPGROUP - 1, heads = gridDim.x, head = blockIdx.x, warpgroup = own_warpgroup();
  int top = (gridDim.y - 1 - blockIdx.y) * consumers * ROWS;
  unsigned own_queries = shared_start() + 2 * stages * TILE_BYTES, barriers = own_queries + consumers * QUERY_BYTES, have_queries = barriers + 32 * stages;
  require_reachable(2 * stages * TILE_BYTES + consumers * QUERY_BYTES);
  Ring keys = {shared_start(), TILE_BYTES, barriers, stages}, values = {shared_start() + stages * TILE_BYTES, TILE_BYTES, barriers + 16 * stages, stages};
  if (threadIdx.x == 0) keys.set_up(consumers), values.set_up(consumers), initialise(have_queries, 1), publish_barriers();
  __syncthreads();

  if (warpgroup == 0) {
    become_producer();
    if (threadIdx.x != 0) return;
    expect(have_queries, consumers * QUERY_BYTES);
    HOPPER_ROLLED for (unsigned i = 0; i < 2 * consumers; i++)
      load_box(own_queries + i * BOX_BYTES, have_queries, queries, head * HEAD + i % 2 * WIDTH, top + i / 2 * ROWS, blockIdx.z);
    HOPPER_ROLLED for (int token = 0; token < top + (int)(consumers * ROWS); token += KEYS) {
      load_head(keys, keys_and_values, heads + head / GROUP, token, blockIdx.z);
      load_head(values, keys_and_values, heads + heads / GROUP + head / GROUP, token, blockIdx.z);
    }
    return;
  }

  become_consumer();
  unsigned consumer = warpgroup - 1, weights[32];
  top += consumer * ROWS, own_queries += consumer * QUERY_BYTES;
  float scores[64] = {}, mix[64] = {};
  Softmax softmax = {scale * 1.44269504f};
  await(have_queries, 0);
  pin(scores);
  begin_scores(scores, own_queries, keys);
  await_products<0>();
  pin(scores);
  release(keys);
  softmax.weigh(scores, top);
  HOPPER_UNROLL for (int i = 0; i < 32; i++) weights[i] = narrow(scores[2 * i], scores[2 * i + 1]);
  HOPPER_ROLLED for (int last = top - KEYS; last >= 0; last -= KEYS) {
    pin(scores), pin(mix);
    begin_scores(scores, own_queries, keys);
    begin_mixing(mix, weights, values);
    await_products<1>();
    pin(scores);
    release(keys);
    softmax.weigh(scores, last);
    pin(scores);
    await_products<0>();
    pin(mix), pin(scores);
    release(values);
    HOPPER_UNROLL for (int i = 0; i < 64; i++) mix[i] *= softmax.fade[i / 2 % 2];
    HOPPER_UNROLL for (int i = 0; i < 32; i++) weights[i] = narrow(scores[2 * i], scores[2 * i + 1]);
  }
  pin(mix);
  begin_mixing(mix, weights, values);
  await_products<0>();
  pin(mix);
  release(values);
  softmax.normalise(mix);
  store_rows(mix, own_queries, consumer, out, head * HEAD, top, blockIdx.z);
}

} // namespace hopper
