/* The functions of the driver API that Culantro lacks, in the form of functions.h. Each returns
   CUDA_ERROR_NOT_SUPPORTED, and a call of one in a CUDA file fails to build. Those of virtual
   memory do build, since programs call them only where a device's attribute allows. */
#ifndef __CULANTRO_DRIVER_MISSING_H__
#define __CULANTRO_DRIVER_MISSING_H__

#include "../missing.h"
#include "../missing/cuda.h"

/* Virtual memory management */

CUresult cuMemGetHandleForAddressRange(void *, CUdeviceptr, size_t, CUmemRangeHandleType,
                                       unsigned long long); /* 11070 */
CUresult cuMemAddressReserve(CUdeviceptr *, size_t, size_t, CUdeviceptr,
                             unsigned long long); /* 10020 */
CUresult cuMemAddressFree(CUdeviceptr, size_t); /* 10020 */
CUresult cuMemCreate(CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *,
                     unsigned long long); /* 10020 */
CUresult cuMemRelease(CUmemGenericAllocationHandle); /* 10020 */
CUresult cuMemMap(CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle,
                  unsigned long long); /* 10020 */
CUresult cuMemUnmap(CUdeviceptr, size_t); /* 10020 */
CUresult cuMemSetAccess(CUdeviceptr, size_t, const CUmemAccessDesc *, size_t); /* 10020 */
CUresult cuMemGetAccess(unsigned long long *, const CUmemLocation *, CUdeviceptr); /* 10020 */
CUresult cuMemExportToShareableHandle(void *, CUmemGenericAllocationHandle,
                                      CUmemAllocationHandleType, unsigned long long); /* 10020 */
CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *, void *,
                                        CUmemAllocationHandleType); /* 10020 */
CUresult cuMemGetAllocationGranularity(size_t *, const CUmemAllocationProp *,
                                       CUmemAllocationGranularity_flags); /* 10020 */
CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *,
    CUmemGenericAllocationHandle); /* 10020 */
CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *, void *); /* 11000 */
CUresult cuMulticastCreate(CUmemGenericAllocationHandle *,
                           const CUmulticastObjectProp *); /* 12010 */
CUresult cuMulticastAddDevice(CUmemGenericAllocationHandle, CUdevice); /* 12010 */
CUresult cuMulticastBindMem(CUmemGenericAllocationHandle, size_t, CUmemGenericAllocationHandle,
                            size_t, size_t, unsigned long long); /* 12010 */
CUresult cuMulticastBindAddr(CUmemGenericAllocationHandle, size_t, CUdeviceptr, size_t,
                             unsigned long long); /* 12010 */
CUresult cuMulticastUnbind(CUmemGenericAllocationHandle, CUdevice, size_t, size_t); /* 12010 */
CUresult cuMulticastGetGranularity(size_t *, const CUmulticastObjectProp *,
                                   CUmulticastGranularity_flags); /* 12010 */

/* Graphics interop */

CUresult cuGraphicsUnregisterResource(CUgraphicsResource)
    __CULANTRO_ABSENT(cuGraphicsUnregisterResource); /* 3000 */
CUresult cuGraphicsSubResourceGetMappedArray(CUarray *, CUgraphicsResource, unsigned, unsigned)
    __CULANTRO_ABSENT(cuGraphicsSubResourceGetMappedArray); /* 3000 */
CUresult cuGraphicsResourceGetMappedMipmappedArray(CUmipmappedArray *, CUgraphicsResource)
    __CULANTRO_ABSENT(cuGraphicsResourceGetMappedMipmappedArray); /* 5000 */
CUresult cuGraphicsResourceGetMappedPointer_v2(CUdeviceptr *, size_t *, CUgraphicsResource)
    __CULANTRO_ABSENT(cuGraphicsResourceGetMappedPointer); /* 3020 */
CUresult cuGraphicsResourceSetMapFlags(CUgraphicsResource, unsigned)
    __CULANTRO_ABSENT(cuGraphicsResourceSetMapFlags); /* 3000 */
CUresult cuGraphicsResourceSetMapFlags_v2(CUgraphicsResource, unsigned)
    __CULANTRO_ABSENT(cuGraphicsResourceSetMapFlags); /* 6050 */
