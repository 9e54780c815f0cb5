/* The functions of CUDA's runtime API, for C and C++. The runtime's build reads the list of
   them from here, under their headings. */
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "builtin_types.h"
#include "culantro/arrays.h"
#include "culantro/batches.h"
#include "culantro/graphs.h"
#include "culantro/hints.h"
#include "culantro/libraries.h"
#include "culantro/pools.h"
#include "host_defines.h"

#define CUDART_VERSION 13000

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t __error);
const char *cudaGetErrorString(cudaError_t __error);

/* Devices */

cudaError_t cudaDriverGetVersion(int *__version);
cudaError_t cudaRuntimeGetVersion(int *__version);
cudaError_t cudaGetDeviceCount(int *__count);
cudaError_t cudaGetDevice(int *__device);
cudaError_t cudaSetDevice(int __device);
cudaError_t cudaInitDevice(int __device, unsigned __device_flags, unsigned __flags);
cudaError_t cudaSetValidDevices(int *__devices, int __count);
cudaError_t cudaChooseDevice(int *__device, const struct cudaDeviceProp *__wanted);
cudaError_t cudaGetDeviceFlags(unsigned *__flags);
cudaError_t cudaSetDeviceFlags(unsigned __flags);
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *__properties, int __device);
cudaError_t cudaDeviceGetAttribute(int *__value, enum cudaDeviceAttr __which, int __device);
cudaError_t cudaDeviceGetPCIBusId(char *__text, int __room, int __device);
cudaError_t cudaDeviceGetByPCIBusId(int *__device, const char *__text);
cudaError_t cudaDeviceGetHostAtomicCapabilities(unsigned *__capabilities,
                                                const enum cudaAtomicOperation *__operations,
                                                unsigned __count, int __device);
cudaError_t cudaDeviceGetP2PAtomicCapabilities(unsigned *__capabilities,
                                               const enum cudaAtomicOperation *__operations,
                                               unsigned __count, int __from, int __to);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceReset(void);
cudaError_t cudaDeviceGetLimit(size_t *__value, enum cudaLimit __limit);
cudaError_t cudaDeviceSetLimit(enum cudaLimit __limit, size_t __value);
cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *__preference);
cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache __preference);
cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *__size);
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig __preference);
cudaError_t cudaDeviceGetStreamPriorityRange(int *__least, int *__greatest);
cudaError_t cudaDeviceCanAccessPeer(int *__can_access, int __device, int __peer);
cudaError_t cudaDeviceGetP2PAttribute(int *__value, enum cudaDeviceP2PAttr __which, int __from,
                                      int __to);
cudaError_t cudaDeviceEnablePeerAccess(int __peer, unsigned __flags);
cudaError_t cudaDeviceDisablePeerAccess(int __peer);

/* The names that some of those had before CUDA 4 */

cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadExit(void);
cudaError_t cudaThreadGetLimit(size_t *__value, enum cudaLimit __limit);
cudaError_t cudaThreadSetLimit(enum cudaLimit __limit, size_t __value);
cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *__preference);
cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache __preference);

/* Allocation */

cudaError_t cudaMalloc(void **__pointer, size_t __size);
cudaError_t cudaMallocPitch(void **__pointer, size_t *__pitch, size_t __width, size_t __height);
cudaError_t cudaMalloc3D(struct cudaPitchedPtr *__pointer, struct cudaExtent __extent);
cudaError_t cudaMallocManaged(void **__pointer, size_t __size,
                              unsigned __flags __CULANTRO_DEFAULT(cudaMemAttachGlobal));
cudaError_t cudaFree(void *__pointer);
cudaError_t cudaMallocHost(void **__pointer, size_t __size);
cudaError_t cudaHostAlloc(void **__pointer, size_t __size, unsigned __flags);
cudaError_t cudaFreeHost(void *__pointer);
cudaError_t cudaHostRegister(void *__pointer, size_t __size, unsigned __flags);
cudaError_t cudaHostUnregister(void *__pointer);
cudaError_t cudaHostGetDevicePointer(void **__on_device, void *__on_host, unsigned __flags);
cudaError_t cudaHostGetFlags(unsigned *__flags, void *__on_host);
cudaError_t cudaMemGetInfo(size_t *__free_bytes, size_t *__total_bytes);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *__attributes,
                                     const void *__pointer);

/* Hints on where managed memory should be */

cudaError_t cudaMemPrefetchAsync(const void *__pointer, size_t __size,
                                 struct cudaMemLocation __location, unsigned __flags,
                                 cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaMemAdvise(const void *__pointer, size_t __size, enum cudaMemoryAdvise __advice,
                          struct cudaMemLocation __location);
cudaError_t cudaMemRangeGetAttribute(void *__value, size_t __room, enum cudaMemRangeAttribute __which,
                                     const void *__pointer, size_t __size);
cudaError_t cudaMemRangeGetAttributes(void **__values, size_t *__rooms,
                                      enum cudaMemRangeAttribute *__which, size_t __count,
                                      const void *__pointer, size_t __size);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t __stream, void *__pointer,
                                     size_t __size __CULANTRO_DEFAULT(0),
                                     unsigned __flags __CULANTRO_DEFAULT(cudaMemAttachSingle));

/* Copies */

