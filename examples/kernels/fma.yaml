# Nothing but multiply-adds, in four independent chains a thread.
name: fma
launch: per_sm
grid: 32
block: 256
synthetic: {instructions: 1024, ilp: 4, mix: {fma: 1}}
