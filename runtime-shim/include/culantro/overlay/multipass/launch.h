// What every multi-pass algorithm needs on the host: the kind of device, temporary storage, and
// how the work is cut into chunks. See docs/internals/overlay.md.
#pragma once

#include <cuda_runtime.h>
#include <culantro/device_traits.h>

#define CULANTRO_MULTIPASS_TRY(call)                  \
  do {                                                \
    const cudaError_t status_ = (call);               \
    if (status_ != cudaSuccess) return status_;       \
  } while (false)

namespace culantro::multipass {

using Index = long long;

constexpr int block_threads = 256;

template <class T> __host__ __device__ constexpr T lesser(T a, T b) { return b < a ? b : a; }
template <class T> __host__ __device__ constexpr T greater(T a, T b) { return a < b ? b : a; }
template <class T> __host__ __device__ constexpr T divide_up(T a, T b) { return (a + b - 1) / b; }

// One call of an algorithm. As in CUB, a null `storage` only asks for `bytes`.
class Call {
 public:
  Call(void* storage, size_t& bytes, cudaStream_t stream)
      : stream(stream), storage_(static_cast<char*>(storage)), bytes_(bytes) {
    // With no device, CUB's own code runs, and reports that in its own way.
    int device;
    culantroDeviceTraits traits;
    if (cudaGetDevice(&device) != cudaSuccess) return;
    if (culantroDeviceGetTraits(&traits, device) != cudaSuccess) return;
    is_cpu = traits.isCpu;
    blocks_may_wait = traits.blocksMayWait;
  }

  // Takes an array from the storage. It may be used only once `is_ready`.
  template <class T> T* take(Index count) {
    const size_t address = reinterpret_cast<size_t>(storage_) + used_;
    used_ += divide_up(size_t(count) * sizeof(T), alignment) * alignment;
    return reinterpret_cast<T*>(divide_up(address, alignment) * alignment);
  }

  // Whether the storage holds all that was taken. If not, the call ends with `answer`.
  bool is_ready() const { return storage_ && bytes_ >= needed(); }

  cudaError_t answer() {
    if (storage_) return cudaErrorInvalidValue;
    bytes_ = needed();
    return cudaSuccess;
  }

  template <class... Parameters, class... Arguments>
  cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, int threads,
                     const Arguments&... arguments) const {
    kernel<<<grid, threads, 0, stream>>>(arguments...);
    return cudaPeekAtLastError();
  }

  const cudaStream_t stream;
  bool blocks_may_wait = true, is_cpu = false;

 private:
  static constexpr size_t alignment = 256;
  size_t needed() const { return used_ + alignment - 1; }

  char* storage_;
  size_t& bytes_;
  size_t used_ = 0;
};

// A range in at most `limit` chunks, each a whole number of tiles but the last.
struct Chunks {
  Chunks(Index n, Index tile, Index limit)
      : bound(lesser(divide_up(n, tile), limit)),
        length(greater<Index>(divide_up(n, tile * limit), 1) * tile),
        count(divide_up(n, length)) {}

  // Storage is sized by `bound`, so that what suffices for a range does for any shorter one.
  Index bound, length, count;
};

// On a CPU a block is one thread, which walks its chunk. This much work is worth a block.
constexpr Index serial_chunk = 16384, serial_chunk_limit = 256;

// How many items an algorithm that copies them to temporary storage takes at once.
inline Index batch_length(const Call& call, size_t item_bytes) {
  return greater<Index>((call.is_cpu ? 16 << 20 : 64 << 20) / item_bytes, 1);
}

// Converts by assignment, which is all that CUB asks of a type.
template <class T, class Source> __device__ T converted(Source&& source) {
  T value;
  value = static_cast<Source&&>(source);
  return value;
}

template <class Action> __global__ void for_each_kernel(Action action, Index n) {
  const Index i = Index(blockIdx.x) * block_threads + threadIdx.x;
  if (i < n) action(i);
}

template <class Action> cudaError_t for_each_index(const Call& call, const Action& action, Index n) {
  const Index blocks = divide_up<Index>(n, block_threads);
  return call.launch(for_each_kernel<Action>, blocks, block_threads, action, n);
}

}  // namespace culantro::multipass
