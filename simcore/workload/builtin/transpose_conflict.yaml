name: transpose_conflict
description: transpose with 32-way bank conflicts
ptx: transpose_conflict.ptx
kernel: transpose_conflict
grid: [16, 8, 1]
block: [32, 8, 1]
launch: per_sm
registers: 22
shared_bytes: 0
args:
  - {i32: 512}
  - {i32: 256}
  - {buffer: f32, count: 131072, fill: random, seed: 9}
  - {buffer: f32, count: 131072, fill: zero, expect: {sum: 65581.47068339586, weighted: 8260130.269394517}}
