# The whole chip: SM count, clock and bandwidth against the SM's own size.
preset: v100
workloads: [saxpy, mandelbrot]
space:
  sm_count: [20, 40, 60, 80, 120, 160]
  clock_mhz: [1000, 1400, 1800]
  dram_gbps: [450, 900, 1800, 3600]
  schedulers: [1, 2, 4, 8]
  warp_slots: [8, 16, 24, 32, 48, 64]
  simd_width: [8, 16, 32]
objectives: {maximize: speedup, minimize: chip_area_mm2}
