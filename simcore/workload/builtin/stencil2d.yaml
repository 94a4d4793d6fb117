name: stencil2d
description: one Jacobi step of a five-point stencil
ptx: stencil2d.ptx
kernel: stencil2d
grid: [8, 32, 1]
block: [32, 8, 1]
launch: per_sm
registers: 16
shared_bytes: 0
args:
  - {i32: 256}
  - {i32: 256}
  - {buffer: f32, count: 65536, fill: random, seed: 8}
  - {buffer: f32, count: 65536, fill: zero, expect: {sum: 40994.07374483347, weighted: 5152992.900297195}}
