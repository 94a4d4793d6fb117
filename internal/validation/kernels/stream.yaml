description: One element a thread, with unused shared memory holding down the resident blocks
ptx: stream.ptx
kernel: triad
launch: per_sm
vars: {blocks: 48, threads: 256, shared: 0}
grid: blocks
block: threads
shared_bytes: shared
args:
  - {buffer: f64, count: blocks * threads}
  - {buffer: f64, count: blocks * threads}
  - {buffer: f64, count: blocks * threads}
  - {buffer: f64, count: blocks * threads}
  - {i32: blocks * threads}