CUresult cuGraphicsMapResources(unsigned, CUgraphicsResource *, CUstream)
    __CULANTRO_ABSENT(cuGraphicsMapResources); /* 3000 ptsz */
CUresult cuGraphicsUnmapResources(unsigned, CUgraphicsResource *, CUstream)
    __CULANTRO_ABSENT(cuGraphicsUnmapResources); /* 3000 ptsz */

/* External memory and semaphores */

CUresult cuDeviceGetNvSciSyncAttributes(void *, CUdevice, int)
    __CULANTRO_ABSENT(cuDeviceGetNvSciSyncAttributes); /* 10020 */
CUresult cuFlushGPUDirectRDMAWrites(CUflushGPUDirectRDMAWritesTarget,
                                    CUflushGPUDirectRDMAWritesScope)
    __CULANTRO_ABSENT(cuFlushGPUDirectRDMAWrites); /* 11030 */
CUresult cuImportExternalMemory(CUexternalMemory *, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *)
    __CULANTRO_ABSENT(cuImportExternalMemory); /* 10000 */
CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr *, CUexternalMemory,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *)
    __CULANTRO_ABSENT(cuExternalMemoryGetMappedBuffer); /* 10000 */
CUresult cuExternalMemoryGetMappedMipmappedArray(CUmipmappedArray *, CUexternalMemory,
    const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC *)
    __CULANTRO_ABSENT(cuExternalMemoryGetMappedMipmappedArray); /* 10000 */
CUresult cuDestroyExternalMemory(CUexternalMemory)
    __CULANTRO_ABSENT(cuDestroyExternalMemory); /* 10000 */
CUresult cuImportExternalSemaphore(CUexternalSemaphore *,
                                   const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC *)
    __CULANTRO_ABSENT(cuImportExternalSemaphore); /* 10000 */
CUresult cuSignalExternalSemaphoresAsync(const CUexternalSemaphore *,
                                         const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS *, unsigned,
                                         CUstream)
    __CULANTRO_ABSENT(cuSignalExternalSemaphoresAsync); /* 10000 ptsz */
CUresult cuWaitExternalSemaphoresAsync(const CUexternalSemaphore *,
                                       const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *, unsigned,
                                       CUstream)
    __CULANTRO_ABSENT(cuWaitExternalSemaphoresAsync); /* 10000 ptsz */
CUresult cuDestroyExternalSemaphore(CUexternalSemaphore)
    __CULANTRO_ABSENT(cuDestroyExternalSemaphore); /* 10000 */
CUresult cuGraphAddExternalSemaphoresSignalNode(CUgraphNode *, CUgraph, const CUgraphNode *, size_t,
    const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphAddExternalSemaphoresSignalNode); /* 11020 */
CUresult cuGraphExternalSemaphoresSignalNodeGetParams(CUgraphNode,
    CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphExternalSemaphoresSignalNodeGetParams); /* 11020 */
CUresult cuGraphExternalSemaphoresSignalNodeSetParams(CUgraphNode,
    const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphExternalSemaphoresSignalNodeSetParams); /* 11020 */
CUresult cuGraphAddExternalSemaphoresWaitNode(CUgraphNode *, CUgraph, const CUgraphNode *, size_t,
    const CUDA_EXT_SEM_WAIT_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphAddExternalSemaphoresWaitNode); /* 11020 */
CUresult cuGraphExternalSemaphoresWaitNodeGetParams(CUgraphNode, CUDA_EXT_SEM_WAIT_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphExternalSemaphoresWaitNodeGetParams); /* 11020 */
CUresult cuGraphExternalSemaphoresWaitNodeSetParams(CUgraphNode,
    const CUDA_EXT_SEM_WAIT_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphExternalSemaphoresWaitNodeSetParams); /* 11020 */
CUresult cuGraphExecExternalSemaphoresSignalNodeSetParams(CUgraphExec, CUgraphNode,
    const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphExecExternalSemaphoresSignalNodeSetParams); /* 11020 */
CUresult cuGraphExecExternalSemaphoresWaitNodeSetParams(CUgraphExec, CUgraphNode,
    const CUDA_EXT_SEM_WAIT_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphExecExternalSemaphoresWaitNodeSetParams); /* 11020 */

