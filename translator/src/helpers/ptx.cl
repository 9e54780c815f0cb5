// PTX's instructions, but for those on matrices, and its special registers.
//
// `mul.hi.u32` is ptx_mul_hi_u32, and its signature gives the types of its operands. In arithmetic,
// a pointer is the carry flag. Floating-point names lack `.rn`, `.approx`, `.full`, `.ftz` and `.sat`.

//: ptx_register_tid_{A} A=x,y,z varies
uint ptx_register_tid_{A}(void) { return threadIdx_{A}(); }

//: ptx_register_{R}_{A} R=ntid:blockDim,ctaid:blockIdx,nctaid:gridDim A=x,y,z
uint ptx_register_{R}_{A}(void) { return {R1}_{A}(); }

//: ptx_register_{R} R=laneid:%,warpid:/ varies
uint ptx_register_{R}(void) {
    return ((threadIdx_z() * blockDim_y() + threadIdx_y()) * blockDim_x() + threadIdx_x()) {R1} 32;
}

//: ptx_register_lanemask_{R} R=eq:1u,ge:~0u,gt:~1u varies
uint ptx_register_lanemask_{R}(void) { return {R1} << ptx_register_laneid(); }

//: ptx_register_lanemask_{R} R=lt:ge,le:gt varies
uint ptx_register_lanemask_{R}(void) { return ~ptx_register_lanemask_{R1}(); }

//: ptx_{O}_{S}{W} O=add:+,sub:-,mul_lo:* S=u,s W=16:ushort:uint,32:uint:uint,64:ulong:ulong
{W1} ptx_{O}_{S}{W}({W1} a, {W1} b) { return ({W2})a {O1} b; }

//: ptx_mad_lo_{S}{W} S=u,s W=16:ushort:uint,32:uint:uint,64:ulong:ulong
{W1} ptx_mad_lo_{S}{W}({W1} a, {W1} b, {W1} c) { return ({W2})a * b + c; }

//: ptx_{O}_{S}{W} O=min,max,mul_hi S=u:u,s: W=16:short,32:int,64:long
{S1}{W1} ptx_{O}_{S}{W}({S1}{W1} a, {S1}{W1} b) { return {O}(a, b); }

//: ptx_mad_hi_{S}{W} S=u:u,s: W=16:short,32:int,64:long
{S1}{W1} ptx_mad_hi_{S}{W}({S1}{W1} a, {S1}{W1} b, u{W1} c) { return mul_hi(a, b) + c; }

//: ptx_mul_wide_{S}{W} S=u:u,s: W=16:short:int,32:int:long
{S1}{W2} ptx_mul_wide_{S}{W}({S1}{W1} a, {S1}{W1} b) { return ({S1}{W2})a * b; }

//: ptx_mad_wide_{S}{W} S=u:u,s: W=16:short:int,32:int:long
{S1}{W2} ptx_mad_wide_{S}{W}({S1}{W1} a, {S1}{W1} b, u{W2} c) { return ({S1}{W2})a * b + c; }

//: ptx_{O}_{S}{W} O=div:/,rem:% S=u:u,s: W=16:short,32:int,64:long
{S1}{W1} ptx_{O}_{S}{W}({S1}{W1} a, {S1}{W1} b) { return a {O1} b; }

//: ptx_{O}_sat_s32 O=add,sub
int ptx_{O}_sat_s32(int a, int b) { return {O}_sat(a, b); }

//: ptx_neg_s{W} W=16:short,32:int,64:long
{W1} ptx_neg_s{W}(u{W1} a) { return -a; }

//: ptx_abs_s{W} W=16:short,32:int,64:long
{W1} ptx_abs_s{W}({W1} a) { return a < 0 ? ptx_neg_s{W}(a) : a; }

//: ptx_sad_{S}{W} S=u:u,s: W=16:short,32:int,64:long
u{W1} ptx_sad_{S}{W}({S1}{W1} a, {S1}{W1} b, u{W1} c) { return (u{W1})max(a, b) - (u{W1})min(a, b) + c; }

//: ptx_mul24_lo_{S}32 S=u:uint,s:int
{S1} ptx_mul24_lo_{S}32({S1} a, {S1} b) { return mul24_{S1}(a, b); }

