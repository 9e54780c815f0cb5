// The table of builtins: a 16-bit floating-point type and its pair. ../float16.h explains the names.

#define __WIDE(value) __NAMED(__, 2float)(value)
#define __NARROW(value) __NAMED(__float2, )(value)
#define __OF_BITS(bits) __culantro::__RAW(_of_bits)(bits)
#define __PAIR_OF_BITS(bits) __culantro::__RAW(x2_of_bits)(bits)
#define __BITS(pair) __culantro::__bits_of_pair(pair)

__ROW_INLINE(short, __NAMED(__, _as_short), (__ONE), __a.__x)
__ROW_INLINE(unsigned short, __NAMED(__, _as_ushort), (__ONE), __a.__x)
__ROW_INLINE(__ONE, __NAMED(__short_as_, ), (short), __OF_BITS(__a))
__ROW_INLINE(__ONE, __NAMED(__ushort_as_, ), (unsigned short), __OF_BITS(__a))

__ROW_INLINE(float, __NAMED(__, 2float), (__ONE), __culantro::__RAW(_to_float)(__a.__x))
__ROW_INLINE(__ONE, __NAMED(__float2, ), (float), __OF_BITS(__culantro::__RAW(_from_float_rn)(__a)))
__ROW_INLINE(__ONE, __NAMED(__double2, ), (double), __NARROW(__culantro::__round_to_odd(__a)))

// `r` is a rounding mode, and `whole` rounds to a whole number in that mode.
#define __ROWS_OF(from, to, T, r, whole)                                                   \
  __ROW_INLINE(T, __NAMED(__, to), (__ONE), __culantro::__saturate<T>(whole(__WIDE(__a)))) \
  __ROW_INLINE(__ONE, __NAMED(from, r), (T), __NAMED(__float2, r)(__culantro::__integer_to_odd(__a)))
