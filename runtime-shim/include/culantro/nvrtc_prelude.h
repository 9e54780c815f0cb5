/* What NVRTC adds to the implicit headers. See translator/src/driver/nvrtc/prelude.rs. */
#pragma GCC system_header

/* What a program's own std lacks is still found in the host's. */
namespace __culantro_own_std {
using namespace std;
}

/* NVIDIA's NVRTC has none of these, so programs define their own, often under #ifndef. */
#undef M_E
#undef M_LOG2E
#undef M_LOG10E
#undef M_LN2
#undef M_LN10
#undef M_PI
#undef M_PI_2
#undef M_PI_4
#undef M_1_PI
#undef M_2_PI
#undef M_2_SQRTPI
#undef M_SQRT2
#undef M_SQRT1_2
#undef RAND_MAX
#undef linux
#undef unix
