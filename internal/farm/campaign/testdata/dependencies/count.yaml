{
  cuda: count.cu,
  includes: [include,],
  compiler: clang,
  defines: {DEFINED: 10},
  vars: {trips: 10, extra: 0},
  grid: 1,
  block: 32,
  args: [{i32: trips + extra}, {file: trips.txt, buffer: i32}, {buffer: f32, count: 32}],
  variants: {other: {vars: {extra: 10}}},
}
