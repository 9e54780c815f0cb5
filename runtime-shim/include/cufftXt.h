/* The part of cuFFT's extended API that runs on one device. C reads this too. */
#ifndef _CUFFTXT_H_
#define _CUFFTXT_H_

#include "cufft.h"

#ifdef __cplusplus
extern "C" {
#endif

#define __CULANTRO_FFT_TYPED                                                                       \
  cufftHandle __plan, int __rank, long long *__n, long long *__inembed, long long __istride,       \
      long long __idist, cudaDataType __input, long long *__onembed, long long __ostride,          \
      long long __odist, cudaDataType __output, long long __batch, size_t *__bytes,                \
      cudaDataType __execution
cufftResult cufftXtMakePlanMany(__CULANTRO_FFT_TYPED);
cufftResult cufftXtGetSizeMany(__CULANTRO_FFT_TYPED);
cufftResult cufftXtExec(cufftHandle __plan, void *__in, void *__out, int __direction);

#define __CULANTRO_MISSING_RESULT cufftResult
#include "culantro/missing/cufftXt.h"
#undef __CULANTRO_MISSING_RESULT

#ifdef __cplusplus
}
#endif

#endif
