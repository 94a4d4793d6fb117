// Each argument names a group of calls to make. A group checks its own results.
#include <cassert>
#include <csignal>
#include <cstring>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

#include "expect.h"

// Their header is a package of its own.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

template <class T> T *allocate(size_t n) { T *p; OK(cudaMalloc(&p, n * sizeof(T))); return p; }
template <class T> T fetch(const T *p) { T x; OK(cudaMemcpy(&x, p, sizeof x, cudaMemcpyDeviceToHost)); return x; }
template <class T> void put(T *p, T x) { OK(cudaMemcpy(p, &x, sizeof x, cudaMemcpyHostToDevice)); }

template <class T> __global__ void add(T *x, T step) { x[blockIdx.x * blockDim.x + threadIdx.x] += step; }
__global__ void doubled(const int *in, int *out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }

void memory() {
	const int n = 64;
	std::vector<int> h(n);
	for (int i = 0; i < n; i++) h[i] = i;
	int *a = allocate<int>(n), *b = allocate<int>(n), *pinned, *managed, *mapped;
	OK(cudaMemcpy(a, h.data(), 4 * n, cudaMemcpyDefault));
	add<<<2, 32>>>(a, 1);
	OK(cudaMemcpy(b + 8, a, 32, cudaMemcpyDeviceToDevice));
	OK(cudaMemset((char *)a + 5, 1, 2)); // within one element
	add<<<2, 32>>>(a, 1);
	add<<<2, 32>>>(b, 1);
	EXPECT(fetch(a + 1) == 0x010103 && fetch(b + 9) == 3 && fetch(b + 16) == 1);

	OK(cudaMallocHost(&pinned, 4 * n));
	OK(cudaMallocManaged(&managed, 4 * n));
	for (int round = 1; round <= 2; round++) {
		pinned[3] = 10 * round;
		doubled<<<1, n>>>(pinned, managed);
		OK(cudaDeviceSynchronize());
		managed[4] = round;
		add<<<1, n>>>(managed, 1);
		OK(cudaDeviceSynchronize());
		EXPECT(managed[3] == 20 * round + 1 && managed[4] == round + 1);
	}
	managed[3] = -1; // after the last launch, so no part of the results
	OK(cudaMemset(a, 0, 4 * n));

	OK(cudaHostRegister(h.data(), 4 * n, cudaHostRegisterMapped));
	OK(cudaHostGetDevicePointer(&mapped, h.data(), 0));
	add<<<1, n>>>(mapped, 5);
	OK(cudaDeviceSynchronize());
	EXPECT(h[7] == 12);
	OK(cudaHostUnregister(h.data()));

	cudaPointerAttributes p;
	OK(cudaPointerGetAttributes(&p, managed + 1));
	EXPECT(p.type == cudaMemoryTypeManaged);
	OK(cudaPointerGetAttributes(&p, h.data()));
	EXPECT(p.type == cudaMemoryTypeUnregistered);

	for (int size = 40; size <= 60; size += 10) { // memory that is freed serves again
		int *t = allocate<int>(size);
		add<<<1, size>>>(t, size);
		EXPECT(fetch(t + size - 1) == size);
		OK(cudaFree(t));
	}
	OK(cudaFreeHost(pinned));
}

__global__ void rows(char *base, size_t pitch) { ((int *)(base + blockIdx.x * pitch))[threadIdx.x] += blockIdx.x; }

