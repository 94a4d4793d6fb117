name: reduce
description: sum by a shared-memory tree and shuffles
ptx: reduce.ptx
kernel: reduce
grid: [128, 1, 1]
block: [256, 1, 1]
launch: per_sm
registers: 15
shared_bytes: 1024
args:
  - {i32: 131072}
  - {buffer: f32, count: 131072, fill: random, seed: 7}
  - {buffer: f32, count: 128, fill: zero, expect: {sum: 65534.81072998047, weighted: 4232474.821960449}}
