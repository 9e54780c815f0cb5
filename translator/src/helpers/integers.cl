// Integer intrinsics, and those that work on the bytes or the halves of a word.

//: abs_{T} T=int,long absolute-value
// OpenCL's abs is unsigned.
{T} abs_{T}({T} x) { return x < 0 ? -(u{T})x : (u{T})x; }

//: popcount_{T} T=uint,ulong counts-ones
int popcount_{T}({T} x) { return popcount(x); }

//: clz_long counts-leading-zeros
int clz_long(long x) { return clz(x); }

//: ffs_{T} T=int:32,long:64 finds-first-one
int ffs_{T}({T} x) { return {T1} - clz((u{T})x & -(u{T})x); }

//: reverse_bits_{T} T=uint:32:r,ulong:64:l nvidia
{T} reverse_bits_{T}({T} x) {
    asm("brev.b{T1} %0, %0;" : "+{T2}"(x));
    return x;
}

//: reverse_bits_uint
uint reverse_bits_uint(uint x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    return rotate(x & 0x00ff00ff, 24u) | rotate(x & 0xff00ff00, 8u);
}

//: reverse_bits_ulong
ulong reverse_bits_ulong(ulong x) {
    return upsample(reverse_bits_uint((uint)x), reverse_bits_uint(x >> 32));
}

//: mul24_int
// OpenCL's mul24 is undefined on more than 24 bits; CUDA's ignores them.
int mul24_int(int a, int b) { return (uint)(a << 8 >> 8) * (uint)(b << 8 >> 8); }

//: mul24_uint
// OpenCL's mul24 is undefined on more than 24 bits; CUDA's ignores them.
uint mul24_uint(uint a, uint b) { return (a & 0xffffff) * (b & 0xffffff); }

//: sad_{T} T=int,uint
uint sad_{T}({T} a, {T} b, uint sum) { return sum + ((uint)max(a, b) - (uint)min(a, b)); }

//: byte_perm nvidia
uint byte_perm(uint low, uint high, uint selector) {
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(selector & 0x7777));
    return low;
}

