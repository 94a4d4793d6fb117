name: dgemv
description: fp64 matrix times vector
ptx: dgemv.ptx
kernel: dgemv
grid: [64, 1, 1]
block: [128, 1, 1]
launch: per_sm
registers: 32
shared_bytes: 0
args:
  - {i32: 8192}
  - {i32: 40}
  - {f64: 1.5}
  - {f64: 0.5}
  - {buffer: f64, count: 327680, fill: random, seed: 20}
  - {buffer: f64, count: 40, fill: random, seed: 21}
  - {buffer: f64, count: 8192, fill: random, seed: 22, expect: {sum: 111460.05548739979, weighted: 13940462.556003276}}
