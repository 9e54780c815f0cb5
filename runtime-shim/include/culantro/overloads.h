/* The C++ forms of the runtime API: typed pointers, and variables and kernels given by name. */
#ifndef __CULANTRO_OVERLOADS_H__
#define __CULANTRO_OVERLOADS_H__

#include "../cuda_runtime_api.h"

extern "C++" {

/* Allocation */

template <class _Tp> inline cudaError_t cudaMalloc(_Tp **__pointer, size_t __size) {
  return ::cudaMalloc((void **)(void *)__pointer, __size);
}

template <class _Tp>
inline cudaError_t cudaMallocPitch(_Tp **__pointer, size_t *__pitch, size_t __width,
                                   size_t __height) {
  return ::cudaMallocPitch((void **)(void *)__pointer, __pitch, __width, __height);
}

template <class _Tp>
inline cudaError_t cudaMallocManaged(_Tp **__pointer, size_t __size,
                                     unsigned __flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void **)(void *)__pointer, __size, __flags);
}

template <class _Tp>
inline cudaError_t cudaMallocAsync(_Tp **__pointer, size_t __size, cudaStream_t __stream) {
  return ::cudaMallocAsync((void **)(void *)__pointer, __size, __stream);
}

template <class _Tp>
inline cudaError_t cudaMallocFromPoolAsync(_Tp **__pointer, size_t __size, cudaMemPool_t __pool,
                                           cudaStream_t __stream) {
  return ::cudaMallocFromPoolAsync((void **)(void *)__pointer, __size, __pool, __stream);
}

template <class _Tp>
inline cudaError_t cudaMallocAsync(_Tp **__pointer, size_t __size, cudaMemPool_t __pool,
                                   cudaStream_t __stream) {
  return ::cudaMallocFromPoolAsync(__pointer, __size, __pool, __stream);
}

template <class _Tp>
inline cudaError_t cudaHostAlloc(_Tp **__pointer, size_t __size, unsigned __flags) {
  return ::cudaHostAlloc((void **)(void *)__pointer, __size, __flags);
}

template <class _Tp>
inline cudaError_t cudaMallocHost(_Tp **__pointer, size_t __size, unsigned __flags = 0) {
  return ::cudaHostAlloc((void **)(void *)__pointer, __size, __flags);
}

template <class _Tp>
inline cudaError_t cudaHostGetDevicePointer(_Tp **__on_device, void *__on_host, unsigned __flags) {
  return ::cudaHostGetDevicePointer((void **)(void *)__on_device, __on_host, __flags);
}

/* Hints, with the device given by number, as it was before CUDA 13 */

inline cudaMemLocation __culantroLocation(int __device) {
  cudaMemLocation __location = {
      __device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, __device};
  return __location;
}

inline cudaError_t cudaMemPrefetchAsync(const void *__pointer, size_t __size, int __device,
                                        cudaStream_t __stream = 0) {
  return ::cudaMemPrefetchAsync(__pointer, __size, __culantroLocation(__device), 0, __stream);
}

inline cudaError_t cudaMemAdvise(const void *__pointer, size_t __size, cudaMemoryAdvise __advice,
                                 int __device) {
  return ::cudaMemAdvise(__pointer, __size, __advice, __culantroLocation(__device));
}

template <class _Tp>
inline cudaError_t cudaStreamAttachMemAsync(cudaStream_t __stream, _Tp *__pointer, size_t __size = 0,
                                            unsigned __flags = cudaMemAttachSingle) {
  return ::cudaStreamAttachMemAsync(__stream, (void *)__pointer, __size, __flags);
}

/* Batches */

template <class _To, class _From>
inline cudaError_t cudaMemcpyBatchAsync(_To *const *__to, _From *const *__from,
                                        const size_t *__sizes, size_t __count,
                                        cudaMemcpyAttributes *__attributes, size_t *__firsts,
                                        size_t __attribute_count, cudaStream_t __stream) {
  return ::cudaMemcpyBatchAsync((void *const *)__to, (const void *const *)__from, __sizes, __count,
                                __attributes, __firsts, __attribute_count, __stream);
}

template <class _To, class _From>
inline cudaError_t cudaMemcpyBatchAsync(_To *const *__to, _From *const *__from,
                                        const size_t *__sizes, size_t __count,
                                        cudaMemcpyAttributes __attributes, cudaStream_t __stream) {
  size_t __first = 0;
  return ::cudaMemcpyBatchAsync(__to, __from, __sizes, __count, &__attributes, &__first, 1, __stream);
}

