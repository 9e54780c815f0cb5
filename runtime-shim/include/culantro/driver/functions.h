/* The functions of the driver API, by the names of their symbols. The runtime's build reads them
   from here. After each stands the version of CUDA that brought it, and the suffix of its form for
   per-thread default streams, if it has one. */
#ifndef __CULANTRO_DRIVER_FUNCTIONS_H__
#define __CULANTRO_DRIVER_FUNCTIONS_H__

/* Errors, versions and entry points */

CUresult cuGetErrorString(CUresult __error, const char **__text); /* 6000 */
CUresult cuGetErrorName(CUresult __error, const char **__text); /* 6000 */
CUresult cuInit(unsigned __flags); /* 2000 */
CUresult cuDriverGetVersion(int *__version); /* 2020 */
CUresult cuGetProcAddress_v2(const char *__symbol, void **__function, int __version,
                             cuuint64_t __flags,
                             CUdriverProcAddressQueryResult *__result); /* 12000 ptsz */
CUresult cuProfilerStart(void); /* 4000 */
CUresult cuProfilerStop(void); /* 4000 */

/* Devices */

CUresult cuDeviceGet(CUdevice *__device, int __ordinal); /* 2000 */
CUresult cuDeviceGetCount(int *__count); /* 2000 */
CUresult cuDeviceGetName(char *__name, int __room, CUdevice __device); /* 2000 */
CUresult cuDeviceGetUuid_v2(CUuuid *__uuid, CUdevice __device); /* 11040 */
CUresult cuDeviceTotalMem_v2(size_t *__size, CUdevice __device); /* 3020 */
CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *__width, CUarray_format __format,
    unsigned __channels, CUdevice __device); /* 11010 */
CUresult cuDeviceGetAttribute(int *__value, CUdevice_attribute __which,
                              CUdevice __device); /* 2000 */
CUresult cuDeviceGetHostAtomicCapabilities(unsigned *__capabilities,
                                           const CUatomicOperation *__operations, unsigned __count,
                                           CUdevice __device); /* 13000 */
CUresult cuDeviceGetExecAffinitySupport(int *__value, CUexecAffinityType __type,
                                        CUdevice __device); /* 11040 */
CUresult cuDeviceGetProperties(CUdevprop *__properties, CUdevice __device); /* 2000 */
CUresult cuDeviceComputeCapability(int *__major, int *__minor, CUdevice __device); /* 2000 */
CUresult cuDeviceGetByPCIBusId(CUdevice *__device, const char *__text); /* 4010 */
CUresult cuDeviceGetPCIBusId(char *__text, int __room, CUdevice __device); /* 4010 */
CUresult cuDeviceCanAccessPeer(int *__can_access, CUdevice __device, CUdevice __peer); /* 4000 */
CUresult cuDeviceGetP2PAttribute(int *__value, CUdevice_P2PAttribute __which, CUdevice __from,
                                 CUdevice __to); /* 8000 */
CUresult cuDeviceGetP2PAtomicCapabilities(unsigned *__capabilities,
                                          const CUatomicOperation *__operations, unsigned __count,
                                          CUdevice __from, CUdevice __to); /* 13000 */

/* Contexts */

CUresult cuDevicePrimaryCtxRetain(CUcontext *__context, CUdevice __device); /* 7000 */
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice __device); /* 11000 */
CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice __device, unsigned __flags); /* 11000 */
CUresult cuDevicePrimaryCtxGetState(CUdevice __device, unsigned *__flags, int *__active); /* 7000 */
CUresult cuDevicePrimaryCtxReset_v2(CUdevice __device); /* 11000 */
CUresult cuCtxCreate_v4(CUcontext *__context, CUctxCreateParams *__parameters, unsigned __flags,
                        CUdevice __device); /* 12050 */
CUresult cuCtxDestroy_v2(CUcontext __context); /* 4000 */
CUresult cuCtxPushCurrent_v2(CUcontext __context); /* 4000 */
CUresult cuCtxPopCurrent_v2(CUcontext *__context); /* 4000 */
CUresult cuCtxSetCurrent(CUcontext __context); /* 4000 */
CUresult cuCtxGetCurrent(CUcontext *__context); /* 4000 */
CUresult cuCtxGetDevice(CUdevice *__device); /* 2000 */
CUresult cuCtxGetDevice_v2(CUdevice *__device, CUcontext __context); /* 13000 */
CUresult cuCtxGetFlags(unsigned *__flags); /* 7000 */
CUresult cuCtxSetFlags(unsigned __flags); /* 12010 */
CUresult cuCtxGetId(CUcontext __context, unsigned long long *__id); /* 12000 */
CUresult cuCtxSynchronize(void); /* 2000 */
CUresult cuCtxSynchronize_v2(CUcontext __context); /* 13000 */
CUresult cuCtxSetLimit(CUlimit __limit, size_t __value); /* 3010 */
CUresult cuCtxGetLimit(size_t *__value, CUlimit __limit); /* 3010 */
CUresult cuCtxGetCacheConfig(CUfunc_cache *__preference); /* 3020 */
CUresult cuCtxSetCacheConfig(CUfunc_cache __preference); /* 3020 */
CUresult cuCtxGetApiVersion(CUcontext __context, unsigned *__version); /* 3020 */
CUresult cuCtxGetStreamPriorityRange(int *__least, int *__greatest); /* 5050 */
CUresult cuCtxResetPersistingL2Cache(void); /* 11000 */
CUresult cuCtxAttach(CUcontext *__context, unsigned __flags); /* 2000 */
CUresult cuCtxDetach(CUcontext __context); /* 2000 */
CUresult cuCtxGetSharedMemConfig(CUsharedconfig *__preference); /* 4020 */
CUresult cuCtxSetSharedMemConfig(CUsharedconfig __preference); /* 4020 */
CUresult cuCtxEnablePeerAccess(CUcontext __peer, unsigned __flags); /* 4000 */
CUresult cuCtxDisablePeerAccess(CUcontext __peer); /* 4000 */

