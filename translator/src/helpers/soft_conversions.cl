// Conversions to and from the doubles of soft_arithmetic.cl, with CUDA's meaning out of range.

//: soft_as_{T} T=long:long:ulong,ulong:ulong:ulong,double:ulong:ulong
{T1} soft_as_{T}({T2} bits) { return bits; }

//: soft_from_float
ulong soft_from_float(float x) {
    uint bits = as_uint(x), biased = bits >> 23 & 0xff;
    ulong fraction = bits & 0x7fffff;
    if (biased == 0) return soft_bits_rounded(bits >> 31, fraction, -149, 0);
    ulong exponent = biased < 0xff ? biased + 896 : 0x7ff, quiet = biased == 0xff && fraction != 0;
    return (ulong)(bits >> 31) << 63 | exponent << 52 | quiet << 51 | fraction << 29;
}

//: soft_{N} N=to_float:0,double_to_float_rn:0,double_to_float_rz:1,double_to_float_ru:2,double_to_float_rd:3
float soft_{N}(ulong x) {
    uint digits = soft_bits_shifted(soft_digits(x), 23), sign = soft_signbit(x);
    if (soft_isnan(x)) return as_float(sign << 31 | 0x7fc00000 | (digits >> 6 & 0x3fffff));
    if (soft_isinf(x)) return as_float(sign << 31 | 0x7f800000);
    return as_float(float_bits_rounded(sign, digits, soft_exponent(x) + 23, {N1}));
}

//: soft_{N} N=from_long:0,long_to_double_rn:0,long_to_double_rz:1,long_to_double_ru:2,long_to_double_rd:3
ulong soft_{N}(long n) { return soft_bits_rounded(n < 0, n < 0 ? -(ulong)n : n, 0, {N1}); }

//: soft_{N} N=from_ulong:0,ulong_to_double_rn:0,ulong_to_double_rz:1,ulong_to_double_ru:2,ulong_to_double_rd:3
ulong soft_{N}(ulong n) { return soft_bits_rounded(false, n, 0, {N1}); }

//: soft_to_bool
bool soft_to_bool(ulong x) { return !soft_is_zero(x); }

//: soft_whole_part
// The magnitude of a number's rounding to an integer, or ULONG_MAX. Mode 4 takes ties from zero.
ulong soft_whole_part(ulong x, int mode) {
    int exponent = soft_exponent(x);
    if (exponent >= 0) return exponent > 11 ? ULONG_MAX : soft_digits(x) << exponent;
    ulong quarters = soft_bits_shifted(soft_digits(x) << 2, -exponent);
    uint nudge = mode == 0 ? 1 + (uint)(quarters >> 2 & 1) : mode == 4 ? 2 : 0;
    return (quarters + (mode == (soft_signbit(x) ? 3 : 2) ? 3 : nudge)) >> 2;
}

//: soft_double_to_{I}_{R} I=int:INT_MIN:INT_MAX,long:LONG_MIN:LONG_MAX R=rn:0,rz:1,ru:2,rd:3
{I} soft_double_to_{I}_{R}(ulong x) {
    ulong whole = soft_whole_part(x, {R1});
    if (whole > {I2}) return soft_signbit(x) || soft_isnan(x) ? {I1} : {I2};
    return soft_signbit(x) ? -whole : whole;
}

//: soft_double_to_{I}_{R} I=uint:31:UINT_MAX,ulong:63:ULONG_MAX R=rn:0,rz:1,ru:2,rd:3
{I} soft_double_to_{I}_{R}(ulong x) {
    if (soft_isnan(x)) return ({I})1 << {I1};
    return soft_signbit(x) ? 0 : min(soft_whole_part(x, {R1}), (ulong){I2});
}
