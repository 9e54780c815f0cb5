// CCCL 3.2 loads `libcuda.so.1`, which may be missing or be NVIDIA's, for its `cuGetProcAddress`.
// Ours is in the runtime that the program is linked with.
#pragma once
#pragma GCC system_header

#include <cuda.h>
#include <dlfcn.h>

inline void *__culantro_entry_point() { return reinterpret_cast<void *>(&cuGetProcAddress); }

#define dlopen(...) __culantro_entry_point()
#define dlsym(...) __culantro_entry_point()
#include_next <cuda/__driver/driver_api.h>
#undef dlopen
#undef dlsym
