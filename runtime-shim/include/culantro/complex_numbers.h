// What `_Complex float` and `_Complex double` are in device code. The host's std::complex is built
// on them, and on the compiler's builtins at the end of this file.
#ifndef __CULANTRO_COMPLEX_NUMBERS_H__
#define __CULANTRO_COMPLEX_NUMBERS_H__
#ifdef __CUDA_ARCH__

// `__real__` and `__imag__` name the two fields.
template <class __T> struct __culantro_complex {
  __T __real_part, __imag_part;

  __culantro_complex() = default;
  constexpr __culantro_complex(__T __re, __T __im = 0) : __real_part(__re), __imag_part(__im) {}
  template <class __U>
  constexpr __culantro_complex(__culantro_complex<__U> __z)
      : __real_part(__z.__real_part), __imag_part(__z.__imag_part) {}

  constexpr void operator+=(__T __x) { __real_part += __x; }
  constexpr void operator-=(__T __x) { __real_part -= __x; }
  constexpr void operator*=(__T __x) { __real_part *= __x, __imag_part *= __x; }
  constexpr void operator/=(__T __x) { __real_part /= __x, __imag_part /= __x; }

  constexpr void operator+=(__culantro_complex __z) {
    __real_part += __z.__real_part, __imag_part += __z.__imag_part;
  }
  constexpr void operator-=(__culantro_complex __z) {
    __real_part -= __z.__real_part, __imag_part -= __z.__imag_part;
  }
  constexpr void operator*=(__culantro_complex __z) {
    __T __a = __real_part, __b = __imag_part, __c = __z.__real_part, __d = __z.__imag_part;
    *this = {__a * __c - __b * __d, __a * __d + __b * __c};
  }
  // Smith's method: the larger part of the divisor is divided out first, so no square overflows.
  constexpr void operator/=(__culantro_complex __z) {
    __T __a = __real_part, __b = __imag_part, __c = __z.__real_part, __d = __z.__imag_part;
    if (__c == 0 && __d == 0) {
      *this = {__a / __c, __b / __c};
    } else if ((__c < 0 ? -__c : __c) >= (__d < 0 ? -__d : __d)) {
      __T __ratio = __d / __c, __scale = __c + __d * __ratio;
      *this = {(__a + __b * __ratio) / __scale, (__b - __a * __ratio) / __scale};
    } else {
      __T __ratio = __c / __d, __scale = __c * __ratio + __d;
      *this = {(__a * __ratio + __b) / __scale, (__b * __ratio - __a) / __scale};
    }
  }

  __device__ __T __abs() const { return ::hypot(__real_part, __imag_part); }
  __device__ __T __arg() const { return ::atan2(__imag_part, __real_part); }
  __device__ __culantro_complex __log() const { return {::log(__abs()), __arg()}; }
  __device__ __culantro_complex __exp() const {
    __T __size = ::exp(__real_part);
    if (__imag_part == 0) return {__size, __imag_part};
    return {__size * ::cos(__imag_part), __size * ::sin(__imag_part)};
  }
  __device__ __culantro_complex __sqrt() const {
    __T __larger = ::sqrt(__abs() / 2 + ::fabs(__real_part) / 2);
    if (__larger == 0) return {0, __imag_part};
    __T __smaller = ::fabs(__imag_part) / (2 * __larger);
    if (__real_part >= 0) return {__larger, ::copysign(__smaller, __imag_part)};
    return {__smaller, ::copysign(__larger, __imag_part)};
  }
  __device__ __culantro_complex __sinh() const {
    return {::sinh(__real_part) * ::cos(__imag_part), ::cosh(__real_part) * ::sin(__imag_part)};
  }
  __device__ __culantro_complex __cosh() const {
    return {::cosh(__real_part) * ::cos(__imag_part), ::sinh(__real_part) * ::sin(__imag_part)};
  }
  // In terms of the real tanh, which does not overflow.
  __device__ __culantro_complex __tanh() const {
    __T __t = ::tanh(__real_part), __s = ::sin(__imag_part), __c = ::cos(__imag_part);
    __T __sech = 1 / ::cosh(__real_part), __scale = __c * __c + __t * __t * __s * __s;
    return {__t / __scale, __s * __c * __sech * __sech / __scale};
  }
  __device__ __culantro_complex __times_i() const { return {-__imag_part, __real_part}; }
  __device__ __culantro_complex __over_i() const { return {__imag_part, -__real_part}; }
  __device__ __culantro_complex __sin() const { return __times_i().__sinh().__over_i(); }
  __device__ __culantro_complex __cos() const { return __times_i().__cosh(); }
  __device__ __culantro_complex __tan() const { return __times_i().__tanh().__over_i(); }
  __device__ __culantro_complex __pow(__culantro_complex __power) const {
    if (__power.__real_part == 0 && __power.__imag_part == 0) return 1;
    if (__real_part == 0 && __imag_part == 0) return 0;
    __power *= __log();
    return __power.__exp();
  }
};

#define __CULANTRO_COMPLEX_BUILTIN(__name)                                                         \
  template <class... __A>                                                                          \
  __device__ auto __builtin_c##__name##f(__culantro_complex<float> __z, __A... __others) {         \
    return __z.__##__name(__others...);                                                            \
  }                                                                                                \
  template <class... __A>                                                                          \
  __device__ auto __builtin_c##__name(__culantro_complex<double> __z, __A... __others) {           \
    return __z.__##__name(__others...);                                                            \
  }
__CULANTRO_COMPLEX_BUILTIN(abs)
__CULANTRO_COMPLEX_BUILTIN(arg)
__CULANTRO_COMPLEX_BUILTIN(log)
__CULANTRO_COMPLEX_BUILTIN(exp)
__CULANTRO_COMPLEX_BUILTIN(sqrt)
__CULANTRO_COMPLEX_BUILTIN(pow)
__CULANTRO_COMPLEX_BUILTIN(sin)
__CULANTRO_COMPLEX_BUILTIN(cos)
__CULANTRO_COMPLEX_BUILTIN(tan)
__CULANTRO_COMPLEX_BUILTIN(sinh)
__CULANTRO_COMPLEX_BUILTIN(cosh)
__CULANTRO_COMPLEX_BUILTIN(tanh)
#undef __CULANTRO_COMPLEX_BUILTIN

#endif
#endif
