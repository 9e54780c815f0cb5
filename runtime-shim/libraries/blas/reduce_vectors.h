// The kernel of the routines that make one number of a vector, or of two.
//
// A reduction has a type `Sum`, whose zero is `Sum{}`. `add(sum, x, y, i)` takes in one pair of
// elements, and `finish(sum, result)` stores the result.
#pragma once

#include "block_sum.h"

namespace culantro::blas {

// Sums `n` elements, and `earlier` of `sums`. The first `packs` packs, as many for each thread of a
// block, take wide loads. A lone block stores the result. Several store sums for a second launch.
template <class T, class Reduction>
__global__ void reduce_vectors_kernel(Reduction reduction, int64_t n, int64_t packs,
                                      Vector<const T> x, Vector<const T> y,
                                      typename Reduction::Sum* sums, int earlier, void* result) {
  constexpr int size = Pack<T>::size;
  typename Reduction::Sum sum{};
  for (int64_t first = int64_t(blockIdx.x) * block_size; first < packs; first += threads_in_grid()) {
    keep_in_step();
    const int64_t i = first + threadIdx.x;
    Pack<T> xs = reinterpret_cast<const Pack<T>*>(x.first)[i], ys = xs;
    if constexpr (Reduction::reads_y) ys = reinterpret_cast<const Pack<T>*>(y.first)[i];
#pragma unroll
    for (int e = 0; e < size; e++)
      sum = reduction.add(sum, Wide<T>(xs.at[e]), Wide<T>(ys.at[e]), i * size + e);
  }
  for (int64_t i = packs * size + thread_in_grid(); i < n; i += threads_in_grid())
    sum = reduction.add(sum, Wide<T>(x[i]), Wide<T>(Reduction::reads_y ? y[i] : x[i]), i);
#pragma unroll 4
  for (int i = threadIdx.x; i < earlier; i += block_size) sum = sum + sums[i];

  sum = sum_block(sum);
  if (threadIdx.x != 0) return;
  if (gridDim.x == 1) reduction.finish(sum, result);
  else sums[blockIdx.x] = sum;
}

// With no elements, the result is zero.
template <class T, class Reduction, class Result>
Status reduce_vectors(Handle handle, Reduction reduction, int64_t n, Vector<const T> x,
                      Vector<const T> y, Result* result) {
  using Sum = typename Reduction::Sum;
  BLAS_TRY(check(handle, result));
  bool to_host = handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
  n = std::max<int64_t>(n, 0);
  if (n == 0 && to_host) {
    std::memset((void*)result, 0, sizeof(Result));
    return success;
  }
  // A few loads take less time than a second launch. Twice the blocks that a GPU holds at once
  // keep its memory busy to the end.
  constexpr int loads_per_thread = 4, blocks_per_multiprocessor = 16;
  int blocks = std::clamp<int64_t>(n / (block_size * Pack<T>::size * loads_per_thread), 1,
                                   blocks_per_multiprocessor * handle->device.multiprocessors);
  int64_t packs = is_packed(x) && is_packed(y) ? n / Pack<T>::size / block_size * block_size : 0;

  // The first 16 bytes are for a result on its way to the host.
  Scratch scratch(handle, blocks > 1 || to_host ? 16 + blocks * sizeof(Sum) : 0);
  BLAS_TRY(scratch.status());
  Sum* sums = blocks > 1 ? reinterpret_cast<Sum*>(scratch.as<char>() + 16) : nullptr;
  void* on_device = to_host ? scratch.as<void>() : result;
  auto kernel = reduce_vectors_kernel<T, Reduction>;
  cudaStream_t stream = handle->stream;
  BLAS_TRY(
      launch(stream, kernel, blocks, block_size, reduction, n, packs, x, y, sums, 0, on_device));
  if (blocks > 1)
    BLAS_TRY(launch(stream, kernel, 1, block_size, reduction, 0, 0, x, y, sums, blocks, on_device));
  if (!to_host) return success;
  BLAS_TRY(status_of(
      cudaMemcpyAsync(result, on_device, sizeof(Result), cudaMemcpyDeviceToHost, stream)));
  return status_of(cudaStreamSynchronize(stream));
}

}  // namespace culantro::blas