//: ptx_mad24_lo_{S}32 S=u:uint,s:int
uint ptx_mad24_lo_{S}32({S1} a, {S1} b, uint c) { return mul24_{S1}(a, b) + c; }

//: ptx_mul24_hi_{S}32 S=u:u,s:
{S1}int ptx_mul24_hi_{S}32(uint a, uint b) {
    return ({S1}long)(({S1}int)(a << 8) >> 8) * (({S1}int)(b << 8) >> 8) >> 16;
}

//: ptx_mad24_hi_{S}32 S=u,s
uint ptx_mad24_hi_{S}32(uint a, uint b, uint c) { return ptx_mul24_hi_{S}32(a, b) + c; }

//: ptx_mad{W}_hi_sat_s32 W=,24
int ptx_mad{W}_hi_sat_s32(int a, int b, int c) { return add_sat(ptx_mul{W}_hi_s32(a, b), c); }

//: ptx_dp4a_{S} S=u32_s32:uchar:char,s32_u32:char:uchar
int ptx_dp4a_{S}(uint a, uint b, uint c) {
    int4 products = convert_int4(as_{S1}4(opaque_int(a))) * convert_int4(as_{S2}4(opaque_int(b)));
    return c + (products.x + products.y + products.z + products.w);
}

//: ptx_dp2a_{H}_{S} H=lo,hi S=u32_s32:ushort:char,s32_u32:short:uchar
int ptx_dp2a_{H}_{S}(uint a, uint b, uint c) {
    int2 products = convert_int2(as_{S1}2(a)) * convert_int2(as_{S2}4(b).{H});
    return c + (products.x + products.y);
}

//: ptx_{O}_{S}32_{S}32 O=dp4a,dp2a_lo,dp2a_hi S=u:uint,s:int
{S1} ptx_{O}_{S}32_{S}32({S1} a, {S1} b, {S1} c) { return {O}_{S1}(a, b, c); }

//: ptx_add_cc_{S}{W}_$0 S=u,s W=32:uint,64:ulong writes
{W1} ptx_add_cc_{S}{W}_$0({W1} a, {W1} b, $0 uint *carry) {
    *carry = a + b < a;
    return a + b;
}

//: ptx_sub_cc_{S}{W}_$0 S=u,s W=32:uint,64:ulong writes
{W1} ptx_sub_cc_{S}{W}_$0({W1} a, {W1} b, $0 uint *carry) {
    *carry = a < b;
    return a - b;
}

//: ptx_{O}c_{S}{W}_$0 O=add:+,sub:- S=u,s W=32:uint,64:ulong reads
{W1} ptx_{O}c_{S}{W}_$0({W1} a, {W1} b, $0 uint *carry) { return a {O1} b {O1} *carry; }

//: ptx_addc_cc_{S}{W}_$0 S=u,s W=32:uint,64:ulong reads writes
{W1} ptx_addc_cc_{S}{W}_$0({W1} a, {W1} b, $0 uint *carry) {
    {W1} sum = a + b + *carry;
    *carry = *carry ? sum <= a : sum < a;
    return sum;
}

//: ptx_subc_cc_{S}{W}_$0 S=u,s W=32:uint,64:ulong reads writes
{W1} ptx_subc_cc_{S}{W}_$0({W1} a, {W1} b, $0 uint *carry) {
    {W1} difference = a - b - *carry;
    *carry = *carry ? a <= b : a < b;
    return difference;
}

//: ptx_mad{C}_{H}{C1}_{S}{W}_$0 C=:_cc,c:,c:_cc H=lo,hi S=u,s W=32:uint,64:ulong reads writes
{W1} ptx_mad{C}_{H}{C1}_{S}{W}_$0({W1} a, {W1} b, {W1} c, $0 uint *carry) {
    return ptx_add{C}{C1}_{S}{W}_$0(ptx_mul_{H}_{S}{W}(a, b), c, carry);
}

//: ptx_{O}_{T} O=and:&,or:|,xor:^ T=pred:bool,b16:ushort,b32:uint,b64:ulong
{T1} ptx_{O}_{T}({T1} a, {T1} b) { return a {O1} b; }

//: ptx_{O}_b{W} O=not:~,cnot:! W=16:ushort,32:uint,64:ulong
{W1} ptx_{O}_b{W}({W1} a) { return {O1}a; }