/* Modules, libraries and links */

CUresult cuModuleLoad(CUmodule *__module, const char *__path); /* 2000 */
CUresult cuModuleLoadData(CUmodule *__module, const void *__image); /* 2000 */
CUresult cuModuleLoadDataEx(CUmodule *__module, const void *__image, unsigned __count,
                            CUjit_option *__options, void **__values); /* 2010 */
CUresult cuModuleLoadFatBinary(CUmodule *__module, const void *__image); /* 2000 */
CUresult cuModuleUnload(CUmodule __module); /* 2000 */
CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *__mode); /* 11070 */
CUresult cuModuleGetFunction(CUfunction *__function, CUmodule __module,
                             const char *__name); /* 2000 */
CUresult cuModuleGetFunctionCount(unsigned *__count, CUmodule __module); /* 12040 */
CUresult cuModuleEnumerateFunctions(CUfunction *__function, unsigned __count,
                                    CUmodule __module); /* 12040 */
CUresult cuModuleGetGlobal_v2(CUdeviceptr *__pointer, size_t *__size, CUmodule __module,
                              const char *__name); /* 3020 */
CUresult cuLinkCreate_v2(unsigned __count, CUjit_option *__options, void **__values,
                         CUlinkState *__link); /* 6050 */
CUresult cuLinkAddData_v2(CUlinkState __link, CUjitInputType __type, void *__value, size_t __size,
                          const char *__name, unsigned __count, CUjit_option *__options,
                          void **__values); /* 6050 */
CUresult cuLinkAddFile_v2(CUlinkState __link, CUjitInputType __type, const char *__path,
                          unsigned __count, CUjit_option *__options, void **__values); /* 6050 */
CUresult cuLinkComplete(CUlinkState __link, void **__image, size_t *__size); /* 5050 */
CUresult cuLinkDestroy(CUlinkState __link); /* 5050 */
CUresult cuLibraryLoadData(CUlibrary *__library, const void *__image, CUjit_option *__options,
                           void **__values, unsigned __count, CUlibraryOption *__library_options,
                           void **__library_values, unsigned __library_count); /* 12000 */
CUresult cuLibraryLoadFromFile(CUlibrary *__library, const char *__path, CUjit_option *__options,
                               void **__values, unsigned __count,
                               CUlibraryOption *__library_options, void **__library_values,
                               unsigned __library_count); /* 12000 */
CUresult cuLibraryUnload(CUlibrary __library); /* 12000 */
CUresult cuLibraryGetKernel(CUkernel *__kernel, CUlibrary __library,
                            const char *__name); /* 12000 */
CUresult cuLibraryGetKernelCount(unsigned *__count, CUlibrary __library); /* 12040 */
CUresult cuLibraryEnumerateKernels(CUkernel *__kernel, unsigned __count,
                                   CUlibrary __library); /* 12040 */
CUresult cuLibraryGetModule(CUmodule *__module, CUlibrary __library); /* 12000 */
CUresult cuLibraryGetGlobal(CUdeviceptr *__pointer, size_t *__size, CUlibrary __library,
                            const char *__name); /* 12000 */
CUresult cuLibraryGetManaged(CUdeviceptr *__pointer, size_t *__size, CUlibrary __library,
                             const char *__name); /* 12000 */

/* Kernels */

CUresult cuKernelGetFunction(CUfunction *__function, CUkernel __kernel); /* 12000 */
CUresult cuKernelGetLibrary(CUlibrary *__library, CUkernel __kernel); /* 12050 */
CUresult cuKernelGetAttribute(int *__value, CUfunction_attribute __which, CUkernel __kernel,
                              CUdevice __device); /* 12000 */
CUresult cuKernelSetAttribute(CUfunction_attribute __which, int __value, CUkernel __kernel,
                              CUdevice __device); /* 12000 */
CUresult cuKernelSetCacheConfig(CUkernel __kernel, CUfunc_cache __preference,
                                CUdevice __device); /* 12000 */
CUresult cuKernelGetName(const char **__name, CUkernel __kernel); /* 12030 */
CUresult cuKernelGetParamInfo(CUkernel __kernel, size_t __index, size_t *__offset,
                              size_t *__size); /* 12040 */
CUresult cuFuncGetAttribute(int *__value, CUfunction_attribute __which,
                            CUfunction __function); /* 2020 */
CUresult cuFuncSetAttribute(CUfunction __function, CUfunction_attribute __which,
                            int __value); /* 9000 */
CUresult cuFuncSetCacheConfig(CUfunction __function, CUfunc_cache __preference); /* 3000 */
CUresult cuFuncGetModule(CUmodule *__module, CUfunction __function); /* 11000 */
CUresult cuFuncGetName(const char **__name, CUfunction __function); /* 12030 */
CUresult cuFuncGetParamInfo(CUfunction __function, size_t __index, size_t *__offset,
                            size_t *__size); /* 12040 */
CUresult cuFuncIsLoaded(CUfunctionLoadingState *__state, CUfunction __function); /* 12040 */
CUresult cuFuncLoad(CUfunction __function); /* 12040 */
CUresult cuLaunchKernel(CUfunction __function, unsigned __grid_x, unsigned __grid_y,
                        unsigned __grid_z, unsigned __block_x, unsigned __block_y,
                        unsigned __block_z, unsigned __shared, CUstream __stream,
                        void **__arguments, void **__extra); /* 4000 ptsz */
