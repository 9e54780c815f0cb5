// What `__int128` is in device code. The translator turns each operator into one of these functions.
#ifndef __CULANTRO_WIDE_INTEGERS_H__
#define __CULANTRO_WIDE_INTEGERS_H__
#ifdef __CUDA_ARCH__

struct alignas(16) __culantro_int128 {
  unsigned long long __low, __high;
};

#define __WIDE __culantro_int128
#define __OP(name) __culantro_int128_##name
#define __FUNCTION(result, name) __device__ inline result __culantro_int128_##name

__FUNCTION(__WIDE, from_long)(long long __x) {
  return {(unsigned long long)__x, (unsigned long long)(__x >> 63)};
}
__FUNCTION(unsigned long long, low)(__WIDE __a) { return __a.__low; }
__FUNCTION(bool, to_bool)(__WIDE __a) { return (__a.__low | __a.__high) != 0; }
__FUNCTION(bool, is_negative)(__WIDE __a) { return (long long)__a.__high < 0; }

__FUNCTION(__WIDE, complement)(__WIDE __a) { return {~__a.__low, ~__a.__high}; }
__FUNCTION(__WIDE, and)(__WIDE __a, __WIDE __b) { return {__a.__low & __b.__low, __a.__high & __b.__high}; }
__FUNCTION(__WIDE, or)(__WIDE __a, __WIDE __b) { return {__a.__low | __b.__low, __a.__high | __b.__high}; }
__FUNCTION(__WIDE, xor)(__WIDE __a, __WIDE __b) { return {__a.__low ^ __b.__low, __a.__high ^ __b.__high}; }

__FUNCTION(__WIDE, add)(__WIDE __a, __WIDE __b) {
  unsigned long long __low = __a.__low + __b.__low;
  return {__low, __a.__high + __b.__high + (__low < __a.__low)};
}
__FUNCTION(__WIDE, subtract)(__WIDE __a, __WIDE __b) {
  return {__a.__low - __b.__low, __a.__high - __b.__high - (__a.__low < __b.__low)};
}
__FUNCTION(__WIDE, negate)(__WIDE __a) { return {-__a.__low, -__a.__high - (__a.__low != 0)}; }
__FUNCTION(__WIDE, magnitude)(__WIDE __a) { return __OP(is_negative)(__a) ? __OP(negate)(__a) : __a; }
__FUNCTION(__WIDE, multiply)(__WIDE __a, __WIDE __b) {
  unsigned long long __carry = __umul64hi(__a.__low, __b.__low);
  return {__a.__low * __b.__low, __carry + __a.__low * __b.__high + __a.__high * __b.__low};
}

__FUNCTION(int, compare_unsigned)(__WIDE __a, __WIDE __b) {
  if (__a.__high != __b.__high) return __a.__high < __b.__high ? -1 : 1;
  return (__a.__low > __b.__low) - (__a.__low < __b.__low);
}
__FUNCTION(int, compare_signed)(__WIDE __a, __WIDE __b) {
  if (__a.__high != __b.__high) return (long long)__a.__high < (long long)__b.__high ? -1 : 1;
  return (__a.__low > __b.__low) - (__a.__low < __b.__low);
}

// As in CUDA, a word that is shifted by its width or more loses all its bits.
__FUNCTION(__WIDE, shift_left)(__WIDE __a, unsigned __count) {
  if (__count >= 64) return {0, __a.__low << (__count - 64)};
  return {__a.__low << __count, __a.__high << __count | __a.__low >> 1 >> (63 - __count)};
}
__FUNCTION(__WIDE, shift_right_unsigned)(__WIDE __a, unsigned __count) {
  if (__count >= 64) return {__a.__high >> (__count - 64), 0};
  return {__a.__low >> __count | __a.__high << 1 << (63 - __count), __a.__high >> __count};
}
__FUNCTION(__WIDE, shift_right_signed)(__WIDE __a, unsigned __count) {
  long long __high = __a.__high;
  if (__count >= 64) return __OP(from_long)(__high >> (__count - 64));
  return {__a.__low >> __count | __a.__high << 1 << (63 - __count), (unsigned long long)(__high >> __count)};
}