/* Cooperative launches on several devices */

CUresult cuLaunchCooperativeKernelMultiDevice(CUDA_LAUNCH_PARAMS *, unsigned, unsigned)
    __CULANTRO_ABSENT(cuLaunchCooperativeKernelMultiDevice); /* 9000 */

/* Inter-process handles (IPC) */

CUresult cuIpcGetEventHandle(CUipcEventHandle *, CUevent)
    __CULANTRO_ABSENT(cuIpcGetEventHandle); /* 4010 */
CUresult cuIpcOpenEventHandle(CUevent *, CUipcEventHandle)
    __CULANTRO_ABSENT(cuIpcOpenEventHandle); /* 4010 */
CUresult cuIpcGetMemHandle(CUipcMemHandle *, CUdeviceptr)
    __CULANTRO_ABSENT(cuIpcGetMemHandle); /* 4010 */
CUresult cuIpcOpenMemHandle(CUdeviceptr *, CUipcMemHandle, unsigned)
    __CULANTRO_ABSENT(cuIpcOpenMemHandle); /* 4010 */
CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *, CUipcMemHandle, unsigned)
    __CULANTRO_ABSENT(cuIpcOpenMemHandle); /* 11000 */
CUresult cuIpcCloseMemHandle(CUdeviceptr) __CULANTRO_ABSENT(cuIpcCloseMemHandle); /* 4010 */
CUresult cuMemPoolExportToShareableHandle(void *, CUmemoryPool, CUmemAllocationHandleType,
                                          unsigned long long)
    __CULANTRO_ABSENT(cuMemPoolExportToShareableHandle); /* 11020 */
CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool *, void *, CUmemAllocationHandleType,
    unsigned long long) __CULANTRO_ABSENT(cuMemPoolImportFromShareableHandle); /* 11020 */
CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData *, CUdeviceptr)
    __CULANTRO_ABSENT(cuMemPoolExportPointer); /* 11020 */
CUresult cuMemPoolImportPointer(CUdeviceptr *, CUmemoryPool, CUmemPoolPtrExportData *)
    __CULANTRO_ABSENT(cuMemPoolImportPointer); /* 11020 */

/* Thread block clusters */

CUresult cuOccupancyMaxPotentialClusterSize(int *, CUfunction, const CUlaunchConfig *)
    __CULANTRO_ABSENT(cuOccupancyMaxPotentialClusterSize); /* 11070 */
CUresult cuOccupancyMaxActiveClusters(int *, CUfunction, const CUlaunchConfig *)
    __CULANTRO_ABSENT(cuOccupancyMaxActiveClusters); /* 11070 */

/* Conditional graph nodes */

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *, CUgraph, CUcontext, unsigned,
                                        unsigned)
    __CULANTRO_ABSENT(cuGraphConditionalHandleCreate); /* 12030 */

/* Sparse, planar, packed and block-compressed arrays */

CUresult cuArrayGetSparseProperties(CUDA_ARRAY_SPARSE_PROPERTIES *, CUarray)
    __CULANTRO_ABSENT(cuArrayGetSparseProperties); /* 11010 */
CUresult cuMipmappedArrayGetSparseProperties(CUDA_ARRAY_SPARSE_PROPERTIES *, CUmipmappedArray)
    __CULANTRO_ABSENT(cuMipmappedArrayGetSparseProperties); /* 11010 */
CUresult cuArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS *, CUarray, CUdevice)
    __CULANTRO_ABSENT(cuArrayGetMemoryRequirements); /* 11060 */
CUresult cuMipmappedArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS *, CUmipmappedArray,
    CUdevice) __CULANTRO_ABSENT(cuMipmappedArrayGetMemoryRequirements); /* 11060 */
CUresult cuArrayGetPlane(CUarray *, CUarray, unsigned)
    __CULANTRO_ABSENT(cuArrayGetPlane); /* 11020 */
CUresult cuMemMapArrayAsync(CUarrayMapInfo *, unsigned, CUstream)
    __CULANTRO_ABSENT(cuMemMapArrayAsync); /* 11010 ptsz */

