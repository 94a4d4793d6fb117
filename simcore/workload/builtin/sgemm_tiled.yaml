name: sgemm_tiled
description: fp32 matrix product through shared-memory tiles
ptx: sgemm_tiled.ptx
kernel: sgemm_tiled
grid: [6, 8, 1]
block: [16, 16, 1]
launch: per_sm
registers: 32
shared_bytes: 0
args:
  - {i32: 96}
  - {i32: 64}
  - {buffer: f32, count: 8192, fill: random, seed: 5}
  - {buffer: f32, count: 6144, fill: random, seed: 6}
  - {buffer: f32, count: 12288, fill: zero, expect: {sum: 197819.7772216797, weighted: 24860541.17034149}}
