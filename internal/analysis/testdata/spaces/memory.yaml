# Residency and caches on memory-bound kernels, searched under the default three
# objectives. The smallest designs cannot hold a block.
preset: a100
workloads: [stencil2d, histogram]
space:
  warp_slots: [4, 8, 16, 24, 32, 48, 64]
  block_slots: [1, 2, 4, 8]
  register_file: [8192, 16384, 32768, 65536]
  schedulers: [1, 2, 4]
  l1_miss_registers: [32, 128, 512, 2048]
  dram_gbps: [1000, 2000, 4000, 8000]
