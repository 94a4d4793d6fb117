# Issue and arithmetic, on a divergent kernel and a shared-memory one.
workloads: [mandelbrot, reduce]
space:
  schedulers: [1, 2, 3, 4, 6, 8]
  warp_slots: {from: 8, to: 64, step: 8}
  simd_width: [4, 8, 16, 32]
  alu_latency: [2, 4, 6, 9, 14]
  policy: [lrr, gto, two_level]
  dual_issue: [false, true]
objectives: {maximize: speedup, minimize: area_mm2}
