name: bfs
description: breadth-first search of a random graph, a launch for each level
ptx: bfs.ptx
launch: per_sm
vars: {n: 6144, most: 8}
buffers:
  degree: {type: i32, count: n, fill: random, seed: 32, max: most}
  edge: {type: i32, count: n * most, fill: random, seed: 33, max: n}
  level: {type: i32, count: n, values: [1], expect: {sum: 42917, weighted: 5337735}}
  grew: {type: i32, count: 1}
while: grew
counter: round
launches:
  - reset: grew
  - kernel: bfs
    grid: n / block.x
    block: 128
    registers: 18
    args: [{i32: n}, {i32: round + 1}, degree, edge, level, grew]
