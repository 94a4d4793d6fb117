# Nothing but multiply-adds, each of which needs the result of the one before.
name: chain
launch: per_sm
grid: 64
block: 128
synthetic: {instructions: 1024, ilp: 1, mix: {fma: 1}}
