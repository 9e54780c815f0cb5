// A handle, and what every routine does with it: refuse, allocate, launch and copy.
#pragma once

#include <cusparse.h>

#include <climits>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

#include "../blas/element.h"

struct cusparseContext {
  cudaStream_t stream = nullptr;
  cusparsePointerMode_t pointer_mode = CUSPARSE_POINTER_MODE_HOST;
};

namespace culantro::sparse {

using namespace blas;
using Handle = cusparseHandle_t;
using Status = cusparseStatus_t;
using Index = int64_t;

// A routine fails by throwing its status, which `guard` returns.
inline void require(bool holds, Status status = CUSPARSE_STATUS_INVALID_VALUE) {
  if (!holds) throw status;
}

inline void support(bool holds) { require(holds, CUSPARSE_STATUS_NOT_SUPPORTED); }

inline void check(cudaError_t error) {
  require(error != cudaErrorMemoryAllocation, CUSPARSE_STATUS_ALLOC_FAILED);
  require(error == cudaSuccess, CUSPARSE_STATUS_EXECUTION_FAILED);
}

template <class Routine> Status guard(Routine routine) try {
  routine();
  return CUSPARSE_STATUS_SUCCESS;
} catch (Status status) {
  return status;
} catch (const std::bad_alloc&) {
  return CUSPARSE_STATUS_ALLOC_FAILED;
}

template <class Routine> Status guard(Handle handle, Routine routine) {
  return handle ? guard(routine) : CUSPARSE_STATUS_INVALID_VALUE;
}

// What an argument points to.
template <class T> T& given(T* pointer) {
  require(pointer);
  return *pointer;
}

template <class T> Status create(T** object) {
  return guard([&] { given(object) = nullptr, *object = new T; });
}

template <class T> Status destroy(T* object) {
  delete object;
  return CUSPARSE_STATUS_SUCCESS;
}

// No routine uses the program's buffer. It still has a size, since a null one asks for that.
constexpr int buffer_bytes = 16;

constexpr unsigned block_threads = 256;

BLAS_INLINE Index pieces(Index count, Index each) { return (count + each - 1) / each; }

// Unlike `<<<>>>` and cudaGetLastError, this leaves the program's own last error alone.
template <class Job> void launch(Handle handle, void (*kernel)(Job), Index blocks, Job job) {
  require(blocks <= INT_MAX, CUSPARSE_STATUS_INSUFFICIENT_RESOURCES);
  void* arguments[] = {&job};
  if (blocks > 0) check(cudaLaunchKernel(kernel, blocks, block_threads, arguments, 0, handle->stream));
}

template <class Job> struct Counted {
  Index count;
  Job job;
};

template <class Job> __global__ void __launch_bounds__(block_threads) run_each(Counted<Job> all) {
  const Index index = Index(blockIdx.x) * block_threads + threadIdx.x;
  if (index < all.count) all.job(index);
}

// Calls `job(index)` on the device, for each index below `count`.
template <class Job> void for_each(Handle handle, Index count, Job job) {
  launch(handle, run_each<Job>, pieces(count, block_threads), Counted<Job>{count, job});
}

template <class T> std::vector<T> download(Handle handle, const T* from, Index count) {
  std::vector<T> to(count);
  if (count > 0)
    check(cudaMemcpyAsync(to.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost, handle->stream));
  check(cudaStreamSynchronize(handle->stream));
  return to;
}

// Device memory for the work that is queued while it lives. It works under capture.
template <class T> class Scratch {
 public:
  Scratch(Handle handle, Index count) : stream_(handle->stream) {
    check(cudaMallocAsync(&data_, (count + 1) * sizeof(T), stream_));
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() { cudaFreeAsync(data_, stream_); }

  T* get() const { return data_; }

 private:
  cudaStream_t stream_;
  T* data_ = nullptr;
};

struct FreeOnDevice {
  void operator()(void* memory) const { cudaFree(memory); }
};

// Device memory that a descriptor keeps between calls.
template <class T> using Kept = std::unique_ptr<T, FreeOnDevice>;

template <class T> Kept<T> keep(Index count) {
  T* data;
  check(cudaMalloc(&data, (count + 1) * sizeof(T)));
  return Kept<T>(data);
}

template <class T> Kept<T> keep(Handle handle, const std::vector<T>& from) {
  Kept<T> to = keep<T>(from.size());
  check(cudaMemcpyAsync(to.get(), from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice,
                        handle->stream));
  check(cudaStreamSynchronize(handle->stream));
  return to;
}

inline bool has_device_pointers(Handle handle) {
  return handle->pointer_mode == CUSPARSE_POINTER_MODE_DEVICE;
}

// An argument such as alpha: a value from the host, or else where it is on the device.
template <class T> struct Scalar {
  T value = {};
  const T* on_device = nullptr;

  Scalar(Handle handle, const void* pointer) {
    require(pointer);
    if (has_device_pointers(handle)) on_device = static_cast<const T*>(pointer);
    // Programs pass a std::complex, which is less aligned than ours.
    else std::memcpy(static_cast<void*>(&value), pointer, sizeof(T));
  }

  __device__ T get() const { return on_device ? *on_device : value; }
};

// Copies a result from the device, to wherever the pointer mode says that `to` is.
template <class T> void give(Handle handle, void* to, const T* from) {
  check(cudaMemcpyAsync(to, from, sizeof(T), cudaMemcpyDefault, handle->stream));
  if (!has_device_pointers(handle)) check(cudaStreamSynchronize(handle->stream));
}

}  // namespace culantro::sparse
