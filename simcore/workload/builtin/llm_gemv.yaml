name: llm_gemv
description: a new token's projection with 4-bit weights
ptx: llm.ptx
kernel: llm_gemv
vars: {batch: 1, n: 28672, k: 4096}
grid: [batch, n / (block.x / 16)]
block: 128
registers: 40
buffers:
  in: {type: f16, count: batch * k, fill: random, seed: 37}
  weights: {type: u32, count: n * k / 8, fill: random, seed: 38}
  scales: {type: f16, count: n * k / 128, fill: random, seed: 39, min: 0.002, max: 0.004}
  out: {type: f16, count: batch * n}
args: [{i32: n}, {i32: k}, in, weights, scales, {u64: 0}, out]
variants:
  small:
    vars: {batch: 2, n: 64, k: 3200}
    buffers:
      out: {type: f16, count: batch * n, expect: {sum: -306.5234, weighted: -19351.55, tolerance: 0.001}}
