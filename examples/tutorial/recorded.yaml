name: tutorial
preset: a100
workloads: [../../smooth/workload.yaml] # from: smfarm record examples/tutorial/smooth.cu -o smooth
chip_area_mm2: 720
space:
  schedulers: [1, 2, 4]
  warp_slots: [16, 32, 64]
  simd_width: [8, 16, 32]
  l1_kb: [64, 192]
derive: {shared_kb: l1_kb - 28}
objectives: {maximize: [speedup], minimize: [energy_j]}