#define __CULANTRO_TYPED_PREFETCHES(__name)                                                         \
  template <class _Tp> inline cudaError_t __name(_Tp **__pointers, __CULANTRO_PREFETCHES) {         \
    return ::__name((void **)__pointers, __sizes, __count, __locations, __firsts, __location_count, \
                    __flags, __stream);                                                             \
  }                                                                                                 \
  template <class _Tp>                                                                              \
  inline cudaError_t __name(_Tp **__pointers, size_t *__sizes, size_t __count,                      \
                            cudaMemLocation __location, unsigned long long __flags,                 \
                            cudaStream_t __stream) {                                                \
    size_t __first = 0;                                                                             \
    return ::__name(__pointers, __sizes, __count, &__location, &__first, 1, __flags, __stream);     \
  }
__CULANTRO_TYPED_PREFETCHES(cudaMemPrefetchBatchAsync)
__CULANTRO_TYPED_PREFETCHES(cudaMemDiscardAndPrefetchBatchAsync)

/* Variables */

#define __CULANTRO_SYMBOL(__symbol) ((const void *)(size_t)__builtin_addressof(__symbol))

template <class _Tp>
inline cudaError_t cudaMemcpyToSymbol(const _Tp &__symbol, const void *__from, size_t __size,
                                      size_t __offset = 0,
                                      cudaMemcpyKind __kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(__CULANTRO_SYMBOL(__symbol), __from, __size, __offset, __kind);
}

template <class _Tp>
inline cudaError_t cudaMemcpyToSymbolAsync(const _Tp &__symbol, const void *__from, size_t __size,
                                           size_t __offset = 0,
                                           cudaMemcpyKind __kind = cudaMemcpyHostToDevice,
                                           cudaStream_t __stream = 0) {
  return ::cudaMemcpyToSymbolAsync(__CULANTRO_SYMBOL(__symbol), __from, __size, __offset, __kind,
                                   __stream);
}

template <class _Tp>
inline cudaError_t cudaMemcpyFromSymbol(void *__to, const _Tp &__symbol, size_t __size,
                                        size_t __offset = 0,
                                        cudaMemcpyKind __kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(__to, __CULANTRO_SYMBOL(__symbol), __size, __offset, __kind);
}

template <class _Tp>
inline cudaError_t cudaMemcpyFromSymbolAsync(void *__to, const _Tp &__symbol, size_t __size,
                                             size_t __offset = 0,
                                             cudaMemcpyKind __kind = cudaMemcpyDeviceToHost,
                                             cudaStream_t __stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(__to, __CULANTRO_SYMBOL(__symbol), __size, __offset, __kind,
                                     __stream);
}

template <class _Tp>
inline cudaError_t cudaGetSymbolAddress(void **__pointer, const _Tp &__symbol) {
  return ::cudaGetSymbolAddress(__pointer, __CULANTRO_SYMBOL(__symbol));
}

template <class _Tp> inline cudaError_t cudaGetSymbolSize(size_t *__size, const _Tp &__symbol) {
  return ::cudaGetSymbolSize(__size, __CULANTRO_SYMBOL(__symbol));
}

#define __CULANTRO_SYMBOL_COPIES(__to_name, __from_name, __leading, __passed)                      \
  template <class _Tp>                                                                             \
  inline cudaError_t __to_name(__CULANTRO_LIST __leading, const _Tp &__symbol, const void *__from, \
                               __CULANTRO_IN_SYMBOL) {                                             \
    return ::__to_name(__CULANTRO_LIST __passed, __CULANTRO_SYMBOL(__symbol), __from, __size,      \
                       __offset, __kind);                                                          \
  }                                                                                                \
  template <class _Tp>                                                                             \
  inline cudaError_t __from_name(__CULANTRO_LIST __leading, void *__to, const _Tp &__symbol,       \
                                 __CULANTRO_IN_SYMBOL) {                                           \
    return ::__from_name(__CULANTRO_LIST __passed, __to, __CULANTRO_SYMBOL(__symbol), __size,      \
                         __offset, __kind);                                                        \
  }
__CULANTRO_SYMBOL_COPIES(cudaGraphAddMemcpyNodeToSymbol, cudaGraphAddMemcpyNodeFromSymbol,
                         (__CULANTRO_NEW_NODE), (__node, __graph, __after, __count))
