# README.md spells out the sources that the comments name.
description: NVIDIA H100 SXM (Hopper, cc 9.0)

schedulers: 4 # programming guide
policy: gto # estimate: the MGPUSim authors' FFMA chain rises in steps of four warps, as under a greedy scheduler
fetch_group: 8 # estimate
issue_interval: 1 # programming guide
dual_issue: false # programming guide
warp_switch_cycles: 0 # programming guide
barrier_cycles: 20 # estimate: about one trip to shared memory
operand_collectors: 0 # estimate
warp_size: 32 # programming guide
lowering: true # estimate: ptxas's habits on sm_70 and later
sass_arch: sm_90 # programming guide

warp_slots: 64 # MT4G
block_slots: 32 # cuda_occupancy.h
max_block_threads: 1024 # MT4G
register_file: 65536 # MT4G
max_thread_registers: 255 # estimate: as on the A100
register_unit: 256 # cuda_occupancy.h
register_partitions: 4 # cuda_occupancy.h
registers_by_block: false # cuda_occupancy.h
shared_kb: 228 # MT4G
max_block_shared_kb: 0 # cuda_occupancy.h: all but the reserved bytes
shared_unit: 128 # cuda_occupancy.h
shared_reserved_bytes: 1024 # MT4G
barriers_per_block_slot: 2 # estimate
block_launch_cycles: 385 # gpu-benches stream (GH200): a one-warp block that only stores takes 438 cycles in all
warp_launch_cycles: 6 # gpu-benches stream (GH200): the rise of that time with the block's warps
block_retire_cycles: 4 # estimate
retire_waits_for_stores: false # gpu-benches stream: such a block takes less than a trip to DRAM
kernel_launch_cycles: 2700 # MGPUSim authors' FFMA chain (H100 PCIe): its time at no iterations
rotate_warps: true # estimate: whole kernels on a V100 are too fast for warp 0 to keep to one scheduler

simd_width: 32 # programming guide: 128 lanes
alu_latency: 4 # MGPUSim authors' FFMA chain: 528.6 cycles for 128 and a branch
fp32_pool: 0 # estimate: as on the V100
int_pipeline: half # programming guide: 64 lanes
int_pool: 0 # estimate
fp64_lanes: 16 # programming guide: 64 lanes
fp64_latency: 8 # estimate: as on the V100
fp64_pool: 0 # estimate
sfu_lanes: 4 # programming guide: 16 lanes
sfu_latency: 17 # estimate: as on the V100
sfu_pool: 0 # estimate
tensor_fmas: 512 # Luo et al. 2024: m64n256k16 in 128 cycles
tensor_latency: 20 # Luo et al. 2024 (H800): m16n8k16 takes 24.1 cycles, and holds the unit for 4
tensor_pool: 0 # programming guide: 4 units
branch_lanes: 16 # estimate
branch_pool: 0 # estimate
lsu_lanes: 32 # gpu-benches strides (GH200): a warp's load every cycle
lsu_pool: 1 # estimate
lsu_queue: 16 # estimate

register_banks: 2 # Huerta et al. 2025
register_bank_ports: 1 # Huerta et al. 2025
reuse_cache: true # Huerta et al. 2025
uniform_datapath: true # Jia et al. 2019: since Turing
uniform_latency: 8 # estimate

branch_cycles: 12 # MGPUSim authors' FFMA chain: what an iteration takes beyond its FFMAs
untaken_branch_cycles: 5 # stall counts
guard_latency: 9 # stall counts: 13 cycles from a compare to the instruction that it guards
perfect_icache: false # estimate
icache_kb: 128 # estimate
fetch_buffer_lines: 16 # estimate
fetch_bytes_per_cycle: 32 # estimate

shared_banks: 32 # programming guide
shared_latency: 29 # Luo et al. 2024 (H800)
shared_atomic_cycles: 2 # estimate
bank_cycles: 1 # programming guide
pass_latency: 1 # Jia et al. 2018: each way of a conflict adds two cycles
l1_kb: 256 # programming guide
unified_l1: true # programming guide
l1_usable: 0.86 # gpu-benches latency (GH200): misses begin between 213 and 238 KiB
l1_ways: 16 # estimate
l1_replacement: second_chance # estimate
l1_latency: 32 # gpu-benches latency (GH200)
l1_bank_bytes: 4 # gpu-benches strides: data wavefronts follow the shared-memory rule
l1_tag_banks: 4 # gpu-benches strides: about four lines in a tag wavefront
l1_caches_global: true # gpu-benches latency
l1_miss_registers: 2048 # estimate
l1_miss_queue: 2048 # estimate: never the limit
store_queue: 512 # estimate
constant_latency: 30 # estimate
perfect_constants: false # estimate
texture_latency: 100 # estimate
texture_lanes: 4 # estimate