void pitched() {
	int h[2][3][5], back[2][3][5];
	for (int i = 0; i < 30; i++) (&h[0][0][0])[i] = i;
	char *d;
	size_t pitch;
	OK(cudaMallocPitch(&d, &pitch, 20, 6));
	OK(cudaMemcpy2D(d, pitch, h, 20, 20, 6, cudaMemcpyHostToDevice));
	rows<<<6, 5>>>(d, pitch);
	OK(cudaMemset2D(d + 4, pitch, 0, 4, 6));
	rows<<<6, 5>>>(d, pitch);
	OK(cudaMemcpy2D(back, 20, d, pitch, 20, 6, cudaMemcpyDeviceToHost));
	EXPECT(pitch > 20 && back[1][2][4] == 39 && back[1][2][1] == 5);

	cudaMemcpy3DParms c = {};
	c.extent = make_cudaExtent(20, 3, 2);
	c.srcPtr = make_cudaPitchedPtr(h, 20, 5, 3);
	c.kind = cudaMemcpyDefault;
	OK(cudaMalloc3D(&c.dstPtr, c.extent));
	OK(cudaMemcpy3D(&c));
	OK(cudaMemset3D(c.dstPtr, 0, make_cudaExtent(4, 2, 2)));
	rows<<<6, 5>>>((char *)c.dstPtr.ptr, c.dstPtr.pitch);
	c.srcPtr = c.dstPtr, c.dstPtr = make_cudaPitchedPtr(back, 20, 5, 3);
	OK(cudaMemcpy3D(&c));
	EXPECT(back[1][1][0] == 4 && back[1][2][0] == 30 && back[1][1][1] == 25);
}

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ float total, *totalPointer = &total;
__managed__ int calls = 10;
__global__ void weigh() { atomicAdd(totalPointer, weights[threadIdx.x]); atomicAdd(&calls, 1); }

void symbols() {
	float w = 30, sum, *address;
	weigh<<<1, 4>>>();
	OK(cudaDeviceSynchronize());
	calls += 100;
	OK(cudaMemcpyToSymbol(weights, &w, 4, 8));
	weigh<<<1, 4>>>();
	OK(cudaGetSymbolAddress((void **)&address, total));
	add<<<1, 1>>>(address, 0.5f);
	OK(cudaMemcpyFromSymbol(&sum, total, 4));
	EXPECT(sum == 47.5f && calls == 118);
}

struct Node { Node *next; int value; };
struct Job { char tag; double scale; Node *list; float *out; short bias; };
__global__ void walk(Job job, bool twice, float2 offset) {
	extern __shared__ float sums[];
	sums[threadIdx.x] = 0;
	for (Node *n = job.list; n; n = n->next) sums[threadIdx.x] += n->value * threadIdx.x;
	__syncthreads();
	job.out[threadIdx.x] = (twice ? 2 : 1) * job.scale * sums[blockDim.x - 1 - threadIdx.x] + job.bias + job.tag + offset.y;
}

struct Shape { __device__ virtual int corners() = 0; };
struct Square : Shape { __device__ int corners() { return 4; } };
__global__ void construct(Shape *place) { new (place) Square; }
__global__ void ask(Shape *shape, int *corners) { *corners = shape->corners(); }

__global__ void grow(Node **head) { *head = new Node{*head, 7}; }

// Pointers into the device's heap must be the same in the workload, which lacks the unused buffer.
void heap() {
	allocate<int>(1000);
	Node **head = allocate<Node *>(1);
	for (int i = 0; i < 3; i++) grow<<<1, 1>>>(head);
}

void launches() {
	Shape *shape = allocate<Square>(1);
	int *corners = allocate<int>(1);
	construct<<<1, 1>>>(shape);
	ask<<<1, 1>>>(shape, corners);
	EXPECT(fetch(corners) == 4);

	Node *list = nullptr;
	for (int i = 1; i <= 4; i++) {
		Node *node = allocate<Node>(1);
		put(node, Node{list, i});
		list = node;
	}
	Job job = {1, 0.25, list, allocate<float>(32), -3};
	walk<<<1, 32, 128>>>(job, true, make_float2(0, 0.1f));
	EXPECT(fetch(job.out) == 153.1f);

	double *d = allocate<double>(32), step = 0.1;
	void *args[] = {&d, &step};
	OK(cudaLaunchKernel((void *)add<double>, dim3(1), dim3(32), args, 0, 0));
	cudaLaunchConfig_t config = {dim3(2), dim3(16)};
	OK(cudaLaunchKernelEx(&config, add<double>, d, 1e100));
	EXPECT(fetch(d + 31) == 0.1 + 1e100);
}

