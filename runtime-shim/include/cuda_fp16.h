// __half and __half2: IEEE half precision, on host and device.
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#ifdef __cplusplus
#define __CUDA_FP16_TYPES_EXIST__

#include "culantro/narrowing.h"
#include "vector_functions.h"

#define __ONE __half
#define __PAIR __half2
#define __ONE_RAW __half_raw
#define __PAIR_RAW __half2_raw
#define __NAMED(before, after) before##half##after
#define __DOUBLED __half2half2
#define __RAW(operation) __raw_fp16##operation
#define __HELPER(operation) fp16##operation
#define __OTHER_TAG __raw_bf16_tag
#define __FORMAT __format16<10, 15>
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define __CONVERTS 0
#else
#define __CONVERTS 1
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define __HAS_OPERATORS 0
#else
#define __HAS_OPERATORS 1
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define __PAIR_HAS_OPERATORS 0
#else
#define __PAIR_HAS_OPERATORS 1
#endif
#include "culantro/float16.h"

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#endif

#endif
