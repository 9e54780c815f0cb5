/* Complex numbers as pairs, on host and device. C reads this too. */
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include <math.h>

#include "vector_types.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __CULANTRO_INLINE __host__ __device__ static __inline__

/* `f` ends the name of a function of floats. */
#define __CULANTRO_COMPLEX(T, Complex, f)                                                    \
  __CULANTRO_INLINE Complex make_##Complex(T __x, T __y) {                                   \
    Complex __z = {__x, __y};                                                                \
    return __z;                                                                              \
  }                                                                                          \
  __CULANTRO_INLINE T cuCreal##f(Complex __z) { return __z.x; }                              \
  __CULANTRO_INLINE T cuCimag##f(Complex __z) { return __z.y; }                              \
  __CULANTRO_INLINE T cuCabs##f(Complex __z) { return hypot##f(__z.x, __z.y); }              \
  __CULANTRO_INLINE Complex cuConj##f(Complex __z) { return make_##Complex(__z.x, -__z.y); } \
  __CULANTRO_INLINE Complex cuCadd##f(Complex __a, Complex __b) {                            \
    return make_##Complex(__a.x + __b.x, __a.y + __b.y);                                     \
  }                                                                                          \
  __CULANTRO_INLINE Complex cuCsub##f(Complex __a, Complex __b) {                            \
    return make_##Complex(__a.x - __b.x, __a.y - __b.y);                                     \
  }                                                                                          \
  __CULANTRO_INLINE Complex cuCmul##f(Complex __a, Complex __b) {                            \
    return make_##Complex(__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x);     \
  }                                                                                          \
  __CULANTRO_INLINE Complex cuCfma##f(Complex __a, Complex __b, Complex __c) {               \
    return make_##Complex(__a.x * __b.x + __c.x - __a.y * __b.y,                             \
                          __a.x * __b.y + __c.y + __a.y * __b.x);                            \
  }                                                                                          \
  /* Both are scaled first, so that the divisor's square cannot overflow. */                 \
  __CULANTRO_INLINE Complex cuCdiv##f(Complex __a, Complex __b) {                            \
    T __scale = 1 / (fabs##f(__b.x) + fabs##f(__b.y));                                       \
    Complex __over = make_##Complex(__a.x * __scale, __a.y * __scale);                       \
    Complex __under = make_##Complex(__b.x * __scale, __b.y * __scale);                      \
    Complex __product = cuCmul##f(__over, cuConj##f(__under));                               \
    T __square = __under.x * __under.x + __under.y * __under.y;                              \
    return make_##Complex(__product.x / __square, __product.y / __square);                   \
  }
__CULANTRO_COMPLEX(float, cuFloatComplex, f)
__CULANTRO_COMPLEX(double, cuDoubleComplex, )
#undef __CULANTRO_COMPLEX

__CULANTRO_INLINE cuComplex make_cuComplex(float __x, float __y) {
  return make_cuFloatComplex(__x, __y);
}

__CULANTRO_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex __z) {
  return make_cuDoubleComplex(__z.x, __z.y);
}

__CULANTRO_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex __z) {
  return make_cuFloatComplex((float)__z.x, (float)__z.y);
}

#undef __CULANTRO_INLINE

#endif