/* Logs and notifications */

CUresult cuDeviceRegisterAsyncNotification(CUdevice, CUasyncCallback, void *,
                                           CUasyncCallbackHandle *)
    __CULANTRO_ABSENT(cuDeviceRegisterAsyncNotification); /* 12040 */
CUresult cuDeviceUnregisterAsyncNotification(CUdevice, CUasyncCallbackHandle)
    __CULANTRO_ABSENT(cuDeviceUnregisterAsyncNotification); /* 12040 */
CUresult cuProfilerInitialize(const char *, const char *, CUoutput_mode)
    __CULANTRO_ABSENT(cuProfilerInitialize); /* 4000 */
CUresult cuLogsRegisterCallback(CUlogsCallback, void *, CUlogsCallbackHandle *)
    __CULANTRO_ABSENT(cuLogsRegisterCallback); /* 12090 */
CUresult cuLogsUnregisterCallback(CUlogsCallbackHandle)
    __CULANTRO_ABSENT(cuLogsUnregisterCallback); /* 12090 */
CUresult cuLogsCurrent(CUlogIterator *, unsigned) __CULANTRO_ABSENT(cuLogsCurrent); /* 12090 */
CUresult cuLogsDumpToFile(CUlogIterator *, const char *, unsigned)
    __CULANTRO_ABSENT(cuLogsDumpToFile); /* 12090 */
CUresult cuLogsDumpToMemory(CUlogIterator *, char *, size_t *, unsigned)
    __CULANTRO_ABSENT(cuLogsDumpToMemory); /* 12090 */

/* Texture and surface references */

CUresult cuModuleGetTexRef(CUtexref *, CUmodule, const char *)
    __CULANTRO_ABSENT(cuModuleGetTexRef); /* 2000 */
CUresult cuModuleGetSurfRef(CUsurfref *, CUmodule, const char *)
    __CULANTRO_ABSENT(cuModuleGetSurfRef); /* 3000 */
CUresult cuParamSetTexRef(CUfunction, int, CUtexref) __CULANTRO_ABSENT(cuParamSetTexRef); /* 2000 */
CUresult cuTexRefSetArray(CUtexref, CUarray, unsigned)
    __CULANTRO_ABSENT(cuTexRefSetArray); /* 2000 */
CUresult cuTexRefSetMipmappedArray(CUtexref, CUmipmappedArray, unsigned)
    __CULANTRO_ABSENT(cuTexRefSetMipmappedArray); /* 5000 */
CUresult cuTexRefSetAddress_v2(size_t *, CUtexref, CUdeviceptr, size_t)
    __CULANTRO_ABSENT(cuTexRefSetAddress); /* 3020 */
CUresult cuTexRefSetAddress2D_v3(CUtexref, const CUDA_ARRAY_DESCRIPTOR *, CUdeviceptr, size_t)
    __CULANTRO_ABSENT(cuTexRefSetAddress2D); /* 4010 */
CUresult cuTexRefSetFormat(CUtexref, CUarray_format, int)
    __CULANTRO_ABSENT(cuTexRefSetFormat); /* 2000 */
CUresult cuTexRefSetAddressMode(CUtexref, int, CUaddress_mode)
    __CULANTRO_ABSENT(cuTexRefSetAddressMode); /* 2000 */
CUresult cuTexRefSetFilterMode(CUtexref, CUfilter_mode)
    __CULANTRO_ABSENT(cuTexRefSetFilterMode); /* 2000 */
CUresult cuTexRefSetMipmapFilterMode(CUtexref, CUfilter_mode)
    __CULANTRO_ABSENT(cuTexRefSetMipmapFilterMode); /* 5000 */
CUresult cuTexRefSetMipmapLevelBias(CUtexref, float)
    __CULANTRO_ABSENT(cuTexRefSetMipmapLevelBias); /* 5000 */
CUresult cuTexRefSetMipmapLevelClamp(CUtexref, float, float)
    __CULANTRO_ABSENT(cuTexRefSetMipmapLevelClamp); /* 5000 */
CUresult cuTexRefSetMaxAnisotropy(CUtexref, unsigned)
    __CULANTRO_ABSENT(cuTexRefSetMaxAnisotropy); /* 5000 */
