# What should the SM after Hopper's spend its area on? Every design has an H100's chip area, L2 and
# DRAM, so a larger SM means fewer of them. More storage helps only software that uses it, so it
# comes with a variant of the kernels: one more stage of buffers, or a third consumer warpgroup.
name: hopper next
preset: h100
workloads: [hopper_gemm, hopper_attention]
chip_area_mm2: 804
designs:
  - {name: same storage}
  - {name: more shared memory, set: {variant: deep, l1_kb: 288, shared_kb: 260}}
  - {name: more registers, set: {variant: wide, register_file: 86016}}
space:
  tensor_fmas: [512, 1024]
  sfu_lanes: [4, 8]
derive: {shared_banks: tensor_fmas / 16}   # or the banks would starve a faster unit
objectives: {maximize: [speedup], minimize: [energy_j]}
