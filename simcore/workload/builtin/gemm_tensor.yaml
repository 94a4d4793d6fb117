name: gemm_tensor
description: f16 matrix product on the tensor units, with asynchronous copies
ptx: gemm_tensor.ptx
kernel: gemm_tensor
vars: {m: 128, n: 128, k: 544, passes: 8} # rows of a power of two would collide in the banks
# In a large product, a tile finds its operands in L2, where other SMs' tiles brought them.
# An SM with data of its own gets the same reuse from computing a small product many times.
grid: [n / 128, m / 128, passes]
block: 256
launch: per_sm
registers: 106
args:
  - {i32: n}
  - {i32: k}
  - {buffer: f16, count: m * k, fill: random, seed: 23}
  - {buffer: f16, count: n * k, fill: random, seed: 24}
  - {buffer: f32, count: m * n, expect: {sum: 2238113.647720337, weighted: 281452261.4905777}}
