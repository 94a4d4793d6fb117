description: One block runs chains of fp64 FMAs
ptx: dfma.ptx
kernel: dfma1
vars: {warps: 4, trips: 8}
grid: 1
block: 32 * warps
args:
  - {buffer: f64, count: 1}
  - {i32: trips}
