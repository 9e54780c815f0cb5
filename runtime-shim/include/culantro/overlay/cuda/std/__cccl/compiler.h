// Our NVRTC reads the host's headers, as nvcc does. So CCCL, which chooses here, is told that it is nvcc.
#pragma GCC system_header

#if defined(__CUDACC_RTC__) && !defined(__NVCC__)
#define __NVCC__ 1
#include_next <cuda/std/__cccl/compiler.h>
#undef __NVCC__
#else
#include_next <cuda/std/__cccl/compiler.h>
#endif