// Recorded, these launches are: 1 and 2 together, 3, 4, 5.
void streams() {
	cudaStream_t s, t;
	cudaEvent_t start, done;
	int *a = allocate<int>(32), *b = allocate<int>(32), *pinned, seen = 0;
	OK(cudaHostAlloc(&pinned, 128, 0));
	OK(cudaStreamCreate(&s));
	OK(cudaStreamCreateWithPriority(&t, cudaStreamDefault, -1));
	OK(cudaEventCreate(&start));
	OK(cudaEventCreate(&done));
	OK(cudaEventRecord(start));
	add<<<1, 32, 0, s>>>(a, 1);
	OK(cudaMemsetAsync(b, 1, 4, t));
	add<<<1, 32, 0, t>>>(b, 2);
	OK(cudaEventRecord(done, t));
	OK(cudaStreamWaitEvent(s, done));
	doubled<<<1, 32, 0, s>>>(b, a);
	add<<<1, 32>>>(a, 3);
	add<<<1, 32, 0, t>>>(a, 4);
	OK(cudaMemcpyAsync(pinned, a, 128, cudaMemcpyDeviceToHost, t));
	OK(cudaLaunchHostFunc(t, [](void *p) { ++*(int *)p; }, &seen));
	OK(cudaStreamSynchronize(t));
	OK(cudaEventSynchronize(done));
	float ms;
	OK(cudaEventElapsedTime(&ms, start, done));
	EXPECT(pinned[1] == 11 && seen == 1 && ms > 0);
	OK(cudaStreamDestroy(s));
	EXPECT(cudaStreamSynchronize(s) == cudaErrorInvalidResourceHandle && cudaGetLastError());
}

void threads() {
	std::vector<std::thread> all;
	for (int i = 0; i < 4; i++) all.emplace_back([i] {
		int *x = allocate<int>(32);
		for (int round = 0; round < 20; round++) add<<<1, 32, 0, cudaStreamPerThread>>>(x, i);
		if (i == 0) cudaSetDevice(7); // an error belongs to its thread
		EXPECT(fetch(x) == 20 * i && (cudaGetLastError() == cudaSuccess) == (i != 0));
	});
	for (auto &t : all) t.join();
}

