// The texture and surface references that CUDA had before version 12.
//
// Newer programs have their own uses for the names `texture` and `surface`. So the translator
// respells those as the templates below, in a file that does not define them.
#ifndef __CULANTRO_TEXTURE_REFERENCES_H__
#define __CULANTRO_TEXTURE_REFERENCES_H__

#include "../channel_descriptor.h"

namespace __culantro {

template <class _Tp> __host__ __device__ constexpr int __bits_in_channel(int __channel) {
  return __channel < __Texel<_Tp>::__count ? __Texel<_Tp>::__bits : 0;
}

template <class _Tp> __host__ __device__ constexpr cudaChannelFormatDesc __format_for() {
  return {__bits_in_channel<_Tp>(0), __bits_in_channel<_Tp>(1), __bits_in_channel<_Tp>(2),
          __bits_in_channel<_Tp>(3), cudaChannelFormatKind(__Texel<_Tp>::__kind)};
}

// What a fetch through a reference gives.
template <class _Tp, cudaTextureReadMode> struct __Fetched { typedef _Tp __type; };
template <class _Tp> struct __Fetched<_Tp, cudaReadModeNormalizedFloat> {
  typedef typename __Texel<_Tp>::__fractions __type;
};

}  // namespace __culantro

template <class _Tp, int _Shape = cudaTextureType1D,
          cudaTextureReadMode _Mode = cudaReadModeElementType>
struct __texture_reference : textureReference {
  __host__ __device__ constexpr __texture_reference(
      int __normalized = 0, cudaTextureFilterMode __filter = cudaFilterModePoint,
      cudaTextureAddressMode __address = cudaAddressModeClamp,
      cudaChannelFormatDesc __format = __culantro::__format_for<_Tp>())
      : textureReference{0, __normalized, __filter, {__address, __address, __address}, __format,
                         0, 0, cudaFilterModePoint, 0, 0, 0, 0, _Mode} {}
};

template <class _Tp, int _Shape = cudaSurfaceType1D> struct __surface_reference : surfaceReference {
  __host__ __device__ constexpr __surface_reference()
      : surfaceReference{0, __culantro::__format_for<_Tp>()} {}
  __device__ operator cudaSurfaceObject_t() const { return __object; }
};

inline cudaError_t cudaBindTexture(size_t *__offset, const textureReference &__reference,
                                   const void *__memory, const cudaChannelFormatDesc &__format,
                                   size_t __size = UINT_MAX) {
  return cudaBindTexture(__offset, &__reference, __memory, &__format, __size);
}

inline cudaError_t cudaBindTexture(size_t *__offset, const textureReference &__reference,
                                   const void *__memory, size_t __size = UINT_MAX) {
  return cudaBindTexture(__offset, __reference, __memory, __reference.channelDesc, __size);
}

inline cudaError_t cudaBindTexture2D(size_t *__offset, const textureReference &__reference,
                                     const void *__memory, const cudaChannelFormatDesc &__format,
                                     size_t __width, size_t __height, size_t __pitch) {
  return cudaBindTexture2D(__offset, &__reference, __memory, &__format, __width, __height, __pitch);
}

inline cudaError_t cudaBindTexture2D(size_t *__offset, const textureReference &__reference,
                                     const void *__memory, size_t __width, size_t __height,
                                     size_t __pitch) {
  return cudaBindTexture2D(__offset, __reference, __memory, __reference.channelDesc, __width,
                           __height, __pitch);
}

// An array knows its format, so that may be left out.
#define __CULANTRO_BIND(name, Reference, Array)                                           \
  inline cudaError_t name(const Reference &__reference, Array __array,                    \
                          const cudaChannelFormatDesc &__format) {                        \
    return name(&__reference, __array, &__format);                                        \
  }                                                                                       \
  inline cudaError_t name(const Reference &__reference, Array __array) {                  \
    return name(&__reference, __array, nullptr);                                          \
  }
__CULANTRO_BIND(cudaBindTextureToArray, textureReference, cudaArray_const_t)
__CULANTRO_BIND(cudaBindTextureToMipmappedArray, textureReference, cudaMipmappedArray_const_t)
__CULANTRO_BIND(cudaBindSurfaceToArray, surfaceReference, cudaArray_const_t)
#undef __CULANTRO_BIND

inline cudaError_t cudaUnbindTexture(const textureReference &__reference) {
  return cudaUnbindTexture(&__reference);
}

inline cudaError_t cudaGetTextureAlignmentOffset(size_t *__offset,
                                                 const textureReference &__reference) {
  return cudaGetTextureAlignmentOffset(__offset, &__reference);
}

#endif
