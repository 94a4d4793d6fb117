# README.md spells out the sources that the comments name.
# A value that is not given here is the base's, carried over as an estimate.
description: NVIDIA A100 SXM4 80 GB (Ampere, cc 8.0)
base: h100

sass_arch: sm_80 # programming guide
schedulers: 4 # programming guide
warp_slots: 64 # occupancy calculator
block_slots: 32 # cuda_occupancy.h
register_file: 65536 # occupancy calculator
max_thread_registers: 255 # occupancy calculator
shared_kb: 164 # MT4G
shared_unit: 128 # cuda_occupancy.h
shared_reserved_bytes: 1024 # MT4G
barriers_per_block_slot: 16 # estimate: never the limit
block_launch_cycles: 318 # gpu-benches stream: a one-warp block that only stores takes 368 cycles in all
warp_launch_cycles: 4 # gpu-benches stream: the rise of that time with the block's warps

simd_width: 16 # programming guide: 64 lanes
alu_latency: 4 # Abdelkhalik et al. 2022
int_pipeline: separate # programming guide: 64 lanes
fp64_lanes: 8 # programming guide: 32 lanes
sfu_lanes: 4 # programming guide: 16 lanes
tensor_fmas: 256 # NVIDIA's Ampere article: 1024 in an SM
tensor_latency: 17 # Luo et al. 2024: m16n8k16 takes 24.6 cycles, and holds the unit for 8

shared_latency: 29 # Luo et al. 2024
l1_kb: 192 # programming guide
l1_usable: 0.83 # gpu-benches latency: misses begin between 152 and 171 KiB
l1_latency: 33 # gpu-benches latency

async_tensor_queue: 0 # programming guide: new with Hopper
copy_bytes_per_cycle: 0 # programming guide: likewise
dynamic_registers: false # programming guide: likewise
cluster_sms: 0 # programming guide: likewise

sm_count: 108 # NVIDIA's Ampere article
clock_mhz: 1410 # NVIDIA's Ampere article
base_clock_mhz: 1410 # NVIDIA's Ampere article
process_nm: 7 # NVIDIA's Ampere article
l2_kb: 40960 # MT4G
l2_latency: 206 # gpu-benches latency
l2_far_latency: 413 # gpu-benches latency
l2_bytes_per_cycle: 3860 # gpu-benches L2 bandwidth
l2_write_cost: 1.9 # estimate: MT4G writes 1,595 bytes a cycle
atomic_cycles: 3 # a public profile of OLCF's CUDA training exercise 5: 26.2 million cycles for 2^23 float atomics
dram_gbps: 2039 # estimate: the 80 GB board's rating, from memory
dram_efficiency: 0.92 # gpu-benches L2 bandwidth, far beyond L2
dram_channels: 40 # estimate: five HBM2e stacks of 8
dram_channel_queues: 20 # estimate, chosen as for the H100
dram_queue: 131072 # estimate
dram_latency: 551 # gpu-benches latency

classes:
  int_mul: {unit: fp32, extra_passes: 0} # estimate: as on the V100
  int_mad: {unit: fp32, extra_passes: 0} # estimate: as on the V100
