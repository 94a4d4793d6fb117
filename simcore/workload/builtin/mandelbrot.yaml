name: mandelbrot
description: escape counts in a divergent loop
ptx: mandelbrot.ptx
kernel: mandelbrot
grid: [8, 12, 1]
block: [16, 8, 1]
launch: per_sm
registers: 14
shared_bytes: 0
args:
  - {i32: 128}
  - {i32: 48}
  - {f32: 0.0234375}
  - {buffer: i32, count: 12288, fill: zero, expect: {sum: 188115.0, weighted: 22766810.0}}
