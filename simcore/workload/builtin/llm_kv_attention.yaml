name: llm_kv_attention
description: one new token's attention over each sequence's f16 key-value cache
ptx: llm.ptx
vars: {batch: 16, seq: 8192, heads: 32, span: 256, spans: ceil(seq / span), cache: batch * heads / 4 * spans * span * 128}
buffers:
  queries: {type: f16, count: batch * heads * 128, fill: random, seed: 34, min: -2, max: 2}
  keys: {type: f16, count: cache, fill: random, seed: 35, min: -2, max: 2}
  values: {type: f16, count: cache, fill: random, seed: 36}
  partials: {type: f32, count: batch * heads * spans * 136}
  out: {type: f16, count: batch * heads * 128}
launches:
  - kernel: llm_kv_attention
    grid: [spans, heads / 4, batch]
    block: 128
    registers: 125
    args: [{i32: span}, {i32: heads * 128}, {f32: 1 / sqrt(128)}, queries, keys, values, partials]
  - {kernel: llm_kv_join, grid: batch * heads, block: 64, registers: 32, args: [{i32: spans}, partials, out]}
variants:
  small:
    vars: {batch: 2, seq: 96, heads: 8, span: 32}
    buffers:
      out: {type: f16, count: batch * heads * 128, expect: {sum: 1026.385, weighted: 127419, tolerance: 0.001}}