CUresult cuTexRefSetBorderColor(CUtexref, float *)
    __CULANTRO_ABSENT(cuTexRefSetBorderColor); /* 8000 */
CUresult cuTexRefSetFlags(CUtexref, unsigned) __CULANTRO_ABSENT(cuTexRefSetFlags); /* 2000 */
CUresult cuTexRefGetAddress_v2(CUdeviceptr *, CUtexref)
    __CULANTRO_ABSENT(cuTexRefGetAddress); /* 3020 */
CUresult cuTexRefGetArray(CUarray *, CUtexref) __CULANTRO_ABSENT(cuTexRefGetArray); /* 2000 */
CUresult cuTexRefGetMipmappedArray(CUmipmappedArray *, CUtexref)
    __CULANTRO_ABSENT(cuTexRefGetMipmappedArray); /* 5000 */
CUresult cuTexRefGetAddressMode(CUaddress_mode *, CUtexref, int)
    __CULANTRO_ABSENT(cuTexRefGetAddressMode); /* 2000 */
CUresult cuTexRefGetFilterMode(CUfilter_mode *, CUtexref)
    __CULANTRO_ABSENT(cuTexRefGetFilterMode); /* 2000 */
CUresult cuTexRefGetFormat(CUarray_format *, int *, CUtexref)
    __CULANTRO_ABSENT(cuTexRefGetFormat); /* 2000 */
CUresult cuTexRefGetMipmapFilterMode(CUfilter_mode *, CUtexref)
    __CULANTRO_ABSENT(cuTexRefGetMipmapFilterMode); /* 5000 */
CUresult cuTexRefGetMipmapLevelBias(float *, CUtexref)
    __CULANTRO_ABSENT(cuTexRefGetMipmapLevelBias); /* 5000 */
CUresult cuTexRefGetMipmapLevelClamp(float *, float *, CUtexref)
    __CULANTRO_ABSENT(cuTexRefGetMipmapLevelClamp); /* 5000 */
CUresult cuTexRefGetMaxAnisotropy(int *, CUtexref)
    __CULANTRO_ABSENT(cuTexRefGetMaxAnisotropy); /* 5000 */
CUresult cuTexRefGetBorderColor(float *, CUtexref)
    __CULANTRO_ABSENT(cuTexRefGetBorderColor); /* 8000 */
CUresult cuTexRefGetFlags(unsigned *, CUtexref) __CULANTRO_ABSENT(cuTexRefGetFlags); /* 2000 */
CUresult cuTexRefCreate(CUtexref *) __CULANTRO_ABSENT(cuTexRefCreate); /* 2000 */
CUresult cuTexRefDestroy(CUtexref) __CULANTRO_ABSENT(cuTexRefDestroy); /* 2000 */
CUresult cuSurfRefSetArray(CUsurfref, CUarray, unsigned)
    __CULANTRO_ABSENT(cuSurfRefSetArray); /* 3000 */
CUresult cuSurfRefGetArray(CUarray *, CUsurfref) __CULANTRO_ABSENT(cuSurfRefGetArray); /* 3000 */

/* Tensor maps and hardware decompression */

CUresult cuMemBatchDecompressAsync(CUmemDecompressParams *, size_t, unsigned, size_t *, CUstream)
    __CULANTRO_ABSENT(cuMemBatchDecompressAsync); /* 12060 ptsz */
CUresult cuTensorMapEncodeTiled(CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *,
                                const cuuint64_t *, const cuuint64_t *, const cuuint32_t *,
                                const cuuint32_t *, CUtensorMapInterleave, CUtensorMapSwizzle,
                                CUtensorMapL2promotion, CUtensorMapFloatOOBfill)
    __CULANTRO_ABSENT(cuTensorMapEncodeTiled); /* 12000 */
CUresult cuTensorMapEncodeIm2col(CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *,
                                 const cuuint64_t *, const cuuint64_t *, const int *, const int *,
                                 cuuint32_t, cuuint32_t, const cuuint32_t *, CUtensorMapInterleave,
                                 CUtensorMapSwizzle, CUtensorMapL2promotion,
                                 CUtensorMapFloatOOBfill)
    __CULANTRO_ABSENT(cuTensorMapEncodeIm2col); /* 12000 */
