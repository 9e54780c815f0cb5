// The 8-bit floating-point formats and their conversions, on host and device.
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

#include "device_types.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__

#include "culantro/minifloat.h"

namespace __culantro {

__CULANTRO_BUILTIN("has_ptx", int, __has_ptx, ())
__CULANTRO_BUILTIN("has_fp8_instructions", int, __has_fp8_instructions, ())
__CULANTRO_BUILTIN("e4m3_from_float", unsigned short, __e4m3_from_float, (float __x))
__CULANTRO_BUILTIN("e5m2_from_float", unsigned short, __e5m2_from_float, (float __x))
__CULANTRO_BUILTIN("fp16_from_e4m3", unsigned short, __fp16_from_e4m3, (unsigned short __bits))

// E5M2 is a half's upper byte. E4M3 has no infinity, and spends only its last code on NaN. So in
// both, an overflow gives the code after the largest number's.
__host__ __device__ inline unsigned __fp8_from_float(float __x, __nv_saturation_t __saturation,
                                                     __nv_fp8_interpretation_t __kind) {
#ifdef __CUDA_ARCH__
  if (__has_ptx() && __has_fp8_instructions() && __saturation == __NV_SATFINITE)
    return __kind == __NV_E4M3 ? __e4m3_from_float(__x) : __e5m2_from_float(__x);
#endif
  if (__x != __x) return 0x7f;
  unsigned __code = __kind == __NV_E4M3 ? __float_format<3, 7>::__nearest(__x) : __float_format<2, 15>::__nearest(__x);
  unsigned __limit = (__kind == __NV_E4M3 ? 0x7e : 0x7b) + (__saturation == __NV_NOSAT);
  return __bits_of_float(__x) >> 31 << 7 | (__code < __limit ? __code : __limit);
}

__host__ __device__ inline float __fp8_to_float(unsigned __bits, __nv_fp8_interpretation_t __kind) {
  if (__kind == __NV_E5M2) return __raw_fp16_to_float(__bits << 8);
#ifdef __CUDA_ARCH__
  if (__has_ptx() && __has_fp8_instructions()) return __raw_fp16_to_float(__fp16_from_e4m3(__bits));
#endif
  if ((__bits & 0x7f) == 0x7f) return NAN;
  // Moved into a half, the bits are read with a bias that is greater by 8.
  return 256 * __raw_fp16_to_float((__bits & 0x80) << 8 | (__bits & 0x7f) << 7);
}

__host__ __device__ inline unsigned __e8m0_from_float(float __x, __nv_saturation_t __saturation,
                                                      cudaRoundMode __mode) {
  unsigned __bits = __bits_of_float(__x) & 0x7fffffff, __code = __bits >> 23;
  if (__bits > 0x7f800000) return 0xff;
  // The least scale is a denormal float.
  if (__mode == cudaRoundPosInf) __code += (__bits & 0x7fffff) > (__code ? 0 : 0x400000);
  return __code == 0xff && __saturation == __NV_SATFINITE ? 0xfe : __code;
}

__host__ __device__ inline float __e8m0_to_float(unsigned __bits) {
  unsigned __code = __bits & 0xff;
  return __float_of_bits(__code == 0xff ? 0x7fffffff : __code ? __code << 23 : 0x400000);
}

}  // namespace __culantro

#include "culantro/rows/fp8.h"

// A scale of E8M0 is a power of two: a float's exponent, alone. It rounds toward zero or up.
#define __CULANTRO_TO_E8M0(name, pair_name, T, Pair, as_float)                                       \
  __ROW_INLINE(__nv_fp8_storage_t, __nv_cvt_##name##_to_e8m0, (T, __nv_saturation_t, cudaRoundMode), \
               __culantro::__e8m0_from_float(as_float, __b, __c))                                    \
  __ROW_INLINE(__nv_fp8x2_storage_t, __nv_cvt_##pair_name##_to_e8m0x2,                               \
               (Pair, __nv_saturation_t, cudaRoundMode),                                             \
               __nv_cvt_##name##_to_e8m0(T{__a.y}, __b, __c) << 8 |                                  \
                   __nv_cvt_##name##_to_e8m0(T{__a.x}, __b, __c))
__CULANTRO_TO_E8M0(float, float2, float, float2, __a)
__CULANTRO_TO_E8M0(double, double2, double, double2, __culantro::__round_to_odd(__a))
__CULANTRO_TO_E8M0(bfloat16raw, bfloat162raw, __nv_bfloat16_raw, __nv_bfloat162_raw,
                   __culantro::__float_of_bits(unsigned(__a.x) << 16))
#undef __CULANTRO_TO_E8M0

__ROW_INLINE(__nv_bfloat16_raw, __nv_cvt_e8m0_to_bf16raw, (__nv_fp8_storage_t),
             {(unsigned short)(__culantro::__bits_of_float(__culantro::__e8m0_to_float(__a)) >> 16)})
__ROW_INLINE(__nv_bfloat162_raw, __nv_cvt_e8m0x2_to_bf162raw, (__nv_fp8x2_storage_t),
             {__nv_cvt_e8m0_to_bf16raw(__a).x, __nv_cvt_e8m0_to_bf16raw(__a >> 8).x})

__CULANTRO_MINIFLOAT(fp8, e4m3, 8, __culantro::__fp8_from_float(__a, __NV_SATFINITE, __NV_E4M3),
                     __culantro::__fp8_to_float(__a, __NV_E4M3))
__CULANTRO_MINIFLOAT(fp8, e5m2, 8, __culantro::__fp8_from_float(__a, __NV_SATFINITE, __NV_E5M2),
                     __culantro::__fp8_to_float(__a, __NV_E5M2))
__CULANTRO_MINIFLOAT(fp8, e8m0, 8,
                     __culantro::__e8m0_from_float(__a, __NV_SATFINITE, cudaRoundPosInf),
                     __culantro::__e8m0_to_float(__a))
#endif

#endif