CUresult cuLaunchKernelEx(const CUlaunchConfig *__configuration, CUfunction __function,
                          void **__arguments, void **__extra); /* 11060 ptsz */
CUresult cuLaunchCooperativeKernel(CUfunction __function, unsigned __grid_x, unsigned __grid_y,
                                   unsigned __grid_z, unsigned __block_x, unsigned __block_y,
                                   unsigned __block_z, unsigned __shared, CUstream __stream,
                                   void **__arguments); /* 9000 ptsz */
CUresult cuFuncSetSharedMemConfig(CUfunction __function, CUsharedconfig __preference); /* 4020 */
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks, CUfunction __function,
    int __block_size, size_t __shared); /* 6050 */
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *__blocks, CUfunction __function,
    int __block_size, size_t __shared, unsigned __flags); /* 7000 */
CUresult cuOccupancyMaxPotentialBlockSize(int *__grid_size, int *__block_size,
                                          CUfunction __function, CUoccupancyB2DSize __shared_for,
                                          size_t __shared, int __limit); /* 6050 */
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *__grid_size, int *__block_size,
    CUfunction __function, CUoccupancyB2DSize __shared_for, size_t __shared, int __limit,
    unsigned __flags); /* 7000 */
CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *__shared, CUfunction __function,
    int __blocks, int __block_size); /* 10020 */

/* Launches as they were before CUDA 4 */

CUresult cuFuncSetBlockShape(CUfunction __function, int __x, int __y, int __z); /* 2000 */
CUresult cuFuncSetSharedSize(CUfunction __function, unsigned __size); /* 2000 */
CUresult cuParamSetSize(CUfunction __function, unsigned __size); /* 2000 */
CUresult cuParamSeti(CUfunction __function, int __offset, unsigned __value); /* 2000 */
CUresult cuParamSetf(CUfunction __function, int __offset, float __value); /* 2000 */
CUresult cuParamSetv(CUfunction __function, int __offset, void *__pointer,
                     unsigned __size); /* 2000 */
CUresult cuLaunch(CUfunction __function); /* 2000 */
CUresult cuLaunchGrid(CUfunction __function, int __width, int __height); /* 2000 */
CUresult cuLaunchGridAsync(CUfunction __function, int __width, int __height,
                           CUstream __stream); /* 2000 */

/* Memory */

CUresult cuMemGetInfo_v2(size_t *__free, size_t *__total); /* 3020 */
CUresult cuMemAlloc_v2(CUdeviceptr *__pointer, size_t __size); /* 3020 */
CUresult cuMemAllocPitch_v2(CUdeviceptr *__pointer, size_t *__pitch, size_t __width,
                            size_t __height, unsigned __element_size); /* 3020 */
CUresult cuMemFree_v2(CUdeviceptr __pointer); /* 3020 */
CUresult cuMemGetAddressRange_v2(CUdeviceptr *__start, size_t *__size,
                                 CUdeviceptr __pointer); /* 3020 */
CUresult cuMemAllocHost_v2(void **__pointer, size_t __size); /* 3020 */
CUresult cuMemFreeHost(void *__pointer); /* 2000 */
CUresult cuMemHostAlloc(void **__pointer, size_t __size, unsigned __flags); /* 2020 */
CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *__pointer, void *__other_pointer,
                                      unsigned __flags); /* 3020 */
CUresult cuMemHostGetFlags(unsigned *__flags, void *__pointer); /* 2030 */
CUresult cuMemAllocManaged(CUdeviceptr *__pointer, size_t __size, unsigned __flags); /* 6000 */
CUresult cuMemHostRegister_v2(void *__pointer, size_t __size, unsigned __flags); /* 6050 */
CUresult cuMemHostUnregister(void *__pointer); /* 4000 */
CUresult cuPointerGetAttribute(void *__value, CUpointer_attribute __which,
                               CUdeviceptr __pointer); /* 4000 */
CUresult cuMemPrefetchAsync_v2(CUdeviceptr __pointer, size_t __count, CUmemLocation __location,
                               unsigned __flags, CUstream __stream); /* 12020 ptsz */
CUresult cuMemAdvise_v2(CUdeviceptr __pointer, size_t __count, CUmem_advise __advice,
                        CUmemLocation __location); /* 12020 */
CUresult cuMemPrefetchBatchAsync(CUdeviceptr *__pointers, size_t *__sizes, size_t __count,
                                 CUmemLocation *__location, size_t *__firsts, size_t __runs,
                                 unsigned long long __flags, CUstream __stream); /* 13000 ptsz */
CUresult cuMemDiscardBatchAsync(CUdeviceptr *__pointers, size_t *__sizes, size_t __count,
                                unsigned long long __flags, CUstream __stream); /* 13000 ptsz */
CUresult cuMemDiscardAndPrefetchBatchAsync(CUdeviceptr *__pointers, size_t *__sizes, size_t __count,
                                           CUmemLocation *__location, size_t *__firsts,
                                           size_t __runs, unsigned long long __flags,
                                           CUstream __stream); /* 13000 ptsz */
CUresult cuMemRangeGetAttribute(void *__value, size_t __room, CUmem_range_attribute __which,
                                CUdeviceptr __pointer, size_t __count); /* 8000 */
CUresult cuMemRangeGetAttributes(void **__value, size_t *__rooms,
                                 CUmem_range_attribute *__attributes, size_t __count,
                                 CUdeviceptr __pointer, size_t __other_count); /* 8000 */