CUresult cuTensorMapEncodeIm2colWide(CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *,
                                     const cuuint64_t *, const cuuint64_t *, int, int, cuuint32_t,
                                     cuuint32_t, const cuuint32_t *, CUtensorMapInterleave,
                                     CUtensorMapIm2ColWideMode, CUtensorMapSwizzle,
                                     CUtensorMapL2promotion, CUtensorMapFloatOOBfill)
    __CULANTRO_ABSENT(cuTensorMapEncodeIm2colWide); /* 12080 */
CUresult cuTensorMapReplaceAddress(CUtensorMap *, void *)
    __CULANTRO_ABSENT(cuTensorMapReplaceAddress); /* 12000 */

/* Streams that write or wait for a value in memory */

CUresult cuStreamWaitValue32_v2(CUstream, CUdeviceptr, cuuint32_t, unsigned)
    __CULANTRO_ABSENT(cuStreamWaitValue32); /* 11070 ptsz */
CUresult cuStreamWaitValue64_v2(CUstream, CUdeviceptr, cuuint64_t, unsigned)
    __CULANTRO_ABSENT(cuStreamWaitValue64); /* 11070 ptsz */
CUresult cuStreamWriteValue32_v2(CUstream, CUdeviceptr, cuuint32_t, unsigned)
    __CULANTRO_ABSENT(cuStreamWriteValue32); /* 11070 ptsz */
CUresult cuStreamWriteValue64_v2(CUstream, CUdeviceptr, cuuint64_t, unsigned)
    __CULANTRO_ABSENT(cuStreamWriteValue64); /* 11070 ptsz */
CUresult cuStreamBatchMemOp_v2(CUstream, unsigned, CUstreamBatchMemOpParams *, unsigned)
    __CULANTRO_ABSENT(cuStreamBatchMemOp); /* 11070 ptsz */
CUresult cuGraphAddBatchMemOpNode(CUgraphNode *, CUgraph, const CUgraphNode *, size_t,
                                  const CUDA_BATCH_MEM_OP_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphAddBatchMemOpNode); /* 11070 */
CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode, CUDA_BATCH_MEM_OP_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphBatchMemOpNodeGetParams); /* 11070 */
CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode, const CUDA_BATCH_MEM_OP_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphBatchMemOpNodeSetParams); /* 11070 */
CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec, CUgraphNode,
    const CUDA_BATCH_MEM_OP_NODE_PARAMS *)
    __CULANTRO_ABSENT(cuGraphExecBatchMemOpNodeSetParams); /* 11070 */

/* Green contexts, and events of a whole context */

CUresult cuCtxGetExecAffinity(CUexecAffinityParam *, CUexecAffinityType)
    __CULANTRO_ABSENT(cuCtxGetExecAffinity); /* 11040 */
CUresult cuCtxRecordEvent(CUcontext, CUevent) __CULANTRO_ABSENT(cuCtxRecordEvent); /* 12050 */
CUresult cuCtxWaitEvent(CUcontext, CUevent) __CULANTRO_ABSENT(cuCtxWaitEvent); /* 12050 */
CUresult cuGreenCtxCreate(CUgreenCtx *, CUdevResourceDesc, CUdevice, unsigned)
    __CULANTRO_ABSENT(cuGreenCtxCreate); /* 12040 */
CUresult cuGreenCtxDestroy(CUgreenCtx) __CULANTRO_ABSENT(cuGreenCtxDestroy); /* 12040 */
CUresult cuCtxFromGreenCtx(CUcontext *, CUgreenCtx) __CULANTRO_ABSENT(cuCtxFromGreenCtx); /* 12040 */
CUresult cuDeviceGetDevResource(CUdevice, CUdevResource *, CUdevResourceType)
    __CULANTRO_ABSENT(cuDeviceGetDevResource); /* 12040 */
CUresult cuCtxGetDevResource(CUcontext, CUdevResource *, CUdevResourceType)
    __CULANTRO_ABSENT(cuCtxGetDevResource); /* 12040 */
