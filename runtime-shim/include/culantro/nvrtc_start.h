/* What NVRTC reads between the implicit headers and a program. See translator/src/driver/nvrtc. */
#pragma GCC system_header

#define __CULANTRO_PROGRAM_STARTED__

/* What a program's own std lacks is still found in the host's. */
namespace __culantro_own_std {
using namespace std;
}

#ifdef __CULANTRO_DEVICE_BY_DEFAULT__
typedef void __culantro_device_by_default;
#endif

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
