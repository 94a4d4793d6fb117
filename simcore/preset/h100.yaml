description: NVIDIA H100 SXM (Hopper)

schedulers: 4 # estimate
policy: gto # estimate
fetch_group: 8 # estimate
issue_interval: 1 # estimate
dual_issue: false # estimate
warp_switch_cycles: 0 # estimate
operand_collectors: 0 # estimate
warp_size: 32 # estimate
lowering: true # estimate

warp_slots: 64 # estimate
block_slots: 32 # estimate
max_block_threads: 1024 # estimate
register_file: 65536 # estimate
max_thread_registers: 255 # estimate
register_unit: 256 # estimate
register_partitions: 4 # estimate
registers_by_block: false # estimate
shared_kb: 228 # estimate
max_block_shared_kb: 0 # estimate
shared_unit: 128 # estimate
shared_reserved_bytes: 1024 # estimate
barriers_per_block_slot: 2 # estimate
block_launch_cycles: 380 # estimate
warp_launch_cycles: 4 # estimate
block_retire_cycles: 4 # estimate
retire_waits_for_stores: false # estimate
kernel_launch_cycles: 2700 # estimate

simd_width: 32 # estimate
alu_latency: 4 # estimate
fp32_pool: 0 # estimate
int_pipeline: half # estimate
int_pool: 0 # estimate
fp64_lanes: 16 # estimate
fp64_latency: 8 # estimate
fp64_pool: 0 # estimate
sfu_lanes: 4 # estimate
sfu_latency: 21 # estimate
sfu_pool: 0 # estimate
tensor_fmas: 512 # estimate
tensor_latency: 16 # estimate
tensor_pool: 0 # estimate
branch_lanes: 16 # estimate
branch_pool: 0 # estimate
lsu_lanes: 32 # estimate
lsu_pool: 1 # estimate
lsu_queue: 16 # estimate

branch_cycles: 12 # estimate
perfect_icache: false # estimate
icache_kb: 128 # estimate
fetch_buffer_lines: 16 # estimate

shared_banks: 32 # estimate
shared_latency: 29 # estimate
shared_atomic_cycles: 2 # estimate
bank_cycles: 1 # estimate
l1_kb: 256 # estimate
unified_l1: true # estimate
l1_usable: 0.86 # estimate
l1_latency: 32 # estimate
l1_bank_bytes: 4 # estimate
l1_tag_banks: 4 # estimate
l1_caches_global: true # estimate
l1_miss_registers: 2048 # estimate
store_queue: 512 # estimate
constant_latency: 30 # estimate
perfect_constants: false # estimate
texture_latency: 100 # estimate
texture_lanes: 4 # estimate

sm_count: 132 # estimate
clock_mhz: 1980 # estimate
base_clock_mhz: 1980 # estimate
process_nm: 4 # estimate
sm_port_bytes: 64 # estimate
l2_kb: 51200 # estimate
l2_latency: 280 # estimate
l2_far_latency: 411 # estimate
l2_bytes_per_cycle: 5120 # estimate
atomic_cycles: 1 # estimate
eager_write_back: true # estimate
dram_gbps: 3352 # estimate
dram_efficiency: 0.93 # estimate
dram_latency: 680 # estimate
dram_banks: 8 # estimate
dram_queue: 131072 # estimate
dram_write_cost: 1 # estimate


classes:
  nop: {unit: none}
  move: {unit: int}
  logic: {unit: int}
  int_add: {unit: int}
  int_mul: {unit: fp32, extra_passes: 1}
  int_mad: {unit: fp32, extra_passes: 1}
  int_minmax: {unit: int}
  int_div: {unit: sfu, latency: 130, extra_passes: 3}
  fp32: {unit: fp32}
  fma: {unit: fp32}
  fp32_minmax: {unit: int}
  fp32_div: {unit: sfu, latency: 60}
  fp16: {unit: fp32, extra_latency: 2}
  fp64: {unit: fp64}
  fp64_div: {unit: fp64, latency: 130, extra_passes: 7}
  sfu: {unit: sfu}
  convert: {unit: sfu}
  shuffle: {unit: lsu}
  special: {unit: sfu}
  uniform: {unit: none}
  param: {unit: none}
  tensor: {unit: tensor}
  branch: {unit: branch}
