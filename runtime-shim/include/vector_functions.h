/* make_float4 and its kin. C reads this too. */
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#ifdef __cplusplus
#define __CULANTRO_MAKE(vector, parameters, ...) \
  __host__ __device__ inline vector make_##vector parameters { return vector{__VA_ARGS__}; }
#else
#define __CULANTRO_MAKE(vector, parameters, ...)      \
  static __inline__ vector make_##vector parameters { \
    vector __v = {__VA_ARGS__};                       \
    return __v;                                       \
  }
#endif

#define __CULANTRO_DEFINE(name, T, pair, quadruple)              \
  __CULANTRO_MAKE(name##1, (T __x), __x)                         \
  __CULANTRO_MAKE(name##2, (T __x, T __y), __x, __y)             \
  __CULANTRO_MAKE(name##3, (T __x, T __y, T __z), __x, __y, __z) \
  __CULANTRO_MAKE(name##4, (T __x, T __y, T __z, T __w), __x, __y, __z, __w)
__CULANTRO_VECTORS(__CULANTRO_DEFINE)
#undef __CULANTRO_DEFINE

#define __CULANTRO_DEFINE(name, T)                                              \
  __CULANTRO_MAKE(name##_16a, (T __x, T __y, T __z, T __w), __x, __y, __z, __w) \
  __CULANTRO_MAKE(name##_32a, (T __x, T __y, T __z, T __w), __x, __y, __z, __w)
__CULANTRO_WIDE_VECTORS(__CULANTRO_DEFINE)
#undef __CULANTRO_DEFINE

#undef __CULANTRO_MAKE

#endif
