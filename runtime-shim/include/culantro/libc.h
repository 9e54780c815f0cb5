// The device's share of the C library, maths aside, and the compiler builtins that libstdc++ calls.
//
// A call of an undeclared __builtin_foo is a call of ::foo. Those declared here are the ones for
// which that would be wrong.
#ifndef __CULANTRO_LIBC_H__
#define __CULANTRO_LIBC_H__

#include <math.h>
#include <string.h>
#include <time.h>

#include "builtin.h"

__CULANTRO_BUILTIN("read_clock", long long, __read_clock, (unsigned long long *))

__device__ inline long long clock64() {
  static unsigned long long __clock_ticks;
  return __read_clock(&__clock_ticks);
}

#ifdef __CUDA_ARCH__

extern "C" {

__device__ int printf(const char *, ...) __attribute__((culantro_builtin("printf")));
__device__ void __assert_fail(const char *, const char *, unsigned, const char *) noexcept
    __attribute__((culantro_builtin("assert_fail")));

__device__ inline clock_t clock() noexcept { return clock64(); }

__device__ inline void *memcpy(void *__to, const void *__from, size_t __size) noexcept {
  for (size_t __i = 0; __i < __size; ++__i) {
    ((unsigned char *)__to)[__i] = ((const unsigned char *)__from)[__i];
  }
  return __to;
}

__device__ inline void *memset(void *__to, int __byte, size_t __size) noexcept {
  for (size_t __i = 0; __i < __size; ++__i) ((unsigned char *)__to)[__i] = __byte;
  return __to;
}

__device__ inline int memcmp(const void *__left, const void *__right, size_t __size) noexcept {
  for (size_t __i = 0; __i < __size; ++__i) {
    int __order = ((const unsigned char *)__left)[__i] - ((const unsigned char *)__right)[__i];
    if (__order != 0) return __order;
  }
  return 0;
}

}  // extern "C"

namespace __culantro {

// The tag is a number as C writes it, and becomes the payload. Any other text gives none.
__device__ inline unsigned long long __nan_payload(const char *__tag) {
  unsigned __base = !__tag || *__tag != '0' ? 10 : (__tag[1] | 32) == 'x' ? 16 : 8;
  unsigned long long __payload = 0;
  for (__tag += __base == 16 ? 2 : 0; __tag && *__tag; ++__tag) {
    unsigned __digit = *__tag <= '9' ? *__tag - '0' : *__tag < 'A' ? 16 : (*__tag | 32) - 'a' + 10;
    if (__digit >= __base) return 0;
    __payload = __payload * __base + __digit;
  }
  return __payload;
}

__ROW_DEVICE(float, __nan_of_bits, (unsigned), as_float)
__ROW_DEVICE(double, __nan_of_bits, (unsigned long long), as_double)

template <class _Real> __device__ _Real __tagged_nan(const char *__tag) {
  return __nan_of_bits(0x7ff8000000000000 | (__nan_payload(__tag) & 0xfffffffffffff));
}
template <> __device__ inline float __tagged_nan<float>(const char *__tag) {
  return __nan_of_bits(0x7fc00000 | unsigned(__nan_payload(__tag) & 0x7fffff));
}

}  // namespace __culantro

// ::isnan and its kin are libstdc++'s own functions, which call these.
#define __CULANTRO_CLASSIFY(T)                                                                 \
  __ROW_DEVICE(bool, __builtin_isnan, (T), isnan)                                              \
  __ROW_DEVICE(bool, __builtin_isinf, (T), isinf)                                              \
  __ROW_DEVICE(bool, __builtin_isfinite, (T), isfinite)                                        \
  __ROW_DEVICE(bool, __builtin_isnormal, (T), isnormal)                                        \
  __ROW_DEVICE(bool, __builtin_signbit, (T), signbit)                                          \
  __ROW_DEVICE(bool, __builtin_isunordered, (T, T), isunordered)                               \
  __ROW_DEVICE(bool, __builtin_islessgreater, (T, T), islessgreater)                           \
  __ROW_INLINE(bool, __builtin_isless, (T, T), __a < __b)                                      \
  __ROW_INLINE(bool, __builtin_islessequal, (T, T), __a <= __b)                                \
  __ROW_INLINE(bool, __builtin_isgreater, (T, T), __a > __b)                                   \
  __ROW_INLINE(bool, __builtin_isgreaterequal, (T, T), __a >= __b)                             \
  __device__ inline int __builtin_fpclassify(int __if_nan, int __if_infinite, int __if_normal, \
                                             int __if_subnormal, int __if_zero, T __x) {       \
    if (!__builtin_isfinite(__x)) return __builtin_isnan(__x) ? __if_nan : __if_infinite;      \
    return __builtin_isnormal(__x) ? __if_normal : __x == 0 ? __if_zero : __if_subnormal;      \
  }
