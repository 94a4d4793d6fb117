name: attention
description: one decoding step of attention over an f16 key-value cache
ptx: attention.ptx
kernel: attention
vars: {heads: 40, length: 128, width: 64}
grid: heads
block: 128
launch: per_sm
registers: 48
args:
  - {i32: length}
  - {f32: 1 / sqrt(width)}
  - {buffer: f16, count: heads * width, fill: random, seed: 25, min: -2, max: 2}
  - {buffer: f16, count: heads * length * width, fill: random, seed: 26, min: -2, max: 2}
  - {buffer: f16, count: heads * length * width, fill: random, seed: 27}
  - {buffer: f32, count: heads * width, expect: {sum: 1278.7266403138638, weighted: 158697.61444866657}}
