// Launches from kernels, and the calls of the runtime API that go with them.
//
// A launch only adds a record to a queue. Once the parent's grid has ended, the host runs the
// records one after another, in the order that they were made. That order respects every stream
// and event, so those need no state.
#ifndef __CULANTRO_CHILD_LAUNCHES_H__
#define __CULANTRO_CHILD_LAUNCHES_H__

#include "../cuda_runtime_api.h"
#include "heap.h"

#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)

#if defined(__CUDA_ARCH__) && defined(__CUDACC_RDC__)

namespace __culantro {

// The kernel's parameters follow it, each at its alignment. The runtime reads this layout.
struct alignas(64) __child {
  unsigned __bytes, __kernel, __is_tail, __shared_bytes;
  unsigned __grid[3], __block[3];
};

struct __children {
  static constexpr unsigned __room = 8 << 20, __most_failures = 1 << 16;

  unsigned __bytes, __failures;
  // One more than the number of each thread whose last launch was invalid.
  unsigned long long __failed[__most_failures];
  __child __records[__room / sizeof(__child)];
};

__device__ inline __children &__the_children() {
  static __children __culantro_child_launches;
  return __culantro_child_launches;
}

__device__ inline unsigned long long __thread_number() {
  unsigned long long __block = blockIdx.x + gridDim.x * (blockIdx.y + 1ull * gridDim.y * blockIdx.z);
  return 1 + 1024 * __block + threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__device__ inline cudaError_t __last_error(bool __clears) {
  __children &__all = __the_children();
  cudaError_t __error = cudaSuccess;
  unsigned __count = atomicOr(&__all.__failures, 0u);
  for (unsigned __i = 0; __i < __count && __i < __children::__most_failures; ++__i) {
    volatile unsigned long long &__failed = __all.__failed[__i];
    if (__failed != __thread_number()) continue;
    __error = cudaErrorInvalidConfiguration;
    if (__clears) __failed = 0;
  }
  return __error;
}

template <class _Type> __device__ constexpr unsigned __after(unsigned __offset) {
  static_assert(alignof(_Type) <= 64, "a launch from a kernel takes nothing aligned to over 64");
  return (__offset + alignof(_Type) - 1) / alignof(_Type) * alignof(_Type) + sizeof(_Type);
}

}  // namespace __culantro

struct __culantro_configuration {
  dim3 __grid, __block;
  size_t __shared_bytes;
  cudaStream_t __stream;

  __device__ bool __is_valid() const {
    return __grid.x - 1 < 0x7fffffff && __grid.y - 1 < 65535 && __grid.z - 1 < 65535 &&
           __block.x - 1 < 1024 && __block.y - 1 < 1024 && __block.z - 1 < 64 &&
           __block.x * __block.y * __block.z <= 1024 && __shared_bytes <= 0xffffffff;
  }
};

__device__ inline __culantro_configuration __culantro_configure(dim3 __grid, dim3 __block,
                                                                size_t __shared_bytes = 0,
                                                                cudaStream_t __stream = 0) {
  return {__grid, __block, __shared_bytes, __stream};
}

template <class... _Parameters>
__device__ void __culantro_launch(unsigned __kernel, __culantro_configuration __how,
                                  const _Parameters &...__arguments) {
  using namespace __culantro;
  __children &__all = __the_children();
  if (!__how.__is_valid()) {
    unsigned __slot = atomicAdd(&__all.__failures, 1u);
    if (__slot >= __children::__most_failures) __builtin_trap();
    *(volatile unsigned long long *)&__all.__failed[__slot] = __thread_number();
    return;
  }
  unsigned __end = sizeof(__child);
  ((__end = __after<_Parameters>(__end)), ...);
  unsigned __bytes = (__end + 63) / 64 * 64, __start = atomicAdd(&__all.__bytes, __bytes);
  if (__start > __children::__room - __bytes) __builtin_trap();
  __child *__record = __all.__records + __start / sizeof(__child);
  *__record = {__bytes,
               __kernel,
               __how.__stream == cudaStreamTailLaunch,
               unsigned(__how.__shared_bytes),
               {__how.__grid.x, __how.__grid.y, __how.__grid.z},
               {__how.__block.x, __how.__block.y, __how.__block.z}};
  __end = sizeof(__child);
  ((__end = __after<_Parameters>(__end),
    ::new ((void *)((char *)__record + __end - sizeof(_Parameters))) _Parameters(__arguments)),
   ...);
}

namespace __culantro {

// With no source, it fills. It is a template so that only a file that uses it has it.
template <class _Byte>
__global__ void __copy_bytes(_Byte *__to, const _Byte *__from, _Byte __filler, size_t __count) {
  size_t __i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (__i < __count) __to[__i] = __from ? __from[__i] : __filler;
}

__device__ inline cudaError_t __queue_bytes(void *__to, const void *__from, int __filler,
                                            size_t __count, cudaStream_t __stream) {
  if (__count) {
    __copy_bytes<char><<<(__count + 255) / 256, 256, 0, __stream>>>(
        (char *)__to, (const char *)__from, char(__filler), __count);
  }
  return cudaSuccess;
}

}  // namespace __culantro

extern "C" {

__device__ inline cudaError_t cudaMemcpyAsync(void *__to, const void *__from, size_t __count,
                                              cudaMemcpyKind, cudaStream_t __stream = 0) {
  if (!__from && __count) __builtin_trap();
  return __culantro::__queue_bytes(__to, __from, 0, __count, __stream);
}
__device__ inline cudaError_t cudaMemsetAsync(void *__to, int __byte, size_t __count,
                                              cudaStream_t __stream = 0) {
  return __culantro::__queue_bytes(__to, nullptr, __byte, __count, __stream);
}

__device__ inline cudaError_t cudaGetLastError() { return __culantro::__last_error(true); }
__device__ inline cudaError_t cudaPeekAtLastError() { return __culantro::__last_error(false); }

__device__ inline const char *cudaGetErrorString(cudaError_t __error) {
  return __error == cudaSuccess                     ? "no error"
         : __error == cudaErrorMemoryAllocation     ? "out of memory"
         : __error == cudaErrorInvalidConfiguration ? "invalid configuration argument"
                                                    : "unrecognized error code";
}

__device__ inline cudaError_t cudaMalloc(void **__pointer, size_t __size) {
  return (*__pointer = malloc(__size)) ? cudaSuccess : cudaErrorMemoryAllocation;
}
__device__ inline cudaError_t cudaFree(void *__pointer) { return free(__pointer), cudaSuccess; }

__device__ inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t *__stream, unsigned) {
  return *__stream = cudaStreamFireAndForget, cudaSuccess;
}
__device__ inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t *__event, unsigned) {
  return *__event = (cudaEvent_t)cudaStreamFireAndForget, cudaSuccess;
}
__device__ inline cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0) { return cudaSuccess; }
__device__ inline cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) {
  return cudaSuccess;
}
__device__ inline cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
__device__ inline cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }

}  // extern "C"

#endif

#endif
