# A sweep file says which SM designs to try, on which kernels, and what "better"
# means. Try it with `smfarm run --dry-run`, then `smfarm run`.

# The campaign's name is this file's unless you give one. Running it again
# resumes it; after an edit, only the new points are simulated.
#name: my study

# The chip to start from and to measure speed-up against: one of
# `smfarm presets`, or a preset file.
preset: h100

# Parameters that differ from the preset in every design.
# `smfarm describe h100` lists them all.
#set: {l1_kb: 128}

# Built-in kernels (`smfarm workloads`) or manifests, relative to this file.
# To make one count double, write {workload: saxpy, weight: 2}.
workloads: [saxpy, sgemm_tiled, mandelbrot]

# Score by the workloads' total time, not by the geometric mean of their speed-ups.
#score: total_time

# Every combination of these values is a design.
space:
  schedulers: [1, 2, 4, 8]
  warp_slots: {from: 16, to: 64, step: 16}
  simd_width: {from: 8, to: 32, factor: 2}

# Axes that you do not choose, such as a latency or the vars of your manifests.
# Each design is scored across all their values.
#conditions: {dram_latency: [400, 800]}

# Parameters that follow from others.
#derive: {block_slots: warp_slots / 2}

# Designs that fail these are never simulated.
#where: [warp_slots >= 4 * schedulers]

# Designs that fail these are simulated, but kept off the Pareto front.
#constraints: [area_mm2 <= 5, chip_power_w <= 700]

# Fix the chip's area, and sm_count follows from the size of each SM.
#chip_area_mm2: 800

# A grid runs every design; random and adaptive run a budget of them.
#search: {strategy: adaptive, budget: 200, seed: 1}

objectives:
  maximize: [speedup]
  minimize: [chip_area_mm2, energy_j]
