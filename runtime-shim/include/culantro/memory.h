// Loads and stores with cache hints, and questions about pointers.
//
// A hint changes no result and is dropped, unless it keeps a load out of the multiprocessor's own
// cache. Programs use those to see what other blocks wrote, so they are volatile.
#ifndef __CULANTRO_MEMORY_H__
#define __CULANTRO_MEMORY_H__

#include "builtin.h"

namespace __culantro {

template <class _Tp>
struct __as_given {
  typedef _Tp __type;
};

template <unsigned _Alignment>
struct __word_of : __as_given<unsigned long long> {};
template <>
struct __word_of<1> : __as_given<unsigned char> {};
template <>
struct __word_of<2> : __as_given<unsigned short> {};
template <>
struct __word_of<4> : __as_given<unsigned> {};

// Word by word, since C++ cannot copy a volatile struct.
template <class _Tp>
__device__ _Tp __load_volatile(const _Tp* __pointer) {
  typedef typename __word_of<alignof(_Tp)>::__type _Word;
  union {
    _Tp __value;
    _Word __words[sizeof(_Tp) / sizeof(_Word)];
  } __loaded;
  for (unsigned __i = 0; __i < sizeof(_Tp) / sizeof(_Word); ++__i) {
    __loaded.__words[__i] = ((const volatile _Word*)__pointer)[__i];
  }
  return __loaded.__value;
}

}  // namespace __culantro

#define __CULANTRO_LOAD(name, value)          \
  template <class _Tp>                        \
  __device__ _Tp name(const _Tp* __pointer) { \
    return value;                             \
  }
__CULANTRO_LOAD(__ldg, *__pointer)
__CULANTRO_LOAD(__ldca, *__pointer)
__CULANTRO_LOAD(__ldcs, *__pointer)
__CULANTRO_LOAD(__ldlu, *__pointer)
__CULANTRO_LOAD(__ldcg, __culantro::__load_volatile(__pointer))
__CULANTRO_LOAD(__ldcv, __culantro::__load_volatile(__pointer))
#undef __CULANTRO_LOAD

#define __CULANTRO_STORE(name)                                                                 \
  template <class _Tp>                                                                         \
  __device__ void name(_Tp* __pointer, typename __culantro::__as_given<_Tp>::__type __value) { \
    *__pointer = __value;                                                                      \
  }
__CULANTRO_STORE(__stwb)
__CULANTRO_STORE(__stcg)
__CULANTRO_STORE(__stcs)
__CULANTRO_STORE(__stwt)
#undef __CULANTRO_STORE

__CULANTRO_BUILTIN("is_in_shared_memory", unsigned, __isShared, (const void*))
__CULANTRO_BUILTIN("is_in_global_memory", unsigned, __isGlobal, (const void*))
__CULANTRO_BUILTIN("is_in_thread_memory", unsigned, __isLocal, (const void*))
__CULANTRO_BUILTIN("shared_address", __SIZE_TYPE__, __cvta_generic_to_shared, (const void*))

__device__ inline void* __nv_associate_access_property(const void* __pointer, unsigned long long) {
  return const_cast<void*>(__pointer);
}

// A cluster is one block.
__CULANTRO_BUILTIN("is_in_shared_memory", unsigned, __isClusterShared, (const void*))
__CULANTRO_BUILTIN("is_in_shared_memory", unsigned, __isCtaShared, (const void*))

// A global address is the same number as a generic one.
__device__ inline __SIZE_TYPE__ __cvta_generic_to_global(const void* __pointer) {
  return (__SIZE_TYPE__)__pointer;
}
__device__ inline void* __cvta_global_to_generic(__SIZE_TYPE__ __address) { return (void*)__address; }

#endif
