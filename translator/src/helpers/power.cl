// The power of a float. That of NVIDIA's OpenCL has branches, which keep the logarithm of a steady
// base from leaving a loop.
//
// A product that must be rounded as it stands is an `fma` with zero, which no compiler fuses.

//: extended_log2 nvidia
// The logarithm of a positive number, and what rounding took from that.
/// With m in [sqrt(1/2), sqrt(2)) and u = 2 (m - 1) / (m + 1), ln m = u + u^3 / 12 + u^5 / 80 + ...
float2 extended_log2(float x) {
    bool is_tiny = x < FLT_MIN;
    int bits = as_int(is_tiny ? x * 0x1p24f : x), exponent = (bits - 0x3f3504f3) >> 23;
    float f = as_float(bits - (exponent << 23)) - 1.0f, whole = exponent - (is_tiny ? 24 : 0);
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(f + 2.0f));
    float u = fma(2.0f * f, inverse, 0.0f), square = u * u;
    float u_rest = fma(-u, f, 2.0f * (f - u)) * inverse;
    float p = fma(1.28080170e-4f, square, 6.26169722e-4f);
    p = fma(p, square, 3.22030143e-3f);
    p = fma(p, square, 1.80336880e-2f);
    p = fma(p, square, 1.20224587e-1f) * square;
    float head = fma(u, M_LOG2E_F, whole);
    float rest = fma(u, M_LOG2E_F, whole - head);
    rest = fma(u_rest, fma(3.0f, p, M_LOG2E_F), fma(u, 1.92596303e-8f, rest));
    rest = fma(p, u, rest);
    float sum = head + rest;
    return (float2)(sum, (head - sum) + rest);
}

//: tuned_pow_float nvidia
/// It errs by about 2 ulp at most.
float tuned_pow_float(float x, float y) {
    float size = fabs(x);
    float2 logarithm = extended_log2(size);
    float product = fma(logarithm.x, y, 0.0f), whole = rint(product);
    float f = (product - whole) + fma(logarithm.y, y, fma(logarithm.x, y, -product));
    float p = fma(1.52527338e-5f, f, 1.54035304e-4f);
    p = fma(p, f, 1.33335581e-3f);
    p = fma(p, f, 9.61812911e-3f);
    p = fma(p, f, 5.55041087e-2f);
    p = fma(p, f, 2.40226507e-1f);
    p = fma(p, f, 6.93147181e-1f);
    p = fma(p, f, 1.0f);
    // Two factors reach the denormals, and round once.
    int exponent = (int)clamp(whole, -160.0f, 160.0f), part = exponent >> 1;
    p = p * as_float((part + 127) << 23) * as_float((exponent - part + 127) << 23);
    bool is_extreme = !(fabs(product) < 160.0f) || size == 0.0f || size == INFINITY;
    p = is_extreme ? ((size < 1.0f) == (y < 0.0f) ? INFINITY : 0.0f) : p;
    p = size == 1.0f ? 1.0f : p;
    bool is_odd = fabs(fma(-2.0f, trunc(0.5f * y), y)) == 1.0f;
    p = is_odd ? copysign(p, x) : p;
    bool is_complex = x < 0.0f && size != INFINITY && y != trunc(y);
    return x == 1.0f || y == 0.0f ? 1.0f : is_complex || isnan(x) || isnan(y) ? NAN : p;
}