#define __ROWS(r, whole)                                          \
  __ROW_INLINE(__ONE, __NAMED(__float2, r), (float),              \
               __OF_BITS(__culantro::__RAW(_from_float##r)(__a))) \
  __ROWS_OF(__short2, 2short##r, short, r, whole)                 \
  __ROWS_OF(__ushort2, 2ushort##r, unsigned short, r, whole)      \
  __ROWS_OF(__int2, 2int##r, int, r, whole)                       \
  __ROWS_OF(__uint2, 2uint##r, unsigned, r, whole)                \
  __ROWS_OF(__ll2, 2ll##r, long long, r, whole)                   \
  __ROWS_OF(__ull2, 2ull##r, unsigned long long, r, whole)
__ROWS(_rn, rintf) __ROWS(_rz, truncf) __ROWS(_ru, ceilf) __ROWS(_rd, floorf)
#undef __ROWS
#undef __ROWS_OF
__ROW_INLINE(signed char, __NAMED(__, 2char_rz), (__ONE),
             __culantro::__saturate<signed char>(truncf(__WIDE(__a))))
__ROW_INLINE(unsigned char, __NAMED(__, 2uchar_rz), (__ONE),
             __culantro::__saturate<unsigned char>(truncf(__WIDE(__a))))

__ROW_INLINE(__PAIR, __NAMED(make_, 2), (__ONE, __ONE), __PAIR(__a, __b))
__ROW_INLINE(__PAIR, __NAMED(__halves2, 2), (__ONE, __ONE), __PAIR(__a, __b))
__ROW_INLINE(__PAIR, __DOUBLED, (__ONE), __PAIR(__a, __a))
__ROW_INLINE(__PAIR, __NAMED(__floats2, 2_rn), (float, float), __PAIR(__NARROW(__a), __NARROW(__b)))
__ROW_INLINE(__PAIR, __NAMED(__float2, 2_rn), (float), __DOUBLED(__NARROW(__a)))
__ROW_INLINE(__PAIR, __NAMED(__float22, 2_rn), (float2), __NAMED(__floats2, 2_rn)(__a.x, __a.y))
__ROW_INLINE(float2, __NAMED(__, 22float2), (__PAIR), make_float2(__WIDE(__a.x), __WIDE(__a.y)))
__ROW_INLINE(__PAIR, __lowhigh2highlow, (__PAIR), __PAIR(__a.y, __a.x))
#define __ROWS(end, member)                                                          \
  __ROW_INLINE(float, end##2float, (__PAIR), __WIDE(__a.member))                     \
  __ROW_INLINE(__ONE, __NAMED(end##2, ), (__PAIR), __a.member)                       \
  __ROW_INLINE(__PAIR, __NAMED(end##2, 2), (__PAIR), __PAIR(__a.member, __a.member)) \
  __ROW_INLINE(__PAIR, __NAMED(end##s2, 2), (__PAIR, __PAIR), __PAIR(__a.member, __b.member))
__ROWS(__low, x) __ROWS(__high, y)
#undef __ROWS

// A function of one number, with its form for pairs.
#define __ROWS_1(one, pair, ...)                 \
  __ROW_INLINE(__ONE, one, (__ONE), __VA_ARGS__) \
  __ROW_INLINE(__PAIR, pair, (__PAIR), __PAIR(one(__a.x), one(__a.y)))
#define __ROWS_2(one, pair, ...)                        \
  __ROW_INLINE(__ONE, one, (__ONE, __ONE), __VA_ARGS__) \
  __ROW_INLINE(__PAIR, pair, (__PAIR, __PAIR), __PAIR(one(__a.x, __b.x), one(__a.y, __b.y)))
#define __ROWS_3(one, pair, ...)                               \
  __ROW_INLINE(__ONE, one, (__ONE, __ONE, __ONE), __VA_ARGS__) \
  __ROW_INLINE(__PAIR, pair, (__PAIR, __PAIR, __PAIR),         \
               __PAIR(one(__a.x, __b.x, __c.x), one(__a.y, __b.y, __c.y)))

// `test` compares two floats. A form that ends in `u` also holds if one is NaN.
#define __ROWS_TEST(name, test)                                                            \
  __ROW_INLINE(bool, __h##name, (__ONE, __ONE), test)                                      \
  __ROW_INLINE(bool, __hb##name##2, (__PAIR, __PAIR),                                      \
               __h##name(__a.x, __b.x) && __h##name(__a.y, __b.y))                         \
  __ROW_INLINE(__PAIR, __h##name##2, (__PAIR, __PAIR),                                     \
               __NAMED(__floats2, 2_rn)(__h##name(__a.x, __b.x), __h##name(__a.y, __b.y))) \
  __ROW_INLINE(unsigned, __h##name##2_mask, (__PAIR, __PAIR),                              \
               0xffffu * __h##name(__a.x, __b.x) | 0xffff0000u * __h##name(__a.y, __b.y))
#define __ROWS(name, sign, opposite)              \
  __ROWS_TEST(name, __WIDE(__a) sign __WIDE(__b)) \
  __ROWS_TEST(opposite##u, !__h##name(__a, __b))
__ROWS(eq, ==, ne) __ROWS(lt, <, ge) __ROWS(le, <=, gt) __ROWS(gt, >, le) __ROWS(ge, >=, lt)
__ROWS_TEST(ne, __hlt(__a, __b) || __hgt(__a, __b))
__ROWS_TEST(equ, !__hne(__a, __b))
#undef __ROWS
#undef __ROWS_TEST
__ROW_INLINE(bool, __hisnan, (__ONE), __hneu(__a, __a))
__ROW_INLINE(__PAIR, __hisnan2, (__PAIR), __hneu2(__a, __a))
__ROW_INLINE(int, __hisinf, (__ONE), (__WIDE(__a) == INFINITY) - (__WIDE(__a) == -INFINITY))

// Equal numbers differ at most in the sign of zero, which `merge` picks.
#define __ROWS(name, test, merge)                             \
  __ROWS_2(name, name##2,                                     \
           __heq(__a, __b) ? __OF_BITS(__a.__x merge __b.__x) \
           : __hisnan(__b) || test(__a, __b) ? __a : __b)     \
  __ROWS_2(name##_nan, name##2_nan,                           \
           __hisnan(__a) || __hisnan(__b) ? __OF_BITS(0x7fff) : name(__a, __b))
__ROWS(__hmin, __hlt, |) __ROWS(__hmax, __hgt, &)
#undef __ROWS

// NVIDIA may fuse the plain forms with their neighbours, and never the `_rn` forms.
#define __SATURATED(value) __hmin(__hmax(value, __OF_BITS(0)), __NARROW(1))
#define __ROWS(name, raw, sign)                                                                  \
  __ROW_INLINE(__ONE, name, (__ONE, __ONE), __OF_BITS(__culantro::__RAW(raw)(__a.__x, __b.__x))) \
  __ROW_INLINE(__PAIR, name##2, (__PAIR, __PAIR),                                                \
               __PAIR_OF_BITS(__culantro::__RAW(x2##raw)(__BITS(__a), __BITS(__b))))             \
  __ROWS_2(name##_rn, name##2_rn, __NARROW(__WIDE(__a) sign __WIDE(__b)))                        \
  __ROWS_2(name##_sat, name##2_sat, __SATURATED(name(__a, __b)))
__ROWS(__hadd, _add, +) __ROWS(__hsub, _sub, -) __ROWS(__hmul, _mul, *)
#undef __ROWS
__ROW_INLINE(__ONE, __hfma, (__ONE, __ONE, __ONE),
             __OF_BITS(__culantro::__RAW(_fma)(__a.__x, __b.__x, __c.__x)))
__ROW_INLINE(__PAIR, __hfma2, (__PAIR, __PAIR, __PAIR),
             __PAIR_OF_BITS(__culantro::__RAW(x2_fma)(__BITS(__a), __BITS(__b), __BITS(__c))))
__ROWS_3(__hfma_sat, __hfma2_sat, __SATURATED(__hfma(__a, __b, __c)))
__ROWS_3(__hfma_relu, __hfma2_relu, __hmax_nan(__hfma(__a, __b, __c), __OF_BITS(0)))
#undef __SATURATED
__ROWS_2(__hdiv, __h2div, __NARROW(__WIDE(__a) / __WIDE(__b)))
__ROWS_1(__hneg, __hneg2, __OF_BITS(__a.__x ^ 0x8000))
__ROWS_1(__habs, __habs2, __OF_BITS(__a.__x & 0x7fff))
__ROW_INLINE(__PAIR, __hcmadd, (__PAIR, __PAIR, __PAIR),
             __PAIR(__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)),
                    __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))))

#define __ROWS(name) __ROWS_1(h##name, h2##name, __NARROW(name##f(__WIDE(__a))))
__ROWS(ceil) __ROWS(cos) __ROWS(exp) __ROWS(exp10) __ROWS(exp2) __ROWS(floor) __ROWS(log)
__ROWS(log10) __ROWS(log2) __ROWS(rint) __ROWS(sin) __ROWS(sqrt) __ROWS(tanh) __ROWS(trunc)
#undef __ROWS
__ROWS_1(hrcp, h2rcp, __NARROW(1 / __WIDE(__a)))
__ROWS_1(hrsqrt, h2rsqrt, __NARROW(1 / sqrtf(__WIDE(__a))))
__ROWS_1(htanh_approx, h2tanh_approx, htanh(__a))
#undef __ROWS_1
#undef __ROWS_2
#undef __ROWS_3

__ROW_DEVICE_INLINE(__ONE, atomicAdd, (__ONE *, __ONE),
                    __OF_BITS(__culantro::__RAW(_atomic_add)(&__a->__x, __b.__x)))
__ROW_DEVICE_INLINE(__PAIR, atomicAdd, (__PAIR *, __PAIR),
                    __PAIR_OF_BITS(__culantro::__RAW(x2_atomic_add)((unsigned *)__a, __BITS(__b))))

#undef __WIDE
#undef __NARROW
#undef __OF_BITS
#undef __PAIR_OF_BITS
#undef __BITS