__CULANTRO_SYMBOL_COPIES(cudaGraphMemcpyNodeSetParamsToSymbol,
                         cudaGraphMemcpyNodeSetParamsFromSymbol, (cudaGraphNode_t __node), (__node))
__CULANTRO_SYMBOL_COPIES(cudaGraphExecMemcpyNodeSetParamsToSymbol,
                         cudaGraphExecMemcpyNodeSetParamsFromSymbol,
                         (cudaGraphExec_t __instance, cudaGraphNode_t __node), (__instance, __node))

/* Events */

inline cudaError_t cudaEventCreate(cudaEvent_t *__event, unsigned __flags) {
  return ::cudaEventCreateWithFlags(__event, __flags);
}

/* Objects that graphs keep alive */

template <class _Tp> inline void __culantroDelete(void *__data) { delete static_cast<_Tp *>(__data); }

template <class _Tp>
inline cudaError_t cudaUserObjectCreate(cudaUserObject_t *__object, _Tp *__data, unsigned __count,
                                        unsigned __flags) {
  return ::cudaUserObjectCreate(__object, __data, __culantroDelete<_Tp>, __count, __flags);
}

/* Graphs, as older programs call them */

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *__instance, cudaGraph_t __graph,
                                        cudaGraphNode_t *, char *, size_t) {
  return ::cudaGraphInstantiate(__instance, __graph, 0);
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                                            const cudaGraphNode_t *__to, size_t __count) {
  return ::cudaGraphAddDependencies(__graph, __from, __to, 0, __count);
}

inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                                               const cudaGraphNode_t *__to, size_t __count) {
  return ::cudaGraphRemoveDependencies(__graph, __from, __to, 0, __count);
}

inline cudaError_t cudaGraphGetEdges(cudaGraph_t __graph, cudaGraphNode_t *__from,
                                     cudaGraphNode_t *__to, size_t *__count) {
  return ::cudaGraphGetEdges(__graph, __from, __to, 0, __count);
}

inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t __node, cudaGraphNode_t *__nodes,
                                                size_t *__count) {
  return ::cudaGraphNodeGetDependencies(__node, __nodes, 0, __count);
}

inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t __node, cudaGraphNode_t *__nodes,
                                                  size_t *__count) {
  return ::cudaGraphNodeGetDependentNodes(__node, __nodes, 0, __count);
}

inline cudaError_t cudaGraphAddNode(__CULANTRO_NEW_NODE, cudaGraphNodeParams *__work) {
  return ::cudaGraphAddNode(__node, __graph, __after, 0, __count, __work);
}

inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t __instance, cudaGraph_t __graph,
                                       cudaGraphNode_t *__node,
                                       cudaGraphExecUpdateResult *__result) {
  cudaGraphExecUpdateResultInfo __found = {cudaGraphExecUpdateError, 0, 0};
  cudaError_t __status = ::cudaGraphExecUpdate(__instance, __graph, &__found);
  if (__node) *__node = __found.errorNode;
  if (__result) *__result = __found.result;
  return __status;
}

/* Kernels */

#if __cplusplus >= 201103L
template <class... _Parameters, class... _Arguments>
inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *__configuration,
                                      void (*__kernel)(_Parameters...), _Arguments &&...__given) {
  return [&](_Parameters... __converted) {
    void *__arguments[] = {(void *)(size_t)__builtin_addressof(__converted)..., nullptr};
    return ::cudaLaunchKernelExC(__configuration, (const void *)__kernel, __arguments);
  }(static_cast<_Arguments &&>(__given)...);
}
#endif

template <class _Kernel>
inline cudaError_t cudaLaunchKernel(_Kernel *__kernel, dim3 __grid, dim3 __block,
                                    void **__arguments, size_t __shared = 0,
                                    cudaStream_t __stream = 0) {
  return ::cudaLaunchKernel((const void *)__kernel, __grid, __block, __arguments, __shared,
                            __stream);
}

template <class _Kernel>
inline cudaError_t cudaLaunchCooperativeKernel(_Kernel *__kernel, dim3 __grid, dim3 __block,
                                               void **__arguments, size_t __shared = 0,
                                               cudaStream_t __stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void *)__kernel, __grid, __block, __arguments,
                                       __shared, __stream);
}

template <class _Kernel>
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *__attributes, _Kernel *__kernel) {
  return ::cudaFuncGetAttributes(__attributes, (const void *)__kernel);
}

