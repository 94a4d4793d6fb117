name: db_scan
description: database scan over columns, with a filter and two aggregates
ptx: db_scan.ptx
kernel: db_scan
vars: {rows: 131072}
grid: 64
block: 256
launch: per_sm
registers: 20
buffers:
  day: {type: i32, count: rows, fill: random, seed: 28, max: 2557}
  quantity: {type: i32, count: rows, fill: random, seed: 29, min: 1, max: 51}
  price: {type: i32, count: rows, fill: random, seed: 30, max: 10000000}
  discount: {type: i32, count: rows, fill: random, seed: 31, max: 11}
  result: {type: u64, count: 2, expect: {sum: 214911676078, weighted: 214911684664}}
args: [{i32: rows}, {i32: 730}, {i32: 1095}, {i32: 24}, day, quantity, price, discount, result]