//: ptx_not_pred
bool ptx_not_pred(bool a) { return !a; }

//: ptx_{O}{W} O=shl_b:<<,shr_b:>>,shr_u:>> W=16:ushort,32:uint,64:ulong
{W1} ptx_{O}{W}({W1} a, uint count) { return count < {W} ? a {O1} count : 0; }

//: ptx_shr_s{W} W=16:short,32:int,64:long
{W1} ptx_shr_s{W}({W1} a, uint count) { return a >> min(count, {W}u - 1); }

//: ptx_shf_{D}_{M}_b32 D=l:left,r:right M=wrap,clamp
uint ptx_shf_{D}_{M}_b32(uint a, uint b, uint count) { return funnel_shift_{D1}_{M}(a, b, count); }

//: ptx_{O}_b{W} O=popc:popcount,clz:clz W=32:uint,64:ulong
uint ptx_{O}_b{W}({W1} a) { return {O1}(a); }

//: ptx_brev_b{W} W=32:uint,64:ulong
{W1} ptx_brev_b{W}({W1} a) { return reverse_bits_{W1}(a); }

//: ptx_bfind_{S}{W} S=u:u,s: W=32:int,64:long
uint ptx_bfind_{S}{W}({S1}{W1} a) { return {W} - 1 - clz(a < 0 ? ~a : a); }

//: ptx_bfind_shiftamt_{S}{W} S=u:u,s: W=32:int,64:long
uint ptx_bfind_shiftamt_{S}{W}({S1}{W1} a) {
    uint top = ptx_bfind_{S}{W}(a);
    return top == ~0u ? top : {W} - 1 - top;
}

//: ptx_bfe_u{W} W=32:uint,64:ulong
{W1} ptx_bfe_u{W}({W1} a, uint start, uint count) {
    return ptx_shr_u{W}(a, start & 255) & ~ptx_shl_b{W}(-1, count & 255);
}

//: ptx_bfe_s{W} W=32:int,64:long
{W1} ptx_bfe_s{W}({W1} a, uint start, uint count) {
    uint unused = {W} - min(count & 255, {W}u);
    return ptx_shr_s{W}(ptx_shl_b{W}(ptx_shr_s{W}(a, start & 255), unused), unused);
}

//: ptx_bfi_b{W} W=32:uint,64:ulong
{W1} ptx_bfi_b{W}({W1} field, {W1} a, uint start, uint count) {
    {W1} mask = ptx_shl_b{W}(~ptx_shl_b{W}(-1, count & 255), start & 255);
    return bitselect(a, ptx_shl_b{W}(field, start & 255), mask);
}

//: ptx_fns_b32
uint ptx_fns_b32(uint mask, uint base, int offset) { return find_nth_set(mask, base, offset); }

//: ptx_szext_{M}_{S}32 M=wrap:true,clamp:false S=u:uint,s:int
{S1} ptx_szext_{M}_{S}32({S1} a, uint count) {
    return ptx_bfe_{S}32(a, 0, {M1} ? count % 32 : min(count, 32u));
}

//: ptx_bmsk_{M}_b32 M=wrap:31,clamp:~0u
uint ptx_bmsk_{M}_b32(uint start, uint count) {
    return ptx_shl_b32(~ptx_shl_b32(~0u, count & {M1}), start & {M1});
}

//: ptx_lop3_b32
uint ptx_lop3_b32(uint a, uint b, uint c, uint table) {
    uint result = 0;
    for (int row = 0; row < 8; row++) {
        if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    }
    return result;
}

//: ptx_prmt_b32
// The top bit of a selector spreads the sign of its byte.
uint ptx_prmt_b32(uint a, uint b, uint selector) {
    uint bytes = byte_perm(a, b, selector), spreads = byte_perm(0xff00, 0, selector >> 3 & 0x1111);
    return bitselect(bytes, spread_byte_signs(bytes), spreads);
}

//: ptx_prmt_{M}_b32 M=f4e:6543543243213210,b4e:0123701267015670,rc8:3333222211110000,ecl:3333322232113210,ecr:3210221011100000,rc16:3232101032321010
uint ptx_prmt_{M}_b32(uint a, uint b, uint mode) { return byte_perm(a, b, 0x{M1}UL >> mode % 4 * 16); }

