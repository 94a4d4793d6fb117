# Residency and the chip around the SM. The smallest designs cannot hold a block.
preset: v100
workloads: [histogram]
space:
  warp_slots: [4, 8, 16, 24, 32, 48, 64]
  block_slots: [1, 2, 4, 8]
  register_file: [8192, 16384, 32768, 65536]
  schedulers: [1, 2, 4]
  sm_count: [40, 80, 120, 160]
  dram_gbps: [450, 900, 1800, 3600]
objectives: {maximize: speedup, minimize: chip_area_mm2}
