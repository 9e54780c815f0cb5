/* What every CUDA file includes before its first line. */
#pragma GCC system_header

#include "../cuda_runtime.h"

#ifndef __CUDA_ARCH__
#include "stubs.h"
#endif