CUresult cuPointerGetAttributes(unsigned __count, CUpointer_attribute *__attributes, void **__value,
                                CUdeviceptr __pointer); /* 7000 */

/* Pools */

CUresult cuDeviceSetMemPool(CUdevice __device, CUmemoryPool __pool); /* 11020 */
CUresult cuDeviceGetMemPool(CUmemoryPool *__pool, CUdevice __device); /* 11020 */
CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *__pool, CUdevice __device); /* 11020 */
CUresult cuMemFreeAsync(CUdeviceptr __pointer, CUstream __stream); /* 11020 ptsz */
CUresult cuMemAllocAsync(CUdeviceptr *__pointer, size_t __size, CUstream __stream); /* 11020 ptsz */
CUresult cuMemPoolTrimTo(CUmemoryPool __pool, size_t __kept_bytes); /* 11020 */
CUresult cuMemPoolSetAttribute(CUmemoryPool __pool, CUmemPool_attribute __which,
                               void *__value); /* 11020 */
CUresult cuMemPoolGetAttribute(CUmemoryPool __pool, CUmemPool_attribute __which,
                               void *__value); /* 11020 */
CUresult cuMemPoolSetAccess(CUmemoryPool __pool, const CUmemAccessDesc *__accesses,
                            size_t __count); /* 11020 */
CUresult cuMemPoolGetAccess(CUmemAccess_flags *__flags, CUmemoryPool __pool,
                            CUmemLocation *__location); /* 11020 */
CUresult cuMemPoolCreate(CUmemoryPool *__pool, const CUmemPoolProps *__properties); /* 11020 */
CUresult cuMemPoolDestroy(CUmemoryPool __pool); /* 11020 */
CUresult cuMemGetDefaultMemPool(CUmemoryPool *__pool, CUmemLocation *__location,
                                CUmemAllocationType __type); /* 13000 */
CUresult cuMemGetMemPool(CUmemoryPool *__pool, CUmemLocation *__location,
                         CUmemAllocationType __type); /* 13000 */
CUresult cuMemSetMemPool(CUmemLocation *__location, CUmemAllocationType __type,
                         CUmemoryPool __pool); /* 13000 */
CUresult cuMemAllocFromPoolAsync(CUdeviceptr *__pointer, size_t __size, CUmemoryPool __pool,
                                 CUstream __stream); /* 11020 ptsz */

/* Copies */

CUresult cuMemcpy(CUdeviceptr __to, CUdeviceptr __from, size_t __size); /* 4000 ptds */
CUresult cuMemcpyPeer(CUdeviceptr __to, CUcontext __to_context, CUdeviceptr __from,
                      CUcontext __from_context, size_t __size); /* 4000 ptds */
CUresult cuMemcpyHtoD_v2(CUdeviceptr __to, const void *__from, size_t __size); /* 3020 ptds */
CUresult cuMemcpyDtoH_v2(void *__to, CUdeviceptr __from, size_t __size); /* 3020 ptds */
CUresult cuMemcpyDtoD_v2(CUdeviceptr __to, CUdeviceptr __from, size_t __size); /* 3020 ptds */
CUresult cuMemcpyDtoA_v2(CUarray __to, size_t __to_offset, CUdeviceptr __from,
                         size_t __size); /* 3020 ptds */
CUresult cuMemcpyAtoD_v2(CUdeviceptr __to, CUarray __from, size_t __from_offset,
                         size_t __size); /* 3020 ptds */
CUresult cuMemcpyHtoA_v2(CUarray __to, size_t __to_offset, const void *__from,
                         size_t __size); /* 3020 ptds */
CUresult cuMemcpyAtoH_v2(void *__to, CUarray __from, size_t __from_offset,
                         size_t __size); /* 3020 ptds */
CUresult cuMemcpyAtoA_v2(CUarray __to, size_t __to_offset, CUarray __from, size_t __from_offset,
                         size_t __size); /* 3020 ptds */
CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *__copy); /* 3020 ptds */
CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *__copy); /* 3020 ptds */
CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D *__copy); /* 3020 ptds */
CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *__copy); /* 4000 ptds */
CUresult cuMemcpyAsync(CUdeviceptr __to, CUdeviceptr __from, size_t __size,
                       CUstream __stream); /* 4000 ptsz */
CUresult cuMemcpyPeerAsync(CUdeviceptr __to, CUcontext __to_context, CUdeviceptr __from,
                           CUcontext __from_context, size_t __size,
                           CUstream __stream); /* 4000 ptsz */
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr __to, const void *__from, size_t __size,
                              CUstream __stream); /* 3020 ptsz */
CUresult cuMemcpyDtoHAsync_v2(void *__to, CUdeviceptr __from, size_t __size,
                              CUstream __stream); /* 3020 ptsz */
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr __to, CUdeviceptr __from, size_t __size,
                              CUstream __stream); /* 3020 ptsz */
CUresult cuMemcpyHtoAAsync_v2(CUarray __to, size_t __to_offset, const void *__from, size_t __size,
                              CUstream __stream); /* 3020 ptsz */
CUresult cuMemcpyAtoHAsync_v2(void *__to, CUarray __from, size_t __from_offset, size_t __size,
                              CUstream __stream); /* 3020 ptsz */
CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *__copy, CUstream __stream); /* 3020 ptsz */
CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *__copy, CUstream __stream); /* 3020 ptsz */
CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *__copy, CUstream __stream); /* 4000 ptsz */
CUresult cuMemcpyBatchAsync_v2(CUdeviceptr *__to, CUdeviceptr *__from, size_t *__sizes,
                               size_t __count, CUmemcpyAttributes *__attrs, size_t *__firsts,
                               size_t __runs, CUstream __stream); /* 13000 ptsz */
