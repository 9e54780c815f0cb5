// Half and bfloat16 numbers, as their bits. Neither needs an extension.
//
// A float has more than twice their digits, so a sum or a product that is rounded to float first
// still rounds correctly. An fma does not; it is rounded to odd first.

//: fp16_to_float nvidia
float fp16_to_float(ushort bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}

//: fp16_to_float
float fp16_to_float(ushort bits) { return vload_half(0, (const private half *)&bits); }

//: fp16_from_float_{R} R=rn:rn,rz:rz,ru:rp,rd:rm nvidia
ushort fp16_from_float_{R}(float x) {
    ushort bits;
    asm("cvt.{R1}.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}

//: fp16_from_float_{R} R=rn:rte,rz:rtz,ru:rtp,rd:rtn
ushort fp16_from_float_{R}(float x) {
    ushort bits;
    vstore_half_{R1}(x, 0, (private half *)&bits);
    return isnan(x) ? 0x7fff : bits;
}

//: has_fp8_instructions
#if CULANTRO_CAPABILITY >= 89
int has_fp8_instructions(void) { return 1; }
#else
int has_fp8_instructions(void) { return 0; }
#endif

//: {F}_from_float F=e4m3,e5m2
// Only for a device that has the instruction.
ushort {F}_from_float(float x) {
    ushort bits = 0;
#if CULANTRO_CAPABILITY >= 89
    __asm__("cvt.rn.satfinite.{F}x2.f32 %0, 0f00000000, %1;" : "=h"(bits) : "f"(x));
#endif
    return bits;
}

//: fp16_from_e4m3
// Only for a device that has the instruction.
ushort fp16_from_e4m3(ushort bits) {
    uint pair = 0;
#if CULANTRO_CAPABILITY >= 89
    __asm__("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(bits));
#endif
    return pair;
}

//: bf16_to_float
float bf16_to_float(ushort bits) { return as_float((uint)bits << 16); }

//: bf16_from_float_rn nvidia hooked
/// The instruction for a pair is four times as fast as that for one.
ushort bf16_from_float_rn(float x) {
#if CULANTRO_CAPABILITY >= 80
    uint bits;
    asm("cvt.rn.bf16x2.f32 %0, 0f00000000, %1;" : "=r"(bits) : "f"(x));
    return bits;
#else
    return isnan(x) ? 0x7fff : (as_uint(x) + 0x7fff + (as_uint(x) >> 16 & 1)) >> 16;
#endif
}

//: bf16_from_float_rn
ushort bf16_from_float_rn(float x) {
    return isnan(x) ? 0x7fff : (as_uint(x) + 0x7fff + (as_uint(x) >> 16 & 1)) >> 16;
}

//: bf16_from_float_rz
ushort bf16_from_float_rz(float x) { return isnan(x) ? 0x7fff : as_uint(x) >> 16; }

//: bf16_from_float_{R} R=ru:!signbit,rd:signbit
ushort bf16_from_float_{R}(float x) {
    return isnan(x) ? 0x7fff : (as_uint(x) + ({R1}(x) ? 0xffff : 0)) >> 16;
}

//: {F}_{O} F=fp16:f16:ushort:h:,fp16x2:f16x2:uint:r:paired-halves O=add,sub,mul nvidia {F4}
{F2} {F}_{O}({F2} a, {F2} b) {
    asm("{O}.{F1} %0, %0, %1;" : "+{F3}"(a) : "{F3}"(b));
    return a;
}

//: {F}_fma F=fp16:f16:ushort:h:,fp16x2:f16x2:uint:r:paired-halves nvidia {F4}
{F2} {F}_fma({F2} a, {F2} b, {F2} c) {
    asm("fma.rn.{F1} %0, %0, %1, %2;" : "+{F3}"(a) : "{F3}"(b), "{F3}"(c));
    return a;
}

//: bf16_fma nvidia
ushort bf16_fma(ushort a, ushort b, ushort c) {
#if CULANTRO_CAPABILITY >= 80
    asm("fma.rn.bf16 %0, %0, %1, %2;" : "+h"(a) : "h"(b), "h"(c));
    return a;
#else
    return bf16_fma_in_floats(a, b, c);
#endif
}

//: bf16_{O} O=add:+:a:0x3f80:b,sub:-:b:0xbf80:a,mul:*:a:b:0x8000 nvidia
ushort bf16_{O}(ushort a, ushort b) {
#if CULANTRO_CAPABILITY >= 80
    return bf16_fma({O2}, {O3}, {O4});
#else
    return bf16_from_float_rn(bf16_to_float(a) {O1} bf16_to_float(b));
#endif
}

//: {F}_{O} F=fp16,bf16 O=add:+,sub:-,mul:*
ushort {F}_{O}(ushort a, ushort b) {
    return {F}_from_float_rn({F}_to_float(a) {O1} {F}_to_float(b));
}

//: fp16_fma
ushort fp16_fma(ushort a, ushort b, ushort c) {
    float x = fp16_to_float(a) * fp16_to_float(b), y = fp16_to_float(c), sum = x + y;
    float error = fabs(x) > fabs(y) ? y - (sum - x) : x - (sum - y);
    // An inexact sum takes its odd neighbour, which no tie between two halves can be.
    if (islessgreater(error, 0.0f) && as_uint(sum) % 2 == 0) {
        sum = as_float(as_int(sum) + (signbit(error) == signbit(sum) ? 1 : -1));
    }
    return fp16_from_float_rn(sum);
}

//: bf16_fma
ushort bf16_fma(ushort a, ushort b, ushort c) { return bf16_fma_in_floats(a, b, c); }

//: bf16_fma_in_floats
ushort bf16_fma_in_floats(ushort a, ushort b, ushort c) {
    float x = bf16_to_float(a), y = bf16_to_float(b), z = bf16_to_float(c);
    float down = fma_float_rd(x, y, z), up = fma_float_ru(x, y, z);
    // An inexact result takes its odd neighbour, which no tie between two bfloat16s can be.
    return bf16_from_float_rn(as_uint(down) % 2 ? down : up);
}

//: {F}x2_{O} F=fp16,bf16 O=add,sub,mul
uint {F}x2_{O}(uint a, uint b) { return upsample({F}_{O}(a >> 16, b >> 16), {F}_{O}(a, b)); }

//: {F}x2_fma F=fp16,bf16
uint {F}x2_fma(uint a, uint b, uint c) {
    return upsample({F}_fma(a >> 16, b >> 16, c >> 16), {F}_fma(a, b, c));
}
