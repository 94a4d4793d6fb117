name: llm_gemm
description: a prompt's f16 projection on the tensor units
ptx: llm.ptx
kernel: llm_gemm
vars: {batch: 1, seq: 2048, n: 14336, k: 4096, tokens: ceil(batch * seq / 128) * 128}
grid: [tokens / 128, n / 128]
block: 256
registers: 109
buffers:
  in: {type: f16, count: tokens * k, fill: random, seed: 31}
  weights: {type: f16, count: n * k, fill: random, seed: 32, min: -0.03, max: 0.03}
  out: {type: f16, count: tokens * n}
args: [{i32: n}, {i32: k}, in, weights, {u64: 0}, out]
variants:
  small:
    vars: {seq: 128, n: 256, k: 160}
    buffers:
      out: {type: f16, count: tokens * n, expect: {sum: -265.5149, weighted: -29075.91, tolerance: 0.001}}
