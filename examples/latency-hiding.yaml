# How many warps hide a given latency? Each thread runs one dependent chain, so by
# Little's law four schedulers need 4 x alu_latency warps. The front lists, for each
# latency, the fewest warp slots that keep the SM nearly full.
name: latency hiding
preset: h100
workloads: [kernels/fma.yaml]
set: {variant: dependent, block_size: 32}
space:
  alu_latency: [4, 8, 16, 32]
  warp_slots: {from: 4, to: 256, factor: 2}
derive: # only the warp slots limit how many blocks are resident
  block_slots: warp_slots
  register_file: 1024 * warp_slots
  shared_kb: max(shared_kb, warp_slots)
constraints: [ipc >= 3.5]
objectives: {maximize: [alu_latency], minimize: [warp_slots]}
