// What a texture unit does, in plain C++.
//
// OpenCL's images cannot be stored in structs or in memory, as texture objects can. So an object is
// the device address of a __Texture, which the runtime's state/descriptors.rs lays out.
//
// Like the hardware, a fetch yields a 32-bit word for each channel, whatever type was asked for,
// and filters with weights that have 8 fractional bits.
#ifndef __CULANTRO_SAMPLING_H__
#define __CULANTRO_SAMPLING_H__

#include "../channel_descriptor.h"
#include "builtin.h"

namespace __culantro {

typedef unsigned long long __Address;

// Where an address leads on the device. Finding that may cost far more than a load, so it is done
// only for a descriptor and for its first texel.
typedef unsigned long long __Place;

// Every address that is followed goes through this. It tells the translator that the address leads
// to no other memory.
__CULANTRO_BUILTIN("texture_address", __Address, __texture_address, (__Address __address))
#define __CULANTRO_AT(Type, address) (*(Type *)__culantro::__texture_address(address))

__CULANTRO_BUILTIN("texture_place", __Place, __texture_place, (const void *__pointer))
__CULANTRO_BUILTIN("texture_bits_8", unsigned char, __texture_bits_8, (__Place __place))
__CULANTRO_BUILTIN("texture_bits_16", unsigned short, __texture_bits_16, (__Place __place))
__CULANTRO_BUILTIN("texture_bits_32", unsigned, __texture_bits_32, (__Place __place))
__CULANTRO_BUILTIN("texture_bits_64", unsigned long long, __texture_bits_64, (__Place __place))
__CULANTRO_BUILTIN("texture_bits_128", unsigned long long, __texture_bits_128, (__Place __place, bool __is_high))

// Gives a texture's mode back. A variant of a kernel knows the bits on which all textures agree.
__CULANTRO_BUILTIN("texture_mode", unsigned, __texture_mode, (unsigned __mode))

// On NVIDIA's driver, a variant of a kernel may have a filtered texture as an image too.
__CULANTRO_BUILTIN("texture_has_image", int, __texture_has_image, (cudaTextureObject_t __object))
__CULANTRO_BUILTIN("texture_from_image", void, __texture_from_image,
                   (cudaTextureObject_t __object, float __x, float __y, float __z, unsigned *__words))

// The first bit of each field in a mode. `__clamped` says that there is one level, and that
// coordinates count texels and are clamped.
enum __ModeField {
  __linear, __normalized, __mixes_levels, __mipmapped, __anisotropic, __clamped,
  __address_modes = 8, __decoding = 16, __channel_bytes = 20, __channels = 24
};

// How a channel's bits become a word.
enum __Decoding { __as_unsigned, __as_signed, __as_half, __as_unorm, __as_snorm, __as_srgb };

// One mipmap level. Layers and a cubemap's faces lie along the third axis.
struct __Level {
  // How far its first texel is from the texture's, in the same allocation.
  unsigned long long __texels;
  unsigned long long __row_pitch, __slice_pitch;
  int __size[3], __texel_bytes;
};

struct __Words {
  unsigned __at[4];
};

// Its levels follow it.
struct __Texture {
  __Address __first_texel;
  // For tex1Dfetch: the texels in the first row, if they are just 1, 2 or 4 words, and otherwise 0.
  unsigned __plain_counts[3];
  unsigned __mode;
  __Words __border;
  int __last_level;
  float __level_bias, __least_level, __most_level;
};

__device__ inline int __field(const __Texture &__texture, int __first_bit, int __bits = 1) {
  return __texture_mode(__texture.__mode) >> __first_bit & ((1 << __bits) - 1);
}

// A point, in as many dimensions as the texture has, and a layer or a face.
struct __Point {
  float __at[3];
  int __slice;
};

// The two texels along an axis that a point lies between, or -1 for the border, and the second's
// weight in 256ths.
struct __Taps {
  int __first, __second, __weight;
};

__device__ inline __Place __place_of(__Address __address) {
  return __texture_place(&__CULANTRO_AT(const char, __address));
}

// Given a test for null, the compiler would make two copies of all that follows.
__device__ inline __Place __place_or(__Address __address, __Place __if_null) {
  const __Place __own = __place_of(__address);
  return __own + ((__address - 1) >> 63) * (__if_null - __own);
}

// The null object gives zeros, in whichever mode: its empty descriptor is its texels too.
__device__ inline __Place __descriptor_of(cudaTextureObject_t __object) {
  alignas(16) static unsigned long long __no_texture[(sizeof(__Texture) + sizeof(__Level)) / 8];
  return __place_or(__object, __texture_place(__no_texture));
}

// The compiler drops the loads of the fields that go unused.
template <class _Tp> __device__ _Tp __load(__Place __place) {
  unsigned __words[sizeof(_Tp) / 4];
#pragma unroll
  for (int __i = 0; __i < sizeof(_Tp) / 4; ++__i) __words[__i] = __texture_bits_32(__place + 4 * __i);
  _Tp __value;
  __builtin_memcpy(&__value, __words, sizeof(_Tp));
  return __value;
}

__device__ inline __Place __first_texel_of(__Place __descriptor) {
  return __place_or(__texture_bits_64(__descriptor), __descriptor);
}

// The level's texels are given by their place, if the first texel is.
__device__ inline __Level __level_in(__Place __descriptor, int __index, __Place __first_texel) {
  __Level __level = __load<__Level>(__descriptor + sizeof(__Texture) + __index * sizeof(__Level));
  __level.__texels += __first_texel;
  return __level;
}

// Here they are given by their address.
__device__ inline __Level __first_level(cudaTextureObject_t __object) {
  const __Place __descriptor = __descriptor_of(__object);
  return __level_in(__descriptor, 0, __texture_bits_64(__descriptor));
}

__device__ inline int __clamp(int __value, int __last) { return max(0, min(__value, __last)); }

__device__ inline float __from_half(unsigned __bits) {
  unsigned __exponent = __bits >> 10 & 31, __fraction = __bits & 1023;
  float __size = __exponent == 0 ? __fraction * (1.0f / (1 << 24))
                                 : __uint_as_float((__exponent == 31 ? 255 : __exponent + 112) << 23 |
                                                   __fraction << 13);
  return __uint_as_float(__float_as_uint(__size) | __bits >> 15 << 31);
}

__device__ inline float __from_srgb(float __value) {
  return __value <= 0.04045f ? __value / 12.92f : exp2f(2.4f * log2f((__value + 0.055f) / 1.055f));
}

// The correctly rounded quotient, for a channel's bits and its largest value.
__device__ inline float __normalize(int __bits, float __largest, float __reciprocal) {
  float __estimate = __fmul_rn(__bits, __reciprocal);
  return fmaf(fmaf(-__estimate, __largest, __bits), __reciprocal, __estimate);
}

__device__ inline unsigned __read_channel(const __Texture &__texture, __Place __texel,
                                          int __channel) {
  const int __bytes = __field(__texture, __channel_bytes, 3), __kind = __field(__texture, __decoding, 3);
  if (__channel >= __field(__texture, __channels, 3)) return 0;
  if (__bytes == 4) return __texture_bits_32(__texel + 4 * __channel);
  bool __is_byte = __bytes == 1;
  int __bits = __is_byte ? __texture_bits_8(__texel + __channel) : __texture_bits_16(__texel + 2 * __channel);
  int __largest = __is_byte ? 255 : 65535;
  int __signed_bits = __bits > __largest / 2 ? __bits - __largest - 1 : __bits;
  float __value;
  switch (__kind) {
    case __as_unsigned: return __bits;
    case __as_signed: return __signed_bits;
    case __as_half: __value = __from_half(__bits); break;
    case __as_snorm:
      __value = fmaxf(__normalize(__signed_bits, __largest / 2, __is_byte ? 0x1.020408p-7f : 0x1.0002p-15f), -1);
      break;
    default: __value = __normalize(__bits, __largest, __is_byte ? 0x1.010102p-8f : 0x1.0001p-16f);
  }
  if (__kind == __as_srgb && __channel < 3) __value = __from_srgb(__value);
  return __float_as_uint(__value);
}

__device__ inline __Place __texel_at(const __Level &__level, unsigned __x, unsigned __y, unsigned __z) {
  return __level.__texels + __z * __level.__slice_pitch + (__Place)__y * (unsigned)__level.__row_pitch +
         (__Place)__x * (unsigned)__level.__texel_bytes;
}

template <int _Channels> __device__ __Words __decode(const __Texture &__texture, __Place __texel) {
  __Words __words = {};
  for (int __c = 0; __c < _Channels; ++__c) __words.__at[__c] = __read_channel(__texture, __texel, __c);
  return __words;
}

template <int _Channels>
__device__ __Words __read_texel(const __Texture &__texture, const __Level &__level, int __x,
                                int __y, int __z) {
  if (!__field(__texture, __clamped) && (__x | __y | __z) < 0) return __texture.__border;
  return __decode<_Channels>(__texture, __texel_at(__level, __x, __y, __z));
}

// The index is less than one period outside the texture.
__device__ inline int __apply_address_mode(int __index, int __size, int __mode) {
  if (__mode == cudaAddressModeClamp) return __clamp(__index, __size - 1);
  if (__index >= 0 && __index < __size) return __index;
  if (__mode == cudaAddressModeBorder) return -1;
  if (__mode == cudaAddressModeWrap) return __index < 0 ? __index + __size : __index - __size;
  return __clamp(2 * __size - 1 - (__index < 0 ? 2 * __size - 1 : __index), __size - 1);
}

__device__ inline __Taps __find_taps(float __at, int __size, int __mode, bool __is_normalized,
                                     bool __is_linear) {
  if (__mode == cudaAddressModeWrap) __at -= floorf(__at);
  if (__mode == cudaAddressModeMirror) __at -= 2 * floorf(__at / 2);
  if (__is_normalized) __at = __fmul_rz(__at, __size);
  __at = __at == __at ? fminf(fmaxf(__at, -2), 2 * __size + 2) : 0;
  float __whole = floorf(__at);
  int __index = (int)__whole, __weight = 0;
  if (__is_linear) {
    // Texels' centres lie at the halves.
    int __fixed = (int)((__at - __whole) * 256 + 0.5f) - 128;
    __index += __fixed >> 8;
    __weight = __fixed & 255;
  }
  return {__apply_address_mode(__index, __size, __mode),
          __apply_address_mode(__index + 1, __size, __mode), __weight};
}

template <int _Dimensions>
__device__ __Taps __taps_along(int __axis, const __Texture &__texture, const __Level &__level,
                               const __Point &__point, bool __is_linear) {
  int __size = __level.__size[__axis];
  if (__axis >= _Dimensions) return {__axis == 2 ? __clamp(__point.__slice, __size - 1) : 0, 0, 0};
  return __find_taps(__point.__at[__axis], __size, __field(__texture, __address_modes + 2 * __axis, 2),
                     __field(__texture, __normalized), __is_linear);
}

// The part of a weight that goes to the first tap or to the second. The two parts add up to it.
__device__ inline int __share(int __whole, const __Taps &__taps, bool __is_second) {
  int __second = (__whole * __taps.__weight + 128) >> 8;
  return __is_second ? __second : __whole - __second;
}

// The filter, over the texels that lie round a point.
template <int _Dimensions, int _Channels>
__device__ __Words __mix(const __Texture &__texture, const __Level &__level, const __Taps &__x, const __Taps &__y,
                         const __Taps &__z) {
  __Words __words;
  float __sums[4] = {-0.0f, -0.0f, -0.0f, -0.0f};
#pragma unroll(_Dimensions < 3 ? 4 : 1)
  for (int __corner = 0; __corner < 1 << _Dimensions; ++__corner) {
    bool __right = __corner & 1, __below = __corner & 2, __behind = __corner & 4;
    int __weight = __share(__share(__share(256, __z, __behind), __y, __below), __x, __right);
    __words = __read_texel<_Channels>(__texture, __level, __right ? __x.__second : __x.__first,
                                      __below ? __y.__second : __y.__first,
                                      __behind ? __z.__second : __z.__first);
    for (int __c = 0; __c < _Channels; ++__c) {
      // A texel with no weight may be infinite.
      float __sum = fmaf(__weight * (1.0f / 256), __uint_as_float(__words.__at[__c]), __sums[__c]);
      __sums[__c] = __weight ? __sum : __sums[__c];
    }
  }
  for (int __c = 0; __c < _Channels; ++__c) __words.__at[__c] = __float_as_uint(__sums[__c]);
  return __words;
}

template <int _Dimensions, int _Channels>
__device__ __Words __sample_level(const __Texture &__texture, const __Level &__level,
                                  const __Point &__point) {
  bool __is_linear = __field(__texture, __linear);
  __Taps __x = __taps_along<_Dimensions>(0, __texture, __level, __point, __is_linear);
  __Taps __y = __taps_along<_Dimensions>(1, __texture, __level, __point, __is_linear);
  __Taps __z = __taps_along<_Dimensions>(2, __texture, __level, __point, __is_linear);
  if (__is_linear) return __mix<_Dimensions, _Channels>(__texture, __level, __x, __y, __z);
  return __read_texel<_Channels>(__texture, __level, __x.__first, __y.__first, __z.__first);
}

// A texel that needs no decoding.
template <int _Channels> __device__ __Words __read_plain(__Place __texel) {
  if (_Channels == 1) return {{__texture_bits_32(__texel)}};
  unsigned long long __low = _Channels == 2 ? __texture_bits_64(__texel) : __texture_bits_128(__texel, false);
  unsigned long long __high = _Channels == 2 ? 0 : __texture_bits_128(__texel, true);
  return {{(unsigned)__low, (unsigned)(__low >> 32), (unsigned)__high, (unsigned)(__high >> 32)}};
}

// This is long, so all of a kernel's fetches share one copy.
template <int _Dimensions, int _Channels>
__device__ __noinline__ __Words __sample_any(__Place __descriptor, __Place __first_texel, float __x, float __y,
                                             float __z, int __slice, float __detail) {
  const __Texture __texture = __load<__Texture>(__descriptor);
  __Words __words = {};
  __detail = fmaxf(__detail + __texture.__level_bias, __texture.__least_level);
  __detail = fminf(fmaxf(fminf(__detail, __texture.__most_level), 0), __texture.__last_level);
  int __fixed = __field(__texture, __mipmapped) ? (int)(__detail * 256) : 0;
  if (!__field(__texture, __mixes_levels)) __fixed = (__fixed + 128) & ~255;
  for (int __next = 0; __next <= (__fixed % 256 != 0); ++__next) {
    const __Level __level = __level_in(__descriptor, __fixed / 256 + __next, __first_texel);
    __Words __own = __sample_level<_Dimensions, _Channels>(__texture, __level, {{__x, __y, __z}, __slice});
    for (int __c = 0; __c < _Channels && __next; ++__c) {
      float __finer = __uint_as_float(__words.__at[__c]), __coarser = __uint_as_float(__own.__at[__c]);
      __own.__at[__c] = __float_as_uint(fmaf(__fixed % 256 / 256.0f, __coarser - __finer, __finer));
    }
    __words = __own;
  }
  return __words;
}

// As __find_taps, for coordinates that count texels and are clamped. The mask is 255 for a filter.
__device__ inline __Taps __clamped_taps(float __at, int __size, int __filter_mask) {
  int __fixed = (max(__float2int_rd(__at * 512), -1024) - __filter_mask) >> 1;
  return {__clamp(__fixed >> 8, __size - 1), __clamp((__fixed >> 8) + 1, __size - 1), __fixed & __filter_mask};
}

// The bits of a mode that this variant of the kernel does not know.
__device__ inline unsigned __unknown_bits() { return __texture_mode(0) ^ __texture_mode(~0u); }
__device__ inline bool __knows_format() { return __unknown_bits() >> __decoding == 0; }

// An image has a 1 for a fourth channel that it lacks.
__device__ inline __Words __from_image(cudaTextureObject_t __object, const __Texture &__texture, const __Point &__point) {
  __Words __words = {};
  __texture_from_image(__object, __point.__at[0], __point.__at[1], __point.__at[2], __words.__at);
  if (__field(__texture, __channels, 3) < 4) __words.__at[3] = 0;
  return __words;
}

// The usual fetch gives one texel, and is done here. Unless its format is known, it must need no decoding.
template <int _Dimensions, int _Channels>
__device__ __Words __sample(cudaTextureObject_t __object, const __Point &__point, float __detail) {
  const __Place __descriptor = __descriptor_of(__object), __first_texel = __first_texel_of(__descriptor);
  const __Level __level = __level_in(__descriptor, 0, __first_texel);
  const __Texture __texture = __load<__Texture>(__descriptor);
  if (__texture_has_image(__object)) return __from_image(__object, __texture, __point);
  const int __mask = __field(__texture, __linear) * 255;
  const int __unplain = __field(__texture, __channel_bytes, 8) ^ (_Channels << (__channels - __channel_bytes) | 4);
  const __Taps __x = __clamped_taps(__point.__at[0], __level.__size[0], __mask);
  const __Taps __y = _Dimensions < 2 ? __Taps{} : __clamped_taps(__point.__at[1], __level.__size[1], __mask);
  const __Taps __z = _Dimensions < 3 ? __Taps{__clamp(__point.__slice, __level.__size[2] - 1)}
                                     : __clamped_taps(__point.__at[2], __level.__size[2], __mask);
  const int __unusual = !__field(__texture, __clamped) | (__knows_format() ? 0 : __unplain);
  // Ahead of the branch, it is shared among fetches from one row.
  const __Place __row = __texel_at(__level, 0, __y.__first, __z.__first);
  if (__builtin_expect((__unusual | __x.__weight | __y.__weight | __z.__weight) != 0, false)) {
    // Little is left of these where only the filter is unknown.
    if (__unknown_bits() >> __normalized == 0 && !__field(__texture, __mipmapped)) {
      if (__field(__texture, __clamped)) return __mix<_Dimensions, _Channels>(__texture, __level, __x, __y, __z);
      return __sample_level<_Dimensions, _Channels>(__texture, __level, __point);
    }
    return __sample_any<_Dimensions, _Channels>(__descriptor, __first_texel, __point.__at[0], __point.__at[1],
                                                __point.__at[2], __point.__slice, __detail);
  }
  const __Place __column = (unsigned)__x.__first;
  if (__knows_format() && __unplain) return __decode<_Channels>(__texture, __row + __column * (unsigned)__level.__texel_bytes);
  return __read_plain<_Channels>(__row + __column * (4 * _Channels));
}

// The level of detail, from how far the point moves in a step along each of the screen's axes.
template <int _Dimensions>
__device__ float __detail_of(cudaTextureObject_t __object, const __Point &__dx, const __Point &__dy) {
#ifdef __CUDA_ARCH__
  if (__field(__load<__Texture>(__descriptor_of(__object)), __anisotropic)) {
    __assert_fail("maxAnisotropy <= 1, as Culantro does not support anisotropic filtering", "sampling.h",
                  __LINE__, "a texture fetch with gradients");
  }
#endif
  const __Level __level = __first_level(__object);
  float __along_x = 0, __along_y = 0;
  for (int __axis = 0; __axis < _Dimensions; ++__axis) {
    float __x = __dx.__at[__axis] * __level.__size[__axis];
    float __y = __dy.__at[__axis] * __level.__size[__axis];
    __along_x += __x * __x;
    __along_y += __y * __y;
  }
  return log2f(fmaxf(__along_x, __along_y)) / 2;
}

template <int _Channels>
__device__ __Words __fetch_decoded(__Place __descriptor, __Place __first_texel, unsigned __index) {
  const __Level __level = __level_in(__descriptor, 0, __first_texel);
  if (__index >= (unsigned)__level.__size[0]) return {};
  return __decode<_Channels>(__load<__Texture>(__descriptor), __texel_at(__level, __index, 0, 0));
}

template <int _Channels>
__device__ __noinline__ __Words __fetch_any(__Place __descriptor, __Place __first_texel, unsigned __index) {
  return __fetch_decoded<_Channels>(__descriptor, __first_texel, __index);
}

template <int _Channels> __device__ __Words __fetch(cudaTextureObject_t __object, unsigned __index) {
  const __Place __descriptor = __descriptor_of(__object), __first_texel = __first_texel_of(__descriptor);
  if (__builtin_expect(__index >= __load<__Texture>(__descriptor).__plain_counts[_Channels / 2], false)) {
    if (__knows_format()) return __fetch_decoded<_Channels>(__descriptor, __first_texel, __index);
    return __fetch_any<_Channels>(__descriptor, __first_texel, __index);
  }
  return __read_plain<_Channels>(__first_texel + (__Place)__index * (4 * _Channels));
}

// One channel of the four texels that a filter would mix, anticlockwise from the lower left.
__device__ __noinline__ inline __Words __gather_any(__Place __descriptor, __Place __first_texel, float __at_x,
                                                    float __at_y, int __channel) {
  const __Texture __texture = __load<__Texture>(__descriptor);
  const __Level __level = __level_in(__descriptor, 0, __first_texel);
  const __Point __point = {{__at_x, __at_y}};
  __Taps __x = __taps_along<2>(0, __texture, __level, __point, true);
  __Taps __y = __taps_along<2>(1, __texture, __level, __point, true);
  __Words __words;
  for (int __corner = 0; __corner < 4; ++__corner) {
    int __column = __corner == 1 || __corner == 2 ? __x.__second : __x.__first;
    int __row = __corner < 2 ? __y.__second : __y.__first;
    __words.__at[__corner] =
        __read_texel<4>(__texture, __level, __column, __row, 0).__at[__channel & 3];
  }
  return __words;
}

__device__ inline __Words __gather(cudaTextureObject_t __object, const __Point &__point, int __channel) {
  const __Place __descriptor = __descriptor_of(__object);
  return __gather_any(__descriptor, __first_texel_of(__descriptor), __point.__at[0], __point.__at[1], __channel);
}

// A vector's parts across the face that a direction points at, and then out of that face.
__device__ inline __Point __turn_to_face(float3 __direction, float3 __vector) {
  float __x = fabsf(__direction.x), __y = fabsf(__direction.y), __z = fabsf(__direction.z);
  if (__z >= __x && __z >= __y) {
    return __direction.z < 0 ? __Point{{-__vector.x, -__vector.y, -__vector.z}, 5}
                             : __Point{{__vector.x, -__vector.y, __vector.z}, 4};
  }
  if (__y >= __x) {
    return __direction.y < 0 ? __Point{{__vector.x, -__vector.z, -__vector.y}, 3}
                             : __Point{{__vector.x, __vector.z, __vector.y}, 2};
  }
  return __direction.x < 0 ? __Point{{__vector.z, -__vector.y, -__vector.x}, 1}
                           : __Point{{-__vector.z, -__vector.y, __vector.x}, 0};
}

__device__ inline __Point __on_cube(cudaTextureObject_t __object, float3 __direction, int __layer) {
  __Point __point = __turn_to_face(__direction, __direction);
  int __faces = __first_level(__object).__size[2];
  return {{(__point.__at[0] / __point.__at[2] + 1) / 2, (__point.__at[1] / __point.__at[2] + 1) / 2},
          __point.__slice + 6 * __clamp(__layer, __faces / 6 - 1)};
}

// How far the point on the face moves when the direction takes a step.
__device__ inline __Point __step_on_cube(float3 __direction, float4 __step) {
  __Point __at = __turn_to_face(__direction, __direction);
  __Point __by = __turn_to_face(__direction, {__step.x, __step.y, __step.z});
  float __out = __at.__at[2], __scale = 2 * __out * __out;
  return {{(__by.__at[0] * __out - __at.__at[0] * __by.__at[2]) / __scale,
           (__by.__at[1] * __out - __at.__at[1] * __by.__at[2]) / __scale}};
}

template <class _Tp> __device__ _Tp __from_word(unsigned __word) { return (_Tp)__word; }
template <> __device__ inline float __from_word<float>(unsigned __word) {
  return __uint_as_float(__word);
}

template <class _Tp, int = __Texel<_Tp>::__count> struct __Assemble;
#define __CULANTRO_PART(index) __from_word<typename __Texel<_Tp>::__element>(__words.__at[index])
#define __CULANTRO_ASSEMBLE(count, ...)                                                \
  template <class _Tp> struct __Assemble<_Tp, count> {                                 \
    static __device__ _Tp __from(const __Words &__words) { return _Tp{__VA_ARGS__}; } \
  };
__CULANTRO_ASSEMBLE(1, __CULANTRO_PART(0))
__CULANTRO_ASSEMBLE(2, __CULANTRO_PART(0), __CULANTRO_PART(1))
__CULANTRO_ASSEMBLE(4, __CULANTRO_PART(0), __CULANTRO_PART(1), __CULANTRO_PART(2), __CULANTRO_PART(3))
#undef __CULANTRO_ASSEMBLE
#undef __CULANTRO_PART

}  // namespace __culantro

#endif
