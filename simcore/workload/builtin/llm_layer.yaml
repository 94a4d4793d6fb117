name: llm_layer
description: a layer of an 8-billion-parameter model, over a prompt and then for a new token
ptx: llm.ptx
vars:
  batch: 1
  seq: 2048
  heads: 32
  ffn: 14336
  prefill: 1 # times that each phase runs
  decode: 1
  hidden: heads * 128
  qkv_width: hidden * 1.5 # four query heads share one of keys and one of values
  length: ceil(seq / 128) * 128
  tokens: batch * length
  spans: length / 128
buffers:
  x: {type: f16, count: tokens * hidden, fill: random, seed: 43, min: -1, max: 1}
  gains: {type: f16, count: hidden, fill: random, seed: 44, min: 0.5, max: 1.5}
  # The prompt is multiplied by f16 weights,
  w_qkv: {type: f16, count: qkv_width * hidden, fill: random, seed: 45, min: -0.03, max: 0.03}
  w_out: {type: f16, count: hidden * hidden, fill: random, seed: 46, min: -0.03, max: 0.03}
  w_up: {type: f16, count: 2 * ffn * hidden, fill: random, seed: 47, min: -0.03, max: 0.03}
  w_down: {type: f16, count: hidden * ffn, fill: random, seed: 48, min: -0.03, max: 0.03}
  # and the new token by weights of 4 bits, with the scales of all four matrices in one buffer.
  q_qkv: {type: u32, count: qkv_width * hidden / 8, fill: random, seed: 49}
  q_out: {type: u32, count: hidden * hidden / 8, fill: random, seed: 50}
  q_up: {type: u32, count: 2 * ffn * hidden / 8, fill: random, seed: 51}
  q_down: {type: u32, count: hidden * ffn / 8, fill: random, seed: 52}
  scales: {type: f16, count: (qkv_width + hidden + 3 * ffn) * heads, fill: random, seed: 53, min: 0.002, max: 0.004}
  # The cache is given, not written: a few rows would add nothing to the time.
  keys: {type: f16, count: tokens * hidden / 4, fill: random, seed: 54, min: -1, max: 1}
  values: {type: f16, count: tokens * hidden / 4, fill: random, seed: 55, min: -1, max: 1}
  token: {type: f16, count: batch * hidden, fill: random, seed: 56, min: -1, max: 1}
  normed: {type: f16, count: tokens * hidden}
  qkv: {type: f16, count: tokens * qkv_width}
  partials: {type: f32, count: batch * heads * spans * 136}
  mixed: {type: f16, count: tokens * hidden}
  wide: {type: f16, count: tokens * 2 * ffn}
  gated: {type: f16, count: tokens * ffn}
launches:
  - repeat: prefill
    block: 256
    launches:
      - {kernel: llm_rmsnorm, grid: tokens, registers: 30, args: [{i32: hidden}, x, gains, normed]}
      - {kernel: llm_gemm, grid: [tokens / 128, qkv_width / 128], registers: 109, args: [{i32: qkv_width}, {i32: hidden}, normed, w_qkv, {u64: 0}, qkv]}
      - {kernel: llm_rotate, grid: [length, batch], block: 128, registers: 27, args: [{i32: hidden * 1.25}, {i32: qkv_width}, {i32: 0}, qkv]}
      - {kernel: llm_attention, grid: [length / 64, heads, batch], block: 128, registers: 206, args: [{f32: 1 / sqrt(128)}, qkv, mixed]}
      - {kernel: llm_gemm, grid: [tokens / 128, heads], registers: 109, args: [{i32: hidden}, {i32: hidden}, mixed, w_out, x, x]}
      - {kernel: llm_rmsnorm, grid: tokens, registers: 30, args: [{i32: hidden}, x, gains, normed]}
      - {kernel: llm_gemm, grid: [tokens / 128, 2 * ffn / 128], registers: 109, args: [{i32: 2 * ffn}, {i32: hidden}, normed, w_up, {u64: 0}, wide]}
      - {kernel: llm_swiglu, grid: [ffn / 8 / block.x, tokens], registers: 29, args: [{i32: ffn}, wide, gated]}
      - {kernel: llm_gemm, grid: [tokens / 128, heads], registers: 109, args: [{i32: hidden}, {i32: ffn}, gated, w_down, x, x]}
  - repeat: decode
    block: 128
    launches:
      - {kernel: llm_rmsnorm, grid: batch, block: 512, registers: 30, args: [{i32: hidden}, token, gains, normed]}
      - {kernel: llm_gemv, grid: [batch, qkv_width / 8], registers: 40, args: [{i32: qkv_width}, {i32: hidden}, normed, q_qkv, scales, {u64: 0}, qkv]}
      - {kernel: llm_rotate, grid: [1, batch], block: 640, registers: 27, args: [{i32: hidden * 1.25}, {i32: qkv_width}, {i32: length}, qkv]}
      - kernel: llm_kv_attention
        grid: [spans, heads / 4, batch]
        registers: 125
        args: [{i32: 128}, {i32: qkv_width}, {f32: 1 / sqrt(128)}, qkv, keys, values, partials]
      - {kernel: llm_kv_join, grid: batch * heads, block: 64, registers: 32, args: [{i32: spans}, partials, mixed]}
      - kernel: llm_gemv
        grid: [batch, hidden / 8]
        registers: 40
        args: [{i32: hidden}, {i32: hidden}, mixed, q_out, {buffer: scales, offset: qkv_width * heads}, token, token]
      - {kernel: llm_rmsnorm, grid: batch, block: 512, registers: 30, args: [{i32: hidden}, token, gains, normed]}
      - kernel: llm_gemv
        grid: [batch, 2 * ffn / 8]
        registers: 40
        args: [{i32: 2 * ffn}, {i32: hidden}, normed, q_up, {buffer: scales, offset: (qkv_width + hidden) * heads}, {u64: 0}, wide]
      - {kernel: llm_swiglu, grid: [ffn / 8 / block.x, batch], registers: 29, args: [{i32: ffn}, wide, gated]}
      - kernel: llm_gemv
        grid: [batch, hidden / 8]
        registers: 40
        args: [{i32: hidden}, {i32: ffn}, gated, q_down, {buffer: scales, offset: (qkv_width + hidden + 2 * ffn) * heads}, token, token]
variants:
  prefill: {vars: {decode: 0}}
  decode: {vars: {prefill: 0, batch: 4}}
  small:
    vars: {seq: 128, heads: 4, ffn: 128}
    buffers:
      x: {type: f16, count: tokens * hidden, fill: random, seed: 43, min: -1, max: 1, expect: {sum: 44.01013, weighted: -996.7715, tolerance: 0.001}}
      token: {type: f16, count: batch * hidden, fill: random, seed: 56, min: -1, max: 1, expect: {sum: -5.98613, weighted: -383.6355, tolerance: 0.001}}
