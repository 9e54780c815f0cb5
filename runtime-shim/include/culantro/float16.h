// A 16-bit floating-point type and its pair. cuda_fp16.h and cuda_bf16.h each include this, with:
//
//   __ONE, __PAIR, __ONE_RAW, __PAIR_RAW   the types' names
//   __NAMED(before, after)                 a function's name, around `half` or `bfloat16`
//   __DOUBLED                              the function that makes a pair of one number
//   __RAW(operation), __HELPER(operation)  the names of a builtin on bits, here and in OpenCL
//   __OTHER_TAG                            a member type that only the other 16-bit type has
//   __FORMAT                               the host's implementation
//   __CONVERTS, __HAS_OPERATORS, __PAIR_HAS_OPERATORS   0 where the program has turned them off

struct __align__(2) __ONE_RAW {
  unsigned short x;
};

struct __align__(4) __PAIR_RAW {
  unsigned short x, y;
};

namespace __culantro {

__ROW_BOTH(float, __RAW(_to_float), (unsigned short), __HELPER(_to_float), __FORMAT::__widen(__a))

#define __ROWS(r)                                                                      \
  __ROW_BOTH(unsigned short, __RAW(_from_float##r), (float), __HELPER(_from_float##r), \
             __FORMAT::__narrow(__a, __round##r))
__ROWS(_rn) __ROWS(_rz) __ROWS(_ru) __ROWS(_rd)
#undef __ROWS

#define __ROWS(name, sign)                                                                  \
  __ROW_BOTH(unsigned short, __RAW(name), (unsigned short, unsigned short), __HELPER(name), \
             __RAW(_from_float_rn)(__RAW(_to_float)(__a) sign __RAW(_to_float)(__b)))       \
  __ROW_BOTH(unsigned, __RAW(x2##name), (unsigned, unsigned), __HELPER(x2##name),           \
             unsigned(__RAW(name)(__a >> 16, __b >> 16)) << 16 | __RAW(name)(__a, __b))
__ROWS(_add, +) __ROWS(_sub, -) __ROWS(_mul, *)
#undef __ROWS

__ROW_BOTH(unsigned short, __RAW(_fma), (unsigned short, unsigned short, unsigned short),
           __HELPER(_fma),
           __RAW(_from_float_rn)(
               __fma_to_odd(__RAW(_to_float)(__a), __RAW(_to_float)(__b), __RAW(_to_float)(__c))))
__ROW_BOTH(unsigned, __RAW(x2_fma), (unsigned, unsigned, unsigned), __HELPER(x2_fma),
           unsigned(__RAW(_fma)(__a >> 16, __b >> 16, __c >> 16)) << 16 | __RAW(_fma)(__a, __b, __c))

__ROW_DEVICE(unsigned short, __RAW(_atomic_add), (unsigned short *, unsigned short),
             __HELPER(_atomic_add))
__ROW_DEVICE(unsigned, __RAW(x2_atomic_add), (unsigned *, unsigned), __HELPER(x2_atomic_add))

}  // namespace __culantro

struct __align__(2) __ONE {
  typedef void __RAW(_tag);
  unsigned short __x;

  __ONE() = default;

  __host__ __device__ constexpr __ONE(const __ONE_RAW &__raw) : __x(__raw.x) {}
  __host__ __device__ __ONE &operator=(const __ONE_RAW &__raw) {
    __x = __raw.x;
    return *this;
  }
  __host__ __device__ volatile __ONE &operator=(const __ONE_RAW &__raw) volatile {
    __x = __raw.x;
    return *this;
  }
  __host__ __device__ volatile __ONE &operator=(const volatile __ONE_RAW &__raw) volatile {
    __x = __raw.x;
    return *this;
  }
  __host__ __device__ operator __ONE_RAW() const { return {__x}; }
  __host__ __device__ operator __ONE_RAW() const volatile { return {__x}; }

#if __CONVERTS
#define __FROM(T, as_float)                                                                  \
  __host__ __device__ __ONE(T __value) : __x(__culantro::__RAW(_from_float_rn)(as_float)) {} \
  __host__ __device__ __ONE &operator=(T __value) { return *this = __ONE(__value); }
#define __TO(T) \
  __host__ __device__ operator T() const { return __culantro::__saturate<T>(truncf(float(*this))); }
#define __FROM_AND_TO(T) __FROM(T, __culantro::__integer_to_odd(__value)) __TO(T)

  __FROM(float, __value)
  __FROM(double, __culantro::__round_to_odd(__value))
  __FROM_AND_TO(short) __FROM_AND_TO(unsigned short)
  __FROM_AND_TO(int) __FROM_AND_TO(unsigned)
  __FROM_AND_TO(long) __FROM_AND_TO(unsigned long)
  __FROM_AND_TO(long long) __FROM_AND_TO(unsigned long long)
  __TO(char) __TO(signed char) __TO(unsigned char)
  __host__ __device__ operator float() const { return __culantro::__RAW(_to_float)(__x); }
  __host__ __device__ constexpr operator bool() const { return (__x & 0x7fff) != 0; }

  // From the other 16-bit type, whose header may come later or never.
  template <class _Other, class = typename _Other::__OTHER_TAG>
  __host__ __device__ explicit __ONE(_Other __value) : __ONE(float(__value)) {}

#undef __FROM
#undef __TO
#undef __FROM_AND_TO
#endif
};

struct __align__(4) __PAIR {
  __ONE x, y;

  __PAIR() = default;

  __host__ __device__ constexpr __PAIR(const __ONE &__low, const __ONE &__high)
      : x(__low), y(__high) {}
  __host__ __device__ __PAIR(const __PAIR_RAW &__raw) : x(__ONE_RAW{__raw.x}), y(__ONE_RAW{__raw.y}) {}
  __host__ __device__ __PAIR &operator=(const __PAIR_RAW &__raw) { return *this = __PAIR(__raw); }
  __host__ __device__ operator __PAIR_RAW() const { return {x.__x, y.__x}; }
};

namespace __culantro {

__host__ __device__ inline __ONE __RAW(_of_bits)(unsigned short __bits) {
  __ONE __value;
  __value.__x = __bits;
  return __value;
}

__host__ __device__ inline __PAIR __RAW(x2_of_bits)(unsigned __bits) {
  __PAIR __pair;
  __pair.x.__x = __bits;
  __pair.y.__x = __bits >> 16;
  return __pair;
}

__ROW_INLINE(unsigned, __bits_of_pair, (__PAIR), unsigned(__a.y.__x) << 16 | __a.x.__x)

}  // namespace __culantro

#include "rows/float16.h"

#define __ARITHMETIC(T, sign, function)                                      \
  __ROW_INLINE(T, operator sign, (const T &, const T &), function(__a, __b)) \
  __ROW_INLINE(T &, operator sign##=, (T &, const T &), __a = function(__a, __b))
#define __STEP(T, step, sign, one)                            \
  __ROW_INLINE(T &, operator step, (T &), __a = __a sign one) \
  __host__ __device__ inline T operator step(T &__a, int) {   \
    T __old = __a;                                            \
    step __a;                                                 \
    return __old;                                             \
  }
// `n` ends the names of T's functions, and `test` starts those of its comparisons.
#define __OPERATORS(T, n, test, divide, one)                                     \
  __ARITHMETIC(T, +, __hadd##n) __ARITHMETIC(T, -, __hsub##n)                    \
  __ARITHMETIC(T, *, __hmul##n) __ARITHMETIC(T, /, divide)                       \
  __STEP(T, ++, +, one) __STEP(T, --, -, one)                                    \
  __ROW_INLINE(T, operator+, (const T &), __a)                                   \
  __ROW_INLINE(T, operator-, (const T &), __hneg##n(__a))                        \
  __ROW_INLINE(bool, operator==, (const T &, const T &), test##eq##n(__a, __b))  \
  __ROW_INLINE(bool, operator!=, (const T &, const T &), test##neu##n(__a, __b)) \
  __ROW_INLINE(bool, operator<, (const T &, const T &), test##lt##n(__a, __b))   \
  __ROW_INLINE(bool, operator<=, (const T &, const T &), test##le##n(__a, __b))  \
  __ROW_INLINE(bool, operator>, (const T &, const T &), test##gt##n(__a, __b))   \
  __ROW_INLINE(bool, operator>=, (const T &, const T &), test##ge##n(__a, __b))
#if __HAS_OPERATORS
__OPERATORS(__ONE, , __h, __hdiv, __NAMED(__float2, )(1))
#endif
#if __PAIR_HAS_OPERATORS
__OPERATORS(__PAIR, 2, __hb, __h2div, __NAMED(__float2, 2_rn)(1))
#endif
#undef __OPERATORS
#undef __STEP
#undef __ARITHMETIC

#ifdef __CUDACC__
#define __SHUFFLES(T, bits, of_bits, name, Lane)                                           \
  __device__ inline T name##_sync(unsigned __mask, T __a, Lane __lane, int __width = 32) { \
    return __culantro::__RAW(of_bits)(name##_sync(__mask, bits, __lane, __width));         \
  }                                                                                        \
  __device__ inline T name(T __a, Lane __lane, int __width = 32) {                         \
    return __culantro::__RAW(of_bits)(name(bits, __lane, __width));                        \
  }
#define __SHUFFLE(name, Lane)                                \
  __SHUFFLES(__ONE, unsigned(__a.__x), _of_bits, name, Lane) \
  __SHUFFLES(__PAIR, __culantro::__bits_of_pair(__a), x2_of_bits, name, Lane)
__SHUFFLE(__shfl, int) __SHUFFLE(__shfl_xor, int)
__SHUFFLE(__shfl_up, unsigned) __SHUFFLE(__shfl_down, unsigned)
#undef __SHUFFLE
#undef __SHUFFLES
#endif

#undef __ONE
#undef __PAIR
#undef __ONE_RAW
#undef __PAIR_RAW
#undef __OTHER_TAG
#undef __NAMED
#undef __DOUBLED
#undef __RAW
#undef __HELPER
#undef __FORMAT
#undef __CONVERTS
#undef __HAS_OPERATORS
#undef __PAIR_HAS_OPERATORS
