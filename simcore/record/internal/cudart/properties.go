package cudart

import "math"

// propertyBytes is the size of cudaDeviceProp in each release.
var propertyBytes = map[int]int{12: 1032, 13: 1008}

// properties lists the fields of cudaDeviceProp that are not zero. A test holds them to NVIDIA's headers.
var properties = []property{
	{296, 296, []int{maxSharedMemoryPerBlock}, 0},          // sharedMemPerBlock
	{304, 304, []int{maxRegistersPerBlock}, 0},             // regsPerBlock
	{308, 308, []int{10}, warpSize},                        // warpSize
	{312, 312, []int{11}, math.MaxInt32},                   // memPitch
	{320, 320, []int{maxThreadsPerBlock}, 0},               // maxThreadsPerBlock
	{324, 324, []int{2, 3, 4}, 0},                          // maxThreadsDim
	{336, 336, []int{5, 6, 7}, 0},                          // maxGridSize
	{348, 0, []int{clockRate}, 0},                          // clockRate
	{352, 352, []int{9}, 64 << 10},                         // totalConstMem
	{360, 360, []int{capabilityMajor, capabilityMinor}, 0}, // major, minor
	{368, 368, []int{14}, 256},                             // textureAlignment
	{376, 376, []int{51}, 32},                              // texturePitchAlignment
	{384, 0, []int{15}, 1},                                 // deviceOverlap
	{388, 384, []int{multiProcessorCount}, 0},              // multiProcessorCount
	{400, 392, []int{19}, 1},                               // canMapHostMemory
	{408, 396, []int{21}, 1 << 17},                         // maxTexture1D
	{416, 0, []int{69}, 1 << 28},                           // maxTexture1DLinear
	{420, 404, []int{22, 23}, 1 << 16},                     // maxTexture2D
	{436, 420, []int{70, 71, 72}, 1 << 17},                 // maxTexture2DLinear
	{448, 432, []int{45, 46}, 1 << 15},                     // maxTexture2DGather
	{456, 440, []int{24, 25, 26}, 1 << 14},                 // maxTexture3D
	{484, 468, []int{42, 43}, 1 << 15},                     // maxTexture1DLayered
	{492, 476, []int{27, 28, 29}, 1 << 15},                 // maxTexture2DLayered
	{512, 496, []int{55}, 1 << 15},                         // maxSurface1D
	{516, 500, []int{56, 57}, 1 << 16},                     // maxSurface2D
	{524, 508, []int{58, 59, 60}, 1 << 14},                 // maxSurface3D
	{536, 520, []int{61, 62}, 1 << 15},                     // maxSurface1DLayered
	{544, 528, []int{63, 64, 65}, 1 << 15},                 // maxSurface2DLayered
	{568, 552, []int{30}, 256},                             // surfaceAlignment
	{576, 560, []int{31}, 1},                               // concurrentKernels
	{600, 584, []int{40}, 2},                               // asyncEngineCount
	{604, 588, []int{41}, 1},                               // unifiedAddressing
	{608, 0, []int{memoryClockRate}, 0},                    // memoryClockRate
	{612, 592, []int{memoryBusWidth}, 0},                   // memoryBusWidth
	{616, 596, []int{l2CacheSize}, 0},                      // l2CacheSize
	{624, 604, []int{maxThreadsPerSM}, 0},                  // maxThreadsPerMultiProcessor
	{628, 608, []int{78}, 1},                               // streamPrioritiesSupported
	{632, 612, []int{79}, 1},                               // globalL1CacheSupported
	{636, 616, []int{80}, 1},                               // localL1CacheSupported
	{640, 624, []int{maxSharedMemoryPerSM}, 0},             // sharedMemPerMultiprocessor
	{648, 632, []int{maxRegistersPerSM}, 0},                // regsPerMultiprocessor
	{652, 636, []int{83}, 1},                               // managedMemory
	{668, 0, []int{singleToDoubleRatio}, 0},                // singleToDoublePrecisionPerfRatio
	{676, 656, []int{89}, 1},                               // concurrentManagedAccess
	{688, 668, []int{95}, 1},                               // cooperativeLaunch
	{696, 672, []int{maxSharedMemoryPerBlockOptIn}, 0},     // sharedMemPerBlockOptin
	{712, 688, []int{maxBlocksPerSM}, 0},                   // maxBlocksPerMultiProcessor
	{720, 696, []int{reservedSharedMemoryPerBlock}, 0},     // reservedSharedMemPerBlock
	{728, 704, []int{99}, 1},                               // hostRegisterSupported
	{744, 720, []int{115}, 1},                              // memoryPoolsSupported
	{772, 748, []int{clusterLaunch}, 0},                    // clusterLaunch
}
