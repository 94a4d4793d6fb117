# Would another balance serve three kernels better than an H100's? saxpy waits for memory,
# mandelbrot for its own arithmetic, and reduce for barriers. 768 designs, 2,304 simulations.
name: quickstart
preset: h100
workloads: [saxpy, mandelbrot, reduce]
space:
  schedulers: [1, 2, 4, 8]
  warp_slots: [32, 48, 64, 96]
  simd_width: [16, 32]
  alu_latency: [4, 8, 16]
  fp64_lanes: [4, 16]
  dram_gbps: [3352, 5000]
  dram_latency: [400, 680] # has no cost, so it is reported apart and does not decide
