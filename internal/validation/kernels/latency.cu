// Load-to-use latency against footprint: one thread follows a ring of pointers, one to a 128-byte line.
constexpr int slots = 128 / sizeof(void *);

// Joins the lines into one ring. step is large and has no factor in common with lines.
// The threads write the lines in the ring's order, so they leave L2 as a lap would.
extern "C" __global__ void link(void **ring, int lines, int step) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int line = (size_t)i * step % lines;
  if (i < lines) ring[(size_t)line * slots] = ring + (size_t)((line + step) % lines) * slots;
}

extern "C" __global__ void chase(void **ring, int loads) {
  void **p = ring;
#pragma unroll 1
  for (int n = 0; n < loads; n += 32) {
#pragma unroll
    for (int u = 0; u < 32; u++) p = (void **)*p;
  }
  ring[1] = p;
}