// The device is an A100.
void properties() {
	cudaDeviceProp p;
	OK(cudaGetDeviceProperties(&p, 0));
	EXPECT(strstr(p.name, "A100") && p.major == 8 && p.minor == 0 && p.multiProcessorCount == 108 && p.totalGlobalMem == 16ull << 30);
	EXPECT(p.sharedMemPerBlock == 48 << 10 && p.sharedMemPerBlockOptin == 163 << 10 && p.l2CacheSize == 40 << 20);
#define SAME(field, attribute) { int value; OK(cudaDeviceGetAttribute(&value, cudaDevAttr##attribute, 0)); EXPECT(value > 0 && value == p.field); }
	SAME(sharedMemPerBlock, MaxSharedMemoryPerBlock) SAME(regsPerBlock, MaxRegistersPerBlock) SAME(warpSize, WarpSize)
	SAME(memPitch, MaxPitch) SAME(maxThreadsPerBlock, MaxThreadsPerBlock) SAME(maxThreadsDim[2], MaxBlockDimZ)
	SAME(maxGridSize[1], MaxGridDimY) SAME(totalConstMem, TotalConstantMemory) SAME(major, ComputeCapabilityMajor)
	SAME(textureAlignment, TextureAlignment) SAME(texturePitchAlignment, TexturePitchAlignment) SAME(multiProcessorCount, MultiProcessorCount)
	SAME(canMapHostMemory, CanMapHostMemory) SAME(maxTexture1D, MaxTexture1DWidth) SAME(maxTexture2D[1], MaxTexture2DHeight)
	SAME(maxTexture2DLinear[2], MaxTexture2DLinearPitch) SAME(maxTexture2DGather[1], MaxTexture2DGatherHeight) SAME(maxTexture3D[2], MaxTexture3DDepth)
	SAME(maxTexture1DLayered[1], MaxTexture1DLayeredLayers) SAME(maxTexture2DLayered[2], MaxTexture2DLayeredLayers) SAME(maxSurface1D, MaxSurface1DWidth)
	SAME(maxSurface2D[1], MaxSurface2DHeight) SAME(maxSurface3D[2], MaxSurface3DDepth) SAME(maxSurface1DLayered[1], MaxSurface1DLayeredLayers)
	SAME(maxSurface2DLayered[2], MaxSurface2DLayeredLayers) SAME(surfaceAlignment, SurfaceAlignment) SAME(concurrentKernels, ConcurrentKernels)
	SAME(asyncEngineCount, AsyncEngineCount) SAME(unifiedAddressing, UnifiedAddressing) SAME(memoryBusWidth, GlobalMemoryBusWidth)
	SAME(l2CacheSize, L2CacheSize) SAME(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor) SAME(streamPrioritiesSupported, StreamPrioritiesSupported)
	SAME(globalL1CacheSupported, GlobalL1CacheSupported) SAME(localL1CacheSupported, LocalL1CacheSupported) SAME(managedMemory, ManagedMemory)
	SAME(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor) SAME(regsPerMultiprocessor, MaxRegistersPerMultiprocessor)
	SAME(concurrentManagedAccess, ConcurrentManagedAccess) SAME(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin)
	SAME(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor) SAME(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock)
	SAME(cooperativeLaunch, CooperativeLaunch) SAME(hostRegisterSupported, HostRegisterSupported) SAME(memoryPoolsSupported, MemoryPoolsSupported)
#if CUDART_VERSION < 13000
	SAME(clockRate, ClockRate) SAME(memoryClockRate, MemoryClockRate) SAME(deviceOverlap, GpuOverlap)
	SAME(maxTexture1DLinear, MaxTexture1DLinearWidth) SAME(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio)
#endif

	int blocks, grid, block;
	OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add<int>, 256, 0));
	EXPECT(blocks == 8);
	OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add<int>));
	EXPECT(grid == 216 && block == 1024);
	cudaFuncAttributes f;
	OK(cudaFuncGetAttributes(&f, add<int>));
	EXPECT(f.numRegs > 0 && f.maxThreadsPerBlock == 1024 && f.ptxVersion == 80 && f.maxDynamicSharedSizeBytes == 48 << 10);

	int *x = allocate<int>(32);
	add<<<1, 32, 60000>>>(x, 1);
	EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
	OK(cudaFuncSetAttribute(add<int>, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
	OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add<int>, 256, 60000));
	add<<<1, 32, 60000>>>(x, 1);
	EXPECT(fetch(x) == 1 && blocks == 2);
}

__global__ void sample(cudaTextureObject_t line, cudaTextureObject_t image, cudaTextureObject_t padded, cudaSurfaceObject_t surface, float *out) {
	out[0] = tex1Dfetch<int>(line, 2) + tex1Dfetch<int>(line, 1000);
	out[1] = tex2D<float>(image, 2, 1.5f);
	out[2] = tex2D<float>(padded, 9, 1);
	surf2Dwrite(7.f, surface, 4, 0);
}

void textures() {
	float h[2][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}}, *padded, *out = allocate<float>(3);
	int *line = allocate<int>(128);
	put(line + 66, 42);
	cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
	cudaArray_t array;
	size_t pitch;
	OK(cudaMallocArray(&array, &format, 4, 2, cudaArraySurfaceLoadStore));
	OK(cudaMemcpy2DToArray(array, 0, 0, h, 16, 16, 2, cudaMemcpyHostToDevice));
	OK(cudaMallocPitch(&padded, &pitch, 16, 2));
	OK(cudaMemcpy2D(padded, pitch, h, 16, 16, 2, cudaMemcpyHostToDevice));

	cudaResourceDesc r[3] = {{cudaResourceTypeLinear}, {cudaResourceTypeArray}, {cudaResourceTypePitch2D}};
	r[0].res.linear = {line + 64, cudaCreateChannelDesc<int>(), 256};
	r[1].res.array.array = array;
	r[2].res.pitch2D = {padded, format, 4, 2, pitch};
	cudaTextureObject_t t[3];
	cudaSurfaceObject_t surface;
	for (int i = 0; i < 3; i++) {
		cudaTextureDesc d = {};
		d.filterMode = i == 1 ? cudaFilterModeLinear : cudaFilterModePoint;
		OK(cudaCreateTextureObject(&t[i], &r[i], &d, nullptr));
	}
	OK(cudaCreateSurfaceObject(&surface, &r[1]));
	sample<<<1, 1>>>(t[0], t[1], t[2], surface, out);
	OK(cudaMemcpy2DFromArray(h, 16, array, 0, 0, 16, 2, cudaMemcpyDeviceToHost));
	EXPECT(fetch(out) == 42 && fetch(out + 1) == 5.5f && fetch(out + 2) == 7 && h[0][1] == 7);
	OK(cudaDestroyTextureObject(t[0]));
	OK(cudaFreeArray(array));
}

