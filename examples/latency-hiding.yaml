# Is it cheaper to shorten a latency or to hide it? Each thread runs one dependent chain, so by
# Little's law four schedulers need 4 x alu_latency warps, and registers for them.
# The objective asks for the smallest SM that stays nearly full.
name: latency hiding
preset: h100
workloads: [kernels/chain.yaml]
space:
  alu_latency: [2, 4, 8, 16, 32]
  warp_slots: {from: 4, to: 256, factor: 2}
derive: # only the warp slots limit how many blocks are resident
  block_slots: warp_slots / 4
  register_file: 1024 * warp_slots
constraints: [ipc >= 3.5]
objectives: {minimize: [area_mm2]}
