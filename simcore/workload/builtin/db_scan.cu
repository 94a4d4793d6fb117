// SELECT sum(price * discount), count(*) FROM sales
// WHERE day >= first AND day < last AND quantity < most
// over columns. Prices and discounts are read only for the rows that pass.
extern "C" __global__ void db_scan(int rows, int first, int last, int most, const int *day, const int *quantity,
                                   const int *price, const int *discount, unsigned long long *result) {
  unsigned long long revenue = 0;
  unsigned count = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows; i += gridDim.x * blockDim.x) {
    int d = day[i], q = quantity[i];
    if ((d >= first) & (d < last) & (q < most)) {
      revenue += (long long)price[i] * discount[i];
      count++;
    }
  }
#pragma unroll
  for (int d = 16; d > 0; d /= 2) {
    revenue += __shfl_down_sync(0xffffffffu, revenue, d);
    count += __shfl_down_sync(0xffffffffu, count, d);
  }
  if (threadIdx.x % 32 == 0) {
    atomicAdd(&result[0], revenue);
    atomicAdd(&result[1], (unsigned long long)count);
  }
}
