# README.md spells out the sources that the comments name. The A40 has the same die.
# A value that is not given here is the base's, carried over as an estimate.
description: NVIDIA RTX A6000 (GA102, cc 8.6)
base: a100

sass_arch: sm_86 # programming guide
warp_slots: 48 # gpu-benches stream (A40): 1,536 threads fill an SM
block_slots: 16 # cuda_occupancy.h
shared_kb: 100 # deviceQuery
block_launch_cycles: 310 # gpu-benches stream (A40): a one-warp block that only stores takes 360 cycles in all

simd_width: 32 # deviceQuery: 128 lanes
int_pipeline: half # estimate: 64 lanes, as on the H100
fp64_lanes: 2 # estimate: a 64th of the fp32 rate
fp64_pool: 1 # estimate: likewise
fp64_latency: 48 # estimate
tensor_fmas: 128 # estimate: as on the RTX 4090
tensor_latency: 9 # estimate: likewise
lsu_lanes: 16 # estimate

shared_latency: 24 # Huerta et al. 2025
l1_kb: 128 # estimate: 100 KiB of it can be shared memory
l1_usable: 0.82 # gpu-benches latency (A40): misses begin between 104 and 108 KiB
l1_latency: 33 # gpu-benches latency (A40)

sm_count: 84 # deviceQuery
clock_mhz: 1800 # deviceQuery
base_clock_mhz: 1800 # deviceQuery
process_nm: 8 # estimate: from memory
l2_kb: 6144 # deviceQuery
l2_latency: 250 # gpu-benches latency (A40)
l2_far_latency: 0 # estimate: L2 is not split
l2_bytes_per_cycle: 1536 # estimate: 48 slices of 32 bytes
l2_slice_bytes: 32 # estimate
l2_write_cost: 1 # estimate: as on the V100, whose L2 is not split either
l2_fetch_bytes: 32 # estimate: a burst of GDDR6
dram_gbps: 768 # deviceQuery: 384 bits at 8,001 MHz
dram_efficiency: 0.97 # gpu-benches stream (A40): 680 GB/s, of a rated 696 (from memory)
dram_latency: 547 # gpu-benches latency (A40)
dram_channels: 12 # estimate: 384 bits, 32 to a channel
dram_channel_queues: 16 # estimate

classes:
  int_mul: {extra_passes: 1} # estimate: on half of the fp32 lanes
  int_mad: {extra_passes: 1} # estimate: likewise
  fp16: {extra_passes: 1} # estimate: as many flops as fp32
