# The best SM for a language model's layer at its real shape, a prompt of 2,048 tokens and
# then one more, with an H100's chip area and DRAM. A search of 500 designs, which takes minutes.
name: llm layer
preset: h100
workloads: [llm_layer]
chip_area_mm2: 790
space:
  schedulers: [2, 4, 8]
  tensor_fmas: [128, 256, 512, 1024]
  simd_width: [16, 32]
  sfu_lanes: [2, 4, 8]
  warp_slots: [16, 32, 48, 64]
  register_file: [32768, 65536, 98304, 131072]
  l1_kb: [128, 192, 256, 384]
  l2_kb: [12800, 25600, 51200, 76800]
  l2_bytes_per_cycle: [3200, 4800, 6400, 9600]
derive:
  shared_kb: l1_kb - 28
objectives: {maximize: [speedup], minimize: [energy_j]}
search: {strategy: adaptive, budget: 500, seed: 1}
