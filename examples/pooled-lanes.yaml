# Pooled against partitioned lanes: the same four 16-lane pipelines, shared by all
# schedulers or owned by one each. Pooling gains a few percent,
# and pays for a crossbar in area and energy.
name: pooled lanes
preset: h100
set: {simd_width: 16, int_pipeline: shared}
workloads: [nbody, mandelbrot, sgemm_tiled]
designs:
  - {name: partitioned, set: {fp32_pool: 0}}
  - {name: pooled, set: {fp32_pool: 4}}
space:
  warp_slots: [8, 16, 32, 64]
objectives: {maximize: [speedup], minimize: [area_mm2]}
