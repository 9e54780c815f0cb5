// All that device code may use without including a header.
#ifndef __CULANTRO_DEVICE_H__
#define __CULANTRO_DEVICE_H__

#include <math.h>
#include <stdlib.h>

#include "../vector_functions.h"
#include "builtin.h"

// These tell the translator where the host's ABI differs from x86-64's, and the standard from C++17.
#ifdef __CUDA_ARCH__
#ifdef __CHAR_UNSIGNED__
typedef void __culantro_char_is_unsigned;
#endif
#if __WCHAR_MAX__ > __INT_MAX__
typedef void __culantro_wchar_is_unsigned;
#endif
#if __cplusplus > 201703L
typedef void __culantro_is_cxx20;
#endif
#ifdef __aarch64__
typedef void __culantro_unnamed_bits_align;
#endif
#endif

#ifdef __CUDA_ARCH__
extern const __device__ uint3 threadIdx __attribute__((culantro_builtin("threadIdx")));
extern const __device__ uint3 blockIdx __attribute__((culantro_builtin("blockIdx")));
extern const __device__ dim3 blockDim __attribute__((culantro_builtin("blockDim")));
extern const __device__ dim3 gridDim __attribute__((culantro_builtin("gridDim")));
#else
// The host compiler sees some device code, which never runs but must link.
static const uint3 threadIdx = {}, blockIdx = {};
static const dim3 blockDim, gridDim;
#endif

__CULANTRO_BUILTIN("threadfence", void, __threadfence, ())
__CULANTRO_BUILTIN("threadfence_block", void, __threadfence_block, ())
__CULANTRO_BUILTIN("threadfence_system", void, __threadfence_system, ())
__CULANTRO_BUILTIN("system_scope", void, __culantro_system_scope, ())
__CULANTRO_BUILTIN("nanosleep", void, __nanosleep, (unsigned))
__CULANTRO_BUILTIN("trap", void, __trap, ())
__CULANTRO_BUILTIN("trap", void, __brkpt, ())

// A mark for a profiler.
__device__ inline void __prof_trigger(int) {}

// A kernel never starts before the one ahead of it in its stream has ended.
__device__ inline void cudaGridDependencySynchronize() {}
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}

#include "dpx.h"
#include "libc.h"
#include "memory.h"
#include "special_functions.h"
// The table, each part after those that it uses.
#include "rows/maths.h"
#include "rows/rounding.h"
#include "rows/integers.h"
#include "rows/simd.h"
#include "rows/atomics.h"

// Each part of a vector is added atomically, and not the whole.
#define __CULANTRO_VECTOR_SUMS(add)                                               \
  __device__ inline float2 add(float2 *__to, float2 __x) {                        \
    return float2{add(&__to->x, __x.x), add(&__to->y, __x.y)};                    \
  }                                                                               \
  __device__ inline float4 add(float4 *__to, float4 __x) {                        \
    return float4{add(&__to->x, __x.x), add(&__to->y, __x.y), add(&__to->z, __x.z), \
                  add(&__to->w, __x.w)};                                          \
  }
__CULANTRO_VECTOR_SUMS(atomicAdd)
__CULANTRO_VECTOR_SUMS(atomicAdd_block)
__CULANTRO_VECTOR_SUMS(atomicAdd_system)
#undef __CULANTRO_VECTOR_SUMS

#include "clang_templates.h"
#include "complex_numbers.h"
#include "heap.h"
#include "ordered_atomics.h"
#include "warp.h"
#include "wide_integers.h"

#endif
