# The one-SM machine of the validation, with an axis that costs no area.
preset: reference
workloads: [blackscholes, saxpy]
space:
  schedulers: {from: 1, to: 8}
  warp_slots: {from: 8, to: 96, step: 8}
  simd_width: [4, 8, 16, 32]
  alu_latency: [4, 8, 12, 18, 24]
  dram_latency: [200, 400, 800]
objectives: {maximize: speedup, minimize: chip_area_mm2}
