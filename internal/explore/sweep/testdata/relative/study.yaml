preset: my chip.yaml
cost: prices.yaml
workloads: [saxpy]
