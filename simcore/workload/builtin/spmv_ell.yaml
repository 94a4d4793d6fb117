name: spmv_ell
description: sparse matrix times vector, with a random gather
ptx: spmv_ell.ptx
kernel: spmv_ell
grid: [96, 1, 1]
block: [128, 1, 1]
launch: per_sm
registers: 32
shared_bytes: 0
args:
  - {i32: 12288}
  - {buffer: i32, count: 12288, fill: random, seed: 11, max: 17}
  - {buffer: i32, count: 196608, fill: random, seed: 12, max: 12288}
  - {buffer: f32, count: 196608, fill: random, seed: 13}
  - {buffer: f32, count: 12288, fill: random, seed: 14}
  - {buffer: f32, count: 12288, fill: zero, expect: {sum: 24380.108497335525, weighted: 3042968.4007260045}}
