description: A full SM streams 16 bytes a thread for every 4 + 4 x fma_steps flops
ptx: roofline.ptx
kernel: roofline
launch: per_sm
vars: {trips: 16, fma_steps: 48}
grid: 8
block: 256
args:
  - {buffer: f32, count: 1}
  - {buffer: f32, count: 4096 * trips}
  - {buffer: f32, count: 4096 * trips}
  - {i32: trips}
  - {i32: fma_steps}