//: ptx_testp_{C}_{T} C=finite:size<infinity,infinite:size==infinity,number:size<=infinity,notanumber:size>infinity,normal:size<infinity&&size-1>=least-1,subnormal:size-1<least-1 T=f32:uint:23:255,f64:ulong:52:2047
bool ptx_testp_{C}_{T}({T1} bits) {
    {T1} size = bits << 1 >> 1, least = ({T1})1 << {T2}, infinity = {T3} * least;
    return {C1};
}

//: ptx_setp_{O}_{S}{W} O=eq:==,ne:!=,lt:<,le:<=,gt:>,ge:>=,lo:<,ls:<=,hi:>,hs:>= S=u:u,b:u,s: W=16:short,32:int,64:long
bool ptx_setp_{O}_{S}{W}({S1}{W1} a, {S1}{W1} b) { return a {O1} b; }

//: ptx_setp_{O}_{T} O=eq:isequal,ne:islessgreater,lt:isless,le:islessequal,gt:isgreater,ge:isgreaterequal,num:isordered T=f32:float,f64:double
bool ptx_setp_{O}_{T}({T1} a, {T1} b) { return {O1}(a, b); }

//: ptx_setp_{O}_{T} O=equ:ne,neu:eq,ltu:ge,leu:gt,gtu:le,geu:lt,nan:num T=f32:float,f64:double
bool ptx_setp_{O}_{T}({T1} a, {T1} b) { return !ptx_setp_{O1}_{T}(a, b); }

//: ptx_{O}{R}_{T} O=add,sub,mul,div R=:rn,_rz:rz,_rp:ru,_rm:rd T=f32:float,f64:double
{T1} ptx_{O}{R}_{T}({T1} a, {T1} b) { return {O}_{T1}_{R1}(a, b); }

//: ptx_{O}_{T} O=fma,mad T=f32:float,f64:double
{T1} ptx_{O}_{T}({T1} a, {T1} b, {T1} c) { return fma(a, b, c); }

//: ptx_fma_{R}_{T} R=rz:rz,rp:ru,rm:rd T=f32:float,f64:double
{T1} ptx_fma_{R}_{T}({T1} a, {T1} b, {T1} c) { return fma_{T1}_{R1}(a, b, c); }

//: ptx_{O}_f32 O=min:|,max:&
// To PTX, -0 is less than +0.
float ptx_{O}_f32(float a, float b) { return a == b ? as_float(as_uint(a) {O1} as_uint(b)) : f{O}(a, b); }

//: ptx_{O}_NaN_f32 O=min,max
float ptx_{O}_NaN_f32(float a, float b) { return isunordered(a, b) ? as_float(INT_MAX) : ptx_{O}_f32(a, b); }

//: ptx_{O}_f64 O=min,max
double ptx_{O}_f64(double a, double b) { return f{O}(a, b); }

//: ptx_{O}_{T} O=abs:fabs,neg:-,rcp:1/,sqrt:sqrt,rsqrt:rsqrt T=f32:float,f64:double
{T1} ptx_{O}_{T}({T1} a) { return {O1}(a); }

//: ptx_copysign_{T} T=f32:float,f64:double
{T1} ptx_copysign_{T}({T1} sign, {T1} a) { return copysign(a, sign); }

//: ptx_{O}_f32 O=ex2:exp2,lg2:log2,sin:sin,cos:cos,tanh:tanh
float ptx_{O}_f32(float a) { return {O1}(a); }

//: ptx_{O}_{T} O=add,sub,mul T=f16:ushort:fp16,f16x2:uint:fp16x2,bf16:ushort:bf16,bf16x2:uint:bf16x2
{T1} ptx_{O}_{T}({T1} a, {T1} b) { return {T2}_{O}(a, b); }

//: ptx_fma_{T} T=f16:ushort:fp16,f16x2:uint:fp16x2,bf16:ushort:bf16,bf16x2:uint:bf16x2
{T1} ptx_fma_{T}({T1} a, {T1} b, {T1} c) { return {T2}_fma(a, b, c); }

//: ptx_cvt{M}_{D}{V}_{S}{W} M=,_sat D=u:u,s: V=8:char,16:short,32:int,64:long S=u:u,s: W=8:char,16:short,32:int,64:long
{D1}{V1} ptx_cvt{M}_{D}{V}_{S}{W}({S1}{W1} a) { return convert_{D1}{V1}{M}(a); }

