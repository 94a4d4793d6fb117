grid: 12
block: 256
launch: per_sm
synthetic: {instructions: 48, ilp: 3, mix: {fma: 6, int: 2, load: 1, shared_load: 1, barrier: 0.5}}
