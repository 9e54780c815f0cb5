/* cuFFT: Fourier transforms in one to three dimensions. Link with -lcufft. C reads this too. */
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include <stddef.h>

#include "cuComplex.h"
#include "driver_types.h"
#include "library_types.h"

#define CUFFTAPI

#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VER_BUILD 61
#define CUFFT_VERSION 12000

/* The sign of the exponent. Neither direction scales. */
#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1

#define CUFFT_PLAN_NULL -1
#define MAX_CUFFT_ERROR 0x15
#define MAX_SHIM_RANK 3

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

typedef enum cufftResult_t {
  CUFFT_SUCCESS = 0,
  CUFFT_INVALID_PLAN = 1,
  CUFFT_ALLOC_FAILED = 2,
  CUFFT_INVALID_TYPE = 3,
  CUFFT_INVALID_VALUE = 4,
  CUFFT_INTERNAL_ERROR = 5,
  CUFFT_EXEC_FAILED = 6,
  CUFFT_SETUP_FAILED = 7,
  CUFFT_INVALID_SIZE = 8,
  CUFFT_UNALIGNED_DATA = 9,
  CUFFT_INVALID_DEVICE = 11,
  CUFFT_NO_WORKSPACE = 13,
  CUFFT_NOT_IMPLEMENTED = 14,
  CUFFT_NOT_SUPPORTED = 16,
  CUFFT_MISSING_DEPENDENCY = 17,
  CUFFT_NVRTC_FAILURE = 18,
  CUFFT_NVJITLINK_FAILURE = 19,
  CUFFT_NVSHMEM_FAILURE = 20
} cufftResult;

/* From what to what: R and C are real and complex floats, and D and Z the same in double. */
typedef enum cufftType_t {
  CUFFT_C2C = 0x29,
  CUFFT_R2C = 0x2a,
  CUFFT_C2R = 0x2c,
  CUFFT_Z2Z = 0x69,
  CUFFT_D2Z = 0x6a,
  CUFFT_Z2D = 0x6c
} cufftType;

typedef enum cufftCompatibility_t { CUFFT_COMPATIBILITY_FFTW_PADDING = 1 } cufftCompatibility;
#define CUFFT_COMPATIBILITY_DEFAULT CUFFT_COMPATIBILITY_FFTW_PADDING

#ifdef __cplusplus
extern "C" {
#endif

/* The four ways to describe a problem. */
#define __CULANTRO_FFT_1d int __nx, cufftType __type, int __batch
#define __CULANTRO_FFT_2d int __nx, int __ny, cufftType __type
#define __CULANTRO_FFT_3d int __nx, int __ny, int __nz, cufftType __type
#define __CULANTRO_FFT_MANY(I)                                                               \
  int __rank, I *__n, I *__inembed, I __istride, I __idist, I *__onembed, I __ostride, I __odist, \
      cufftType __type, I __batch
#define __CULANTRO_FFT_Many __CULANTRO_FFT_MANY(int)

/* With each, a program makes a handle and its plan, plans in a handle that it has, or asks how
   large the work area would be. */
#define __CULANTRO_FFT_PLANS(__how)                                                             \
  cufftResult cufftPlan##__how(cufftHandle *__plan, __CULANTRO_FFT_##__how);                    \
  cufftResult cufftMakePlan##__how(cufftHandle __plan, __CULANTRO_FFT_##__how, size_t *__bytes); \
  cufftResult cufftGetSize##__how(cufftHandle __plan, __CULANTRO_FFT_##__how, size_t *__bytes);  \
  cufftResult cufftEstimate##__how(__CULANTRO_FFT_##__how, size_t *__bytes);
__CULANTRO_FFT_PLANS(1d)
__CULANTRO_FFT_PLANS(2d)
__CULANTRO_FFT_PLANS(3d)
__CULANTRO_FFT_PLANS(Many)
cufftResult cufftMakePlanMany64(cufftHandle __plan, __CULANTRO_FFT_MANY(long long), size_t *__bytes);
cufftResult cufftGetSizeMany64(cufftHandle __plan, __CULANTRO_FFT_MANY(long long), size_t *__bytes);

cufftResult cufftCreate(cufftHandle *__plan);
cufftResult cufftDestroy(cufftHandle __plan);
cufftResult cufftSetStream(cufftHandle __plan, cudaStream_t __stream);
cufftResult cufftGetSize(cufftHandle __plan, size_t *__bytes);
cufftResult cufftSetAutoAllocation(cufftHandle __plan, int __allocates);
cufftResult cufftSetWorkArea(cufftHandle __plan, void *__area);

cufftResult cufftExecC2C(cufftHandle __plan, cufftComplex *__in, cufftComplex *__out, int __direction);
cufftResult cufftExecR2C(cufftHandle __plan, cufftReal *__in, cufftComplex *__out);
cufftResult cufftExecC2R(cufftHandle __plan, cufftComplex *__in, cufftReal *__out);
cufftResult cufftExecZ2Z(cufftHandle __plan, cufftDoubleComplex *__in, cufftDoubleComplex *__out,
                         int __direction);
cufftResult cufftExecD2Z(cufftHandle __plan, cufftDoubleReal *__in, cufftDoubleComplex *__out);
cufftResult cufftExecZ2D(cufftHandle __plan, cufftDoubleComplex *__in, cufftDoubleReal *__out);

cufftResult cufftGetVersion(int *__version);
cufftResult cufftGetProperty(libraryPropertyType __type, int *__value);

#include "culantro/missing.h"
#define __CULANTRO_MISSING_RESULT cufftResult
#include "culantro/missing/cufft.h"
#undef __CULANTRO_MISSING_RESULT

#ifdef __cplusplus
}
#endif

#endif
