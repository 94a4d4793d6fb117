name: saxpy
description: y = a*x + y, streaming
ptx: saxpy.ptx
kernel: saxpy
grid: [512, 1, 1]
block: [256, 1, 1]
launch: per_sm
registers: 10
shared_bytes: 0
args:
  - {i32: 131072}
  - {f32: 2.0}
  - {buffer: f32, count: 131072, fill: random, seed: 1}
  - {buffer: f32, count: 131072, fill: random, seed: 2, expect: {sum: 196825.46526890993, weighted: 24788310.764276862}}