CUresult cuMemcpy3DBatchAsync_v2(size_t __count, CUDA_MEMCPY3D_BATCH_OP *__copy,
                                 unsigned long long __flags, CUstream __stream); /* 13000 ptsz */
CUresult cuMemsetD8_v2(CUdeviceptr __to, unsigned char __value, size_t __count); /* 3020 ptds */
CUresult cuMemsetD16_v2(CUdeviceptr __to, unsigned short __value, size_t __count); /* 3020 ptds */
CUresult cuMemsetD32_v2(CUdeviceptr __to, unsigned __value, size_t __count); /* 3020 ptds */
CUresult cuMemsetD2D8_v2(CUdeviceptr __to, size_t __to_pitch, unsigned char __value, size_t __width,
                         size_t __height); /* 3020 ptds */
CUresult cuMemsetD2D16_v2(CUdeviceptr __to, size_t __to_pitch, unsigned short __value,
                          size_t __width, size_t __height); /* 3020 ptds */
CUresult cuMemsetD2D32_v2(CUdeviceptr __to, size_t __to_pitch, unsigned __value, size_t __width,
                          size_t __height); /* 3020 ptds */
CUresult cuMemsetD8Async(CUdeviceptr __to, unsigned char __value, size_t __count,
                         CUstream __stream); /* 3020 ptsz */
CUresult cuMemsetD16Async(CUdeviceptr __to, unsigned short __value, size_t __count,
                          CUstream __stream); /* 3020 ptsz */
CUresult cuMemsetD32Async(CUdeviceptr __to, unsigned __value, size_t __count,
                          CUstream __stream); /* 3020 ptsz */
CUresult cuMemsetD2D8Async(CUdeviceptr __to, size_t __to_pitch, unsigned char __value,
                           size_t __width, size_t __height, CUstream __stream); /* 3020 ptsz */
CUresult cuMemsetD2D16Async(CUdeviceptr __to, size_t __to_pitch, unsigned short __value,
                            size_t __width, size_t __height, CUstream __stream); /* 3020 ptsz */
CUresult cuMemsetD2D32Async(CUdeviceptr __to, size_t __to_pitch, unsigned __value, size_t __width,
                            size_t __height, CUstream __stream); /* 3020 ptsz */

/* Streams and events */

CUresult cuStreamCreate(CUstream *__stream, unsigned __flags); /* 2000 */
CUresult cuStreamCreateWithPriority(CUstream *__stream, unsigned __flags,
                                    int __priority); /* 5050 */
CUresult cuStreamGetPriority(CUstream __stream, int *__priority); /* 5050 ptsz */
CUresult cuStreamGetDevice(CUstream __stream, CUdevice *__device); /* 12080 ptsz */
CUresult cuStreamGetFlags(CUstream __stream, unsigned *__flags); /* 5050 ptsz */
CUresult cuStreamGetId(CUstream __stream, unsigned long long *__id); /* 12000 ptsz */
CUresult cuStreamGetCtx(CUstream __stream, CUcontext *__context); /* 9020 ptsz */
CUresult cuStreamGetCtx_v2(CUstream __stream, CUcontext *__context,
                           CUgreenCtx *__green); /* 12050 ptsz */
CUresult cuStreamWaitEvent(CUstream __stream, CUevent __event, unsigned __flags); /* 3020 ptsz */
CUresult cuStreamAddCallback(CUstream __stream, CUstreamCallback __callback, void *__data,
                             unsigned __flags); /* 5000 ptsz */
CUresult cuStreamAttachMemAsync(CUstream __stream, CUdeviceptr __pointer, size_t __length,
                                unsigned __flags); /* 6000 ptsz */
CUresult cuStreamQuery(CUstream __stream); /* 2000 ptsz */
CUresult cuStreamSynchronize(CUstream __stream); /* 2000 ptsz */
CUresult cuStreamDestroy_v2(CUstream __stream); /* 4000 */
CUresult cuStreamCopyAttributes(CUstream __to, CUstream __from); /* 11000 ptsz */
CUresult cuStreamGetAttribute(CUstream __stream, CUstreamAttrID __which,
                              CUstreamAttrValue *__value); /* 11000 ptsz */
CUresult cuStreamSetAttribute(CUstream __stream, CUstreamAttrID __which,
                              const CUstreamAttrValue *__value); /* 11000 ptsz */
CUresult cuEventCreate(CUevent *__event, unsigned __flags); /* 2000 */
CUresult cuEventRecord(CUevent __event, CUstream __stream); /* 2000 ptsz */
CUresult cuEventRecordWithFlags(CUevent __event, CUstream __stream,
                                unsigned __flags); /* 11010 ptsz */
CUresult cuEventQuery(CUevent __event); /* 2000 */
CUresult cuEventSynchronize(CUevent __event); /* 2000 */
CUresult cuEventDestroy_v2(CUevent __event); /* 4000 */
CUresult cuEventElapsedTime_v2(float *__milliseconds, CUevent __start, CUevent __end); /* 12080 */
CUresult cuLaunchHostFunc(CUstream __stream, CUhostFn __function, void *__data); /* 10000 ptsz */

/* Arrays, textures and surfaces */

