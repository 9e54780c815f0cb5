/* The version that programs test. CUDA's driver API (cuInit and its kin) is not provided: most
   programs that include this header call only the runtime API. */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 13000

#endif