template <class _Kernel> inline cudaError_t cudaFuncGetName(const char **__name, _Kernel *__kernel) {
  return ::cudaFuncGetName(__name, (const void *)__kernel);
}

template <class _Kernel>
inline cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *__shared, _Kernel *__kernel,
                                                             int __blocks, int __block_size) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(__shared, (const void *)__kernel, __blocks,
                                                     __block_size);
}

template <class _Kernel>
inline cudaError_t cudaFuncSetAttribute(_Kernel *__kernel, cudaFuncAttribute __which,
                                        int __value) {
  return ::cudaFuncSetAttribute((const void *)__kernel, __which, __value);
}

template <class _Kernel>
inline cudaError_t cudaFuncSetCacheConfig(_Kernel *__kernel, cudaFuncCache __preference) {
  return ::cudaFuncSetCacheConfig((const void *)__kernel, __preference);
}

template <class _Kernel>
inline cudaError_t cudaFuncSetSharedMemConfig(_Kernel *__kernel, cudaSharedMemConfig __preference) {
  return ::cudaFuncSetSharedMemConfig((const void *)__kernel, __preference);
}

template <class _Kernel>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks, _Kernel __kernel,
                                                                 int __block_size,
                                                                 size_t __shared) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(__blocks, (const void *)__kernel,
                                                         __block_size, __shared);
}

template <class _Kernel>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *__blocks, _Kernel __kernel, int __block_size, size_t __shared, unsigned __flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(__blocks, (const void *)__kernel,
                                                                  __block_size, __shared, __flags);
}

/* Finds the largest block among those that keep most threads on a multiprocessor. */
template <class _SharedFor, class _Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *__grid_size,
                                                                  int *__block_size,
                                                                  _Kernel __kernel,
                                                                  _SharedFor __shared_for,
                                                                  int __limit = 0) {
  cudaFuncAttributes __attributes;
  int __device = 0, __units = 0, __most_threads = 0;
  cudaError_t __status = ::cudaFuncGetAttributes(&__attributes, (const void *)__kernel);
  if (!__status) __status = ::cudaGetDevice(&__device);
  if (!__status)
    __status = ::cudaDeviceGetAttribute(&__units, cudaDevAttrMultiProcessorCount, __device);
  if (__status) return __status;
  if (!__grid_size || !__block_size || __limit < 0) return cudaErrorInvalidValue;
  if (!__limit || __limit > __attributes.maxThreadsPerBlock)
    __limit = __attributes.maxThreadsPerBlock;
  *__grid_size = *__block_size = 0;
  for (int __size = __limit; __size > 0 && !__status; __size = (__size - 1) / 32 * 32) {
    int __blocks = 0;
    __status = ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(&__blocks, (const void *)__kernel,
                                                               __size, __shared_for(__size));
    if (__blocks * __size <= __most_threads) continue;
    __most_threads = __blocks * __size;
    *__grid_size = __blocks * __units;
    *__block_size = __size;
  }
  return __status;
}

template <class _Function>
inline cudaError_t cudaGetKernel(cudaKernel_t *__kernel, _Function *__function) {
  return ::cudaGetKernel(__kernel, (const void *)__function);
}

struct __culantroFixedShared {
  size_t __bytes;
  size_t operator()(int) const { return __bytes; }
};

template <class _Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *__grid_size, int *__block_size,
                                                      _Kernel __kernel, size_t __shared = 0,
                                                      int __limit = 0) {
  __culantroFixedShared __shared_for = {__shared};
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMem(__grid_size, __block_size, __kernel,
                                                          __shared_for, __limit);
}

/* The one flag is about a cache that makes no difference here. */
template <class _SharedFor, class _Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
    int *__grid_size, int *__block_size, _Kernel __kernel, _SharedFor __shared_for, int __limit = 0,
    unsigned __flags = 0) {
  if (__flags > cudaOccupancyDisableCachingOverride) return cudaErrorInvalidValue;
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMem(__grid_size, __block_size, __kernel,
                                                          __shared_for, __limit);
}

template <class _Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *__grid_size, int *__block_size,
                                                               _Kernel __kernel, size_t __shared = 0,
                                                               int __limit = 0, unsigned __flags = 0) {
  __culantroFixedShared __shared_for = {__shared};
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
      __grid_size, __block_size, __kernel, __shared_for, __limit, __flags);
}
}

#endif
