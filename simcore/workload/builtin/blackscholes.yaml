name: blackscholes
description: option prices with special functions
ptx: blackscholes.ptx
kernel: blackscholes
grid: [256, 1, 1]
block: [128, 1, 1]
launch: per_sm
registers: 17
shared_bytes: 0
args:
  - {i32: 32768}
  - {f32: 0.03}
  - {f32: 0.3}
  - {buffer: f32, count: 32768, fill: random, seed: 15}
  - {buffer: f32, count: 32768, fill: random, seed: 16}
  - {buffer: f32, count: 32768, fill: random, seed: 17}
  - {buffer: f32, count: 32768, fill: zero, expect: {sum: 348318.26408151205, weighted: 43785306.1512806}}
  - {buffer: f32, count: 32768, fill: zero, expect: {sum: 263795.260980033, weighted: 33085956.146950245}}
