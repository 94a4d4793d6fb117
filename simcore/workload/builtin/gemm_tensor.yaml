name: gemm_tensor
description: f16 matrix product on the tensor units, with asynchronous copies
ptx: gemm_tensor.ptx
kernel: gemm_tensor
vars: {m: 384, n: 384, k: 256}
grid: [n / 64, m / 64]
block: 128
launch: per_sm
registers: 72
args:
  - {i32: n}
  - {i32: k}
  - {buffer: f16, count: m * k, fill: random, seed: 23}
  - {buffer: f16, count: n * k, fill: random, seed: 24}
  - {buffer: f32, count: m * n, expect: {sum: 9464415.784820557, weighted: 1192295095.2442741}}
