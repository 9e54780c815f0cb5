// A handle, and what every routine takes from it: its stream, its scalars and its scratch memory.
#pragma once

#include <cublas_api.h>
#include <cuda_runtime.h>

#include <atomic>
#include <cstring>

#include "device.h"
#include "element.h"

namespace culantro::blas {

struct Buffer {
  void* start = nullptr;
  size_t bytes = 0;
};

// Scratch memory that is kept between calls. Only one stream uses it, so no two calls overlap in
// it.
struct StreamBuffer {
  unsigned long long stream_id = 0;
  Buffer buffer;
};

}  // namespace culantro::blas

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasEmulationStrategy_t emulation_strategy = CUBLAS_EMULATION_STRATEGY_DEFAULT;
  int sm_count_target = 0;
  // As in cuBLAS, a handle belongs to the device that was current when it was made.
  culantro::blas::GemmDevice device{};

  // The program's memory, from cublasSetWorkspace.
  culantro::blas::Buffer workspace;
  culantro::blas::StreamBuffer kept[8];
  // Whether a Scratch holds `workspace` or one of `kept`.
  std::atomic<bool> scratch_is_lent{false};
};

// Returns a status that is not success.
#define BLAS_TRY(call)                                   \
  do {                                                   \
    if (cublasStatus_t failure = (call)) return failure; \
  } while (0)

namespace culantro::blas {

using Handle = cublasHandle_t;
using Status = cublasStatus_t;

constexpr Status success = CUBLAS_STATUS_SUCCESS;

inline Status status_of(cudaError_t error) {
  if (error == cudaSuccess) return success;
  return error == cudaErrorMemoryAllocation ? CUBLAS_STATUS_ALLOC_FAILED
                                            : CUBLAS_STATUS_EXECUTION_FAILED;
}

// The start of every routine: `valid` says whether its arguments are.
inline Status check(Handle handle, bool valid = true) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  return valid ? success : CUBLAS_STATUS_INVALID_VALUE;
}

BLAS_INLINE int64_t divide_up(int64_t count, int64_t each) { return (count + each - 1) / each; }

// A kernel's argument such as alpha: a value from the host, or else where it is on the device.
template <class T> struct Scalar {
  T value;
  const T* on_device = nullptr;

  __device__ T get() const { return on_device ? *on_device : value; }
};

// Reads `pointer`, which is not null, as the handle's pointer mode says.
template <class T> Scalar<T> scalar(Handle handle, const T* pointer) {
  Scalar<T> result{};
  if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) result.on_device = pointer;
  // Programs pass a std::complex, which is less aligned than ours.
  else std::memcpy(static_cast<void*>(&result.value), static_cast<const void*>(pointer), sizeof(T));
  return result;
}

template <class T> bool is_known_zero(Scalar<T> x) { return !x.on_device && is_zero(x.value); }
template <class T> bool is_known_one(Scalar<T> x) { return !x.on_device && is_one(x.value); }

// Unlike `<<<>>>` and cudaGetLastError, this leaves the program's own last error alone.
template <class... Parameters>
Status launch(cudaStream_t stream, void (*kernel)(Parameters...), dim3 grid, dim3 block,
              std::common_type_t<Parameters>... arguments) {
  void* addresses[] = {&arguments...};
  return status_of(
      cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, addresses, 0, stream));
}

// Device memory for the work that is queued in the handle's stream while this object lives. It is
// aligned to 256 bytes. It works under capture, and while another Scratch lives.
class Scratch {
 public:
  Scratch(Handle handle, size_t bytes);
  Scratch(const Scratch&) = delete;
  ~Scratch();

  Status status() const { return status_; }
  template <class T> T* as() const { return static_cast<T*>(start_); }

 private:
  Handle handle_;
  void* start_ = nullptr;
  bool borrowed_ = false;
  Status status_ = success;
};

}  // namespace culantro::blas
