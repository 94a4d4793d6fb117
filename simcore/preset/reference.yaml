description: GPGPU-Sim 4.2's Volta configuration, cut down to one SM and one memory channel
# Sources: "configured" is read from GPGPU-Sim's SM7_QV100 configuration, and "measured" is a slope
# between two lengths of a microkernel run on it. An "estimate" stands for detail that this model lacks.

schedulers: 4                 # configured
policy: lrr                   # configured
fetch_group: 8                # estimate; only two_level uses it
issue_interval: 1             # configured
dual_issue: false             # configured
warp_switch_cycles: 0         # configured
barrier_cycles: 1             # measured
operand_collectors: 2         # configured
warp_size: 32                 # configured
lowering: false               # GPGPU-Sim times PTX as written
sass_arch: none               # unused

warp_slots: 64                # configured
block_slots: 32               # configured
max_block_threads: 1024       # configured
register_file: 65536          # configured
max_thread_registers: 255     # configured
register_unit: 128            # configured: a thread's registers round up to a multiple of 4
register_partitions: 1        # configured
registers_by_block: false     # configured
shared_kb: 96                 # configured
max_block_shared_kb: 0        # configured
shared_unit: 1                # configured
shared_reserved_bytes: 0      # configured
barriers_per_block_slot: 16   # configured
block_launch_cycles: 2        # measured: with block_retire_cycles, an empty kernel takes 8 cycles
warp_launch_cycles: 0         # configured: a block starts whole, one a cycle
block_retire_cycles: 6        # measured: the last instruction's trip through the pipeline
retire_waits_for_stores: true # configured
kernel_launch_cycles: 0       # configured
rotate_warps: false           # configured

simd_width: 16                # configured
alu_latency: 9                # measured
fp32_pool: 0                  # configured
int_pipeline: separate        # configured
int_pool: 0                   # configured
fp64_lanes: 8                 # configured
fp64_latency: 13              # measured
fp64_pool: 0                  # configured
sfu_lanes: 4                  # configured
sfu_latency: 105              # measured
sfu_pool: 0                   # configured
tensor_fmas: 64               # configured: a 16x16x16 wmma holds the unit 64 cycles
tensor_latency: 5             # estimate: the pipeline stages that other classes show
tensor_pool: 0                # configured
branch_lanes: 32              # unused: branches run on the integer unit
branch_pool: 0                # likewise
lsu_lanes: 32                 # measured: one warp access a cycle
lsu_pool: 1                   # configured
lsu_queue: 1                  # configured: accesses wait in the operand collectors

register_banks: 8             # configured: four of two reads each
register_bank_ports: 1        # configured
reuse_cache: false            # configured
uniform_datapath: false       # configured
uniform_latency: 6            # unused

branch_cycles: 2              # measured
untaken_branch_cycles: 1      # configured
guard_latency: 0              # configured
perfect_icache: true          # configured
icache_kb: 128                # configured
fetch_buffer_lines: 1         # configured
fetch_bytes_per_cycle: 32     # estimate: unused while fetch is perfect

shared_banks: 32              # configured
shared_latency: 25            # measured
shared_atomic_cycles: 0       # measured
bank_cycles: 1                # measured
pass_latency: 0               # configured
l1_kb: 128                    # configured
unified_l1: true              # configured
l1_usable: 1                  # measured
l1_ways: 256                  # configured
l1_replacement: second_chance # estimate: close to the configured LRU, and faster to simulate
l1_latency: 24                # measured
l1_bank_bytes: 32             # configured: 4 banks, each taking one sector a cycle
l1_tag_banks: 0               # configured
l1_caches_global: true        # configured
l1_miss_registers: 512        # configured
l1_miss_queue: 16             # configured
store_queue: 512              # configured: the interconnect's input buffer
constant_latency: 6           # estimate: as a parameter load
perfect_constants: true       # configured
texture_latency: 24           # estimate: as an L1 hit
texture_lanes: 32             # estimate

sm_count: 1                   # configured
clock_mhz: 1132               # configured
base_clock_mhz: 1132          # configured
process_nm: 12                # the V100's
block_issue_cycles: 0         # configured: every SM can get a block in every cycle
first_launch_cycles: 0        # configured
sm_port_bytes: 32             # configured
l2_kb: 192                    # configured
l2_latency: 193               # measured
l2_far_latency: 0             # configured
l2_ways: 24                   # configured
l2_replacement: second_chance # estimate: likewise
l2_bytes_per_cycle: 64        # configured: two slices
l2_slice_bytes: 32            # configured
l2_write_cost: 1              # configured
l2_write_header: false        # configured
crossbar_blocking: true       # configured: a queue at each input
l2_fetch_bytes: 32            # configured
copies_fill_l2: false         # configured
atomic_cycles: 1              # measured: 203 cycles with all lanes on one address, against 175
eager_write_back: false       # configured
dram_gbps: 27.2               # configured
dram_efficiency: 0.986        # measured: 23.7 of 24.0 bytes a cycle
dram_latency: 317             # measured
dram_channels: 1              # configured
dram_channel_queues: 1        # configured
dram_row_cycles: 30           # measured: 347 cycles with a new row at every access
dram_row_interval: 53         # configured: tRC is 40 cycles at 850 MHz
dram_queue: 256               # measured
dram_write_cost: 1.5          # estimate

# Latencies and intervals are measured. Only arithmetic follows alu_latency and simd_width.
classes:
  nop: {unit: int, latency: 6, interval: 1}
  move: {unit: int, latency: 6, interval: 1}
  logic: {unit: int, latency: 6, interval: 1}
  int_add: {unit: int}
  int_mul: {unit: int}
  int_mad: {unit: int, extra_latency: 1}
  int_minmax: {unit: int, extra_latency: 9}
  int_div: {unit: sfu, latency: 150, interval: 8}
  fp32: {unit: fp32}
  fma: {unit: fp32, extra_latency: 1}
  fp32_minmax: {unit: fp32, extra_latency: 9}
  fp32_div: {unit: sfu, latency: 44, interval: 4}
  fp16: {unit: fp32}
  fp64: {unit: fp64}
  fp64_div: {unit: sfu, latency: 335, interval: 130}
  sfu: {unit: sfu}
  convert: {unit: int, latency: 6, interval: 1}
  shuffle: {unit: int, latency: 26, interval: 4}
  special: {unit: int, latency: 6, interval: 1}
  uniform: {unit: int, latency: 6, interval: 1}
  param: {unit: lsu, latency: 6, interval: 1}
  tensor: {unit: tensor}
  branch: {unit: int, latency: 6, interval: 1}
