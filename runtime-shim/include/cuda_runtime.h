/* The whole of CUDA's runtime API. Every CUDA file includes this implicitly. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "library_types.h"
#include "vector_functions.h"

#ifdef __cplusplus
#include "culantro/overloads.h"
#endif

#ifdef __CUDACC__
/* Programs rely on nvcc's headers bringing these in. */
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <new>
#include <utility>

#include "culantro/device.h"
// It needs the atomics.
#include "culantro/child_launches.h"
#include "culantro/registration.h"
#include "culantro/surfaces.h"
#include "culantro/texture_fetches.h"
#endif

#endif
