description: One thread follows a ring of pointers
ptx: latency.ptx
vars: {lines: 8192, step: 5063, loads: 16384}
buffers:
  ring: {type: u64, count: 16 * lines}
launches:
  - {kernel: link, grid: ceil(lines / 256), block: 256, args: [ring, {i32: lines}, {i32: step}]}
  - {kernel: chase, grid: 1, block: 1, args: [ring, {i32: loads}]}
