# README.md spells out the sources that the comments name. The L40 has the same die.
# A value that is not given here is the base's, carried over as an estimate.
description: NVIDIA GeForce RTX 4090 (AD102, cc 8.9)
base: a6000

sass_arch: sm_89 # programming guide
warp_slots: 48 # gpu-benches stream (L40): 1,536 threads fill an SM
block_slots: 24 # cuda_occupancy.h
shared_kb: 100 # cuda_occupancy.h
block_launch_cycles: 512 # gpu-benches stream (L40): a one-warp block that only stores takes 562 cycles in all

simd_width: 32 # deviceQuery: 128 lanes
tensor_fmas: 128 # Luo et al. 2024: 357.6 TFLOPS with fp16 sums; the board halves that with fp32 sums, and the model does not
tensor_latency: 9 # Luo et al. 2024: m16n8k16 takes 24.6 cycles, and holds the unit for 16

shared_latency: 30 # Luo et al. 2024
l1_usable: 0.69 # gpu-benches latency (L40): misses begin between 86 and 93 KiB
l1_latency: 34 # gpu-benches latency (L40)

sm_count: 128 # deviceQuery
clock_mhz: 2520 # deviceQuery
base_clock_mhz: 2520 # deviceQuery
process_nm: 4 # estimate: from memory
l2_kb: 73728 # deviceQuery
l2_latency: 273 # Luo et al. 2024, and gpu-benches latency (L40)
l2_bytes_per_cycle: 1708 # Luo et al. 2024
dram_gbps: 1008 # deviceQuery: 384 bits at 10,501 MHz
dram_efficiency: 0.97 # gpu-benches stream (L40): 845 GB/s, of a rated 864 (from memory)
dram_latency: 624 # gpu-benches latency (L40)
