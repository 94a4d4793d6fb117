# README.md spells out the sources that the comments name.
# A value that is not given here is the base's, carried over as an estimate.
# Cycles are those of the shader clock.
description: NVIDIA GeForce GTX 280 (Tesla GT200, cc 1.3)
base: cc20

schedulers: 1 # programming guide
issue_interval: 4 # programming guide

warp_slots: 32 # occupancy calculator
block_slots: 8 # occupancy calculator
max_block_threads: 512 # occupancy calculator
register_file: 16384 # occupancy calculator
max_thread_registers: 124 # occupancy calculator
register_unit: 512 # occupancy calculator
register_partitions: 2 # occupancy calculator
registers_by_block: true # occupancy calculator
shared_kb: 16 # occupancy calculator
shared_unit: 512 # occupancy calculator

simd_width: 8 # programming guide
alu_latency: 24 # NVIDIA's webinar Optimizing CUDA
fp32_pool: 0 # programming guide: one scheduler has all the lanes
fp64_lanes: 1 # programming guide
fp64_latency: 48 # estimate
fp64_pool: 0 # programming guide
sfu_lanes: 2 # programming guide
sfu_pool: 0 # programming guide
branch_lanes: 8 # estimate
lsu_lanes: 8 # estimate

shared_banks: 16 # programming guide
shared_latency: 38 # estimate
bank_cycles: 2 # programming guide
l1_kb: 0 # programming guide
l1_caches_global: false # programming guide
perfect_constants: true # estimate: stands in for the constant cache, as there is no L1

sm_count: 30 # board data
clock_mhz: 1296 # board data
base_clock_mhz: 1296 # board data
process_nm: 65 # board data
sm_port_bytes: 16 # estimate
l2_kb: 0 # programming guide
l2_bytes_per_cycle: 256 # estimate: the crossbar's
dram_gbps: 141.7 # board data
dram_channels: 16 # estimate: 512 bits, 32 to a channel
dram_latency: 440 # estimate

classes:
  int_mul: {unit: fp32, extra_passes: 3} # estimate: built from 16-bit multiplies
  int_mad: {unit: fp32, extra_passes: 3} # estimate: likewise
