// surf2Dread and its kin. A surface object is a __Texture too, of which only the level counts.
#ifndef __CULANTRO_SURFACES_H__
#define __CULANTRO_SURFACES_H__

#include "texture_fetches.h"

namespace __culantro {

// Where a value lies, with x in bytes; or 0, if it is outside and is to count as zero.
template <class _Tp>
__device__ __Address __on_surface(cudaSurfaceObject_t __object, int __x, int __y, int __z,
                                  cudaSurfaceBoundaryMode __mode) {
  const __Level __level = __first_level(__object);
  int __values = __level.__size[0] * __level.__texel_bytes / (int)sizeof(_Tp);
  int __column = __clamp(__x / (int)sizeof(_Tp), __values - 1);
  int __row = __clamp(__y, __level.__size[1] - 1), __slice = __clamp(__z, __level.__size[2] - 1);
  // NVIDIA's assembler may get `__row == __y` wrong.
  bool __is_inside = __x >= 0 && __x / (int)sizeof(_Tp) < __values && (unsigned)__y < (unsigned)__level.__size[1] &&
                     (unsigned)__z < (unsigned)__level.__size[2];
  if (!__is_inside && __mode == cudaBoundaryModeZero) return 0;
  if (!__is_inside && __mode == cudaBoundaryModeTrap) __trap();
  return __texel_at(__level, 0, __row, __slice) + __column * sizeof(_Tp);
}

}  // namespace __culantro

#define __CULANTRO_MODE cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap

#define __CULANTRO_SURFACE(name, parameters, ...)                                                 \
  template <class _Tp>                                                                            \
  __device__ _Tp name##read(cudaSurfaceObject_t __object, __CULANTRO_LIST parameters,             \
                            __CULANTRO_MODE) {                                                    \
    unsigned long long __place = __culantro::__on_surface<_Tp>(__object, __VA_ARGS__, __mode);    \
    return __place ? __CULANTRO_AT(const _Tp, __place) : _Tp();                                   \
  }                                                                                               \
  template <class _Tp>                                                                            \
  __device__ void name##read(_Tp *__result, cudaSurfaceObject_t __object,                         \
                             __CULANTRO_LIST parameters, __CULANTRO_MODE) {                       \
    unsigned long long __place = __culantro::__on_surface<_Tp>(__object, __VA_ARGS__, __mode);    \
    *__result = __place ? __CULANTRO_AT(const _Tp, __place) : _Tp();                              \
  }                                                                                               \
  template <class _Tp>                                                                            \
  __device__ void name##write(_Tp __value, cudaSurfaceObject_t __object,                          \
                              __CULANTRO_LIST parameters, __CULANTRO_MODE) {                      \
    unsigned long long __place = __culantro::__on_surface<_Tp>(__object, __VA_ARGS__, __mode);    \
    if (__place) __CULANTRO_AT(_Tp, __place) = __value;                                           \
  }

__CULANTRO_SURFACE(surf1D, (int __x), __x, 0, 0)
__CULANTRO_SURFACE(surf2D, (int __x, int __y), __x, __y, 0)
__CULANTRO_SURFACE(surf3D, (int __x, int __y, int __z), __x, __y, __z)
__CULANTRO_SURFACE(surf1DLayered, (int __x, int __layer), __x, 0, __layer)
__CULANTRO_SURFACE(surf2DLayered, (int __x, int __y, int __layer), __x, __y, __layer)
__CULANTRO_SURFACE(surfCubemap, (int __x, int __y, int __face), __x, __y, __face)
__CULANTRO_SURFACE(surfCubemapLayered, (int __x, int __y, int __face), __x, __y, __face)

#endif