//: ptx_cvt{R}_{T}_{S}{W} R=:rte,_rz:rtz,_rp:rtp,_rm:rtn T=f32:float,f64:double S=u:u,s: W=8:char,16:short,32:int,64:long
{T1} ptx_cvt{R}_{T}_{S}{W}({S1}{W1} a) { return convert_{T1}_{R1}(a); }

//: ptx_cvt_{R}_{S}{W}_{T} R=rni:rn,rzi:rz,rpi:ru,rmi:rd S=u:u,s: W=32:int,64:long T=f32:float,f64:double
{S1}{W1} ptx_cvt_{R}_{S}{W}_{T}({T1} a) { return {T1}_to_{S1}{W1}_{R1}(a); }

//: ptx_cvt_{R}_{S}{W}_f32 R=rni:rn,rzi:rz,rpi:ru,rmi:rd S=u:u,s: W=8:char,16:short
{S1}{W1} ptx_cvt_{R}_{S}{W}_f32(float a) { return convert_{S1}{W1}_sat(float_to_int_{R1}(a)); }

//: ptx_cvt{R}_{T}_{T} R=:,_rni:rint,_rzi:trunc,_rpi:ceil,_rmi:floor T=f32:float,f64:double
{T1} ptx_cvt{R}_{T}_{T}({T1} a) { return {R1}(a); }

//: ptx_cvt_f64_f32
double ptx_cvt_f64_f32(float a) { return a; }

//: ptx_cvt{R}_f32_f64 R=:rn,_rz:rz,_rp:ru,_rm:rd
float ptx_cvt{R}_f32_f64(double a) { return double_to_float_{R1}(a); }

//: ptx_cvt_{R}_tf32_f32 R=rna:INFINITY,rna_satfinite:0x1.ffcp127f
// To nearest, and away from zero in a tie.
uint ptx_cvt_{R}_tf32_f32(float a) {
    return (isnan(a) ? 0x7fffffffu : as_uint(fabs(a) > {R1} ? copysign({R1}, a) : a) + 0x1000u) & 0xffffe000u;
}

//: ptx_cvt_pack_sat_{S}16_s32 S=u:ushort,s:short
uint ptx_cvt_pack_sat_{S}16_s32(int high, int low) {
    return upsample((ushort)convert_{S1}_sat(high), (ushort)convert_{S1}_sat(low));
}

//: ptx_cvt_pack_sat_{T}_s32_b32 T=u2:2:0:3,s2:2:-2:1,u4:4:0:15,s4:4:-8:7,u8:8:0:255,s8:8:-128:127
uint ptx_cvt_pack_sat_{T}_s32_b32(int high, int low, uint rest) {
    uint mask = (1u << {T1}) - 1;
    return (rest << {T1} | (clamp(high, {T2}, {T3}) & mask)) << {T1} | (clamp(low, {T2}, {T3}) & mask);
}

//: ptx_odd_neighbour
// Of the floats on each side of a number. No tie between two narrower floats is odd.
float ptx_odd_neighbour(float below, float above) { return as_uint(below) % 2 ? below : above; }

//: ptx_finite_{T} T=f16:65504.0f,bf16:0x1.fep127f
float ptx_finite_{T}(float a) { return fabs(a) > {T1} ? copysign({T1}, a) : a; }

//: ptx_flush_{T} T=f16:0x7c00,bf16:0x7f80
ushort ptx_flush_{T}(ushort a) { return a & {T1} ? a : a & 0x8000; }

//: ptx_video_field
long ptx_video_field(long word, uint start, uint bits, bool is_signed) {
    return is_signed ? ptx_bfe_s64(word, start, bits) : (long)ptx_bfe_u64(word, start, bits);
}

//: ptx_video_clamp
long ptx_video_clamp(long a, uint bits, bool is_signed) {
    long least = is_signed ? -(1L << (bits - 1)) : 0;
    return clamp(a, least, least + (1L << bits) - 1);
}

//: ptx_video_merge
long ptx_video_merge(long word, long field, uint start, uint bits) { return ptx_bfi_b64(field, word, start, bits); }

