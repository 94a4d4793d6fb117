description: Every SM runs chains of one operation
ptx: units.ptx
kernel: fp32_chain
launch: per_sm
vars: {blocks: 8, warps: 8, trips: 8}
grid: blocks
block: 32 * warps
args:
  - {buffer: f64, count: 2}
  - {i32: trips}
