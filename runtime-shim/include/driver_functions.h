/* Constructors for the structs that describe 3-D memory. */
#ifndef __DRIVER_FUNCTIONS_H__
#define __DRIVER_FUNCTIONS_H__

#include "driver_types.h"

static __inline__ struct cudaPitchedPtr make_cudaPitchedPtr(void *__pointer, size_t __pitch,
                                                            size_t __width, size_t __height) {
  struct cudaPitchedPtr __made = {__pointer, __pitch, __width, __height};
  return __made;
}

static __inline__ struct cudaPos make_cudaPos(size_t __x, size_t __y, size_t __z) {
  struct cudaPos __made = {__x, __y, __z};
  return __made;
}

static __inline__ struct cudaExtent make_cudaExtent(size_t __width, size_t __height,
                                                    size_t __depth) {
  struct cudaExtent __made = {__width, __height, __depth};
  return __made;
}

#endif
