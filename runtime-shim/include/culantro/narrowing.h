// Rounds numbers to the floating-point formats that are narrower than float, on host and device.
#ifndef __CULANTRO_NARROWING_H__
#define __CULANTRO_NARROWING_H__

#include <math.h>

#include "builtin.h"

namespace __culantro {

enum __rounding { __round_rn, __round_rz, __round_ru, __round_rd };

template <class _To, class _From>
_To __host_bit_cast(_From __from) {
  _To __to;
  __builtin_memcpy(&__to, &__from, sizeof __to);
  return __to;
}
__ROW_BOTH(unsigned, __bits_of_float, (float), as_uint, __host_bit_cast<unsigned>(__a))
__ROW_BOTH(float, __float_of_bits, (unsigned), as_float, __host_bit_cast<float>(__a))

// A number that no float holds becomes its odd neighbour. That is neither a value of a narrower
// format nor a tie between two, so it rounds to such a format as the number itself would.
__host__ __device__ inline float __round_to_odd(double __x) {
  float __nearest = __x;
  if (__nearest == __x || __x != __x) return __nearest;
  return __float_of_bits((__bits_of_float(__nearest) - (fabsf(__nearest) > fabs(__x))) | 1);
}

template <class _Integer>
__host__ __device__ float __integer_to_odd(_Integer __n) {
  unsigned long long __magnitude = __n > 0 ? __n : 0ull - __n;
  float __scale = __n > 0 || __n == 0 ? 1 : -1;
  for (; __magnitude >> 24; __scale *= 2) __magnitude = __magnitude >> 1 | (__magnitude & 1);
  return __scale * __magnitude;
}

// For the host: a * b + c, of factors whose product a double holds.
inline float __fma_to_odd(double __a, double __b, double __c) {
  double __product = __a * __b, __sum = __product + __c;
  double __error =
      fabs(__product) > fabs(__c) ? __c - (__sum - __product) : __product - (__sum - __c);
  if (__sum == (float)__sum && (__error < 0 || __error > 0)) {
    __sum = nextafter(__sum, __error * INFINITY);
  }
  return __round_to_odd(__sum);
}

// CUDA's conversion of a whole number, or of NaN, which saturates.
template <class _Integer>
__host__ __device__ _Integer __saturate(float __x) {
  const unsigned long long __top_bit = 1ull << (8 * sizeof(_Integer) - 1);
  const _Integer __lowest = _Integer(-1) > 0 ? 0 : __top_bit, __highest = ~__lowest;
  if (__x != __x) return sizeof(_Integer) == 8 ? __top_bit : 0;
  return __x <= (float)__lowest ? __lowest : __x >= (float)__highest ? __highest : (_Integer)__x;
}

// A format, by the bits of its fraction and the bias of its exponent. Codes have no sign.
template <int _Fraction, int _Bias>
struct __float_format {
  // The exponent has no upper limit: a format's own rules say what an overflow becomes.
  __host__ __device__ static unsigned __encode(float __x, __rounding __mode) {
    unsigned __bits = __bits_of_float(__x), __magnitude = __bits & 0x7fffffff;
    int __float_exponent = __magnitude >> 23 ? __magnitude >> 23 : 1;
    unsigned __significand = __magnitude - ((__float_exponent - 1) << 23);
    int __exponent = __float_exponent - 127 + _Bias, __dropped = 23 - _Fraction;
    if (__exponent < 1) {
      __dropped = __dropped + 1 - __exponent < 25 ? __dropped + 1 - __exponent : 25;
      __exponent = 1;
    }
    unsigned __code = ((__exponent - 1) << _Fraction) + (__significand >> __dropped);
    unsigned __rest = __significand & ((1u << __dropped) - 1), __tie = 1u << (__dropped - 1);
    if (__mode == __round_rn) return __code + (__rest + (__code & 1) > __tie);
    return __code + (__rest != 0 && __mode == (__bits >> 31 ? __round_rd : __round_ru));
  }

  // The same, to nearest. A device's sums always round so, which is the quick way to a denormal.
  __host__ __device__ static unsigned __nearest(float __x) {
#ifdef __CUDA_ARCH__
    const unsigned __dropped = 23 - _Fraction, __shifter = (128 - _Bias + __dropped) << 23;
    const unsigned __magnitude = __bits_of_float(__x) & 0x7fffffff, __least = (128 - _Bias) << 23;
    const unsigned __denormal = __bits_of_float(__float_of_bits(__magnitude) + __float_of_bits(__shifter)) - __shifter;
    const unsigned __rebiased = __magnitude - ((127 - _Bias) << 23);
    const unsigned __normal = (__rebiased + (1 << (__dropped - 1)) - 1 + (__rebiased >> __dropped & 1)) >> __dropped;
    return __magnitude < __least ? __denormal : __normal;
#else
    return __encode(__x, __round_rn);
#endif
  }

  __host__ __device__ static float __decode(unsigned __code) {
    if (__code >> _Fraction == 0) return __code * ldexpf(1, 1 - _Bias - _Fraction);
    return __float_of_bits((__code << (23 - _Fraction)) + ((127 - _Bias) << 23));
  }
};

// For the host: a 16-bit format with IEEE's infinities.
template <int _Fraction, int _Bias>
struct __format16 : __float_format<_Fraction, _Bias> {
  static const unsigned __infinity = (2 * _Bias + 1) << _Fraction;

  static unsigned short __narrow(float __x, __rounding __mode) {
    if (__x != __x) return 0x7fff;
    unsigned __sign = __bits_of_float(__x) >> 31, __code = __format16::__encode(__x, __mode);
    bool __grows = __mode == __round_rn || __mode == (__sign ? __round_rd : __round_ru);
    unsigned __limit = __grows || fabsf(__x) == INFINITY ? +__infinity : __infinity - 1;
    return __sign << 15 | (__code < __limit ? __code : __limit);
  }

  static float __widen(unsigned __bits) {
    unsigned __code = __bits & 0x7fff;
    if (__code > __infinity) return NAN;
    float __magnitude = __code == __infinity ? INFINITY : __format16::__decode(__code);
    return __bits >> 15 ? -__magnitude : __magnitude;
  }
};

}  // namespace __culantro

#endif