__FUNCTION(int, leading_zeros)(__WIDE __a) { return __a.__high ? __clzll(__a.__high) : 64 + __clzll(__a.__low); }

// Long division, a step for each bit that the quotient may have. `__a` is left with the remainder.
__FUNCTION(__WIDE, long_division)(__WIDE &__a, __WIDE __b) {
  if ((__a.__high | __b.__high) == 0 && __b.__low != 0) {
    unsigned long long __quotient = __a.__low / __b.__low;
    __a.__low -= __quotient * __b.__low;
    return {__quotient, 0};
  }
  __WIDE __quotient = {0, 0};
  for (int __bit = __OP(leading_zeros)(__b) - __OP(leading_zeros)(__a); __bit >= 0; --__bit) {
    __WIDE __multiple = __OP(shift_left)(__b, __bit);
    __quotient = __OP(add)(__quotient, __quotient);
    if (__OP(compare_unsigned)(__a, __multiple) >= 0) {
      __a = __OP(subtract)(__a, __multiple);
      __quotient.__low |= 1;
    }
  }
  return __quotient;
}
__FUNCTION(__WIDE, divide_unsigned)(__WIDE __a, __WIDE __b) { return __OP(long_division)(__a, __b); }
__FUNCTION(__WIDE, remainder_unsigned)(__WIDE __a, __WIDE __b) {
  __OP(long_division)(__a, __b);
  return __a;
}
__FUNCTION(__WIDE, divide_signed)(__WIDE __a, __WIDE __b) {
  __WIDE __quotient = __OP(divide_unsigned)(__OP(magnitude)(__a), __OP(magnitude)(__b));
  return __OP(is_negative)(__a) != __OP(is_negative)(__b) ? __OP(negate)(__quotient) : __quotient;
}
__FUNCTION(__WIDE, remainder_signed)(__WIDE __a, __WIDE __b) {
  __WIDE __remainder = __OP(remainder_unsigned)(__OP(magnitude)(__a), __OP(magnitude)(__b));
  return __OP(is_negative)(__a) ? __OP(negate)(__remainder) : __remainder;
}

// The top 64 bits are rounded, with a last bit that says whether any below them is set. The other
// way, a value out of range saturates and NaN is zero.
#define __CONVERSIONS(Real)                                                                    \
  __FUNCTION(Real, to_##Real##_unsigned)(__WIDE __a) {                                         \
    if (__a.__high == 0) return (Real)__a.__low;                                               \
    int __zeros = __clzll(__a.__high);                                                         \
    __WIDE __top = __OP(shift_left)(__a, __zeros);                                             \
    return (Real)(__top.__high | (__top.__low != 0)) * ((Real)(1ull << (63 - __zeros)) * 2);   \
  }                                                                                            \
  __FUNCTION(Real, to_##Real##_signed)(__WIDE __a) {                                           \
    Real __size = __OP(to_##Real##_unsigned)(__OP(magnitude)(__a));                            \
    return __OP(is_negative)(__a) ? -__size : __size;                                          \
  }                                                                                            \
  __FUNCTION(__WIDE, from_##Real##_unsigned)(Real __x) {                                       \
    const Real __word = 18446744073709551616.0f, __per_word = 5.42101086242752217e-20f;        \
    if (!(__x >= 1)) return {0, 0};                                                            \
    if (__x * __per_word >= __word) return {~0ull, ~0ull};                                     \
    unsigned long long __high = (unsigned long long)(__x * __per_word);                        \
    return {(unsigned long long)(__x - (Real)__high * __word), __high};                        \
  }                                                                                            \
  __FUNCTION(__WIDE, from_##Real##_signed)(Real __x) {                                         \
    __WIDE __size = __OP(from_##Real##_unsigned)(__x < 0 ? -__x : __x), __least = {0, 1ull << 63}; \
    if (__OP(is_negative)(__size)) return __x < 0 ? __least : __OP(complement)(__least);       \
    return __x < 0 ? __OP(negate)(__size) : __size;                                            \
  }
__CONVERSIONS(float)
__CONVERSIONS(double)

#undef __CONVERSIONS
#undef __FUNCTION
#undef __OP
#undef __WIDE

#endif
#endif