__CULANTRO_CLASSIFY(float)
__CULANTRO_CLASSIFY(double)
#undef __CULANTRO_CLASSIFY

#define __CULANTRO_COUNT_BITS(suffix, T, opencl, Signed, opencl_signed, leading) \
  __ROW_DEVICE(int, __builtin_popcount##suffix, (T), popcount_##opencl)          \
  __ROW_DEVICE(int, __builtin_ffs##suffix, (Signed), ffs_##opencl_signed)        \
  __ROW_DEVICE(int, __builtin_clz##suffix, (Signed), leading)                    \
  constexpr __ROW_INLINE(int, __builtin_ctz##suffix, (T), __builtin_ffs##suffix(__a) - 1)
__CULANTRO_COUNT_BITS(, unsigned, uint, int, int, clz)
__CULANTRO_COUNT_BITS(l, unsigned long, ulong, long, long, clz_long)
__CULANTRO_COUNT_BITS(ll, unsigned long long, ulong, long long, long, clz_long)
#undef __CULANTRO_COUNT_BITS

__device__ constexpr size_t __builtin_strlen(const char *__text) noexcept {
  size_t __length = 0;
  while (__text[__length]) ++__length;
  return __length;
}

template <class _Byte>
__device__ constexpr _Byte *__builtin_memchr(_Byte *__text, int __byte, size_t __size) noexcept {
  for (size_t __i = 0; __i < __size; ++__i) {
    if ((unsigned char)__text[__i] == (unsigned char)__byte) return __text + __i;
  }
  return nullptr;
}

// The form for text casts no pointer, and so works in a constant expression.
__device__ constexpr int __builtin_memcmp(const char *__left, const char *__right,
                                          size_t __size) noexcept {
  for (size_t __i = 0; __i < __size; ++__i) {
    if (int __order = (unsigned char)__left[__i] - (unsigned char)__right[__i]) return __order;
  }
  return 0;
}
__device__ inline int __builtin_memcmp(const void *__left, const void *__right,
                                       size_t __size) noexcept {
  return memcmp(__left, __right, __size);
}

// Two operands of 64 bits have a sum that fits 128, and a product that at worst looks negative.
#define __CULANTRO_CHECKED(name, op, wraps)                                                     \
  template <class _A, class _B, class _Result>                                                  \
  __device__ constexpr bool __builtin_##name##_overflow(_A __a, _B __b, _Result *__result) {    \
    static_assert(sizeof(_A) <= 8 && sizeof(_B) <= 8 && sizeof(_Result) <= 8,                   \
                  "checked arithmetic on __int128 is not supported in device code");            \
    __int128 __exact = (unsigned __int128)__int128(__a) op(unsigned __int128) __int128(__b);    \
    *__result = _Result(__exact);                                                               \
    return __int128(_Result(__exact)) != __exact || (wraps);                                    \
  }
__CULANTRO_CHECKED(add, +, false)
__CULANTRO_CHECKED(sub, -, false)
__CULANTRO_CHECKED(mul, *, __a > 0 && __b > 0 && __exact < 0)
#undef __CULANTRO_CHECKED

__CULANTRO_BUILTIN("trap", void, __builtin_trap, ())

// libstdc++ throws through these, from the methods that check an index.
namespace std {
__device__ inline void __throw_out_of_range(const char *) { __builtin_trap(); }
__device__ inline void __throw_out_of_range_fmt(const char *, ...) { __builtin_trap(); }
}  // namespace std

#endif

#endif
