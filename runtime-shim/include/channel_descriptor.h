/* The format of an array whose texels have a given type. */
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {

namespace __culantro {

/* What a texel of this type is made of. __fractions has as many floats. */
template <class _Tp> struct __Texel {
  enum { __count = 0, __bits = 0, __kind = cudaChannelFormatKindNone };
};

#define __CULANTRO_TEXEL(__type, __part, __parts, __floats, __sort)                             \
  template <> struct __Texel<__type> {                                                          \
    typedef __part __element;                                                                   \
    typedef __floats __fractions;                                                                    \
    enum { __count = __parts, __bits = 8 * sizeof(__part), __kind = cudaChannelFormatKind##__sort }; \
  };
#define __CULANTRO_TEXELS(__name, __part, __sort)        \
  __CULANTRO_TEXEL(__part, __part, 1, float, __sort)     \
  __CULANTRO_TEXEL(__name##1, __part, 1, float1, __sort) \
  __CULANTRO_TEXEL(__name##2, __part, 2, float2, __sort) \
  __CULANTRO_TEXEL(__name##4, __part, 4, float4, __sort)

__CULANTRO_TEXEL(char, char, 1, float, Signed)
__CULANTRO_TEXELS(char, signed char, Signed)
__CULANTRO_TEXELS(uchar, unsigned char, Unsigned)
__CULANTRO_TEXELS(short, short, Signed)
__CULANTRO_TEXELS(ushort, unsigned short, Unsigned)
__CULANTRO_TEXELS(int, int, Signed)
__CULANTRO_TEXELS(uint, unsigned, Unsigned)
__CULANTRO_TEXELS(float, float, Float)
#undef __CULANTRO_TEXELS
#undef __CULANTRO_TEXEL

inline cudaChannelFormatDesc __format_of(int __count, int __bits, int __kind) {
  cudaChannelFormatDesc __format = {__bits, __count > 1 ? __bits : 0, __count > 2 ? __bits : 0,
                                    __count > 2 ? __bits : 0, cudaChannelFormatKind(__kind)};
  return __format;
}

}  // namespace __culantro

template <class _Tp> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  typedef __culantro::__Texel<_Tp> _Texel;
  return __culantro::__format_of(_Texel::__count, _Texel::__bits, _Texel::__kind);
}

/* The normalised kinds go by count, then by size, then by sign. */
template <cudaChannelFormatKind _Kind> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  const int __place = _Kind - cudaChannelFormatKindUnsignedNormalized8X1;
  if (__place < 0) return cudaCreateChannelDesc<void>();
  return __culantro::__format_of(1 << __place % 3, 8 << __place / 3 % 2, _Kind);
}

#define __CULANTRO_HALVES(__name, __count)                                   \
  inline cudaChannelFormatDesc __name() {                                    \
    return __culantro::__format_of(__count, 16, cudaChannelFormatKindFloat); \
  }
__CULANTRO_HALVES(cudaCreateChannelDescHalf, 1)
__CULANTRO_HALVES(cudaCreateChannelDescHalf1, 1)
__CULANTRO_HALVES(cudaCreateChannelDescHalf2, 2)
__CULANTRO_HALVES(cudaCreateChannelDescHalf4, 4)
#undef __CULANTRO_HALVES
}
#endif

#endif
