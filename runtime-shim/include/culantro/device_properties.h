/* What a program can ask about a device: one attribute at a time, or all of them in a struct. */
#ifndef __CULANTRO_DEVICE_PROPERTIES_H__
#define __CULANTRO_DEVICE_PROPERTIES_H__

#include <stddef.h>

/* The runtime's build reads this table. A comment names the field that answers the attribute;
   the rest describe features that the runtime lacks, and are 0. */
enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock = 1, /* maxThreadsPerBlock */
  cudaDevAttrMaxBlockDimX = 2, /* maxThreadsDim[0] */
  cudaDevAttrMaxBlockDimY = 3, /* maxThreadsDim[1] */
  cudaDevAttrMaxBlockDimZ = 4, /* maxThreadsDim[2] */
  cudaDevAttrMaxGridDimX = 5, /* maxGridSize[0] */
  cudaDevAttrMaxGridDimY = 6, /* maxGridSize[1] */
  cudaDevAttrMaxGridDimZ = 7, /* maxGridSize[2] */
  cudaDevAttrMaxSharedMemoryPerBlock = 8, /* sharedMemPerBlock */
  cudaDevAttrTotalConstantMemory = 9, /* totalConstMem */
  cudaDevAttrWarpSize = 10, /* warpSize */
  cudaDevAttrMaxPitch = 11, /* memPitch */
  cudaDevAttrMaxRegistersPerBlock = 12, /* regsPerBlock */
  cudaDevAttrClockRate = 13, /* clockRate */
  cudaDevAttrTextureAlignment = 14, /* textureAlignment */
  cudaDevAttrGpuOverlap = 15, /* deviceOverlap */
  cudaDevAttrMultiProcessorCount = 16, /* multiProcessorCount */
  cudaDevAttrKernelExecTimeout = 17, /* kernelExecTimeoutEnabled */
  cudaDevAttrIntegrated = 18, /* integrated */
  cudaDevAttrCanMapHostMemory = 19, /* canMapHostMemory */
  cudaDevAttrComputeMode = 20, /* computeMode */
  cudaDevAttrMaxTexture1DWidth = 21, /* maxTexture1D */
  cudaDevAttrMaxTexture2DWidth = 22, /* maxTexture2D[0] */
  cudaDevAttrMaxTexture2DHeight = 23, /* maxTexture2D[1] */
  cudaDevAttrMaxTexture3DWidth = 24, /* maxTexture3D[0] */
  cudaDevAttrMaxTexture3DHeight = 25, /* maxTexture3D[1] */
  cudaDevAttrMaxTexture3DDepth = 26, /* maxTexture3D[2] */
  cudaDevAttrMaxTexture2DLayeredWidth = 27, /* maxTexture2DLayered[0] */
  cudaDevAttrMaxTexture2DLayeredHeight = 28, /* maxTexture2DLayered[1] */
  cudaDevAttrMaxTexture2DLayeredLayers = 29, /* maxTexture2DLayered[2] */
  cudaDevAttrSurfaceAlignment = 30, /* surfaceAlignment */
  cudaDevAttrConcurrentKernels = 31, /* concurrentKernels */
  cudaDevAttrEccEnabled = 32, /* ECCEnabled */
  cudaDevAttrPciBusId = 33, /* pciBusID */
  cudaDevAttrPciDeviceId = 34, /* pciDeviceID */
  cudaDevAttrTccDriver = 35, /* tccDriver */
  cudaDevAttrMemoryClockRate = 36, /* memoryClockRate */
  cudaDevAttrGlobalMemoryBusWidth = 37, /* memoryBusWidth */
  cudaDevAttrL2CacheSize = 38, /* l2CacheSize */
  cudaDevAttrMaxThreadsPerMultiProcessor = 39, /* maxThreadsPerMultiProcessor */
  cudaDevAttrAsyncEngineCount = 40, /* asyncEngineCount */
  cudaDevAttrUnifiedAddressing = 41, /* unifiedAddressing */
  cudaDevAttrMaxTexture1DLayeredWidth = 42, /* maxTexture1DLayered[0] */
  cudaDevAttrMaxTexture1DLayeredLayers = 43, /* maxTexture1DLayered[1] */
  cudaDevAttrMaxTexture2DGatherWidth = 45, /* maxTexture2DGather[0] */
  cudaDevAttrMaxTexture2DGatherHeight = 46, /* maxTexture2DGather[1] */
  cudaDevAttrMaxTexture3DWidthAlt = 47, /* maxTexture3DAlt[0] */
  cudaDevAttrMaxTexture3DHeightAlt = 48, /* maxTexture3DAlt[1] */
  cudaDevAttrMaxTexture3DDepthAlt = 49, /* maxTexture3DAlt[2] */
  cudaDevAttrPciDomainId = 50, /* pciDomainID */
  cudaDevAttrTexturePitchAlignment = 51, /* texturePitchAlignment */
  cudaDevAttrMaxTextureCubemapWidth = 52, /* maxTextureCubemap */
  cudaDevAttrMaxTextureCubemapLayeredWidth = 53, /* maxTextureCubemapLayered[0] */
  cudaDevAttrMaxTextureCubemapLayeredLayers = 54, /* maxTextureCubemapLayered[1] */
  cudaDevAttrMaxSurface1DWidth = 55, /* maxSurface1D */
  cudaDevAttrMaxSurface2DWidth = 56, /* maxSurface2D[0] */
  cudaDevAttrMaxSurface2DHeight = 57, /* maxSurface2D[1] */
  cudaDevAttrMaxSurface3DWidth = 58, /* maxSurface3D[0] */
  cudaDevAttrMaxSurface3DHeight = 59, /* maxSurface3D[1] */
  cudaDevAttrMaxSurface3DDepth = 60, /* maxSurface3D[2] */
  cudaDevAttrMaxSurface1DLayeredWidth = 61, /* maxSurface1DLayered[0] */
  cudaDevAttrMaxSurface1DLayeredLayers = 62, /* maxSurface1DLayered[1] */
  cudaDevAttrMaxSurface2DLayeredWidth = 63, /* maxSurface2DLayered[0] */
  cudaDevAttrMaxSurface2DLayeredHeight = 64, /* maxSurface2DLayered[1] */
  cudaDevAttrMaxSurface2DLayeredLayers = 65, /* maxSurface2DLayered[2] */
  cudaDevAttrMaxSurfaceCubemapWidth = 66, /* maxSurfaceCubemap */
  cudaDevAttrMaxSurfaceCubemapLayeredWidth = 67, /* maxSurfaceCubemapLayered[0] */
  cudaDevAttrMaxSurfaceCubemapLayeredLayers = 68, /* maxSurfaceCubemapLayered[1] */
  cudaDevAttrMaxTexture1DLinearWidth = 69, /* maxTexture1DLinear */
  cudaDevAttrMaxTexture2DLinearWidth = 70, /* maxTexture2DLinear[0] */
  cudaDevAttrMaxTexture2DLinearHeight = 71, /* maxTexture2DLinear[1] */
  cudaDevAttrMaxTexture2DLinearPitch = 72, /* maxTexture2DLinear[2] */
  cudaDevAttrMaxTexture2DMipmappedWidth = 73, /* maxTexture2DMipmap[0] */
  cudaDevAttrMaxTexture2DMipmappedHeight = 74, /* maxTexture2DMipmap[1] */
  cudaDevAttrComputeCapabilityMajor = 75, /* major */
  cudaDevAttrComputeCapabilityMinor = 76, /* minor */
  cudaDevAttrMaxTexture1DMipmappedWidth = 77, /* maxTexture1DMipmap */
  cudaDevAttrStreamPrioritiesSupported = 78, /* streamPrioritiesSupported */
  cudaDevAttrGlobalL1CacheSupported = 79, /* globalL1CacheSupported */
  cudaDevAttrLocalL1CacheSupported = 80, /* localL1CacheSupported */
  cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81, /* sharedMemPerMultiprocessor */
  cudaDevAttrMaxRegistersPerMultiprocessor = 82, /* regsPerMultiprocessor */
  cudaDevAttrManagedMemory = 83, /* managedMemory */
  cudaDevAttrIsMultiGpuBoard = 84, /* isMultiGpuBoard */
  cudaDevAttrMultiGpuBoardGroupID = 85, /* multiGpuBoardGroupID */
  cudaDevAttrHostNativeAtomicSupported = 86, /* hostNativeAtomicSupported */
  cudaDevAttrSingleToDoublePrecisionPerfRatio = 87, /* singleToDoublePrecisionPerfRatio */
  cudaDevAttrPageableMemoryAccess = 88, /* pageableMemoryAccess */
  cudaDevAttrConcurrentManagedAccess = 89, /* concurrentManagedAccess */
  cudaDevAttrComputePreemptionSupported = 90, /* computePreemptionSupported */
  cudaDevAttrCanUseHostPointerForRegisteredMem = 91, /* canUseHostPointerForRegisteredMem */
  cudaDevAttrCooperativeLaunch = 95, /* cooperativeLaunch */
  cudaDevAttrCooperativeMultiDeviceLaunch = 96, /* cooperativeMultiDeviceLaunch */
  cudaDevAttrMaxSharedMemoryPerBlockOptin = 97, /* sharedMemPerBlockOptin */
  cudaDevAttrCanFlushRemoteWrites = 98,
  cudaDevAttrHostRegisterSupported = 99, /* hostRegisterSupported */
  cudaDevAttrPageableMemoryAccessUsesHostPageTables = 100, /* pageableMemoryAccessUsesHostPageTables */
  cudaDevAttrDirectManagedMemAccessFromHost = 101, /* directManagedMemAccessFromHost */
  cudaDevAttrMaxBlocksPerMultiprocessor = 106, /* maxBlocksPerMultiProcessor */
  cudaDevAttrMaxPersistingL2CacheSize = 108,
  cudaDevAttrMaxAccessPolicyWindowSize = 109,
  cudaDevAttrReservedSharedMemoryPerBlock = 111, /* reservedSharedMemPerBlock */
  cudaDevAttrSparseCudaArraySupported = 112, /* sparseCudaArraySupported */
  cudaDevAttrHostRegisterReadOnlySupported = 113, /* hostRegisterReadOnlySupported */
  cudaDevAttrTimelineSemaphoreInteropSupported = 114, /* timelineSemaphoreInteropSupported */
  cudaDevAttrMemoryPoolsSupported = 115, /* memoryPoolsSupported */
  cudaDevAttrGPUDirectRDMASupported = 116, /* gpuDirectRDMASupported */
  cudaDevAttrGPUDirectRDMAFlushWritesOptions = 117, /* gpuDirectRDMAFlushWritesOptions */
  cudaDevAttrGPUDirectRDMAWritesOrdering = 118, /* gpuDirectRDMAWritesOrdering */
  cudaDevAttrMemoryPoolSupportedHandleTypes = 119, /* memoryPoolSupportedHandleTypes */
  cudaDevAttrClusterLaunch = 120, /* clusterLaunch */
  cudaDevAttrDeferredMappingCudaArraySupported = 121, /* deferredMappingCudaArraySupported */
  cudaDevAttrIpcEventSupport = 125,
  cudaDevAttrMemSyncDomainCount = 126,
  cudaDevAttrNumaConfig = 130,
  cudaDevAttrNumaId = 131,
  cudaDevAttrMpsEnabled = 133, /* mpsEnabled */
  cudaDevAttrHostNumaId = 134, /* hostNumaId */
  cudaDevAttrD3D12CigSupported = 135,
  cudaDevAttrVulkanCigSupported = 138,
  cudaDevAttrGpuPciDeviceId = 139, /* gpuPciDeviceID */
  cudaDevAttrGpuPciSubsystemId = 140, /* gpuPciSubsystemID */
  cudaDevAttrHostNumaMemoryPoolsSupported = 142,
  cudaDevAttrHostNumaMultinodeIpcSupported = 143, /* hostNumaMultinodeIpcSupported */
  cudaDevAttrHostMemoryPoolsSupported = 144,
  cudaDevAttrOnlyPartialHostNativeAtomicSupported = 147
};

