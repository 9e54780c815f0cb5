// The complementary error function. That of NVIDIA's OpenCL for floats is much slower than CUDA's.

//: erfc_float nvidia
// For a >= 0, erfc(a) is exp(-a^2) t P(1/2 - t), where t = 1 / (1 + a/2).
/// P is a least-squares fit of the relative error on [0, 10.5]; beyond that the result is zero.
float erfc_float(float x) {
    float a = fabs(x) > 10.5f ? 10.5f : fabs(x);
    float t;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(t) : "f"(fma(0.5f, a, 1.0f)));
    t = fma(t, fma(-0.5f * a, t, 1.0f - t), t);
    float s = 0.5f - t;
    float p = fma(0.0341193564f, s, 0.0119661028f);
    p = fma(p, s, -0.074739933f);
    p = fma(p, s, -0.0530907288f);
    p = fma(p, s, 0.0977731869f);
    p = fma(p, s, 0.103581339f);
    p = fma(p, s, -0.172026157f);
    p = fma(p, s, -0.145765126f);
    p = fma(p, s, 0.558942854f);
    p = fma(p, s, -0.68716073f);
    p = fma(p, s, 0.510791361f) * t;
    // The exponential would magnify the rounding of the square, so that is taken back out.
    float square = a * a;
    float tail = fma(p, fma(-a, a, square), p) * exp(-square);
    return x < 0.0f ? 2.0f - tail : tail;
}

//: erfc_{T} T=float,double
{T} erfc_{T}({T} x) { return erfc(x); }
