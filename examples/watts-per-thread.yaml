# Why does an H100's thread cost centiwatts, and an EPYC 9965's about 1.3 W (500 W for
# 384 threads)? Each design takes one more step from the GPU toward the CPU's shape. A
# CPU's thread corresponds to a warp, so the last objective is watts per warp slot.
name: watts per thread
preset: h100
workloads: [kernels/fma.yaml]
designs:
  - {name: H100}
  - name: two warps a scheduler
    set: &few {warp_slots: 8}
  - name: narrow warps
    set: &narrow {<<: *few, warp_size: 8, simd_width: 8, block_size: 16}
  - name: an SM for each scheduler
    set: &alone {<<: *narrow, schedulers: 1, warp_slots: 2, sm_count: 192, register_file: 1024, register_partitions: 1, tensor_fmas: 0}
  - name: large caches
    set: &cached {<<: *alone, l1_kb: 1024, l2_kb: 393216, dram_gbps: 614}
  - name: high clock
    set: {<<: *cached, clock_mhz: 3350, dual_issue: true, fp32_pool: 2}
objectives:
  maximize: [chip_gflops / chip_power_w]
  minimize: [chip_power_w / (sm_count * warp_slots)]
