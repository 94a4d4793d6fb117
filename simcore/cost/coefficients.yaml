# Coefficients of the area and energy model. A file of your own needs only the
# keys that differ; docs/cost.md has the formulas.
#
# Sources, all read second-hand:
#   Horowitz    "Computing's energy problem", ISSCC 2014
#   Jouppi      "Ten lessons from three generations shaped Google's TPUv4i", ISCA 2021
#   Antepara    board-level energy of GPU operations, SC 2025
#   O'Connor    "Fine-grained DRAM", MICRO 2017
#   LLMCompass  Princeton's cost model, in transistors; converted at the A100's 65.6 million per mm2
# "Fitted" values were chosen to match the board power in RRZE-HPC's gpu-benches
# roofline runs, or the die areas and rated power of the presets.

# Square micrometres at 7 nm, before the factor for a short latency (see doubling_latency).
area_um2:
  fp32_lane: 1360          # LLMCompass's 134,069 transistors, at a latency of 4
  int_lane: 1800           # LLMCompass's 177,690 transistors, at a latency of 4
  int_on_fp32_lane: 900    # estimate: the fp32 multiplier is shared
  fp64_lane: 8300          # LLMCompass's 685,300 transistors, at a latency of 8
  sfu_lane: 5000           # estimate
  tensor_fma: 520          # estimate: 0.4 of an fp32 lane
  branch_lane: 150         # estimate
  lsu_lane: 1800           # estimate
  texture_lane: 20000      # estimate
  pipeline: 3000           # estimate: sequencing of one pipeline, whatever its width
  issue_port: 42000        # fitted: decode and dispatch of one instruction a cycle
  operand_collector: 4000  # estimate
  warp_slot: 750           # fitted: scoreboard and instruction buffer
  warp_ordering: 10        # estimate: per warp slot and warp that it is ranked against
  thread_slot: 8           # estimate: masks and program counters
  block_slot: 500          # estimate
  barrier: 20              # estimate
  crosspoint: 45           # estimate: one pooled lane's link to one scheduler
  register_port: 868       # estimate: operand wiring of one lane
  register_bank: 500       # estimate: decoder and operand switch of one port of one bank
  uniform_datapath: 3000   # estimate: an integer lane and its control, without its registers
  register_bit: 0.21       # estimate: a banked array like the next
  small_file_bit: 0.21     # estimate: likewise, for uniform registers and the reuse cache
  sram_bit: 0.21           # LLMCompass: 0.17 at an array efficiency of about 0.7, at a latency of 30
  l1_tags_per_kb: 130      # estimate: 80 bits for each line
  shared_map_per_kb: 15    # estimate
  bank: 700                # estimate: a data or tag bank's decoder and switch
  queue_entry: 18          # estimate: one tracked sector
  access_entry: 400        # estimate: one queued access, with its addresses, or one buffered line
  async_entry: 400         # estimate: one queued product or copy
  operand_buffer: 9000     # estimate: 4 KiB of a tensor unit's operands from shared memory, and their addressing
  copy_engine: 25000       # estimate: address generators for five axes, and a cache of tensor maps
  copy_byte_per_cycle: 250 # estimate: buffers, swizzling and reductions
  register_map: 60         # estimate: where one warp slot's registers lie
  cluster_byte: 60         # estimate: a byte of an SM's link, for each other SM of its group
  multicast_byte: 6        # estimate: a byte of an SM's port, likewise
  l2_bit: 0.26             # LLMCompass: 0.17 at an array efficiency of 0.56, at a latency of 200
  l2_byte_per_cycle: 12000 # fitted: slices and their side of the network
  sm_port_byte: 13000      # LLMCompass's 55 million transistors for a port of 64 bytes
  dram_gbps: 52000         # twice LLMCompass's HBM2e interface, to include the controllers

# Picojoules at 7 nm and the preset's own clock.
energy_pj:
  fp32_op: 1.69       # Jouppi: an add and a multiply
  int_op: 0.75        # Jouppi: midway between an add and a multiply
  fp64_op: 30         # Antepara's 57 a multiply-add, less operands and control
  sfu_op: 8           # estimate
  tensor_fma: 0.85    # Antepara's 1.4 a multiply-add, less operands and control
  address: 1          # estimate: one lane of a memory access
  fetch: 35           # estimate, after Horowitz's 25 for a scalar instruction
  issue: 50           # fitted
  issue_per_warp: 1.3 # estimate: per warp slot of the scheduler
  operand: 1.2        # fitted: one register of one lane, in a file of 64 KiB a scheduler
  crossbar: 0.08      # estimate: per operand and further scheduler, on pooled lanes
  bank_pass: 600      # fitted, below Antepara's 1.59 a bit: in an array of 192 KiB
  copy_byte: 0.3      # estimate: the copy engine's own work
  cluster_byte: 8     # estimate: a third of the way to L2
  l2_byte: 28         # fitted, below Antepara's 4.71 a bit
  dram_byte: 80       # fitted, between O'Connor's 3.97 and Antepara's 13.11 a bit

# Power that is drawn whether or not work is done. Together these are fitted to
# Antepara's constant 54 W and to the roofline runs, both on an A100.
idle:
  leakage_w_per_mm2: 0.03
  clock_w_per_mm2_ghz: 0.045 # SMs that have work
  dram_w_per_gbps: 0.01

# A part with a latency of n cycles costs 1 + doubling_latency / n times its
# coefficient. All are estimates.
doubling_latency:
  arithmetic: 2
  control: 0.5
  sram: 4
  l2: 35

# How voltage and area grow with clock_mhz / base_clock_mhz - 1. Estimates.
clock:
  voltage_slope: 0.6
  area_slope: 0.15

# Each node against 7 nm; values in between are interpolated. A list of your own
# replaces this one whole.
#   logic, sram: fitted to die areas, starting from transistor densities and foundries' bit cells
#   energy, leakage: fitted to rated power, so they include each era's voltage and circuit style
#   dram_area, dram_energy: the memory of that era, per GB/s and per byte (O'Connor for GDDR5)
nodes:
  - {nm: 4, logic: 0.67, sram: 0.78, energy: 0.97, leakage: 1.2, dram_area: 0.8, dram_energy: 0.98}
  - {nm: 7, logic: 1, sram: 1, energy: 1, leakage: 1, dram_area: 1, dram_energy: 1}
  - {nm: 12, logic: 1.85, sram: 1.9, energy: 1.7, leakage: 1.3, dram_area: 2, dram_energy: 1.1}
  - {nm: 28, logic: 4.5, sram: 4.2, energy: 4.2, leakage: 1.7, dram_area: 7, dram_energy: 2.1}
  - {nm: 40, logic: 14.5, sram: 12, energy: 13, leakage: 2.7, dram_area: 11, dram_energy: 2.3}
  - {nm: 65, logic: 18.5, sram: 15, energy: 20, leakage: 2, dram_area: 13, dram_energy: 2.8}
  - {nm: 90, logic: 34, sram: 28, energy: 27, leakage: 1.5, dram_area: 18, dram_energy: 3}
