# Issue and arithmetic, searched under the default three objectives.
preset: a100
workloads: [sgemm_tiled]
space:
  schedulers: [1, 2, 4, 6, 8]
  warp_slots: {from: 8, to: 64, step: 8}
  simd_width: [8, 16, 32]
  alu_latency: [2, 4, 8, 16]
  l1_kb: [32, 64, 192]
  policy: [lrr, gto, oldest, two_level]
