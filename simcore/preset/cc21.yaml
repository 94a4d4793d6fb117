# README.md spells out the sources that the comments name.
# A value that is not given here is the base's, carried over as an estimate.
# Cycles are those of the shader clock, which is twice the schedulers'.
description: NVIDIA GeForce GTX 560 Ti (Fermi GF114, cc 2.1)
base: cc20

schedulers: 2 # programming guide
issue_interval: 2 # programming guide
dual_issue: true # programming guide
warp_slots: 48 # occupancy calculator
block_slots: 8 # occupancy calculator

alu_latency: 22 # programming guide
fp32_pool: 3 # programming guide: 48 lanes
sfu_lanes: 8 # programming guide
texture_lanes: 4 # estimate

sm_count: 8 # board data
clock_mhz: 1645 # board data
base_clock_mhz: 1645 # board data
process_nm: 40 # board data
l2_kb: 512 # deviceQuery
l2_bytes_per_cycle: 128 # estimate
dram_gbps: 128.3 # board data
dram_channels: 8 # estimate: 256 bits, 32 to a channel
