/* What every CUDA file includes before its first line. */
#pragma GCC system_header

#include "../cuda_runtime.h"

/* The struct that stands for a device lambda is an instance for this type, which each file has to
   itself. */
namespace __culantro {
namespace {
struct __File;
}
}  // namespace __culantro

#ifndef __CUDA_ARCH__
#include "stubs.h"
#endif
