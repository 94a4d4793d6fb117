# README.md spells out the sources that the comments name.
# A value that is not given here is the base's, carried over as an estimate.
description: NVIDIA Tesla K40 (Kepler, cc 3.5)
base: gm204

schedulers: 4 # programming guide
dual_issue: true # programming guide
warp_slots: 64 # occupancy calculator
block_slots: 16 # cuda_occupancy.h
register_file: 65536 # occupancy calculator
shared_kb: 48 # occupancy calculator
max_block_shared_kb: 0 # cuda_occupancy.h: all of it
shared_unit: 256 # cuda_occupancy.h

simd_width: 32 # estimate
alu_latency: 9 # PPT
fp32_pool: 6 # programming guide: 192 lanes
int_pipeline: shared # programming guide
fp64_lanes: 16 # PPT: 64 lanes
fp64_latency: 10 # PPT
fp64_pool: 4 # estimate
sfu_lanes: 16 # programming guide: 32 lanes
sfu_pool: 2 # estimate
lsu_lanes: 32 # PPT

shared_latency: 26 # PPT
l1_kb: 16 # programming guide: the default split
l1_latency: 32 # PPT
texture_lanes: 16 # estimate

sm_count: 15 # deviceQuery
clock_mhz: 745 # board data
base_clock_mhz: 745 # board data
process_nm: 28 # board data
l2_kb: 1536 # deviceQuery
l2_latency: 188 # PPT
l2_bytes_per_cycle: 768 # estimate
dram_gbps: 288 # board data
dram_channels: 12 # estimate: 384 bits, 32 to a channel
dram_latency: 331 # PPT

classes:
  int_mul: {unit: fp32, extra_latency: 0, extra_passes: 5} # estimate: 32 results a cycle
  int_mad: {unit: fp32, extra_latency: 0, extra_passes: 5} # estimate: likewise
