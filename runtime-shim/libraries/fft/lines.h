// An array as a transform along one axis sees it: many lines, each of which is transformed alone.
#pragma once

#include <climits>

#include "../blas/element.h"
#include "problem.h"

namespace culantro::fft {

using namespace blas;

// `half` is the spectrum of real numbers. Its upper half mirrors the lower, and is not stored.
enum class Storage { complex, real, half };

// How many lines there are along each of the three other axes. The first counts fastest.
struct Grid {
  Index counts[3];

  __host__ __device__ Index lines() const { return counts[0] * counts[1] * counts[2]; }
};

template <class T> struct Lines {
  T* data;
  Storage storage;
  // In elements: between those of a line, and between lines along each axis of the grid.
  Index stride, steps[3];

  // Packed lines of some length, either one after another or element by element.
  static Lines packed(T* data, const Grid& grid, Index length, bool is_interleaved) {
    const Index step = is_interleaved ? 1 : length;
    return {data, Storage::complex, is_interleaved ? grid.lines() : 1,
            {step, step * grid.counts[0], step * grid.counts[0] * grid.counts[1]}};
  }

  __device__ Index start(const Grid& grid, Index line) const {
    const Index rest = line / grid.counts[0];
    return line % grid.counts[0] * steps[0] + rest % grid.counts[1] * steps[1] +
           rest / grid.counts[1] * steps[2];
  }

  __device__ T load(Index start, unsigned i, unsigned length) const {
    if (storage == Storage::real) return {reinterpret_cast<Real<T>*>(data)[start + i * stride], 0};
    const bool is_mirrored = storage == Storage::half && i > length / 2;
    return conjugate_if(is_mirrored, data[start + (is_mirrored ? length - i : i) * stride]);
  }

  __device__ void store(Index start, unsigned i, unsigned length, T value) const {
    if (storage == Storage::real) reinterpret_cast<Real<T>*>(data)[start + i * stride] = value.x;
    else if (storage == Storage::complex || i <= length / 2) data[start + i * stride] = value;
  }
};

// Unlike `<<<>>>` and cudaGetLastError, this leaves the program's own last error alone.
template <class Job>
Status launch(void (*kernel)(Job), Index jobs, Index in_block, unsigned threads, Job job,
              cudaStream_t stream) {
  const Index blocks = (jobs + in_block - 1) / in_block;
  void* arguments[] = {&job};
  const bool failed = blocks > INT_MAX || cudaLaunchKernel(kernel, blocks, threads, arguments, 0, stream);
  return failed ? CUFFT_EXEC_FAILED : CUFFT_SUCCESS;
}

}  // namespace culantro::fft
