name: llm_rmsnorm
description: each token's row divided by its root mean square
ptx: llm.ptx
kernel: llm_rmsnorm
vars: {batch: 4, seq: 2048, hidden: 4096, block_size: 256}
grid: batch * seq
block: block_size
registers: 30
buffers:
  in: {type: f16, count: batch * seq * hidden, fill: random, seed: 40, min: -1, max: 3}
  gains: {type: f16, count: hidden, fill: random, seed: 41, min: 0.5, max: 1.5}
  out: {type: f16, count: batch * seq * hidden}
args: [{i32: hidden}, in, gains, out]
variants:
  small:
    vars: {batch: 1, seq: 12, hidden: 2560}
    buffers:
      out: {type: f16, count: batch * seq * hidden, expect: {sum: 20115.64, weighted: 2517912, tolerance: 0.001}}