#ifndef CU_UUID_HAS_BEEN_DEFINED
#define CU_UUID_HAS_BEEN_DEFINED
struct CUuuid_st {
  char bytes[16];
};
#endif
typedef struct CUuuid_st cudaUUID_t;

struct cudaDeviceProp {
  char name[256];
  cudaUUID_t uuid;
  char luid[8];
  unsigned int luidDeviceNodeMask;
  size_t totalGlobalMem;
  size_t sharedMemPerBlock;
  int regsPerBlock;
  int warpSize;
  size_t memPitch;
  int maxThreadsPerBlock;
  int maxThreadsDim[3];
  int maxGridSize[3];
  size_t totalConstMem;
  int major;
  int minor;
  size_t textureAlignment;
  size_t texturePitchAlignment;
  int multiProcessorCount;
  int integrated;
  int canMapHostMemory;
  int maxTexture1D;
  int maxTexture1DMipmap;
  int maxTexture2D[2];
  int maxTexture2DMipmap[2];
  int maxTexture2DLinear[3];
  int maxTexture2DGather[2];
  int maxTexture3D[3];
  int maxTexture3DAlt[3];
  int maxTextureCubemap;
  int maxTexture1DLayered[2];
  int maxTexture2DLayered[3];
  int maxTextureCubemapLayered[2];
  int maxSurface1D;
  int maxSurface2D[2];
  int maxSurface3D[3];
  int maxSurface1DLayered[2];
  int maxSurface2DLayered[3];
  int maxSurfaceCubemap;
  int maxSurfaceCubemapLayered[2];
  size_t surfaceAlignment;
  int concurrentKernels;
  int ECCEnabled;
  int pciBusID;
  int pciDeviceID;
  int pciDomainID;
  int tccDriver;
  int asyncEngineCount;
  int unifiedAddressing;
  int memoryBusWidth;
  int l2CacheSize;
  int persistingL2CacheMaxSize;
  int maxThreadsPerMultiProcessor;
  int streamPrioritiesSupported;
  int globalL1CacheSupported;
  int localL1CacheSupported;
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor;
  int managedMemory;
  int isMultiGpuBoard;
  int multiGpuBoardGroupID;
  int hostNativeAtomicSupported;
  int pageableMemoryAccess;
  int concurrentManagedAccess;
  int computePreemptionSupported;
  int canUseHostPointerForRegisteredMem;
  int cooperativeLaunch;
  size_t sharedMemPerBlockOptin;
  int pageableMemoryAccessUsesHostPageTables;
  int directManagedMemAccessFromHost;
  int maxBlocksPerMultiProcessor;
  int accessPolicyMaxWindowSize;
  size_t reservedSharedMemPerBlock;
  int hostRegisterSupported;
  int sparseCudaArraySupported;
  int hostRegisterReadOnlySupported;
  int timelineSemaphoreInteropSupported;
  int memoryPoolsSupported;
  int gpuDirectRDMASupported;
  unsigned int gpuDirectRDMAFlushWritesOptions;
  int gpuDirectRDMAWritesOrdering;
  unsigned int memoryPoolSupportedHandleTypes;
  int deferredMappingCudaArraySupported;
  int ipcEventSupported;
  int clusterLaunch;
  int unifiedFunctionPointers;
  int deviceNumaConfig;
  int deviceNumaId;
  int mpsEnabled;
  int hostNumaId;
  unsigned int gpuPciDeviceID;
  unsigned int gpuPciSubsystemID;
  int hostNumaMultinodeIpcSupported;
  /* CUDA 13 dropped these, and older programs still read them. */
  int clockRate;
  int memoryClockRate;
  int deviceOverlap;
  int kernelExecTimeoutEnabled;
  int computeMode;
  int maxTexture1DLinear;
  int singleToDoublePrecisionPerfRatio;
  int cooperativeMultiDeviceLaunch;
  int reserved[48];
};

#endif
