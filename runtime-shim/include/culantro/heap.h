// The device heap: malloc and free, and what the translator makes of new and delete.
//
// The heap is a row of granules, with one bit for each that says it is taken, and one that says an
// allocation starts there. No thread waits for another, so it needs no promise of progress.
#ifndef __CULANTRO_HEAP_H__
#define __CULANTRO_HEAP_H__

#include <stdlib.h>

#include <new>

#include "libc.h"

#ifdef __CUDA_ARCH__

namespace __culantro {

// It precedes each allocation. `__elements` is the length of an array that new made.
struct alignas(16) __allocation {
  size_t __granules, __elements;
};

// The runtime fills this in. The memory holds 32 granules for each word of a map, then both maps.
struct __heap {
  static constexpr size_t __granule = 32;

  char *__memory;
  size_t __words, __largest;

  __device__ unsigned *__taken() const { return (unsigned *)(__memory + 32 * __granule * __words); }
  __device__ unsigned *__starts() const { return __taken() + __words; }
  __device__ static unsigned __run(size_t __bits) { return __bits < 32 ? (1u << __bits) - 1 : ~0u; }
  __device__ static unsigned __read(unsigned *__word) { return *(volatile unsigned *)__word; }

  // Threads start at different words near the bottom, so that they seldom meet.
  __device__ long __take_within_word(size_t __count) const {
    size_t __word = (threadIdx.x + 67 * threadIdx.y + 131 * blockIdx.x) % (__words / 16 + 1);
    for (size_t __passed = 0; __passed < __words;) {
      unsigned __seen = __read(__taken() + __word), __fits = ~__seen;
      for (size_t __i = 1; __i < __count && __fits; ++__i) __fits &= __fits >> 1;
      if (!__fits) {
        __word = __word + 1 < __words ? __word + 1 : 0, ++__passed;
        continue;
      }
      unsigned __bit = __ffs(__fits) - 1, __wanted = __seen | __run(__count) << __bit;
      if (atomicCAS(__taken() + __word, __seen, __wanted) == __seen) return 32 * __word + __bit;
    }
    return -1;
  }

  // It looks from the top down, away from the small ones, and takes a run from its bottom up. So a
  // thread that follows finds the rest of that run too short, and does not take it away.
  __device__ long __take_words(size_t __count) const {
    size_t __wanted = (__count + 31) / 32, __free = 0;
    for (size_t __word = __words; __word-- > 0;) {
      __free = __read(__taken() + __word) ? 0 : __free + 1;
      if (__free < __wanted) continue;
      size_t __held = 0;
      while (__held < __wanted && !atomicCAS(__taken() + __word + __held, 0u, ~0u)) ++__held;
      size_t __kept = __held == __wanted ? __count : 0;
      __release(32 * __word + __kept, 32 * __held - __kept);
      if (__kept) return 32 * __word;
      __free = __held;
    }
    return -1;
  }

  __device__ void __release(size_t __first, size_t __count) const {
    while (__count) {
      size_t __bit = __first % 32, __part = __count < 32 - __bit ? __count : 32 - __bit;
      atomicAnd(__taken() + __first / 32, ~(__run(__part) << __bit));
      __first += __part, __count -= __part;
    }
  }

  __device__ __allocation *__at(size_t __first) const {
    return (__allocation *)(__memory + __granule * __first);
  }

  // The first granule of the allocation that holds an address, which may be that of a base class.
  __device__ size_t __find(const volatile void *__inside) const {
    size_t __offset = size_t(__inside) - size_t(__memory), __word = __offset / __granule / 32;
    if (__word >= __words || !(__read(__taken() + __word) >> __offset / __granule % 32 & 1)) {
      __builtin_trap();
    }
    unsigned __bits = __read(__starts() + __word) & __run(__offset / __granule % 32 + 1);
    while (!__bits && __word) __bits = __read(__starts() + --__word);
    return 32 * __word + 31 - __clz(__bits);
  }
};

__device__ inline __heap __the_heap() {
  static __heap __culantro_device_heap;
  return __culantro_device_heap;
}

}  // namespace __culantro

__device__ __noinline__ inline void *__culantro_allocate(size_t __elements, size_t __size,
                                                         size_t __align) {
  const __culantro::__heap __heap = __culantro::__the_heap();
  if (__size && __elements > __heap.__largest / __size) return nullptr;
  size_t __before = __align > 16 ? __align : 16;
  size_t __count = (__before + __elements * __size + 31) / 32 + (__before > 16);
  long __first = __count <= 32 ? __heap.__take_within_word(__count) : __heap.__take_words(__count);
  if (__first < 0) return nullptr;
  __threadfence();
  *__heap.__at(__first) = {__count, __elements};
  atomicOr(__heap.__starts() + __first / 32, 1u << __first % 32);
  char *__start = (char *)(__heap.__at(__first) + 1);
  return __start + -size_t(__start) % __before;
}

__device__ __noinline__ inline void __culantro_deallocate(const volatile void *__inside) {
  const __culantro::__heap __heap = __culantro::__the_heap();
  size_t __first = __heap.__find(__inside);
  size_t __count = ((volatile __culantro::__allocation *)__heap.__at(__first))->__granules;
  atomicAnd(__heap.__starts() + __first / 32, ~(1u << __first % 32));
  __threadfence();
  __heap.__release(__first, __count);
}

extern "C" __device__ inline void *malloc(size_t __size) noexcept {
  return __culantro_allocate(__size, 1, 16);
}

extern "C" __device__ inline void free(void *__start) noexcept {
  if (__start) __culantro_deallocate(__start);
}

template <class _Type> __device__ void __culantro_construct(_Type *__first, size_t __count) {
  for (size_t __i = 0; __i < __count; ++__i) ::new ((void *)(__first + __i)) _Type;
}

template <class _Type> __device__ void __culantro_construct_zeroed(_Type *__first, size_t __count) {
  for (size_t __i = 0; __i < __count; ++__i) ::new ((void *)(__first + __i)) _Type();
}

template <class _Type> __device__ void __culantro_destroy(_Type *__object) { __object->~_Type(); }

template <class _Type, size_t _Length> __device__ void __culantro_destroy(_Type (*__row)[_Length]) {
  for (size_t __i = _Length; __i-- > 0;) ::__culantro_destroy(*__row + __i);
}

template <class _Type> __device__ void __culantro_destroy_array(_Type *__first) {
  const __culantro::__heap __heap = __culantro::__the_heap();
  size_t __count = __heap.__at(__heap.__find(__first))->__elements;
  while (__count-- > 0) ::__culantro_destroy(__first + __count);
}

#endif

#endif
