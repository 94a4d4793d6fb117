# Each of an H100's four schedulers owns an fp32 pipeline, which is idle whenever its
# scheduler stalls. Could a pool that all of them share do with fewer?
name: pooled lanes
preset: h100
workloads: [nbody, mandelbrot, sgemm_tiled]
designs:
  - {name: partitioned}
  - {name: pool of 4, set: {fp32_pool: 4}}
  - {name: pool of 3, set: {fp32_pool: 3}}
  - {name: pool of 2, set: {fp32_pool: 2}}
