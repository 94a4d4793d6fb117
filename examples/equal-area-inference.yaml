# The best SM for inference, in 800 mm2 of chip. It keeps its tensor units and L1, and
# gives up schedulers for more SMs.
# Compare with equal-area-database.yaml, which searches the same space.
name: equal area, inference
preset: h100
workloads: [attention, gemm_tensor]
chip_area_mm2: 800
space:
  schedulers: [1, 2, 4]
  warp_slots: [32, 64, 128]
  tensor_fmas: [0, 128, 512]
  l1_kb: [64, 256]
  dram_gbps: [2000, 4000, 6000, 8000]
derive:
  register_file: 1024 * warp_slots
  shared_kb: l1_kb - 28
objectives: {maximize: [speedup], minimize: [energy_j]}
