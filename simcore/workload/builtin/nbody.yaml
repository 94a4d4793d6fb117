name: nbody
description: softened gravity, with sources in shared memory
ptx: nbody.ptx
kernel: nbody
grid: [64, 1, 1]
block: [128, 1, 1]
launch: per_sm
registers: 40
shared_bytes: 0
args:
  - {i32: 8192}
  - {f32: 0.05}
  - {buffer: f32, count: 24576, fill: random, seed: 18}
  - {buffer: f32, count: 6144, fill: random, seed: 19}
  - {buffer: f32, count: 24576, fill: zero, expect: {sum: 141184.31481281854, weighted: 17775538.233113866}}
