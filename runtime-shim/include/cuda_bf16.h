// __nv_bfloat16 and __nv_bfloat162: bfloat16, a float's upper half, on host and device.
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__

#ifdef __cplusplus
#define __CUDA_BF16_TYPES_EXIST__

#include "cuda_fp16.h"

#define __ONE __nv_bfloat16
#define __PAIR __nv_bfloat162
#define __ONE_RAW __nv_bfloat16_raw
#define __PAIR_RAW __nv_bfloat162_raw
#define __NAMED(before, after) before##bfloat16##after
#define __DOUBLED __bfloat162bfloat162
#define __RAW(operation) __raw_bf16##operation
#define __HELPER(operation) bf16##operation
#define __OTHER_TAG __raw_fp16_tag
#define __FORMAT __format16<7, 127>
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __CONVERTS 0
#else
#define __CONVERTS 1
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define __HAS_OPERATORS 0
#else
#define __HAS_OPERATORS 1
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define __PAIR_HAS_OPERATORS 0
#else
#define __PAIR_HAS_OPERATORS 1
#endif
#include "culantro/float16.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#endif

#endif
