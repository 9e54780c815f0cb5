// The table of builtins: arithmetic and conversions with a rounding mode.

// `r` is the mode: to nearest, toward zero, up or down.
#define __ROWS_TO_INTEGERS(T, r)                               \
  __ROW_DEVICE(int, __##T##2int##r, (T), T##_to_int##r)        \
  __ROW_DEVICE(unsigned, __##T##2uint##r, (T), T##_to_uint##r) \
  __ROW_DEVICE(long long, __##T##2ll##r, (T), T##_to_long##r)  \
  __ROW_DEVICE(unsigned long long, __##T##2ull##r, (T), T##_to_ulong##r)

#define __ROWS_ARITHMETIC(T, f, r)                   \
  __ROW_DEVICE(T, __##f##add##r, (T, T), add_##T##r) \
  __ROW_DEVICE(T, __##f##sub##r, (T, T), sub_##T##r) \
  __ROW_DEVICE(T, __##f##mul##r, (T, T), mul_##T##r) \
  __ROW_DEVICE(T, __##f##div##r, (T, T), div_##T##r) \
  __ROW_DEVICE_INLINE(T, __##f##rcp##r, (T), __##f##div##r(1, __a))

#define __ROWS(r, float_fma, double_fma, float_sqrt, double_sqrt)              \
  __ROWS_TO_INTEGERS(float, r)                                                 \
  __ROWS_TO_INTEGERS(double, r)                                                \
  __ROWS_ARITHMETIC(float, f, r)                                               \
  __ROWS_ARITHMETIC(double, d, r)                                              \
  __ROW_DEVICE(float, __fmaf##r, (float, float, float), float_fma)             \
  __ROW_DEVICE(float, __fmaf_ieee##r, (float, float, float), float_fma)        \
  __ROW_DEVICE(double, __fma##r, (double, double, double), double_fma)         \
  __ROW_DEVICE(float, __fsqrt##r, (float), float_sqrt)                         \
  __ROW_DEVICE(double, __dsqrt##r, (double), double_sqrt)                      \
  __ROW_DEVICE(float, __int2float##r, (int), int_to_float##r)                  \
  __ROW_DEVICE(float, __uint2float##r, (unsigned), uint_to_float##r)           \
  __ROW_DEVICE(float, __ll2float##r, (long long), long_to_float##r)            \
  __ROW_DEVICE(float, __ull2float##r, (unsigned long long), ulong_to_float##r) \
  __ROW_DEVICE(float, __double2float##r, (double), double_to_float##r)         \
  __ROW_DEVICE(double, __ll2double##r, (long long), long_to_double##r)         \
  __ROW_DEVICE(double, __ull2double##r, (unsigned long long), ulong_to_double##r)
__ROWS(_rn, fma, fma, sqrt, sqrt)
__ROWS(_rz, fma_float_rz, fma_double_rz, sqrt_float_rz, sqrt_double_rz)
__ROWS(_ru, fma_float_ru, fma_double_ru, sqrt_float_ru, sqrt_double_ru)
__ROWS(_rd, fma_float_rd, fma_double_rd, sqrt_float_rd, sqrt_double_rd)
#undef __ROWS
#undef __ROWS_ARITHMETIC
#undef __ROWS_TO_INTEGERS

__ROW_DEVICE(float, __frsqrt_rn, (float), rsqrt_float_rn)
__ROW_DEVICE_INLINE(double, __int2double_rn, (int), __a)
__ROW_DEVICE_INLINE(double, __uint2double_rn, (unsigned), __a)
