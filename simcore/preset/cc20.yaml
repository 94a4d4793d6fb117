# README.md spells out the sources that the comments name.
# A value that is not given here is the base's, carried over as an estimate.
# Cycles are those of the shader clock, which is twice the schedulers'.
description: NVIDIA GeForce GTX 480 (Fermi GF100, cc 2.0)
base: k40

schedulers: 2 # programming guide
issue_interval: 2 # programming guide
dual_issue: false # programming guide

warp_slots: 48 # occupancy calculator
block_slots: 8 # occupancy calculator
register_file: 32768 # occupancy calculator
max_thread_registers: 63 # occupancy calculator
register_unit: 64 # occupancy calculator
register_partitions: 2 # occupancy calculator
shared_kb: 48 # occupancy calculator
shared_unit: 128 # occupancy calculator

simd_width: 16 # programming guide: 32 lanes
alu_latency: 22 # programming guide
fp32_pool: 2 # programming guide: 32 lanes
fp64_lanes: 4 # estimate: a GeForce's share of the die's 16
fp64_latency: 22 # estimate
fp64_pool: 1 # estimate
sfu_lanes: 4 # programming guide
sfu_latency: 40 # estimate
sfu_pool: 1 # programming guide
branch_lanes: 16 # estimate
lsu_lanes: 16 # gpumembench: 16 accesses a cycle
branch_cycles: 32 # estimate
icache_kb: 32 # estimate

shared_latency: 50 # estimate
bank_cycles: 2 # programming guide
l1_kb: 16 # programming guide: the default split
l1_latency: 45 # estimate
l1_tag_banks: 1 # estimate: one line a pass
l1_caches_global: true # programming guide
l1_miss_registers: 512 # estimate
constant_latency: 50 # estimate
texture_latency: 220 # estimate
texture_lanes: 2 # estimate

sm_count: 15 # board data
clock_mhz: 1401 # board data
base_clock_mhz: 1401 # board data
process_nm: 40 # board data
sm_port_bytes: 32 # estimate
l2_kb: 768 # gpumembench
l2_latency: 310 # estimate
l2_bytes_per_cycle: 192 # estimate
atomic_cycles: 18 # estimate
dram_gbps: 177.4 # board data
dram_latency: 513 # estimate

classes:
  int_mul: {unit: fp32, extra_passes: 1} # estimate
  int_mad: {unit: fp32, extra_passes: 1} # estimate
  special: {unit: none, latency: 40} # estimate
