# README.md spells out the sources that the comments name.
# A value that is not given here is the base's, carried over as an estimate.
description: NVIDIA V100 PCIe (Volta, cc 7.0)
base: a100

sass_arch: sm_70 # programming guide
schedulers: 4 # programming guide
warp_slots: 64 # occupancy calculator
block_slots: 32 # cuda_occupancy.h
register_file: 65536 # occupancy calculator
shared_kb: 96 # MT4G
shared_unit: 256 # cuda_occupancy.h
shared_reserved_bytes: 0 # MT4G
block_launch_cycles: 308 # gpu-benches stream: a one-warp block that only stores takes 362 cycles in all
warp_launch_cycles: 4 # gpu-benches stream: the rise of that time with the block's warps

simd_width: 16 # programming guide: 64 lanes
alu_latency: 4 # Volta tuning guide
fp32_pool: 0 # Volta tuning guide
int_pipeline: separate # programming guide: 64 lanes
fp64_lanes: 8 # programming guide: 32 lanes
fp64_latency: 8 # Accel-Sim tuner (TITAN V)
sfu_lanes: 4 # programming guide: 16 lanes
sfu_latency: 17 # Accel-Sim tuner (TITAN V): a sine takes 21 cycles with the multiply that scales its angle
tensor_fmas: 128 # NVIDIA's Ampere article: 512 in an SM
tensor_latency: 3 # Accel-Sim tuner (TITAN V): a wmma takes 35.4 cycles, and holds the unit for 32
lsu_lanes: 8 # NVIDIA's Volta whitepaper: eight beside each scheduler
lsu_pool: 0 # likewise
guard_latency: 8 # stall counts
uniform_datapath: false # Jia et al. 2019
icache_kb: 32 # estimate: convolutions with more code slow down
fetch_bytes_per_cycle: 5 # estimate: from those convolutions

shared_latency: 23 # MT4G
l1_kb: 128 # programming guide
l1_usable: 0.95 # gpu-benches latency: misses begin after 121 KiB
l1_ways: 256 # estimate: gpu-benches cache bandwidth shows no conflicts below the size of L1
l1_latency: 28 # gpu-benches latency

sm_count: 80 # MT4G
clock_mhz: 1380 # MT4G
base_clock_mhz: 1380 # MT4G
process_nm: 12 # NVIDIA's Ampere article
l2_kb: 6144 # MT4G
l2_latency: 212 # gpu-benches latency
l2_far_latency: 0 # MT4G: one segment
l2_bytes_per_cycle: 1760 # gpu-benches cache bandwidth
l2_slice_bytes: 32 # estimate
l2_write_cost: 1 # MT4G: it writes as fast as it reads
dram_gbps: 900 # board data
dram_efficiency: 0.97 # gpu-benches stream: between reading and writing alone
dram_channels: 32 # estimate: four HBM2 stacks of 8
dram_channel_queues: 20 # estimate, chosen as for the H100
dram_latency: 433 # gpu-benches latency
dram_write_cost: 1.2 # gpu-benches stream: scale against read

classes:
  int_mad: {unit: fp32} # Accel-Sim tuner (TITAN V): as fast as an FMA
  fp16: {unit: fp32, extra_latency: 2} # Accel-Sim tuner (TITAN V)
