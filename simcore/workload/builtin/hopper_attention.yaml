name: hopper_attention
description: causal attention over a prompt, warp-specialised, with wgmma and tensor copies
ptx: hopper.ptx
kernel: hopper_attention
vars: {batch: 1, seq: 8192, heads: 32, block_size: 384, stages: 2, height: (block_size - 128) / 2, pitch: heads * 1.5 * 128}
grid: [heads, seq / height, batch]
block: block_size
registers: 168
shared_bytes: stages * (65536 + 32) + height * 256 + 8
buffers:
  qkv: {type: f16, count: batch * seq * pitch, fill: random, seed: 33, min: -1, max: 2}
  out: {type: f16, count: batch * seq * heads * 128}
args:
  - {f32: 1 / sqrt(128)}
  - {u32: stages}
  - {tensor_map: qkv, shape: [pitch, seq, batch], box: [64, 64, 1], swizzle: 128}
  - {tensor_map: qkv, shape: [pitch, seq, batch], box: [64, 128, 1], swizzle: 128}
  - {tensor_map: out, shape: [heads * 128, seq, batch], box: [64, 64, 1], swizzle: 128}
variants:
  deep: {vars: {stages: 3}}
  wide: {vars: {block_size: 512}}
  small:
    vars: {seq: 328, heads: 4}
    buffers:
      out: {type: f16, count: batch * seq * heads * 128, expect: {sum: 81767.05, weighted: 10297816, tolerance: 0.001}}
