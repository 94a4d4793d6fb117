# SIMD width and warp size under divergence, with 128 fp32 lanes in every design.
# Narrow warps waste fewer lanes on mandelbrot's ragged edge, but need more schedulers
# to issue them, which cost area and energy.
name: divergence
preset: h100
workloads: [mandelbrot]
space:
  warp_size: [8, 16, 32, 64]
  simd_width: [8, 16, 32, 64]
derive: # the same lanes of each kind, threads and launch rate in every design
  schedulers: 128 / simd_width
  fp64_lanes: 64 / schedulers
  sfu_lanes: 16 / schedulers
  tensor_fmas: 2048 / schedulers
  warp_slots: 2048 / warp_size
  warp_launch_cycles: warp_launch_cycles * warp_size / 32
where: [simd_width <= warp_size]
objectives: {maximize: [speedup], minimize: [area_mm2]}
