// The two 8-bit floating-point formats and their conversions, on host and device.
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"

namespace __culantro {

// E5M2 is a half's upper byte. E4M3 has no infinity, and spends only its last code on NaN. So in
// both, an overflow gives the code after the largest number's.
__host__ __device__ inline unsigned __fp8_from_float(float __x, __nv_saturation_t __saturation,
                                                     __nv_fp8_interpretation_t __kind) {
  if (__x != __x) return 0x7f;
  unsigned __code = __kind == __NV_E4M3 ? __float_format<3, 7>::__encode(__x, __round_rn)
                                        : __float_format<2, 15>::__encode(__x, __round_rn);
  unsigned __limit = (__kind == __NV_E4M3 ? 0x7e : 0x7b) + (__saturation == __NV_NOSAT);
  return __bits_of_float(__x) >> 31 << 7 | (__code < __limit ? __code : __limit);
}

__host__ __device__ inline float __fp8_to_float(unsigned __bits, __nv_fp8_interpretation_t __kind) {
  if (__kind == __NV_E5M2) return __raw_fp16_to_float(__bits << 8);
  if ((__bits & 0x7f) == 0x7f) return NAN;
  float __magnitude = __float_format<3, 7>::__decode(__bits & 0x7f);
  return __bits & 0x80 ? -__magnitude : __magnitude;
}

}  // namespace __culantro

#include "culantro/rows/fp8.h"

// Every conversion of these types is explicit, and one to them saturates.
#define __CULANTRO_FP8_FROM(Self, T, value) \
  __host__ __device__ explicit Self(T __a) : __x(value) {}
#define __CULANTRO_FP8_TO(T, ...) \
  __host__ __device__ explicit operator T() const { return __VA_ARGS__; }
#define __CULANTRO_FP8_INTEGER(Self, T)                                     \
  __CULANTRO_FP8_FROM(Self, T, Self(__culantro::__integer_to_odd(__a)).__x) \
  __CULANTRO_FP8_TO(T, __culantro::__saturate<T>(truncf(float(*this))))

#define __CULANTRO_FP8(One, Two, Four, kind)                                               \
  struct __align__(1) One {                                                                \
    __nv_fp8_storage_t __x;                                                                \
    One() = default;                                                                       \
    __CULANTRO_FP8_FROM(One, float, __nv_cvt_float_to_fp8(__a, __NV_SATFINITE, kind))      \
    __CULANTRO_FP8_FROM(One, double, __nv_cvt_double_to_fp8(__a, __NV_SATFINITE, kind))    \
    __CULANTRO_FP8_FROM(One, __half, One(__half2float(__a)).__x)                           \
    __CULANTRO_FP8_FROM(One, __nv_bfloat16, One(__bfloat162float(__a)).__x)                \
    __CULANTRO_FP8_TO(float, __culantro::__fp8_to_float(__x, kind))                        \
    __CULANTRO_FP8_TO(double, float(*this))                                                \
    __CULANTRO_FP8_TO(__half, __float2half(float(*this)))                                  \
    __CULANTRO_FP8_TO(__nv_bfloat16, __float2bfloat16(float(*this)))                       \
    __CULANTRO_FP8_TO(bool, (__x & 0x7f) != 0)                                             \
    __CULANTRO_FP8_INTEGER(One, char) __CULANTRO_FP8_INTEGER(One, signed char)             \
    __CULANTRO_FP8_INTEGER(One, unsigned char)                                             \
    __CULANTRO_FP8_INTEGER(One, short) __CULANTRO_FP8_INTEGER(One, unsigned short)         \
    __CULANTRO_FP8_INTEGER(One, int) __CULANTRO_FP8_INTEGER(One, unsigned)                 \
    __CULANTRO_FP8_INTEGER(One, long) __CULANTRO_FP8_INTEGER(One, unsigned long)           \
    __CULANTRO_FP8_INTEGER(One, long long) __CULANTRO_FP8_INTEGER(One, unsigned long long) \
  };                                                                                       \
  struct __align__(2) Two {                                                                \
    __nv_fp8x2_storage_t __x;                                                              \
    Two() = default;                                                                       \
    __CULANTRO_FP8_FROM(Two, float2, One(__a.y).__x << 8 | One(__a.x).__x)                 \
    __CULANTRO_FP8_FROM(Two, double2, One(__a.y).__x << 8 | One(__a.x).__x)                \
    __CULANTRO_FP8_FROM(Two, __half2, One(__a.y).__x << 8 | One(__a.x).__x)                \
    __CULANTRO_FP8_FROM(Two, __nv_bfloat162, One(__a.y).__x << 8 | One(__a.x).__x)         \
    __CULANTRO_FP8_TO(float2, {__culantro::__fp8_to_float(__x, kind),                      \
                               __culantro::__fp8_to_float(__x >> 8, kind)})                \
    __CULANTRO_FP8_TO(__half2, __nv_cvt_fp8x2_to_halfraw2(__x, kind))                      \
  };                                                                                       \
  struct __align__(4) Four {                                                               \
    __nv_fp8x4_storage_t __x;                                                              \
    Four() = default;                                                                      \
    __CULANTRO_FP8_FROM(Four, float4, __CULANTRO_FP8_QUADRUPLE(Two, float2))               \
    __CULANTRO_FP8_FROM(Four, double4, __CULANTRO_FP8_QUADRUPLE(Two, double2))             \
    __host__ __device__ explicit Four(__half2 __low, __half2 __high)                       \
        : __x(unsigned(Two(__high).__x) << 16 | Two(__low).__x) {}                         \
    __host__ __device__ explicit Four(__nv_bfloat162 __low, __nv_bfloat162 __high)         \
        : __x(unsigned(Two(__high).__x) << 16 | Two(__low).__x) {}                         \
    __CULANTRO_FP8_TO(float4, {__culantro::__fp8_to_float(__x, kind),                      \
                               __culantro::__fp8_to_float(__x >> 8, kind),                 \
                               __culantro::__fp8_to_float(__x >> 16, kind),                \
                               __culantro::__fp8_to_float(__x >> 24, kind)})               \
  };
#define __CULANTRO_FP8_QUADRUPLE(Two, Pair) \
  unsigned(Two(make_##Pair(__a.z, __a.w)).__x) << 16 | Two(make_##Pair(__a.x, __a.y)).__x

__CULANTRO_FP8(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
__CULANTRO_FP8(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)

#undef __CULANTRO_FP8
#undef __CULANTRO_FP8_FROM
#undef __CULANTRO_FP8_TO
#undef __CULANTRO_FP8_INTEGER
#undef __CULANTRO_FP8_QUADRUPLE
#endif

#endif
