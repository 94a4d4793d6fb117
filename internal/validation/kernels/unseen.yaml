description: Ten kernels that had no part in calibration, one to a variant
ptx: unseen.ptx
kernel: aos
grid: 256
block: 256
registers: 12
args:
  - {buffer: f32, count: 262144, fill: random, seed: 1}
  - {buffer: f32, count: 262144}
variants:
  aos: {kernel: aos}
  bitonic:
    kernel: bitonic
    grid: 64
    block: 128
    registers: 18
    args:
      - {buffer: i32, count: 8192, fill: random, seed: 1, max: 100000}
  collatz:
    kernel: collatz
    grid: 64
    block: 128
    registers: 10
    args:
      - {buffer: i32, count: 8192, fill: random, seed: 1, max: 200}
      - {buffer: i32, count: 8192}
  conv1d:
    kernel: conv1d
    grid: 256
    block: 256
    registers: 28
    args:
      - {i32: 65536}
      - {buffer: f32, count: 65552, fill: random, seed: 1}
      - {buffer: f32, count: 9, fill: random, seed: 2}
      - {buffer: f32, count: 65536}
  gather:
    kernel: gather
    grid: 512
    block: 128
    registers: 12
    args:
      - {buffer: i32, count: 65536, fill: random, seed: 1, max: 131072}
      - {buffer: f32, count: 131072, fill: random, seed: 2}
      - {buffer: f32, count: 65536}
  hashk:
    kernel: hashk
    grid: 64
    block: 256
    registers: 10
    args:
      - {buffer: u32, count: 16384}
      - {i32: 24}
  kmeans:
    kernel: kmeans
    grid: 64
    block: 256
    registers: 32
    args:
      - {i32: 16384}
      - {buffer: f32, count: 131072, fill: random, seed: 1}
      - {buffer: f32, count: 48, fill: random, seed: 2}
      - {buffer: i32, count: 16384}
  rowsum:
    kernel: rowsum
    grid: 96
    block: 128
    registers: 31
    args:
      - {i32: 32}
      - {buffer: f32, count: 393216, fill: random, seed: 1}
      - {buffer: f32, count: 12288}
  scan:
    kernel: scan
    grid: 128
    block: 256
    registers: 12
    args:
      - {buffer: i32, count: 32768, fill: random, seed: 1, max: 100}
      - {buffer: i32, count: 32768}
  softmax:
    kernel: softmax
    grid: 256
    block: 128
    registers: 21
    args:
      - {buffer: f32, count: 131072, fill: random, seed: 1}
      - {buffer: f32, count: 131072}
