// Sines and cosines of doubles. Those of NVIDIA's OpenCL share nothing, and each call holds a copy
// of the long way for huge angles.

//: sincos_of_huge nvidia
__attribute__((noinline)) double2 sincos_of_huge(double x) { return (double2)(sin(x), cos(x)); }

//: sincos_of_modest nvidia
// Takes whole quarter turns off the angle, by three parts of pi / 2, and sums both Taylor series.
double2 sincos_of_modest(double x) {
    double shifted = fma(x, M_2_PI, 0x1.8p52), turns = shifted - 0x1.8p52;
    double r = fma(turns, -0x1.921fb54442d18p0, x);
    r = fma(turns, -0x1.1a62633145c07p-54, r);
    r = fma(turns, 0x1.f1976b7ed8fbcp-110, r);
    double square = r * r;
    double s = fma(1.0 / 355687428096000, square, -1.0 / 1307674368000);
    s = fma(s, square, 1.0 / 6227020800);
    s = fma(s, square, -1.0 / 39916800);
    s = fma(s, square, 1.0 / 362880);
    s = fma(s, square, -1.0 / 5040);
    s = fma(s, square, 1.0 / 120);
    s = fma(s, square, -1.0 / 6);
    s = x == 0 ? x : fma(s * square, r, r);
    double c = fma(1.0 / 20922789888000, square, -1.0 / 87178291200);
    c = fma(c, square, 1.0 / 479001600);
    c = fma(c, square, -1.0 / 3628800);
    c = fma(c, square, 1.0 / 40320);
    c = fma(c, square, -1.0 / 720);
    c = fma(c, square, 1.0 / 24);
    c = fma(c, square, -0.5);
    c = fma(c, square, 1.0);
    uint quadrant = (uint)as_ulong(shifted);
    double sine = quadrant & 1 ? c : s, cosine = quadrant & 1 ? s : c;
    return (double2)(quadrant & 2 ? -sine : sine, (quadrant + 1) & 2 ? -cosine : cosine);
}

//: tuned_{F}_double F=sin:x,cos:y nvidia
double tuned_{F}_double(double x) {
    double result = sincos_of_modest(x).{F1};
    return fabs(x) > 0x1p30 ? sincos_of_huge(x).{F1} : result;
}

//: sincos_double_$0_$1 nvidia writes
void sincos_double_$0_$1(double x, $0 double *sine, $1 double *cosine) {
    double2 both = fabs(x) > 0x1p30 ? sincos_of_huge(x) : sincos_of_modest(x);
    *sine = both.x;
    *cosine = both.y;
}