CUresult cuGreenCtxGetDevResource(CUgreenCtx, CUdevResource *, CUdevResourceType)
    __CULANTRO_ABSENT(cuGreenCtxGetDevResource); /* 12040 */
CUresult cuDevSmResourceSplitByCount(CUdevResource *, unsigned *, const CUdevResource *,
                                     CUdevResource *, unsigned, unsigned)
    __CULANTRO_ABSENT(cuDevSmResourceSplitByCount); /* 12040 */
CUresult cuDevResourceGenerateDesc(CUdevResourceDesc *, CUdevResource *, unsigned)
    __CULANTRO_ABSENT(cuDevResourceGenerateDesc); /* 12040 */
CUresult cuGreenCtxRecordEvent(CUgreenCtx, CUevent)
    __CULANTRO_ABSENT(cuGreenCtxRecordEvent); /* 12040 */
CUresult cuGreenCtxWaitEvent(CUgreenCtx, CUevent) __CULANTRO_ABSENT(cuGreenCtxWaitEvent); /* 12040 */
CUresult cuStreamGetGreenCtx(CUstream, CUgreenCtx *)
    __CULANTRO_ABSENT(cuStreamGetGreenCtx); /* 12040 */
CUresult cuGreenCtxStreamCreate(CUstream *, CUgreenCtx, unsigned, int)
    __CULANTRO_ABSENT(cuGreenCtxStreamCreate); /* 12050 */
CUresult cuGreenCtxGetId(CUgreenCtx, unsigned long long *)
    __CULANTRO_ABSENT(cuGreenCtxGetId); /* 13000 */

/* Core dumps, checkpoints and the driver's private tables */

CUresult cuDeviceGetLuid(char *, unsigned *, CUdevice)
    __CULANTRO_ABSENT(cuDeviceGetLuid); /* 10000 */
CUresult cuLibraryGetUnifiedFunction(void **, CUlibrary, const char *)
    __CULANTRO_ABSENT(cuLibraryGetUnifiedFunction); /* 12000 */
CUresult cuPointerSetAttribute(const void *, CUpointer_attribute, CUdeviceptr)
    __CULANTRO_ABSENT(cuPointerSetAttribute); /* 6000 */
CUresult cuCoredumpGetAttribute(CUcoredumpSettings, void *, size_t *)
    __CULANTRO_ABSENT(cuCoredumpGetAttribute); /* 12010 */
CUresult cuCoredumpGetAttributeGlobal(CUcoredumpSettings, void *, size_t *)
    __CULANTRO_ABSENT(cuCoredumpGetAttributeGlobal); /* 12010 */
CUresult cuCoredumpSetAttribute(CUcoredumpSettings, void *, size_t *)
    __CULANTRO_ABSENT(cuCoredumpSetAttribute); /* 12010 */
CUresult cuCoredumpSetAttributeGlobal(CUcoredumpSettings, void *, size_t *)
    __CULANTRO_ABSENT(cuCoredumpSetAttributeGlobal); /* 12010 */
CUresult cuGetExportTable(const void **, const CUuuid *)
    __CULANTRO_ABSENT(cuGetExportTable); /* 3000 */
CUresult cuCheckpointProcessGetRestoreThreadId(int, int *)
    __CULANTRO_ABSENT(cuCheckpointProcessGetRestoreThreadId); /* 12080 */
CUresult cuCheckpointProcessGetState(int, CUprocessState *)
    __CULANTRO_ABSENT(cuCheckpointProcessGetState); /* 12080 */
CUresult cuCheckpointProcessLock(int, CUcheckpointLockArgs *)
    __CULANTRO_ABSENT(cuCheckpointProcessLock); /* 12080 */
CUresult cuCheckpointProcessCheckpoint(int, CUcheckpointCheckpointArgs *)
    __CULANTRO_ABSENT(cuCheckpointProcessCheckpoint); /* 12080 */
CUresult cuCheckpointProcessRestore(int, CUcheckpointRestoreArgs *)
    __CULANTRO_ABSENT(cuCheckpointProcessRestore); /* 12080 */
CUresult cuCheckpointProcessUnlock(int, CUcheckpointUnlockArgs *)
    __CULANTRO_ABSENT(cuCheckpointProcessUnlock); /* 12080 */

#endif
