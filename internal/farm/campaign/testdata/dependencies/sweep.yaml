workloads: [count.yaml, traced.yaml]
space: {variant: [default, other]}
finalists: 0
