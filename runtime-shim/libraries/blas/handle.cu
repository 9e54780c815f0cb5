// Makes handles, and reads and writes their settings.
#include "handle.h"

#include <new>

using namespace culantro::blas;

namespace {

template <class T> Status get(Handle handle, T cublasContext::* setting, T* value) {
  BLAS_TRY(check(handle, value));
  *value = handle->*setting;
  return success;
}

template <class T> Status set(Handle handle, T cublasContext::* setting, T value, bool valid) {
  BLAS_TRY(check(handle, valid));
  handle->*setting = value;
  return success;
}

}  // namespace

Status cublasCreate_v2(Handle* handle) {
  if (!handle) return CUBLAS_STATUS_INVALID_VALUE;
  GemmDevice device;
  BLAS_TRY(query_device(&device));
  *handle = new (std::nothrow) cublasContext;
  if (!*handle) return CUBLAS_STATUS_ALLOC_FAILED;
  (*handle)->device = device;
  return success;
}

Status cublasDestroy_v2(Handle handle) {
  BLAS_TRY(check(handle));
  // cudaFree does not wait for the users of memory from cudaMallocAsync.
  if (handle->kept[0].buffer.start) cudaDeviceSynchronize();
  for (StreamBuffer& kept : handle->kept)
    if (kept.buffer.start) cudaFree(kept.buffer.start);
  delete handle;
  return success;
}

Status cublasSetWorkspace_v2(Handle handle, void* workspace, size_t bytes) {
  // NVIDIA's takes one that is not aligned, though its manual refuses that. We do without it.
  const bool is_usable = workspace && reinterpret_cast<uintptr_t>(workspace) % 256 == 0;
  return set(handle, &cublasContext::workspace, {workspace, is_usable ? bytes : 0}, true);
}

Status cublasSetStream_v2(Handle handle, cudaStream_t stream) {
  BLAS_TRY(check(handle));
  handle->stream = stream;
  handle->workspace = {};
  return success;
}

Status cublasGetStream_v2(Handle handle, cudaStream_t* stream) {
  return get(handle, &cublasContext::stream, stream);
}

Status cublasSetPointerMode_v2(Handle handle, cublasPointerMode_t mode) {
  return set(handle, &cublasContext::pointer_mode, mode,
             unsigned(mode) <= CUBLAS_POINTER_MODE_DEVICE);
}

Status cublasGetPointerMode_v2(Handle handle, cublasPointerMode_t* mode) {
  return get(handle, &cublasContext::pointer_mode, mode);
}

Status cublasSetAtomicsMode(Handle handle, cublasAtomicsMode_t mode) {
  return set(handle, &cublasContext::atomics_mode, mode, unsigned(mode) <= CUBLAS_ATOMICS_ALLOWED);
}

Status cublasGetAtomicsMode(Handle handle, cublasAtomicsMode_t* mode) {
  return get(handle, &cublasContext::atomics_mode, mode);
}

Status cublasSetMathMode(Handle handle, cublasMath_t mode) {
  unsigned flags =
      CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  return set(handle, &cublasContext::math_mode, mode,
             (mode & ~flags) <= CUBLAS_FP32_EMULATED_BF16X9_MATH);
}

Status cublasGetMathMode(Handle handle, cublasMath_t* mode) {
  return get(handle, &cublasContext::math_mode, mode);
}

Status cublasSetSmCountTarget(Handle handle, int count) {
  return set(handle, &cublasContext::sm_count_target, count, count >= 0);
}

Status cublasGetSmCountTarget(Handle handle, int* count) {
  return get(handle, &cublasContext::sm_count_target, count);
}

Status cublasSetEmulationStrategy(Handle handle, cublasEmulationStrategy_t strategy) {
  return set(handle, &cublasContext::emulation_strategy, strategy,
             unsigned(strategy) <= CUBLAS_EMULATION_STRATEGY_EAGER);
}

Status cublasGetEmulationStrategy(Handle handle, cublasEmulationStrategy_t* strategy) {
  return get(handle, &cublasContext::emulation_strategy, strategy);
}
