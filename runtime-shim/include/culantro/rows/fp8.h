// The table of builtins: conversions of 8-bit floating-point numbers.

// `as_float` gives __a as a float that rounds as __a would.
#define __ROWS(name, T, Pair, as_float)                              \
  __ROW_INLINE(__nv_fp8_storage_t, __nv_cvt_##name##_to_fp8,         \
               (T, __nv_saturation_t, __nv_fp8_interpretation_t),    \
               __culantro::__fp8_from_float(as_float, __b, __c))     \
  __ROW_INLINE(__nv_fp8x2_storage_t, __nv_cvt_##name##2_to_fp8x2,    \
               (Pair, __nv_saturation_t, __nv_fp8_interpretation_t), \
               __nv_cvt_##name##_to_fp8(T{__a.y}, __b, __c) << 8 |   \
                   __nv_cvt_##name##_to_fp8(T{__a.x}, __b, __c))
__ROWS(float, float, float2, __a)
__ROWS(double, double, double2, __culantro::__round_to_odd(__a))
__ROWS(halfraw, __half_raw, __half2_raw, __half2float(__a))
__ROWS(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw, __bfloat162float(__a))
#undef __ROWS

__ROW_INLINE(__half_raw, __nv_cvt_fp8_to_halfraw, (__nv_fp8_storage_t, __nv_fp8_interpretation_t),
             __float2half(__culantro::__fp8_to_float(__a, __b)))
__ROW_INLINE(__half2_raw, __nv_cvt_fp8x2_to_halfraw2,
             (__nv_fp8x2_storage_t, __nv_fp8_interpretation_t),
             {__nv_cvt_fp8_to_halfraw(__a, __b).x, __nv_cvt_fp8_to_halfraw(__a >> 8, __b).x})
