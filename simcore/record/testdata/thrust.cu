#include <cub/device/device_reduce.cuh>
#include <thrust/device_vector.h>
#include <thrust/scan.h>

#include "expect.h"

int main() {
	const int n = 10007;
	thrust::device_vector<int> x(n, 3), largest(1);
	x[1234] = 5;
	thrust::inclusive_scan(x.begin(), x.end(), x.begin());

	size_t bytes;
	OK(cub::DeviceReduce::Max(nullptr, bytes, x.data().get(), largest.data().get(), n));
	thrust::device_vector<char> scratch(bytes);
	OK(cub::DeviceReduce::Max(scratch.data().get(), bytes, x.data().get(), largest.data().get(), n));
	EXPECT(largest[0] == 3 * n + 2);
}
