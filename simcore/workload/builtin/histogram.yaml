name: histogram
description: byte histogram with shared and global atomics
ptx: histogram.ptx
kernel: histogram
grid: [48, 1, 1]
block: [256, 1, 1]
launch: per_sm
registers: 11
shared_bytes: 0
args:
  - {i32: 196608}
  - {buffer: u8, count: 196608, fill: random, seed: 10, max: 256}
  - {buffer: u32, count: 256, fill: zero, expect: {sum: 196608.0, weighted: 24321467.0}}