cudaError_t cudaMemcpy(void *__to, const void *__from, size_t __size, enum cudaMemcpyKind __kind);
cudaError_t cudaMemcpyAsync(void *__to, const void *__from, size_t __size,
                            enum cudaMemcpyKind __kind,
                            cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaMemcpy2D(void *__to, size_t __to_pitch, const void *__from, size_t __from_pitch,
                         size_t __width, size_t __height, enum cudaMemcpyKind __kind);
cudaError_t cudaMemcpy2DAsync(void *__to, size_t __to_pitch, const void *__from,
                              size_t __from_pitch, size_t __width, size_t __height,
                              enum cudaMemcpyKind __kind,
                              cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *__copy);
cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *__copy,
                              cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaMemcpyPeer(void *__to, int __to_device, const void *__from, int __from_device,
                           size_t __size);
cudaError_t cudaMemcpyPeerAsync(void *__to, int __to_device, const void *__from, int __from_device,
                                size_t __size, cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *__copy);
cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *__copy,
                                  cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaMemset(void *__to, int __byte, size_t __size);
cudaError_t cudaMemsetAsync(void *__to, int __byte, size_t __size,
                            cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaMemset2D(void *__to, size_t __pitch, int __byte, size_t __width, size_t __height);
cudaError_t cudaMemset2DAsync(void *__to, size_t __pitch, int __byte, size_t __width,
                              size_t __height, cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaMemset3D(struct cudaPitchedPtr __to, int __byte, struct cudaExtent __extent);
cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr __to, int __byte, struct cudaExtent __extent,
                              cudaStream_t __stream __CULANTRO_DEFAULT(0));

/* __device__ and __constant__ variables */

cudaError_t cudaMemcpyToSymbol(
    const void *__symbol, const void *__from, size_t __size, size_t __offset __CULANTRO_DEFAULT(0),
    enum cudaMemcpyKind __kind __CULANTRO_DEFAULT(cudaMemcpyHostToDevice));
cudaError_t cudaMemcpyFromSymbol(
    void *__to, const void *__symbol, size_t __size, size_t __offset __CULANTRO_DEFAULT(0),
    enum cudaMemcpyKind __kind __CULANTRO_DEFAULT(cudaMemcpyDeviceToHost));
cudaError_t cudaMemcpyToSymbolAsync(const void *__symbol, const void *__from, size_t __size,
                                    size_t __offset, enum cudaMemcpyKind __kind,
                                    cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaMemcpyFromSymbolAsync(void *__to, const void *__symbol, size_t __size,
                                      size_t __offset, enum cudaMemcpyKind __kind,
                                      cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaGetSymbolAddress(void **__pointer, const void *__symbol);
cudaError_t cudaGetSymbolSize(size_t *__size, const void *__symbol);

/* Streams */

cudaError_t cudaStreamCreate(cudaStream_t *__stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *__stream, unsigned __flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *__stream, unsigned __flags, int __priority);
cudaError_t cudaStreamDestroy(cudaStream_t __stream);
cudaError_t cudaStreamGetFlags(cudaStream_t __stream, unsigned *__flags);
cudaError_t cudaStreamGetPriority(cudaStream_t __stream, int *__priority);
cudaError_t cudaStreamGetDevice(cudaStream_t __stream, int *__device);
cudaError_t cudaStreamGetId(cudaStream_t __stream, unsigned long long *__id);
cudaError_t cudaStreamSynchronize(cudaStream_t __stream);
cudaError_t cudaStreamQuery(cudaStream_t __stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t __stream, cudaEvent_t __event,
                                unsigned __flags __CULANTRO_DEFAULT(0));
cudaError_t cudaStreamAddCallback(cudaStream_t __stream, cudaStreamCallback_t __callback,
                                  void *__data, unsigned __flags);
cudaError_t cudaLaunchHostFunc(cudaStream_t __stream, cudaHostFn_t __function, void *__data);

/* Events */

cudaError_t cudaEventCreate(cudaEvent_t *__event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *__event, unsigned __flags);
cudaError_t cudaEventDestroy(cudaEvent_t __event);
cudaError_t cudaEventRecord(cudaEvent_t __event, cudaStream_t __stream __CULANTRO_DEFAULT(0));
cudaError_t cudaEventRecordWithFlags(cudaEvent_t __event,
                                     cudaStream_t __stream __CULANTRO_DEFAULT(0),
                                     unsigned __flags __CULANTRO_DEFAULT(0));
cudaError_t cudaEventSynchronize(cudaEvent_t __event);
cudaError_t cudaEventQuery(cudaEvent_t __event);
cudaError_t cudaEventElapsedTime(float *__milliseconds, cudaEvent_t __start, cudaEvent_t __end);

/* Kernels */

cudaError_t cudaLaunchKernel(const void *__kernel, dim3 __grid, dim3 __block, void **__arguments,
                             size_t __shared, cudaStream_t __stream);
cudaError_t cudaLaunchCooperativeKernel(const void *__kernel, dim3 __grid, dim3 __block,
                                        void **__arguments, size_t __shared, cudaStream_t __stream);
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *__attributes, const void *__kernel);
cudaError_t cudaFuncGetName(const char **__name, const void *__kernel);
cudaError_t cudaFuncGetParamInfo(const void *__kernel, size_t __index, size_t *__offset,
                                 size_t *__size);
cudaError_t cudaFuncSetAttribute(const void *__kernel, enum cudaFuncAttribute __which,
                                 int __value);
cudaError_t cudaFuncSetCacheConfig(const void *__kernel, enum cudaFuncCache __preference);
cudaError_t cudaFuncSetSharedMemConfig(const void *__kernel, enum cudaSharedMemConfig __preference);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *__shared, const void *__kernel,
                                                      int __blocks, int __block_size);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    int *__blocks, const void *__kernel, int __block_size, size_t __shared);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *__blocks, const void *__kernel, int __block_size, size_t __shared, unsigned __flags);

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "culantro/per_thread.h"
#endif

#ifdef __cplusplus
}
#endif

#include "culantro/missing.h"
#include "culantro/missing_types.h"
#define __CULANTRO_MISSING_RESULT cudaError_t
#include "culantro/missing/cuda_runtime_api.h"
#undef __CULANTRO_MISSING_RESULT

#endif
