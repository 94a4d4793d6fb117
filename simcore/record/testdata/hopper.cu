// Tensor maps, clusters and cooperative launches. The exit status is the line of a failed expectation.
#include <cooperative_groups.h>
#include <cuda.h>
#include <cudaTypedefs.h>
#include <cstdlib>
#include <cstring>
namespace cg = cooperative_groups;

#define EXPECT(condition) if (!(condition)) exit(__LINE__)
#define OK(call) EXPECT((call) == 0)

const int side = 16;
__managed__ float matrix[side][side];
__managed__ int numbers[8];

struct Maps { int row; CUtensorMap from, to; };

// Copies a box of one map to the corner of another.
__device__ void copy(const CUtensorMap *from, const CUtensorMap *to, int row) {
	__shared__ __align__(1024) float box[4][8];
	__shared__ unsigned long long full;
	asm volatile("{ .reg .pred done; mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;\n"
		"mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;\n"
		"cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2, {8, %4}], [%0];\n"
		"WAIT: mbarrier.try_wait.parity.shared.b64 done, [%0], 0; @!done bra WAIT;\n"
		"cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%3, {0, 0}], [%1];\n"
		"cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; }"
		:: "r"((unsigned)__cvta_generic_to_shared(&full)), "r"((unsigned)__cvta_generic_to_shared(box)), "l"(from), "l"(to), "r"(row) : "memory");
}
__global__ void byValue(const __grid_constant__ CUtensorMap map) { copy(&map, &map, 4); }
__global__ void inStruct(const __grid_constant__ Maps maps) { copy(&maps.from, &maps.to, maps.row); }
__global__ void byPointer(const CUtensorMap *map) { copy(map, map, 12); }

__global__ void rotate() {
	__shared__ int own;
	cg::cluster_group cluster = cg::this_cluster();
	own = blockIdx.x;
	cluster.sync();
	numbers[blockIdx.x] = *cluster.map_shared_rank(&own, (cluster.block_rank() + 1) % cluster.num_blocks());
	cluster.sync();
}

__global__ void reverse() {
	for (int round = 0; round < 3; round++) {
		int other = numbers[gridDim.x - 1 - blockIdx.x];
		cg::this_grid().sync();
		if (threadIdx.x == 0) numbers[blockIdx.x] = other + 10;
		cg::this_grid().sync();
	}
}

CUresult encode(PFN_cuTensorMapEncodeTiled_v12000 function, CUtensorMap *map, cuuint32_t columns) {
	cuuint64_t shape[] = {side, side}, strides[] = {sizeof matrix[0]};
	cuuint32_t box[] = {columns, 4}, steps[] = {1, 1};
	return function(map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, matrix, shape, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
		CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

void tensorMaps() {
	for (int i = 0; i < side * side; i++) matrix[i / side][i % side] = i;
	void *found;
	cudaDriverEntryPointQueryResult result = cudaDriverEntryPointSymbolNotFound;
#if CUDART_VERSION < 13000
	OK(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &found, cudaEnableDefault, &result));
#else
	OK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault, &result));
#endif
	Maps maps = {8};
	OK(result);
	OK(encode((PFN_cuTensorMapEncodeTiled_v12000)found, &maps.from, 8));
	OK(encode(cuTensorMapEncodeTiled, &maps.to, 8));
	OK(cuTensorMapReplaceAddress(&maps.to, matrix[4]));
	byValue<<<1, 1>>>(maps.from);
	inStruct<<<1, 1>>>(maps);
	OK(cudaDeviceSynchronize());
	EXPECT(matrix[1][2] == 5 * side + 10 && matrix[5][2] == 9 * side + 10);
	CUtensorMap *copied;
	OK(cudaMalloc(&copied, sizeof *copied));
	OK(cudaMemcpy(copied, &maps.from, sizeof *copied, cudaMemcpyHostToDevice));
	byPointer<<<1, 1>>>(copied);
	OK(cudaDeviceSynchronize());
	EXPECT(matrix[3][7] == side * side - 1);

	const char *name;
	OK(cuGetErrorName(encode(cuTensorMapEncodeTiled, &maps.to, 16), &name)); // wider than its swizzle
	EXPECT(!strcmp(name, "CUDA_ERROR_INVALID_VALUE"));
}

void clusters() {
	cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
	attribute.val.clusterDim = {4, 1, 1};
	cudaLaunchConfig_t config = {8, 1, 0, 0, &attribute, 1};
	int count;
	OK(cudaOccupancyMaxActiveClusters(&count, rotate, &config));
	EXPECT(count > 0);
	OK(cudaLaunchKernelEx(&config, rotate));
	OK(cudaDeviceSynchronize());
	EXPECT(numbers[0] == 1 && numbers[3] == 0 && numbers[7] == 4);
	config.gridDim = attribute.val.clusterDim.x = 16;
	EXPECT(cudaLaunchKernelEx(&config, rotate) == cudaErrorInvalidClusterSize);
}

int main() {
	cudaDeviceProp p;
	OK(cudaGetDeviceProperties(&p, 0));
	EXPECT(p.clusterLaunch && p.cooperativeLaunch);
	tensorMaps();
	clusters();
	OK(cudaLaunchCooperativeKernel((void *)reverse, 8, 64, nullptr));
	OK(cudaDeviceSynchronize());
	EXPECT(numbers[0] == 34 && numbers[7] == 31);
	EXPECT(cudaLaunchCooperativeKernel((void *)reverse, 10000, 64, nullptr) == cudaErrorCooperativeLaunchTooLarge);
}
