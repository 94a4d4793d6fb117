# README.md spells out the sources that the comments name.
# A value that is not given here is the base's, carried over as an estimate.
description: NVIDIA GeForce GTX 980 (Maxwell GM204, cc 5.2)
base: v100

sass_arch: none # programming guide
schedulers: 4 # programming guide
policy: lrr # estimate: a greedy policy would starve warps that these longer pipelines need
dual_issue: true # estimate
warp_slots: 64 # occupancy calculator
block_slots: 32 # cuda_occupancy.h
register_file: 65536 # occupancy calculator
shared_kb: 96 # occupancy calculator
max_block_shared_kb: 48 # cuda_occupancy.h
shared_unit: 256 # cuda_occupancy.h

simd_width: 32 # programming guide: 128 lanes
alu_latency: 6 # PPT (Titan X)
register_banks: 4 # Jia et al. 2018
int_pipeline: shared # programming guide
fp64_lanes: 4 # estimate
fp64_latency: 48 # PPT (Titan X)
fp64_pool: 1 # estimate
sfu_lanes: 8 # programming guide: 32 lanes
tensor_fmas: 0 # programming guide
branch_lanes: 32 # estimate
lsu_lanes: 32 # PPT (Titan X)
lsu_pool: 1 # estimate

shared_latency: 24 # PPT (Titan X)
l1_kb: 24 # programming guide
unified_l1: false # programming guide
l1_usable: 1 # estimate
l1_ways: 16 # estimate
l1_latency: 82 # PPT (Titan X)
l1_caches_global: false # estimate

sm_count: 16 # board data
clock_mhz: 1126 # board data
base_clock_mhz: 1126 # board data
process_nm: 28 # board data
l2_kb: 2048 # board data
l2_latency: 225 # PPT (Titan X)
l2_bytes_per_cycle: 512 # estimate
l2_fetch_bytes: 32 # estimate: a burst of GDDR5
dram_gbps: 224.3 # board data
dram_channels: 8 # estimate: 256 bits, 32 to a channel
dram_channel_queues: 16 # estimate
dram_efficiency: 0.85 # estimate: GDDR5
dram_latency: 379 # PPT (Titan X)

classes:
  int_mul: {unit: fp32, extra_latency: 7, extra_passes: 2} # estimate: three 16-bit multiplies
  int_mad: {unit: fp32, extra_latency: 7, extra_passes: 2} # estimate: likewise
