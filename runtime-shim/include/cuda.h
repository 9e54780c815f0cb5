/* CUDA's driver API, for C and C++. */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000

#ifndef CUDAAPI
#define CUDAAPI
#endif
#ifndef CUDA_CB
#define CUDA_CB
#endif

#ifdef __cplusplus
extern "C" {
#endif

#include "culantro/driver/types.h"

/* The symbols are declared first, since an old form's symbol may be a newer form's name. */
#include "culantro/driver/functions.h"
#include "culantro/driver/missing.h"

#include "culantro/driver/names.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "culantro/driver/per_thread.h"
#endif

#ifdef __cplusplus
}
#endif

#endif