async_tensor_queue: 6 # FlashGPU-Sim's fit to an H100
async_tensor_latency: 38 # FlashGPU-Sim (H200): a product's issue and wait take 42 to 47 cycles beyond N/2
copy_bytes_per_cycle: 64 # estimate: the SM's port
copy_queue: 16 # estimate
copy_issue_cycles: 30 # FlashGPU-Sim: 33 cycles between two copies, with the choice of a lane
copy_latency: 30 # Hopper benchmark (H800): a chase by copies takes 105 cycles more than one by loads, with a wait and a shared load
tensor_map_latency: 220 # between the Hopper benchmark's small boxes (H800) and FlashGPU-Sim's two tiles from L2 and from DRAM
copy_multicast: true # programming guide
multicast_latency: 99 # FlashGPU-Sim (H200)
mbarrier_latency: 40 # FlashGPU-Sim (H200): 43 cycles with the branch after it
dynamic_registers: true # programming guide
cluster_sms: 16 # estimate: the GPCs have 16 or 18 SMs
cluster_latency: 80 # Hopper benchmark (H800): another SM's shared memory takes 181 to 207 cycles
cluster_bytes_per_cycle: 20 # FlashGPU-Sim (H200): 18.9 to 21.3

sm_count: 132 # MT4G
clock_mhz: 1980 # MT4G
base_clock_mhz: 1980 # MT4G
process_nm: 4 # NVIDIA's Hopper whitepaper
block_issue_cycles: 1.1 # MGPUSim authors' empty kernel (H100 PCIe): its slope against blocks
first_launch_cycles: 1450 # MGPUSim authors' empty kernel: its time at no blocks, less one block's launch
sm_port_bytes: 64 # estimate
l2_kb: 51200 # MT4G
l2_ways: 16 # estimate
l2_replacement: second_chance # estimate
l2_latency: 280 # gpu-benches latency (GH200)
l2_far_latency: 490 # gpu-benches latency (GH200), from 32 to 50 MiB
l2_bytes_per_cycle: 4800 # gpu-benches L2 bandwidth (GH200 and H100 PCIe)
l2_slice_bytes: 64 # estimate: as on the A100
l2_write_cost: 1.9 # estimate: MT4G writes 1,895 bytes a cycle, and no measured kernel over 2,000
l2_write_header: true # estimate: in PolyBench, four writes of one sector take 8/5 of the time of one of four
crossbar_blocking: false # gpu-benches L2 bandwidth: the measured figure has any such loss in it
l2_fetch_bytes: 64 # estimate: CUDA's default fetch granularity, from memory
copies_fill_l2: true # estimate: small PolyBench kernels run at the latency of L2
atomic_cycles: 3 # estimate: as on the A100
eager_write_back: true # estimate
dram_gbps: 3352 # board data
dram_efficiency: 0.97 # gpu-benches L2 bandwidth (GH200 and H100 PCIe), far beyond L2
dram_latency: 680 # gpu-benches latency (GH200)
dram_channels: 80 # estimate: five HBM3 stacks of 16
dram_channel_queues: 28 # estimate, chosen so that latency rises with load as in gpu-benches stream
dram_row_cycles: 0 # estimate: dram_latency is measured with random rows
dram_row_interval: 0 # estimate: likewise
dram_queue: 300000 # estimate: room for the misses of all SMs, or DRAM cannot reach its measured bandwidth
dram_write_cost: 1 # gpu-benches stream (GH200): triad is as fast as reading

classes:
  nop: {unit: none} # estimate
  move: {unit: int} # estimate
  logic: {unit: int} # estimate
  int_add: {unit: int} # programming guide
  int_mul: {unit: fp32, extra_passes: 1} # estimate: on half of the fp32 lanes
  int_mad: {unit: fp32, extra_passes: 1} # estimate: likewise
  int_minmax: {unit: int} # estimate
  int_div: {unit: sfu, latency: 130, extra_passes: 3} # estimate; only without lowering
  fp32: {unit: fp32} # programming guide
  fma: {unit: fp32} # programming guide
  fp32_minmax: {unit: int} # estimate
  fp32_div: {unit: sfu, latency: 60} # estimate; only without lowering
  fp16: {unit: fp32, extra_latency: 2} # estimate: as on the V100
  fp64: {unit: fp64} # programming guide
  fp64_div: {unit: fp64, latency: 130, extra_passes: 7} # estimate; only without lowering
  sfu: {unit: sfu} # programming guide
  convert: {unit: sfu} # estimate
  shuffle: {unit: lsu} # estimate
  special: {unit: none, latency: 20} # estimate
  uniform: {unit: none} # estimate
  param: {unit: none} # estimate
  tensor: {unit: tensor} # programming guide
  branch: {unit: branch} # estimate
