# A memory-bound kernel, so that most of the front is a plateau with scatter on it.
workloads: [stencil2d]
space:
  schedulers: {from: 1, to: 8}
  warp_slots: {from: 8, to: 128, step: 8}
  simd_width: [8, 16, 32]
  alu_latency: [2, 4, 6, 8, 12]
  policy: [lrr, gto, oldest]
objectives: {maximize: speedup, minimize: area_mm2}
