ptx: smooth.ptx
vars: {n: 16384}
grid: n / block.x
block: 256
launch: per_sm
shared_bytes: 4 * (block.x + 32)
args:
  - {buffer: f32, count: n + 32, fill: 3}
  - {buffer: f32, count: n, expect: {sum: 3 * n}}
