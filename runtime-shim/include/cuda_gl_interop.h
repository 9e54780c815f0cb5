/* Culantro cannot share memory with OpenGL. A program may include this, and a call fails to build. */
#ifndef __CUDA_GL_INTEROP_H__
#define __CUDA_GL_INTEROP_H__

#if __has_include(<GL/gl.h>)
#include <GL/gl.h>
#endif

#include "cuda_runtime_api.h"

#define __CULANTRO_MISSING_RESULT cudaError_t
#include "culantro/missing/cuda_gl_interop.h"
#undef __CULANTRO_MISSING_RESULT

#endif