CUresult cuArrayCreate_v2(CUarray *__array, const CUDA_ARRAY_DESCRIPTOR *__shape); /* 3020 */
CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *__shape, CUarray __array); /* 3020 */
CUresult cuArrayDestroy(CUarray __array); /* 2000 */
CUresult cuArray3DCreate_v2(CUarray *__array, const CUDA_ARRAY3D_DESCRIPTOR *__shape); /* 3020 */
CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *__shape, CUarray __array); /* 3020 */
CUresult cuMipmappedArrayCreate(CUmipmappedArray *__mipmap, const CUDA_ARRAY3D_DESCRIPTOR *__shape,
                                unsigned __levels); /* 5000 */
CUresult cuMipmappedArrayGetLevel(CUarray *__array, CUmipmappedArray __mipmap,
                                  unsigned __level); /* 5000 */
CUresult cuMipmappedArrayDestroy(CUmipmappedArray __mipmap); /* 5000 */
CUresult cuTexObjectCreate(CUtexObject *__object, const CUDA_RESOURCE_DESC *__resource,
                           const CUDA_TEXTURE_DESC *__sampling,
                           const CUDA_RESOURCE_VIEW_DESC *__view); /* 5000 */
CUresult cuTexObjectDestroy(CUtexObject __object); /* 5000 */
CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *__resource,
                                    CUtexObject __object); /* 5000 */
CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *__sampling, CUtexObject __object); /* 5000 */
CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC *__view,
                                        CUtexObject __object); /* 5000 */
CUresult cuSurfObjectCreate(CUsurfObject *__object,
                            const CUDA_RESOURCE_DESC *__resource); /* 5000 */
CUresult cuSurfObjectDestroy(CUsurfObject __object); /* 5000 */
CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *__resource,
                                     CUsurfObject __object); /* 5000 */

/* Graphs and stream capture */

CUresult cuStreamBeginCapture_v2(CUstream __stream, CUstreamCaptureMode __mode); /* 10010 ptsz */
CUresult cuStreamBeginCaptureToGraph(CUstream __stream, CUgraph __graph, const CUgraphNode *__after,
                                     const CUgraphEdgeData *__edges, size_t __count,
                                     CUstreamCaptureMode __mode); /* 12030 ptsz */
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *__mode); /* 10010 */
CUresult cuStreamEndCapture(CUstream __stream, CUgraph *__graph); /* 10000 ptsz */
CUresult cuStreamIsCapturing(CUstream __stream, CUstreamCaptureStatus *__status); /* 10000 ptsz */
CUresult cuStreamGetCaptureInfo_v3(CUstream __stream, CUstreamCaptureStatus *__status,
                                   cuuint64_t *__id, CUgraph *__graph, const CUgraphNode **__after,
                                   const CUgraphEdgeData **__edges,
                                   size_t *__count); /* 12030 ptsz */
CUresult cuStreamUpdateCaptureDependencies_v2(CUstream __stream, CUgraphNode *__after,
    const CUgraphEdgeData *__edges, size_t __count, unsigned __flags); /* 12030 ptsz */
CUresult cuGraphCreate(CUgraph *__graph, unsigned __flags); /* 10000 */
CUresult cuGraphAddKernelNode_v2(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                                 size_t __count, const CUDA_KERNEL_NODE_PARAMS *__work); /* 12000 */
CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode __node,
                                       CUDA_KERNEL_NODE_PARAMS *__work); /* 12000 */
CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode __node,
                                       const CUDA_KERNEL_NODE_PARAMS *__work); /* 12000 */
CUresult cuGraphAddMemcpyNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                              size_t __count, const CUDA_MEMCPY3D *__copy,
                              CUcontext __context); /* 10000 */
CUresult cuGraphMemcpyNodeGetParams(CUgraphNode __node, CUDA_MEMCPY3D *__copy); /* 10000 */
CUresult cuGraphMemcpyNodeSetParams(CUgraphNode __node, const CUDA_MEMCPY3D *__copy); /* 10000 */
CUresult cuGraphAddMemsetNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                              size_t __count, const CUDA_MEMSET_NODE_PARAMS *__work,
                              CUcontext __context); /* 10000 */
CUresult cuGraphMemsetNodeGetParams(CUgraphNode __node,
                                    CUDA_MEMSET_NODE_PARAMS *__work); /* 10000 */
CUresult cuGraphMemsetNodeSetParams(CUgraphNode __node,
                                    const CUDA_MEMSET_NODE_PARAMS *__work); /* 10000 */
CUresult cuGraphAddHostNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                            size_t __count, const CUDA_HOST_NODE_PARAMS *__work); /* 10000 */
CUresult cuGraphHostNodeGetParams(CUgraphNode __node, CUDA_HOST_NODE_PARAMS *__work); /* 10000 */
CUresult cuGraphHostNodeSetParams(CUgraphNode __node,
                                  const CUDA_HOST_NODE_PARAMS *__work); /* 10000 */
CUresult cuGraphAddChildGraphNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                                  size_t __count, CUgraph __child); /* 10000 */
CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode __node, CUgraph *__graph); /* 10000 */
CUresult cuGraphAddEmptyNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                             size_t __count); /* 10000 */
CUresult cuGraphAddEventRecordNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                                   size_t __count, CUevent __event); /* 11010 */
CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode __node, CUevent *__event); /* 11010 */
CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode __node, CUevent __event); /* 11010 */
CUresult cuGraphAddEventWaitNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                                 size_t __count, CUevent __event); /* 11010 */
CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode __node, CUevent *__event); /* 11010 */
CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode __node, CUevent __event); /* 11010 */
CUresult cuGraphAddMemAllocNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                                size_t __count, CUDA_MEM_ALLOC_NODE_PARAMS *__work); /* 11040 */
CUresult cuGraphMemAllocNodeGetParams(CUgraphNode __node,
                                      CUDA_MEM_ALLOC_NODE_PARAMS *__work); /* 11040 */
CUresult cuGraphAddMemFreeNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                               size_t __count, CUdeviceptr __pointer); /* 11040 */
CUresult cuGraphMemFreeNodeGetParams(CUgraphNode __node, CUdeviceptr *__pointer); /* 11040 */
CUresult cuDeviceGraphMemTrim(CUdevice __device); /* 11040 */
CUresult cuDeviceGetGraphMemAttribute(CUdevice __device, CUgraphMem_attribute __which,
                                      void *__value); /* 11040 */
CUresult cuDeviceSetGraphMemAttribute(CUdevice __device, CUgraphMem_attribute __which,
                                      void *__value); /* 11040 */
CUresult cuGraphClone(CUgraph *__clone, CUgraph __graph); /* 10000 */
CUresult cuGraphNodeFindInClone(CUgraphNode *__twin, CUgraphNode __node,
                                CUgraph __clone); /* 10000 */
CUresult cuGraphNodeGetType(CUgraphNode __node, CUgraphNodeType *__type); /* 10000 */
CUresult cuGraphGetNodes(CUgraph __graph, CUgraphNode *__nodes, size_t *__count); /* 10000 */
CUresult cuGraphGetRootNodes(CUgraph __graph, CUgraphNode *__nodes, size_t *__count); /* 10000 */
CUresult cuGraphGetEdges_v2(CUgraph __graph, CUgraphNode *__from, CUgraphNode *__to,
                            CUgraphEdgeData *__edges, size_t *__count); /* 12030 */
CUresult cuGraphNodeGetDependencies_v2(CUgraphNode __node, CUgraphNode *__after,
                                       CUgraphEdgeData *__edges, size_t *__count); /* 12030 */
CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode __node, CUgraphNode *__nodes,
                                         CUgraphEdgeData *__edges, size_t *__count); /* 12030 */
CUresult cuGraphAddDependencies_v2(CUgraph __graph, const CUgraphNode *__from,
                                   const CUgraphNode *__to, const CUgraphEdgeData *__edges,
                                   size_t __count); /* 12030 */
CUresult cuGraphRemoveDependencies_v2(CUgraph __graph, const CUgraphNode *__from,
                                      const CUgraphNode *__to, const CUgraphEdgeData *__edges,
                                      size_t __count); /* 12030 */
CUresult cuGraphDestroyNode(CUgraphNode __node); /* 10000 */
CUresult cuGraphInstantiateWithFlags(CUgraphExec *__instance, CUgraph __graph,
                                     unsigned long long __flags); /* 11040 */
CUresult cuGraphInstantiateWithParams(CUgraphExec *__instance, CUgraph __graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS *__parameters); /* 12000 ptsz */
CUresult cuGraphExecGetFlags(CUgraphExec __instance, cuuint64_t *__flags); /* 12000 */
CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec __instance, CUgraphNode __node,
                                           const CUDA_KERNEL_NODE_PARAMS *__work); /* 12000 */
CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec __instance, CUgraphNode __node,
                                        const CUDA_MEMCPY3D *__copy,
                                        CUcontext __context); /* 10020 */
CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec __instance, CUgraphNode __node,
                                        const CUDA_MEMSET_NODE_PARAMS *__work,
                                        CUcontext __context); /* 10020 */
CUresult cuGraphExecHostNodeSetParams(CUgraphExec __instance, CUgraphNode __node,
                                      const CUDA_HOST_NODE_PARAMS *__work); /* 10020 */
CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec __instance, CUgraphNode __node,
    CUgraph __child); /* 11010 */
CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec __instance, CUgraphNode __node,
    CUevent __event); /* 11010 */
CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec __instance, CUgraphNode __node,
                                          CUevent __event); /* 11010 */
CUresult cuGraphNodeSetEnabled(CUgraphExec __instance, CUgraphNode __node,
                               unsigned __is_enabled); /* 11060 */
CUresult cuGraphNodeGetEnabled(CUgraphExec __instance, CUgraphNode __node,
                               unsigned *__is_enabled); /* 11060 */
CUresult cuGraphUpload(CUgraphExec __instance, CUstream __stream); /* 11010 ptsz */
CUresult cuGraphLaunch(CUgraphExec __instance, CUstream __stream); /* 10000 ptsz */
CUresult cuGraphExecDestroy(CUgraphExec __instance); /* 10000 */
CUresult cuGraphDestroy(CUgraph __graph); /* 10000 */
CUresult cuGraphExecUpdate_v2(CUgraphExec __instance, CUgraph __graph,
                              CUgraphExecUpdateResultInfo *__result); /* 12000 */
CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode __to, CUgraphNode __from); /* 11000 */
CUresult cuGraphKernelNodeGetAttribute(CUgraphNode __node, CUkernelNodeAttrID __which,
                                       CUkernelNodeAttrValue *__value); /* 11000 */
CUresult cuGraphKernelNodeSetAttribute(CUgraphNode __node, CUkernelNodeAttrID __which,
                                       const CUkernelNodeAttrValue *__value); /* 11000 */
CUresult cuGraphDebugDotPrint(CUgraph __graph, const char *__path, unsigned __flags); /* 11030 */
CUresult cuUserObjectCreate(CUuserObject *__object, void *__pointer, CUhostFn __function,
                            unsigned __count, unsigned __flags); /* 11030 */
