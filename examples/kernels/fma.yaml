# Nothing but multiply-adds, in four independent chains a thread. In the variant
# "dependent", each one needs the result of the one before.
name: fma
launch: per_sm
grid: 32
block: 256
synthetic: {instructions: 1024, ilp: 4, mix: {fma: 1}}
variants:
  dependent:
    synthetic: {instructions: 1024, ilp: 1, mix: {fma: 1}}
