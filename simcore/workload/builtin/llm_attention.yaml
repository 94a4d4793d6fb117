name: llm_attention
description: causal attention over a prompt, on the tensor units
ptx: llm.ptx
kernel: llm_attention
vars: {batch: 1, seq: 8192, heads: 32, tiles: ceil(seq / 64), tokens: batch * tiles * 64}
grid: [tiles, heads, batch]
block: 128
registers: 206
buffers:
  qkv: {type: f16, count: tokens * heads * 1.5 * 128, fill: random, seed: 33, min: -1, max: 2}
  out: {type: f16, count: tokens * heads * 128}
args: [{f32: 1 / sqrt(128)}, qkv, out]
variants:
  small:
    vars: {seq: 128, heads: 4}
    buffers:
      out: {type: f16, count: tokens * heads * 128, expect: {sum: 31020.54, weighted: 3904037, tolerance: 0.001}}
