// tex2D and its kin. Each returns its result or stores it, given an object, or takes a reference.
#ifndef __CULANTRO_TEXTURE_FETCHES_H__
#define __CULANTRO_TEXTURE_FETCHES_H__

#include "sampling.h"
#include "texture_references.h"

// The last argument gives the words.
#define __CULANTRO_FETCH(name, parameters, arguments, ...)                                      \
  template <class _Tp>                                                                          \
  __device__ _Tp name(cudaTextureObject_t __object, __CULANTRO_LIST parameters) {               \
    return __culantro::__Assemble<_Tp>::__from(__VA_ARGS__);                                    \
  }                                                                                             \
  template <class _Tp>                                                                          \
  __device__ void name(_Tp *__result, cudaTextureObject_t __object, __CULANTRO_LIST parameters) { \
    *__result = name<_Tp>(__object, __CULANTRO_LIST arguments);                                 \
  }

#define __CULANTRO_FETCHES(name, parameters, arguments, ...)                                    \
  __CULANTRO_FETCH(name, parameters, arguments, __VA_ARGS__)                                    \
  template <class _Tp, int _Shape, cudaTextureReadMode _Mode>                                   \
  __device__ typename __culantro::__Fetched<_Tp, _Mode>::__type name(                           \
      const __texture_reference<_Tp, _Shape, _Mode> &__reference, __CULANTRO_LIST parameters) { \
    return name<typename __culantro::__Fetched<_Tp, _Mode>::__type>(__reference.__object,       \
                                                                    __CULANTRO_LIST arguments); \
  }

#define __CULANTRO_CHANNELS __culantro::__Texel<_Tp>::__count

// A fetch, and those that are given its level of detail and its gradients.
#define __CULANTRO_SHAPE(name, dimensions, parameters, arguments, point, Gradient, step)          \
  __CULANTRO_FETCHES(name##Lod, (__CULANTRO_LIST parameters, float __detail),                     \
                     (__CULANTRO_LIST arguments, __detail),                                       \
                     __culantro::__sample<dimensions, __CULANTRO_CHANNELS>(__object, point, __detail)) \
  __CULANTRO_FETCHES(name, parameters, arguments,                                                 \
                     __culantro::__sample<dimensions, __CULANTRO_CHANNELS>(__object, point, 0))   \
  __CULANTRO_FETCHES(name##Grad, (__CULANTRO_LIST parameters, Gradient __dx, Gradient __dy),      \
                     (__CULANTRO_LIST arguments, __dx, __dy),                                     \
                     __culantro::__sample<dimensions, __CULANTRO_CHANNELS>(                       \
                         __object, point,                                                         \
                         __culantro::__detail_of<dimensions>(__object, step(__dx), step(__dy))))

#define __CULANTRO_POINT(x, y, z, slice) (__culantro::__Point{{x, y, z}, slice})
#define __CULANTRO_STEP_1(step) __CULANTRO_POINT(step, 0, 0, 0)
#define __CULANTRO_STEP_2(step) __CULANTRO_POINT(step.x, step.y, 0, 0)
#define __CULANTRO_STEP_3(step) __CULANTRO_POINT(step.x, step.y, step.z, 0)
#define __CULANTRO_STEP_ON_CUBE(step) __culantro::__step_on_cube(make_float3(__x, __y, __z), step)

__CULANTRO_FETCHES(tex1Dfetch, (int __x), (__x),
                   __culantro::__fetch<__CULANTRO_CHANNELS>(__object, __x))
__CULANTRO_SHAPE(tex1D, 1, (float __x), (__x), __CULANTRO_POINT(__x, 0, 0, 0), float,
                 __CULANTRO_STEP_1)
__CULANTRO_SHAPE(tex2D, 2, (float __x, float __y), (__x, __y), __CULANTRO_POINT(__x, __y, 0, 0),
                 float2, __CULANTRO_STEP_2)
__CULANTRO_SHAPE(tex3D, 3, (float __x, float __y, float __z), (__x, __y, __z),
                 __CULANTRO_POINT(__x, __y, __z, 0), float4, __CULANTRO_STEP_3)
__CULANTRO_SHAPE(tex1DLayered, 1, (float __x, int __layer), (__x, __layer),
                 __CULANTRO_POINT(__x, 0, 0, __layer), float, __CULANTRO_STEP_1)
__CULANTRO_SHAPE(tex2DLayered, 2, (float __x, float __y, int __layer), (__x, __y, __layer),
                 __CULANTRO_POINT(__x, __y, 0, __layer), float2, __CULANTRO_STEP_2)
__CULANTRO_SHAPE(texCubemap, 2, (float __x, float __y, float __z), (__x, __y, __z),
                 __culantro::__on_cube(__object, make_float3(__x, __y, __z), 0), float4,
                 __CULANTRO_STEP_ON_CUBE)
__CULANTRO_SHAPE(texCubemapLayered, 2, (float __x, float __y, float __z, int __layer),
                 (__x, __y, __z, __layer),
                 __culantro::__on_cube(__object, make_float3(__x, __y, __z), __layer), float4,
                 __CULANTRO_STEP_ON_CUBE)
__CULANTRO_FETCH(tex2Dgather, (float __x, float __y, int __channel = 0), (__x, __y, __channel),
                 __culantro::__gather(__object, __CULANTRO_POINT(__x, __y, 0, 0), __channel))

namespace __culantro {
// The vector of four that a gather through a reference gives.
__device__ char4 __four_of(signed char);
__device__ char4 __four_of(char);
__device__ uchar4 __four_of(unsigned char);
__device__ short4 __four_of(short);
__device__ ushort4 __four_of(unsigned short);
__device__ int4 __four_of(int);
__device__ uint4 __four_of(unsigned);
__device__ float4 __four_of(float);
template <class _Tp, cudaTextureReadMode _Mode>
using __Gathered =
    decltype(__four_of(typename __Texel<typename __Fetched<_Tp, _Mode>::__type>::__element()));
}  // namespace __culantro

template <class _Tp, int _Shape, cudaTextureReadMode _Mode>
__device__ __culantro::__Gathered<_Tp, _Mode> tex2Dgather(
    const __texture_reference<_Tp, _Shape, _Mode> &__reference, float __x, float __y,
    int __channel = 0) {
  return tex2Dgather<__culantro::__Gathered<_Tp, _Mode>>(__reference.__object, __x, __y, __channel);
}

#endif
