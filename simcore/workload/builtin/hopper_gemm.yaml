name: hopper_gemm
description: a prompt's f16 projection, warp-specialised, with wgmma and multicast copies
ptx: hopper.ptx
kernel: hopper_gemm
vars:
  batch: 1
  seq: 4096
  n: 14336
  k: 4096
  block_size: 384
  stages: 4
  tokens: batch * seq
  height: (block_size - 128) / 2
  clusters: ceil(tokens / height / 2)
  bands: ceil(clusters / 8)
grid: [2 * ceil(clusters / bands), n / 256, bands]
block: block_size
registers: 168
shared_bytes: stages * ((height + 256) * 128 + 16)
buffers:
  in: {type: f16, count: tokens * k, fill: random, seed: 31}
  weights: {type: f16, count: n * k, fill: random, seed: 32, min: -0.03, max: 0.03}
  out: {type: f16, count: tokens * n}
args:
  - {i32: tokens}
  - {i32: k}
  - {u32: stages}
  - {tensor_map: in, shape: [k, tokens, 1], box: [64, height, 1], swizzle: 128}
  - {tensor_map: weights, shape: [k, n, 1], box: [64, 128, 1], swizzle: 128}
  - {tensor_map: out, shape: [n, tokens, 1], box: [64, 64, 1], swizzle: 128}
variants:
  deep: {vars: {stages: 5}}
  wide: {vars: {block_size: 512}}
  small:
    vars: {seq: 200, n: 320, k: 416}
    buffers:
      out: {type: f16, count: tokens * n, expect: {sum: -186.1406, weighted: -24790.74, tolerance: 0.001}}
