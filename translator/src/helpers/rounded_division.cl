// Division and square roots of floats, correctly rounded on a device whose own may be 4 ulp out.
//
// The device's result is only an estimate. What it lacks is small, so 32-bit integers tell that
// exactly, with no need of fma or of denormals. `rounded_NAME` stands for the builtin NAME.
// soft_arithmetic.cl explains digits and modes.

//: float_bits_split
// The digits of a finite number that is not zero, with the highest in bit 23.
/// No mask clears a sign here. Intel's CPU runtime takes that for `fabs`, and gets the bits of its
/// result wrong if it knows the number to be negative.
uint float_bits_split(uint bits, int *exponent) {
    int zeros = max((int)clz(bits << 1) - 7, 0);
    *exponent = max((int)(bits >> 23 & 255), 1) - 150 - zeros;
    return (bits << zeros & 0x7fffff) | 0x800000;
}

//: rounded_quotient
float rounded_quotient(float a, float b, int mode) {
    uint x = as_uint(a) << 1, y = as_uint(b) << 1, sign = (as_uint(a) ^ as_uint(b)) >> 31;
    int a_exponent, b_exponent;
    uint dividend = float_bits_split(as_uint(a), &a_exponent);
    uint divisor = float_bits_split(as_uint(b), &b_exponent);
    float inverse = 1.0f / (int)divisor;
    uint digits = (int)((int)dividend * 0x1p25f * inverse);
    digits += (int)rint((int)((dividend << 25) - digits * divisor) * inverse);
    int rest = (dividend << 25) - digits * divisor;
    digits = (digits - (rest < 0)) << 1 | (rest != 0);
    uint bits = float_bits_rounded(sign, digits, a_exponent - b_exponent - 26, mode);
    if (x - 1 >= 0xfeffffffu || y - 1 >= 0xfeffffffu) {
        bits = max(x, y) > 0xff000000u || x == y ? INT_MAX : sign << 31 | (x > y ? 0x7f800000 : 0);
    }
    return as_float(bits);
}

//: rounded_root
float rounded_root(float x, int mode) {
    uint bits = as_uint(x);
    if (bits - 1 >= 0x7f7fffff) return bits << 1 == 0 || bits == 0x7f800000 ? x : as_float(INT_MAX);
    int exponent;
    uint square = float_bits_split(bits, &exponent);
    square <<= ~exponent & 1;
    float estimate = sqrt((int)square * 0x1p25f);
    uint root = (int)estimate;
    root += (int)rint((int)((square << 25) - root * root) * 0.5f / estimate);
    int rest = (square << 25) - root * root;
    root = (root - (rest < 0)) << 1 | (rest != 0);
    return as_float(float_bits_rounded(false, root, ((exponent - 25) >> 1) - 1, mode));
}

//: rounded_{N} N=divide:0,div_float_rn:0,div_float_rz:1,div_float_ru:2,div_float_rd:3,ptx_div_f32:0,ptx_div_rz_f32:1,ptx_div_rp_f32:2,ptx_div_rm_f32:3
float rounded_{N}(float a, float b) { return rounded_quotient(a, b, {N1}); }

//: rounded_ptx_rcp_f32
float rounded_ptx_rcp_f32(float x) { return rounded_quotient(1, x, 0); }

//: rounded_{N} N=sqrt:0,sqrt_float_rz:1,sqrt_float_ru:2,sqrt_float_rd:3,ptx_sqrt_f32:0
float rounded_{N}(float x) { return rounded_root(x, {N1}); }