//: ptx_v{O} O=add:+,sub:-,set_eq:==,set_ne:!=,set_lt:<,set_le:<=,set_gt:>,set_ge:>=
long ptx_v{O}(long a, long b) { return a {O1} b; }

//: ptx_v{O} O=min:min,max:max,absdiff:abs_diff
long ptx_v{O}(long a, long b) { return {O1}(a, b); }

//: ptx_vavrg
long ptx_vavrg(long a, long b) { return (a + b + (a + b >= 0)) >> 1; }

//: ptx_v{O}_{M} O=shl:ptx_shl_b64,shr:ptx_shr_s64 M=wrap:true,clamp:false
long ptx_v{O}_{M}(long a, long b) { return {O1}(a, {M1} ? b % 32 : min(b, 32L)); }

//: ptx_source_lane_{M} M=up:lane-b:>=,down:lane+b:<=,bfly:lane^b:<=,idx:first|(b&~segment):<= varies
// The lane from which a shuffle reads, or -1 if that is out of range.
int ptx_source_lane_{M}(int b, int c) {
    int lane = ptx_register_laneid(), segment = c >> 8 & 31, first = lane & segment;
    b &= 31;
    int source = {M1};
    return source {M2} (first | (c & 31 & ~segment)) ? source : -1;
}

//: ptx_shared_address_$0
// The low bits of a pointer. Oclgrind tells its variables apart only by the highest.
/// PoCL crashes on a constant expression that has the address of a local variable twice.
ulong ptx_shared_address_$0(const volatile $0 void *pointer) {
#ifdef POCL_DEVICE_ADDRESS_BITS
    return (uint)(ulong)pointer;
#else
    return (uint)((ulong)pointer + ((ulong)pointer >> 48 << 20));
#endif
}

//: ptx_load_whole_$0_$1 atomic
// Reads 16 bytes in one access, and gives the first 8.
ulong ptx_load_whole_$0_$1(const volatile $0 void *from, $1 ulong *high) {
    ulong2 bits = *(const volatile $0 ulong2 *)from;
    *high = bits.y;
    return bits.x;
}

//: ptx_store_whole_$0 atomic
void ptx_store_whole_$0(const volatile $0 void *to, ulong low, ulong high) {
    *(volatile $0 ulong2 *)to = (ulong2)(low, high);
}

//: ptx_copy_{N}_$0_$1 N=4:uint,8:uint2,16:uint4 reads writes
// Reads only `size` bytes, and fills the rest with zeros.
void ptx_copy_{N}_$0_$1($0 void *to, const volatile $1 void *from, uint size) {
    typedef {N1} __attribute__((may_alias)) Bits;
    if (size >= {N}) {
        *($0 Bits *)to = *(const $1 Bits *)from;
        return;
    }
    *($0 Bits *)to = 0;
    #pragma unroll 1
    for (uint i = 0; i < size; i++) {
        (($0 uchar *)to)[i] = ((const $1 uchar *)from)[i];
    }
}

//: ptx_mbarrier_init_$0 writes
// The first word has the phase in its top bit, and counts the arrivals that the phase still awaits.
// The second has those that each phase expects.
void ptx_mbarrier_init_$0($0 uint *words, uint count) { words[0] = words[1] = count; }

//: ptx_mbarrier_pending
uint ptx_mbarrier_pending(uint state) { return state & 0x7fffffffu; }

//: ptx_mbarrier_arrive_$0 atomic subtracts
ulong ptx_mbarrier_arrive_$0($0 uint *words, uint count) {
    threadfence_block();
    uint state = atomic_sub(words, count);
    if (ptx_mbarrier_pending(state) == count) {
        threadfence_block();
        atomic_add(words, 0x80000000u + atomic_read_uint_$0(words + 1));
    }
    return state;
}

//: ptx_mbarrier_arrive_drop_$0 atomic subtracts
ulong ptx_mbarrier_arrive_drop_$0($0 uint *words, uint count) {
    atomic_sub(words + 1, count);
    return ptx_mbarrier_arrive_$0(words, count);
}

//: ptx_mbarrier_has_passed
bool ptx_mbarrier_has_passed(uint now, uint state) { return (now ^ state) >> 31; }

//: ptx_mbarrier_has_left
bool ptx_mbarrier_has_left(uint now, uint parity) { return now >> 31 != parity % 2; }
