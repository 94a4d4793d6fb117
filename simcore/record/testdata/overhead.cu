// Relaxes a random signal: overhead LAUNCHES BLOCKS.
#include <vector>

#include "expect.h"

__global__ void relax(const float *in, float *out, int n) {
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	out[i] = 0.5f * in[i] + 0.25f * (in[max(i - 1, 0)] + in[min(i + 1, n - 1)]);
}

int main(int, char **argv) {
	int launches = atoi(argv[1]), blocks = atoi(argv[2]), n = 256 * blocks;
	std::vector<float> h(n);
	for (int i = 0; i < n; i++) h[i] = i * 2654435761u >> 8;
	float *d[2];
	for (auto &p : d) OK(cudaMalloc(&p, 4 * n));
	OK(cudaMemcpy(d[0], h.data(), 4 * n, cudaMemcpyHostToDevice));
	for (int i = 0; i < launches; i++) relax<<<blocks, 256>>>(d[i % 2], d[1 - i % 2], n);
	OK(cudaMemcpy(h.data(), d[launches % 2], 4 * n, cudaMemcpyDeviceToHost));
}
