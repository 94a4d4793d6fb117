# The five first questions about an SM, on three kernels with different needs:
# saxpy waits for memory, mandelbrot for its own arithmetic, and reduce for
# barriers. 768 designs, 2,304 simulations.
name: quickstart
preset: h100
workloads: [saxpy, mandelbrot, reduce]
space:
  schedulers: [1, 2, 4, 8]
  warp_slots: [8, 16, 32, 64]
  simd_width: {from: 4, to: 32, factor: 2}
  alu_latency: [4, 8, 16, 32]
  dram_latency: [400, 700, 1200]