//: byte_perm
uint byte_perm(uint low, uint high, uint selector) {
    uint result = 0;
    for (int i = 0; i < 4; i++) {
        result |= (uint)(upsample(high, low) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    }
    return result;
}

//: funnel_shift_{D}_{M} D=left:l,right:r M=wrap,clamp nvidia
uint funnel_shift_{D}_{M}(uint low, uint high, uint count) {
    asm("shf.{D1}.{M}.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(count));
    return low;
}

//: funnel_shift_left_wrap
uint funnel_shift_left_wrap(uint low, uint high, uint count) {
    return upsample(high, low) << count % 32 >> 32;
}

//: funnel_shift_left_clamp
uint funnel_shift_left_clamp(uint low, uint high, uint count) {
    return upsample(high, low) << min(count, 32u) >> 32;
}

//: funnel_shift_right_wrap
uint funnel_shift_right_wrap(uint low, uint high, uint count) {
    return upsample(high, low) >> count % 32;
}

//: funnel_shift_right_clamp
uint funnel_shift_right_clamp(uint low, uint high, uint count) {
    return upsample(high, low) >> min(count, 32u);
}

//: find_nth_set
uint find_nth_set(uint mask, uint base, int offset) {
    if (offset == 0) return mask >> base & 1 ? base : UINT_MAX;
    int step = offset > 0 ? 1 : -1;
    for (uint bit = base; bit < 32; bit += step) {
        if (mask >> bit & 1) offset -= step;
        if (offset == 0) return bit;
    }
    return UINT_MAX;
}

//: {O}_{T} O=dp4a:dp4a,dp2a_lo:dp2a.lo,dp2a_hi:dp2a.hi T=int:s32,uint:u32 nvidia
{T} {O}_{T}({T} a, {T} b, {T} sum) {
    asm("{O1}.{T1}.{T1} %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

//: {N}_{T} N=dp4a,dp4a_by_parts T=int:char,uint:uchar
/// Intel's compiler makes one instruction of this form.
{T} {N}_{T}({T} a, {T} b, {T} sum) {
    {T1}4 x = as_{T1}4(opaque_int(a)), y = as_{T1}4(opaque_int(b));
    return (uint)sum + x.s0 * y.s0 + x.s1 * y.s1 + x.s2 * y.s2 + x.s3 * y.s3;
}

//: dp2a_{H}_{T} H=lo:0,hi:16 T=int:char:short,uint:uchar:ushort
{T} dp2a_{H}_{T}({T} a, {T} b, {T} sum) {
    {T} first = ({T1})(b >> {H1}), second = ({T1})(b >> {H1} >> 8);
    return (uint)sum + (({T2})a * first + (a >> 16) * second);
}

//: simd_abs_diff_{V} V=short2:ushort2,ushort2:ushort2,char4:uchar4,uchar4:uchar4
uint simd_abs_diff_{V}(uint a, uint b) {
    return simd_sub_{V1}(simd_max_{V}(a, b), simd_min_{V}(a, b));
}

//: simd_{O}_ushort2 O=add:+,sub:-
uint simd_{O}_ushort2(uint a, uint b) { return as_uint(as_ushort2(a) {O1} as_ushort2(b)); }

//: simd_{O}_{V} O=add_sat,sub_sat,min,max,hadd,rhadd V=short2,ushort2
uint simd_{O}_{V}(uint a, uint b) { return as_uint({O}(as_{V}(a), as_{V}(b))); }

//: simd_{O}_{V} O=eq:==,ne:!=,lt:<,le:<=,gt:>,ge:>= V=short2,ushort2
uint simd_{O}_{V}(uint a, uint b) { return as_uint(as_{V}(a) {O1} as_{V}(b)); }

//: simd_average_short2
// Halves round away from zero.
uint simd_average_short2(uint a, uint b) {
    short2 down = hadd(as_short2(a), as_short2(b)), up = rhadd(as_short2(a), as_short2(b));
    return as_uint(select(up, down, down));
}

//: simd_sad_{V} V=short2,ushort2
uint simd_sad_{V}(uint a, uint b) {
    ushort2 differences = as_ushort2(simd_abs_diff_{V}(a, b));
    return differences.x + differences.y;
}

//: spread_byte_signs
/// What follows works on whole words. In arithmetic on a `char4` that was a word, NVIDIA's compiler
/// may leave the second byte in the first.
// Fills each byte with its top bit.
uint spread_byte_signs(uint x) { return (x >> 7 & 0x01010101) * 0xff; }

//: simd_add_uchar4
uint simd_add_uchar4(uint a, uint b) {
    return ((a & 0x7f7f7f7f) + (b & 0x7f7f7f7f)) ^ ((a ^ b) & 0x80808080);
}

//: simd_sub_uchar4
uint simd_sub_uchar4(uint a, uint b) {
    return ((a | 0x80808080) - (b & 0x7f7f7f7f)) ^ (~(a ^ b) & 0x80808080);
}

//: simd_{O}_uchar4 O=hadd:&:+,rhadd:|:-
uint simd_{O}_uchar4(uint a, uint b) { return (a {O1} b) {O2} ((a ^ b) >> 1 & 0x7f7f7f7f); }

//: simd_{O}_char4 O=hadd,rhadd
uint simd_{O}_char4(uint a, uint b) {
    return simd_{O}_uchar4(a ^ 0x80808080, b ^ 0x80808080) ^ 0x80808080;
}

//: simd_average_char4
// Halves round away from zero.
uint simd_average_char4(uint a, uint b) {
    uint down = simd_hadd_char4(a, b);
    return bitselect(simd_rhadd_char4(a, b), down, spread_byte_signs(down));
}

//: simd_lt_uchar4
uint simd_lt_uchar4(uint a, uint b) { return spread_byte_signs(simd_hadd_uchar4(~a, b)); }

//: simd_lt_char4
uint simd_lt_char4(uint a, uint b) { return simd_lt_uchar4(a ^ 0x80808080, b ^ 0x80808080); }

//: simd_gt_{V} V=char4,uchar4
uint simd_gt_{V}(uint a, uint b) { return simd_lt_{V}(b, a); }

//: simd_ne_char4
uint simd_ne_char4(uint a, uint b) { return simd_lt_uchar4(0, a ^ b); }

//: simd_eq_char4
uint simd_eq_char4(uint a, uint b) { return ~simd_ne_char4(a, b); }

//: simd_{O}_{V} O=le:gt,ge:lt V=char4,uchar4
uint simd_{O}_{V}(uint a, uint b) { return ~simd_{O1}_{V}(a, b); }

//: simd_{O}_{V} O=min:lt,max:gt V=char4,uchar4
uint simd_{O}_{V}(uint a, uint b) { return bitselect(b, a, simd_{O1}_{V}(a, b)); }

//: simd_add_sat_uchar4
uint simd_add_sat_uchar4(uint a, uint b) { return simd_add_uchar4(a, b) | simd_lt_uchar4(~a, b); }

//: simd_sub_sat_uchar4
uint simd_sub_sat_uchar4(uint a, uint b) { return simd_sub_uchar4(a, b) & simd_ge_uchar4(a, b); }

//: simd_{O}_sat_char4 O=add:~b,sub:b
uint simd_{O}_sat_char4(uint a, uint b) {
    uint wrapped = simd_{O}_uchar4(a, b), overflows = spread_byte_signs((a ^ {O1}) & (a ^ wrapped));
    return bitselect(wrapped, spread_byte_signs(a) ^ 0x7f7f7f7f, overflows);
}

//: simd_sad_{V} V=char4,uchar4
uint simd_sad_{V}(uint a, uint b) {
    uint differences = simd_abs_diff_{V}(a, b);
    uint pairs = (differences & 0x00ff00ff) + (differences >> 8 & 0x00ff00ff);
    return (pairs & 0xffff) + (pairs >> 16);
}
