description: Each block reads one piece of 512 KiB once
ptx: l2.ptx
kernel: pieces
vars: {blocks: 528, pieces: 20}
grid: blocks
block: 1024
args:
  - {buffer: f64, count: 1}
  - {buffer: f64, count: 65536 * pieces}
  - {i32: pieces}
