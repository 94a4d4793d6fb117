# From compute capability 2.0 to 2.1, one change at a time. A third pipeline and dual
# issue each gain nothing alone. Together they give 3/2, and only to code that has
# independent instructions.
name: dual issue
preset: cc20
workloads: [kernels/fma.yaml, kernels/chain.yaml]
designs:
  - {name: cc 2.0}
  - {name: third pipeline only, set: {fp32_pool: 3}}
  - {name: dual issue only, set: {dual_issue: true}}
  - {name: cc 2.1, set: {fp32_pool: 3, dual_issue: true}}
