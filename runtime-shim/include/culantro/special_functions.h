// The functions of CUDA's maths library that OpenCL lacks, or that the host's C library lacks.
#ifndef __CULANTRO_SPECIAL_FUNCTIONS_H__
#define __CULANTRO_SPECIAL_FUNCTIONS_H__

#include <math.h>

#include "builtin.h"

namespace __culantro {

constexpr double __pi = 3.14159265358979323846, __sqrt_pi = 1.77245385090551602730;
constexpr double __sqrt_2 = 1.41421356237309504880, __euler_gamma = 0.57721566490153286061;

template <class _Real>
__host__ __device__ void __store_both(_Real* __first, _Real __x, _Real* __second, _Real __y) {
  *__first = __x;
  *__second = __y;
}

template <class _Real>
__device__ _Real __euclidean_norm(int __count, const _Real* __values) {
  _Real __norm = 0;
  for (int __i = 0; __i < __count; ++__i) __norm = hypot(__norm, __values[__i]);
  return __norm;
}

// For the host. The reduction is exact, which that of sin(pi * x) is not.
inline double __sine_of_pi_times(long double __x) {
  long double __r = remainderl(__x, 2);
  if (fabsl(__r) > 0.5L) __r = copysignl(1, __r) - __r;
  return __r == 0 ? copysignl(0, __x) : sinl(3.14159265358979323846264L * __r);
}

inline double __cosine_of_pi_times(double __x) {
  return __sine_of_pi_times(0.5L - fabs(remainder(__x, 2.0)));
}

// exp(x * x) * erfc(x); past the point where erfc underflows, by its continued fraction.
template <class _Real>
__host__ __device__ _Real __scaled_erfc(_Real __x) {
  if (__x < -27) return INFINITY;
  if (__x < 9) {
    _Real __square = __x * __x;
    return exp(__square) * (erfc(__x) * (1 + fma(__x, __x, -__square)));
  }
  _Real __denominator = __x;
  for (int __k = 12; __k > 0; --__k) __denominator = __x + __k / (2 * __denominator);
  return _Real(1 / __sqrt_pi) / __denominator;
}

// The x with erf(x) = p and erfc(x) = q, for p >= 0. Only the smaller of the two need be exact.
// Newton's method refines Winitzki's estimate, which is good to three digits.
template <class _Real>
__host__ __device__ _Real __inverse_erf(_Real __p, _Real __q) {
  if (!(__q > 0)) return __q == 0 ? INFINITY : NAN;
  if (__p < 1e-9f) return __p * _Real(__sqrt_pi / 2);
  _Real __w = __p < __q ? -log1p(-__p * __p) : -log(__q * (1 + __p));
  _Real __shift = 4.3307467f - __w / 2, __spread = 6.8027211f * __w;
  _Real __x = sqrt(__spread / (sqrt(__shift * __shift + __spread) + __shift));
  for (int __step = 0; __step < (sizeof(_Real) == 4 ? 2 : 4); ++__step) {
    if (__p < __q) {
      __x -= (erf(__x) - __p) * exp(__x * __x) * _Real(__sqrt_pi / 2);
    } else {
      _Real __scaled = __scaled_erfc(__x);
      __x += (log(__scaled) - fma(__x, __x, log(__q))) * __scaled * _Real(__sqrt_pi / 2);
    }
  }
  return __x;
}

template <class _Real>
__host__ __device__ _Real __inverse_erfc(_Real __q) {
  return __q > 1 ? -__inverse_erf(__q - 1, 2 - __q) : __inverse_erf(1 - __q, __q);
}

// erfc(-x / sqrt(2)) / 2. The tail would magnify the rounding of that quotient, so it goes by x *
// x.
template <class _Real>
__host__ __device__ _Real __normal_cdf(_Real __x) {
  if (__x < -39) return 0;
  _Real __t = __x * _Real(-__sqrt_2 / 2), __square = __x * __x;
  if (!(__t > 1)) return erfc(__t) / 2;
  return exp(-__square / 2) * (__scaled_erfc(__t) * (1 - fma(__x, __x, -__square) / 2) / 2);
}

// I of order 0 or 1, by its power series, whose terms all have one sign.
__device__ inline double __bessel_i(int __order, double __x) {
  double __h = __x / 2, __term = __order ? __h : 1, __sum = __term;
  for (int __k = 1; fabs(__term) > 1e-18 * fabs(__sum); ++__k) {
    __term *= __h / __k * (__h / (__k + __order));
    __sum += __term;
  }
  return __sum;
}

// Bessel functions sum in double, and take these in their own precision: so those of floats need no
// more than arithmetic of a device without doubles. Fast maths leaves these exact.
#define __ROWS(T)                           \
  __ROW_DEVICE(T, __exact_sine, (T), sin)   \
  __ROW_DEVICE(T, __exact_cosine, (T), cos) \
  __ROW_DEVICE(T, __exact_logarithm, (T), log)
__ROWS(float) __ROWS(double)
#undef __ROWS

struct __bessel_pair {
  double __j, __y;
};

// J and Y of order 0 or 1, for x > 25, by Hankel's expansion.
template <class _Real>
__device__ __bessel_pair __bessel_far(int __order, double __x) {
  if (isinf(__x)) return {0, 0};
  double __p = 1, __q = 0, __term = 1;
#pragma unroll 1
  for (int __k = 1; __k <= 24; ++__k) {
    __term *= (4 * __order - (2 * __k - 1) * (2 * __k - 1)) / (8 * __k * __x);
    if (__k % 2)
      __q += __term;
    else
      __p += __term = -__term;
  }
  double __s = __exact_sine(_Real(__x)), __c = __exact_cosine(_Real(__x));
  double __sum = __s + __c, __difference = __s - __c;
  double __cosine = __order ? __difference : __sum, __sine = __order ? -__sum : __difference;
  double __scale = 1 / (__sqrt_pi * sqrt(__x));
  return {__scale * (__p * __cosine - __q * __sine), __scale * (__p * __sine + __q * __cosine)};
}

// J and Y of order 0 or 1, for x >= 0. Miller's recurrence gives each ratio J(k) / J(k - 1), and
// with them three sums over J(k) / J(0): one that scales J, and Neumann's for Y(0) and Y(1).
template <class _Real>
__device__ __bessel_pair __bessel_low(int __order, double __x) {
  if (__x > 25) return __bessel_far<_Real>(__order, __x);
  double __ratio = 0, __even = 0, __for_y0 = 0, __for_y1 = 0;
#pragma unroll 1
  for (int __k = 64; __k > 0; --__k) {
    double __sign = __k & 2 ? -1 : 1;
    __ratio = __x / (2 * __k - __x * __ratio);
    __even = __ratio * (__even + (__k % 2 ? 0 : 2));
    __for_y0 = __ratio * (__for_y0 + (__k % 2 ? 0 : -4 * __sign / __k));
    __for_y1 =
        __ratio * (__for_y1 + (__k == 1 ? -1 : __k % 2 * -4 * __sign * __k / (__k * __k - 1)));
  }
  double __j0 = 1 / (1 + __even), __j1 = __j0 * __ratio;
  if (__x == 0) return {__order ? __j1 : __j0, -INFINITY};
  double __log = __exact_logarithm(_Real(__x)) + (__euler_gamma - M_LN2);
  if (__order == 0) return {__j0, 2 / __pi * __j0 * (__log + __for_y0)};
  return {__j1, 2 / __pi * (__log * __j1 + __j0 * __for_y1) - 2 / __pi * __j0 / __x};
}

// Climbs from orders 0 and 1, which is stable for Y, and for J up to order x.
__device__ inline double __bessel_climb(int __order, double __x, double __below, double __value) {
  for (int __k = 1; __k < __order && !isinf(__value); ++__k) {
    double __next = 2.0 * __k / __x * __value - __below;
    __below = __value;
    __value = __next;
  }
  return __order == 0 ? __below : __value;
}

template <class _Real>
__device__ double __bessel_j(int __order, double __signed_x) {
  if (__order < 0) return NAN;
  double __x = fabs(__signed_x), __sign = __order % 2 ? copysign(1.0, __signed_x) : 1;
  if (__order < 2) return __sign * __bessel_low<_Real>(__order, __x).__j;
  // Above order x, J falls, and only the ratios of the recurrence that descends are stable.
  int __turn = __x < __order ? (int)__x : __order;
  double __ratio = 0, __product = 1;
  if (__turn < __order) {
    for (double __k = __order + 20 + floor(sqrt(40.0 * __order)); __k > __turn; --__k) {
      __ratio = __x / (2 * __k - __x * __ratio);
      if (__k <= __order) __product *= __ratio;
    }
  }
  return __sign * __product *
         __bessel_climb(__turn, __x, __bessel_low<_Real>(0, __x).__j,
                        __bessel_low<_Real>(1, __x).__j);
}

template <class _Real>
__device__ double __bessel_y(int __order, double __x) {
  if (__order < 0 || __x < 0) return NAN;
  if (__order < 2) return __bessel_low<_Real>(__order, __x).__y;
  return __bessel_climb(__order, __x, __bessel_low<_Real>(0, __x).__y,
                        __bessel_low<_Real>(1, __x).__y);
}

}  // namespace __culantro

#endif
