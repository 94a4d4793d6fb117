name: sgemm_naive
description: fp32 matrix product, every operand from global memory
ptx: sgemm_naive.ptx
kernel: sgemm_naive
grid: [6, 6, 1]
block: [16, 16, 1]
launch: per_sm
registers: 32
shared_bytes: 0
args:
  - {i32: 96}
  - {i32: 96}
  - {i32: 64}
  - {buffer: f32, count: 6144, fill: random, seed: 3}
  - {buffer: f32, count: 6144, fill: random, seed: 4}
  - {buffer: f32, count: 9216, fill: zero, expect: {sum: 146041.40373516083, weighted: 18301798.710375786}}
