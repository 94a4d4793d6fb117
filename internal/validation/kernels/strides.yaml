description: One block reads L1 at a stride
ptx: strides.ptx
kernel: strided4
vars: {stride: 1, trips: 8}
grid: 1
block: 1024
args:
  - {buffer: f64, count: 1}
  - {buffer: f64, count: 64 * stride + 32}
  - {i32: stride}
  - {i32: trips}
  - {i32: 0}
