description: One block runs chains of tensor operations
ptx: tensor.ptx
kernel: wmma_f32
vars: {warps: 1, trips: 2}
grid: 1
block: 32 * warps
args:
  - {buffer: f32, count: 256}
  - {buffer: f16, count: 256}
  - {i32: trips}
