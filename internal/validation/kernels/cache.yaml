description: Every block reads one buffer lap after lap, 2 KiB of doubles or 4 KiB of floats a step
ptx: cache.ptx
kernel: laps8
vars: {blocks: 80, threads: 256, lap: 32, steps: 256}
grid: blocks
block: threads
args:
  - {buffer: f64, count: 1}
  - {buffer: f64, count: lap * threads}
  - {i32: lap}
  - {i32: steps}
