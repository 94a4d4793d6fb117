# The best SM for a database scan, in 800 mm2 of chip. The area goes to DRAM bandwidth
# and to the warp slots that keep it busy; tensor units and L1 are given up.
# Compare with equal-area-inference.yaml, which searches the same space.
name: equal area, database
preset: h100
workloads: [db_scan]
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