void errors() {
	int *x = allocate<int>(32), h[64];
	void *huge;
	EXPECT(cudaMalloc(&huge, 1ull << 50) == cudaErrorMemoryAllocation && cudaPeekAtLastError() == cudaErrorMemoryAllocation);
	EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation && cudaGetLastError() == cudaSuccess);
	EXPECT(cudaMemcpy(h, x, 256, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
	EXPECT(cudaMemcpy(h, x, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
	EXPECT(cudaMemcpyToSymbol(h, h, 4) == cudaErrorInvalidSymbol && cudaFree(x + 1) == cudaErrorInvalidValue);
	add<<<1, 2048>>>(x, 1);
	EXPECT(cudaGetLastError() == cudaErrorInvalidConfiguration);
	add<<<1, 32>>>(x, 1);
	OK(cudaFree(x));
	EXPECT(cudaFree(x) == cudaErrorInvalidValue && cudaGetLastError());
}

__global__ void greet(int limit) { assert(threadIdx.x < limit); printf("thread %d of %s\n", threadIdx.x, "greet"); }

void output() {
	greet<<<1, 2>>>(2);
	printf("launched\n");
	OK(cudaDeviceSynchronize());
	printf("synchronised\n");
}

// One step of the Collatz sequence, which takes 111 from 27.
__global__ void collatz(int *x, int *steps, int round, int *more) { *x = *x % 2 ? 3 * *x + 1 : *x / 2, *steps = round + 1; if (*x != 1) *more = 1; }

void loop() {
	int *x = allocate<int>(1), *steps = allocate<int>(1), *more = allocate<int>(1), round = 0;
	put(x, 27);
	do {
		put(more, 0);
		collatz<<<1, 1>>>(x, steps, round++, more);
	} while (fetch(more));
	EXPECT(fetch(steps) == 111);
}

// The same launch again and again, with changes between that must not go unseen.
void repeats() {
	int *in = allocate<int>(32), *out = allocate<int>(32), *sum = allocate<int>(32);
	for (int i = 0; i < 40; i++) {
		if (i == 10) put(in, 1);
		if (i == 20) add<<<1, 1>>>(in, 1);
		if (i == 30) OK(cudaMemset(out, 0, 128));
		doubled<<<1, 32>>>(in, out);
		add<<<1, 32>>>(sum, 1);
		EXPECT(fetch(out) == 2 * ((i >= 10) + (i >= 20)) && fetch(sum) == i + 1);
	}
}

void many(int rounds) {
	int *x = allocate<int>(3200);
	for (int i = 0; i < rounds; i++)
		for (int j = 0; j < 100; j++) {
			int *scratch = allocate<int>(1000);
			add<<<1, 32>>>(x + 32 * j, i - j);
			doubled<<<1, 32>>>(x + 32 * j, scratch);
			OK(cudaFree(scratch));
		}
}

void profiled() {
	int *x = allocate<int>(32), *y = allocate<int>(32);
	add<<<1, 32>>>(x, 1);
	for (int i = 0; i < 2; i++) {
		OK(cudaProfilerStart());
		doubled<<<1, 32>>>(x, y);
		OK(cudaProfilerStop());
		add<<<1, 16>>>(x, 10);
		add<<<1, 16>>>(y, 10);
	}
	EXPECT(fetch(y) == 32);
}

__global__ void mix(const unsigned *in, unsigned *out) { out[threadIdx.x] = in[threadIdx.x] * 3 + 1; }

// Random calls on buffers of every kind, each done on the host too.
void shuffled(int seed) {
	const int n = 40000, count = 5; // over two of the recorder's chunks
	unsigned *d[count];
	std::vector<unsigned> h[count], back(n);
	srand(seed);
	for (int i = 0; i < count; i++) {
		OK(i == 0 ? cudaMallocManaged(&d[i], 4 * n) : cudaMalloc(&d[i], 4 * n));
		h[i].resize(n);
	}
	OK(cudaProfilerStart());
	for (int step = 0; step < 400; step++) {
		int a = rand() % count, b = (a + 1 + rand() % (count - 1)) % count, from = rand() % 3 * 16370, to = rand() % 3 * 16370, size = 1 << rand() % 6;
		switch (rand() % 10) {
		case 0:
			for (int i = 0; i < size; i++) h[a][to + i] = rand();
			if (a == 0) { OK(cudaDeviceSynchronize()); memcpy(d[a] + to, &h[a][to], 4 * size); }
			else OK(cudaMemcpy(d[a] + to, &h[a][to], 4 * size, cudaMemcpyHostToDevice));
			break;
		case 1:
			if (size > 8) to = 0, size = n;
			OK(cudaMemset(d[a] + to, step % 2, 4 * size));
			memset(&h[a][to], step % 2, 4 * size);
			break;
		case 2:
			OK(cudaMemcpy(d[a] + to, d[b] + from, 4 * size, cudaMemcpyDefault));
			memcpy(&h[a][to], &h[b][from], 4 * size);
			break;
		case 3:
			OK(rand() % 3 ? cudaProfilerStart() : cudaProfilerStop());
			break;
		case 4:
			if (a != 0 && size == 1) { OK(cudaFree(d[a])); d[a] = allocate<unsigned>(n); h[a].assign(n, 0); }
			break;
		default:
			for (int i = 0; i < 32; i++) h[a][to + i] = h[b][from + i] * 3 + 1;
			for (int again = rand() % 4; again >= 0; again--) mix<<<1, 32>>>(d[b] + from, d[a] + to);
		}
	}
	for (int i = 0; i < count; i++) {
		OK(cudaMemcpy(back.data(), d[i], 4 * n, cudaMemcpyDefault));
		EXPECT(back == h[i]);
	}
}

// These need no device, so NVIDIA's runtime can answer them too.
void strings() {
	for (int code = 0; code < 1000; code++) printf("%d %s: %s\n", code, cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));
}

void report(cudaError_t error) { printf("%s\n", cudaGetErrorName(error)); }

int main(int argc, char **argv) {
	for (int i = 1; i < argc; i++) {
		std::string group = argv[i];
#define GROUP(name) if (group == #name)
#define RUN(name) GROUP(name) name();
		RUN(memory) RUN(pitched) RUN(symbols) RUN(launches) RUN(streams) RUN(threads) RUN(properties) RUN(textures)
		RUN(errors) RUN(output) RUN(loop) RUN(repeats) RUN(profiled) RUN(heap) RUN(strings)
		GROUP(many) many(atoi(argv[++i]));
		GROUP(shuffled) shuffled(atoi(argv[++i]));
		GROUP(exit) return atoi(argv[++i]);
		GROUP(macro) printf("%s\n", GREETING);
		GROUP(overrun) add<<<1, 33>>>(allocate<int>(32), 1), report(cudaDeviceSynchronize());
		GROUP(unchecked) for (int *x = allocate<int>(1); ; cudaDeviceSynchronize()) add<<<1, 2>>>(x, 1);
		GROUP(assertion) greet<<<1, 2>>>(1), report(cudaDeviceSynchronize());
		GROUP(graph) { cudaGraph_t g; cudaGraphCreate(&g, 0), cudaGraphDestroy(g), puts("went on"); }
		GROUP(crash) raise(SIGSEGV);
		GROUP(hang) { pid_t child = fork(); if (child) printf("%d %d\n", getpid(), child), fflush(stdout); pause(); }
	}
}
