/* CUDA's vector types and dim3, with CUDA's sizes and alignments. C reads this too. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "host_defines.h"

/* Each family: its name, its element, and the alignments of its pair and of its quadruple. */
#define __CULANTRO_VECTORS(FAMILY)              \
  FAMILY(char, signed char, 2, 4)               \
  FAMILY(uchar, unsigned char, 2, 4)            \
  FAMILY(short, short, 4, 8)                    \
  FAMILY(ushort, unsigned short, 4, 8)          \
  FAMILY(int, int, 8, 16)                       \
  FAMILY(uint, unsigned, 8, 16)                 \
  FAMILY(long, long, 16, 16)                    \
  FAMILY(ulong, unsigned long, 16, 16)          \
  FAMILY(longlong, long long, 16, 16)           \
  FAMILY(ulonglong, unsigned long long, 16, 16) \
  FAMILY(float, float, 8, 16)                   \
  FAMILY(double, double, 16, 16)

/* The quadruples of 64-bit elements, which also come with a stated alignment. */
#define __CULANTRO_WIDE_VECTORS(FAMILY)  \
  FAMILY(long4, long)                    \
  FAMILY(ulong4, unsigned long)          \
  FAMILY(longlong4, long long)           \
  FAMILY(ulonglong4, unsigned long long) \
  FAMILY(double4, double)

#define __CULANTRO_DECLARE(name, T, pair, quadruple)          \
  typedef struct name##1 { T x; } name##1;                    \
  typedef struct __align__(pair) name##2 { T x, y; } name##2; \
  typedef struct name##3 { T x, y, z; } name##3;              \
  typedef struct __align__(quadruple) name##4 { T x, y, z, w; } name##4;
__CULANTRO_VECTORS(__CULANTRO_DECLARE)
#undef __CULANTRO_DECLARE

#define __CULANTRO_DECLARE(name, T)                                     \
  typedef struct __align__(16) name##_16a { T x, y, z, w; } name##_16a; \
  typedef struct __align__(32) name##_32a { T x, y, z, w; } name##_32a;
__CULANTRO_WIDE_VECTORS(__CULANTRO_DECLARE)
#undef __CULANTRO_DECLARE

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1)
      : x(__x), y(__y), z(__z) {}
  __host__ __device__ constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#endif
