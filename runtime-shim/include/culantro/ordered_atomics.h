// The __nv_atomic_* functions, which take a memory order and a scope.
//
// Each is a plain atomic, which covers every scope, between fences unless its order is relaxed.
#ifndef __CULANTRO_ORDERED_ATOMICS_H__
#define __CULANTRO_ORDERED_ATOMICS_H__

#include "memory.h"

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define __ORDERING int __order, int = __NV_THREAD_SCOPE_SYSTEM
#define __VALUE typename __culantro::__as_given<_Tp>::__type

__device__ inline void __nv_atomic_thread_fence(__ORDERING) {
  if (__order != __NV_ATOMIC_RELAXED) __threadfence();
}

namespace __culantro {

__ROW_DEVICE(unsigned, __read_whole, (unsigned*), atomic_read_uint)
__ROW_DEVICE(unsigned long long, __read_whole, (unsigned long long*), atomic_read_ulong)

// OpenCL has no narrower atomics, and no device tears a narrower access.
template <class _Word>
__device__ _Word __read_whole(_Word* __word) {
  return *(volatile _Word*)__word;
}
template <class _Word>
__device__ void __write_whole(_Word* __word, _Word __bits) {
  *(volatile _Word*)__word = __bits;
}
__ROW_DEVICE_INLINE(void, __write_whole, (unsigned*, unsigned), (void)atomicExch(__a, __b))
__ROW_DEVICE_INLINE(void, __write_whole, (unsigned long long*, unsigned long long),
                    (void)atomicExch(__a, __b))

// A value, and the unsigned word of its size.
template <class _Tp>
union __word_view {
  typedef typename __word_of<sizeof(_Tp)>::__type _Word;
  static_assert(sizeof(_Word) == sizeof(_Tp), "an atomic must have 1, 2, 4 or 8 bytes");
  _Tp __value;
  _Word __word;

  __device__ static _Word* __at(const _Tp* __pointer) { return (_Word*)__pointer; }
  __device__ static _Word __word_in(_Tp __given) { return __word_view{__given}.__word; }
  __device__ static _Tp __value_in(_Word __bits) {
    __word_view __view;
    __view.__word = __bits;
    return __view.__value;
  }
};

// The type by which the plain atomics know a number. Signed 64-bit sums go as unsigned ones.
template <class _Tp, bool _Compares>
struct __operand_of : __as_given<_Tp> {};
template <bool _Compares>
struct __operand_of<unsigned long, _Compares> : __as_given<unsigned long long> {};
template <>
struct __operand_of<long long, false> : __as_given<unsigned long long> {};
template <bool _Compares>
struct __operand_of<long, _Compares> : __operand_of<long long, _Compares> {};

}  // namespace __culantro

#define __VIEW __culantro::__word_view<_Tp>
#define __FENCED(...)                \
  __nv_atomic_thread_fence(__order); \
  _Tp __old = __VA_ARGS__;           \
  __nv_atomic_thread_fence(__order);

template <class _Tp>
__device__ _Tp __nv_atomic_load_n(const _Tp* __pointer, __ORDERING) {
  __FENCED(__VIEW::__value_in(__culantro::__read_whole(__VIEW::__at(__pointer))))
  return __old;
}

template <class _Tp>
__device__ void __nv_atomic_store_n(_Tp* __pointer, __VALUE __value, __ORDERING) {
  __nv_atomic_thread_fence(__order);
  __culantro::__write_whole(__VIEW::__at(__pointer), __VIEW::__word_in(__value));
  __nv_atomic_thread_fence(__order);
}

template <class _Tp>
__device__ _Tp __nv_atomic_exchange_n(_Tp* __pointer, __VALUE __value, __ORDERING) {
  __FENCED(__VIEW::__value_in(atomicExch(__VIEW::__at(__pointer), __VIEW::__word_in(__value))))
  return __old;
}

// The order on failure is never the stronger one.
template <class _Tp>
__device__ bool __nv_atomic_compare_exchange_n(_Tp* __pointer, _Tp* __expected, __VALUE __value,
                                               bool, int __order, int,
                                               int = __NV_THREAD_SCOPE_SYSTEM) {
  typename __VIEW::_Word __wanted = __VIEW::__word_in(*__expected);
  __FENCED(
      __VIEW::__value_in(atomicCAS(__VIEW::__at(__pointer), __wanted, __VIEW::__word_in(__value))))
  *__expected = __old;
  return __VIEW::__word_in(__old) == __wanted;
}

template <class _Tp>
__device__ void __nv_atomic_load(const _Tp* __pointer, _Tp* __old, __ORDERING) {
  *__old = __nv_atomic_load_n(__pointer, __order);
}

template <class _Tp>
__device__ void __nv_atomic_store(_Tp* __pointer, const _Tp* __value, __ORDERING) {
  __nv_atomic_store_n(__pointer, *__value, __order);
}

template <class _Tp>
__device__ void __nv_atomic_exchange(_Tp* __pointer, const _Tp* __value, _Tp* __old, __ORDERING) {
  *__old = __nv_atomic_exchange_n(__pointer, *__value, __order);
}

template <class _Tp>
__device__ bool __nv_atomic_compare_exchange(_Tp* __pointer, _Tp* __expected, const _Tp* __value,
                                             bool, int __order, int,
                                             int = __NV_THREAD_SCOPE_SYSTEM) {
  return __nv_atomic_compare_exchange_n(__pointer, __expected, *__value, false, __order, __order);
}

#define __UPDATE(name, plain, sign, compares)                                            \
  template <class _Tp>                                                                   \
  __device__ _Tp __nv_atomic_fetch_##name(_Tp* __pointer, __VALUE __value, __ORDERING) { \
    typedef typename __culantro::__operand_of<_Tp, compares>::__type _Operand;           \
    __FENCED(plain((_Operand*)__pointer, sign(_Operand) __value))                        \
    return __old;                                                                        \
  }                                                                                      \
  template <class _Tp>                                                                   \
  __device__ void __nv_atomic_##name(_Tp* __pointer, __VALUE __value, __ORDERING) {      \
    __nv_atomic_fetch_##name(__pointer, __value, __order);                               \
  }
__UPDATE(add, atomicAdd, +, false)
__UPDATE(sub, atomicAdd, -, false)
__UPDATE(and, atomicAnd, +, false)
__UPDATE(or, atomicOr, +, false)
__UPDATE(xor, atomicXor, +, false)
__UPDATE(min, atomicMin, +, true)
__UPDATE(max, atomicMax, +, true)

#undef __UPDATE
#undef __FENCED
#undef __VIEW
#undef __VALUE
#undef __ORDERING

#endif