CUresult cuUserObjectRetain(CUuserObject __object, unsigned __count); /* 11030 */
CUresult cuUserObjectRelease(CUuserObject __object, unsigned __count); /* 11030 */
CUresult cuGraphRetainUserObject(CUgraph __graph, CUuserObject __object, unsigned __count,
                                 unsigned __flags); /* 11030 */
CUresult cuGraphReleaseUserObject(CUgraph __graph, CUuserObject __object,
                                  unsigned __count); /* 11030 */
CUresult cuGraphAddNode_v2(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                           const CUgraphEdgeData *__edges, size_t __count,
                           CUgraphNodeParams *__work); /* 12030 */
CUresult cuGraphNodeSetParams(CUgraphNode __node, CUgraphNodeParams *__work); /* 12020 */
CUresult cuGraphExecNodeSetParams(CUgraphExec __instance, CUgraphNode __node,
                                  CUgraphNodeParams *__work); /* 12020 */

/* The forms that earlier versions of CUDA gave those */

CUresult cuDeviceGetUuid(CUuuid *__uuid, CUdevice __device); /* 9020 */
CUresult cuDevicePrimaryCtxRelease(CUdevice __device); /* 7000 */
CUresult cuDevicePrimaryCtxSetFlags(CUdevice __device, unsigned __flags); /* 7000 */
CUresult cuDevicePrimaryCtxReset(CUdevice __device); /* 7000 */
CUresult cuCtxCreate(CUcontext *__context, unsigned __flags, CUdevice __device); /* 2000 */
CUresult cuCtxCreate_v2(CUcontext *__context, unsigned __flags, CUdevice __device); /* 3020 */
CUresult cuCtxCreate_v3(CUcontext *__context, CUexecAffinityParam *__affinities, int __count,
                        unsigned __flags, CUdevice __device); /* 11040 */
CUresult cuCtxDestroy(CUcontext __context); /* 2000 */
CUresult cuCtxPushCurrent(CUcontext __context); /* 2000 */
CUresult cuCtxPopCurrent(CUcontext *__context); /* 2000 */
CUresult cuMemHostRegister(void *__pointer, size_t __size, unsigned __flags); /* 4000 */
CUresult cuMemAdvise(CUdeviceptr __pointer, size_t __count, CUmem_advise __advice,
                     CUdevice __device); /* 8000 */
CUresult cuMemPrefetchAsync(CUdeviceptr __pointer, size_t __count, CUdevice __to,
                            CUstream __stream); /* 8000 ptsz */
CUresult cuStreamDestroy(CUstream __stream); /* 2000 */
CUresult cuEventDestroy(CUevent __event); /* 2000 */
CUresult cuEventElapsedTime(float *__milliseconds, CUevent __start, CUevent __end); /* 2000 */
CUresult cuStreamGetCaptureInfo(CUstream __stream, CUstreamCaptureStatus *__status,
                                cuuint64_t *__id); /* 10010 ptsz */
CUresult cuStreamGetCaptureInfo_v2(CUstream __stream, CUstreamCaptureStatus *__status,
                                   cuuint64_t *__id, CUgraph *__graph, const CUgraphNode **__after,
                                   size_t *__count); /* 11030 ptsz */
CUresult cuStreamUpdateCaptureDependencies(CUstream __stream, CUgraphNode *__after, size_t __count,
                                           unsigned __flags); /* 11030 ptsz */
CUresult cuGraphAddKernelNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                              size_t __count, const CUDA_KERNEL_NODE_PARAMS_v1 *__work); /* 10000 */
CUresult cuGraphKernelNodeGetParams(CUgraphNode __node,
                                    CUDA_KERNEL_NODE_PARAMS_v1 *__work); /* 10000 */
CUresult cuGraphKernelNodeSetParams(CUgraphNode __node,
                                    const CUDA_KERNEL_NODE_PARAMS_v1 *__work); /* 10000 */
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec __instance, CUgraphNode __node,
                                        const CUDA_KERNEL_NODE_PARAMS_v1 *__work); /* 10010 */
CUresult cuGraphGetEdges(CUgraph __graph, CUgraphNode *__from, CUgraphNode *__to,
                         size_t *__count); /* 10000 */
CUresult cuGraphNodeGetDependencies(CUgraphNode __node, CUgraphNode *__after,
                                    size_t *__count); /* 10000 */
CUresult cuGraphNodeGetDependentNodes(CUgraphNode __node, CUgraphNode *__nodes,
                                      size_t *__count); /* 10000 */
CUresult cuGraphAddDependencies(CUgraph __graph, const CUgraphNode *__from, const CUgraphNode *__to,
                                size_t __count); /* 10000 */
CUresult cuGraphRemoveDependencies(CUgraph __graph, const CUgraphNode *__from,
                                   const CUgraphNode *__to, size_t __count); /* 10000 */
CUresult cuGraphAddNode(CUgraphNode *__node, CUgraph __graph, const CUgraphNode *__after,
                        size_t __count, CUgraphNodeParams *__work); /* 12020 */
CUresult cuGraphInstantiate(CUgraphExec *__instance, CUgraph __graph, CUgraphNode *__failed_node,
                            char *__log, size_t __room); /* 10000 */
CUresult cuGraphInstantiate_v2(CUgraphExec *__instance, CUgraph __graph, CUgraphNode *__failed_node,
                               char *__log, size_t __room); /* 11000 */
CUresult cuGraphExecUpdate(CUgraphExec __instance, CUgraph __graph, CUgraphNode *__failed_node,
                           CUgraphExecUpdateResult *__result); /* 10020 */
CUresult cuGetProcAddress(const char *__symbol, void **__function, int __version,
                          cuuint64_t __flags); /* 11030 */

#endif
