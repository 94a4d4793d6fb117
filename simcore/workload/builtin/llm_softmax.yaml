name: llm_softmax
description: each sequence's scores over the vocabulary, turned into probabilities
ptx: llm.ptx
kernel: llm_softmax
vars: {batch: 256, vocabulary: 128256, block_size: 512}
grid: batch
block: block_size
registers: 18
buffers:
  in: {type: f32, count: batch * vocabulary, fill: random, seed: 42, min: -8, max: 8}
  out: {type: f32, count: batch * vocabulary}
args: [{i32: vocabulary}, in, out]
variants:
  small:
    vars: {batch: 2, vocabulary: 20000}
    buffers:
      out: {type: f32, count: batch * vocabulary, expect: {sum: batch, weighted: 251.2593}}
