// y = alpha op(A) x + beta y, for a general A, at the speed of memory.
//
// In both kernels a block is some *lanes*, which each take a pack of rows, by some *slices*, which
// take different columns. Each thread has several wide loads under way at once. If A gives too few
// blocks, each sum is split into parts, and a second launch adds those.
#pragma once

#include "block_sum.h"
#include "layout.h"

namespace culantro::blas {

// A is m by n, and x and y start at their first elements.
template <class T, class Y, template <class> class Batch> struct Gemv {
  cublasOperation_t op;
  int64_t m, n;
  Scalar<Wide<T>> alpha;
  Batch<const T> a;
  int64_t lda;
  Batch<const T> x;
  int64_t incx;
  Scalar<Wide<T>> beta;
  Batch<Y> y;
  int64_t incy;
  int64_t batch = 1;
  // Whether to take 1 for each element of x.
  bool x_is_ones = false;
};

struct GemvPlan {
  int log_lanes;
  // Blocks for each member of the batch, and each part.
  unsigned tiles;
  // How many terms of each sum a part has, and how far its y is from the last part's.
  int64_t part_terms, part_stride;
  // Whether every pack of A, or of x, can be read by a wide load.
  bool a_is_packed, x_is_packed;
};

constexpr int gemv_n_loads = 8, gemv_t_loads = 4;

template <class W, int count> struct Sums {
  W at[count];
};

template <class W, int count>
__device__ Sums<W, count> operator+(Sums<W, count> a, Sums<W, count> b) {
#pragma unroll
  for (int e = 0; e < count; e++) a.at[e] = a.at[e] + b.at[e];
  return a;
}

// Reads a pack by one wide load, or else element by element, with zeros for those past `count`.
// The two ways are in different loops: in one, a compiler would merge them into narrow loads.
template <bool wide, class T>
__device__ Pack<T> load_pack(const T* array, int64_t first, int64_t increment, int64_t count) {
  if constexpr (wide) {
    return *reinterpret_cast<const Pack<T>*>(array + first);
  } else {
    Pack<T> pack;
#pragma unroll
    for (int e = 0; e < Pack<T>::size; e++)
      pack.at[e] = e < count ? array[first + e * increment] : T(zero<Wide<T>>());
    return pack;
  }
}

// Goes through some terms of a block's sums, `step` at a time, with wide loads while they fit.
template <class TakeStep>
__device__ void take_steps(int64_t first, int64_t end, int step, bool is_whole, bool takes_part,
                           TakeStep& take_step) {
  for (; is_whole && first + step <= end; first += step) {
    keep_in_step();
    if (takes_part) take_step(first, std::true_type());
  }
  for (; first < end; first += step) {
    keep_in_step();
    if (takes_part) take_step(first, std::false_type());
  }
}

// A thread sums its rows over the columns of its slice.
template <class T, class Y, template <class> class Batch>
__global__ void gemv_n_kernel(Gemv<T, Y, Batch> p, GemvPlan plan) {
  using W = Wide<T>;
  constexpr int size = Pack<T>::size, loads = gemv_n_loads;
  const int lanes = 1 << plan.log_lanes, slices = block_size >> plan.log_lanes;
  const int lane = threadIdx.x & (lanes - 1), slice = threadIdx.x >> plan.log_lanes;
  const unsigned member = blockIdx.x / plan.tiles;
  const int64_t first_row = int64_t(blockIdx.x % plan.tiles) * lanes * size;
  const int64_t row = first_row + lane * size;
  const int64_t start = blockIdx.y * plan.part_terms, end = min(start + plan.part_terms, p.n);
  const W alpha = p.alpha.get();
  const T *a = p.a[member], *x = p.x[member];

  Sums<W, size> sums{};
  auto take_step = [&](int64_t first, auto is_wide) {
    constexpr bool wide = decltype(is_wide)::value;
    W factors[loads];
    Pack<T> packs[loads];
#pragma unroll
    for (int u = 0; u < loads; u++) {
      const int64_t j = first + slice + u * slices;
      const bool inside = wide || j < end;
      packs[u] = load_pack<wide>(a, row + j * p.lda, 1, inside ? p.m - row : 0);
      factors[u] = inside && !p.x_is_ones ? W(x[j * p.incx]) : one<W>();
    }
#pragma unroll
    for (int u = 0; u < loads; u++)
#pragma unroll
      for (int e = 0; e < size; e++)
        sums.at[e] = multiply_add(W(packs[u].at[e]), factors[u], sums.at[e]);
  };
  const bool is_whole = plan.a_is_packed && first_row + lanes * size <= p.m;
  take_steps(start, end, loads * slices, is_whole, !is_zero(alpha) && row < p.m, take_step);

  __shared__ Sums<W, size> of_threads[block_size];
  of_threads[threadIdx.x] = sums;
  sum_groups(of_threads, slice, slices, lanes);
  Y* y = p.y[member] + blockIdx.y * plan.part_stride;
  for (int i = threadIdx.x; i < lanes * size && first_row + i < p.m; i += block_size)
    accumulate(y[(first_row + i) * p.incy], alpha * of_threads[i / size].at[i % size],
               p.beta.get());
}

// A thread sums the rows of its lane, in a few columns that share each load of x.
template <class T, class Y, template <class> class Batch>
__global__ void gemv_t_kernel(Gemv<T, Y, Batch> p, GemvPlan plan) {
  using W = Wide<T>;
  constexpr int size = Pack<T>::size, loads = gemv_t_loads;
  const int lanes = 1 << plan.log_lanes, slices = block_size >> plan.log_lanes;
  const int lane = threadIdx.x & (lanes - 1), slice = threadIdx.x >> plan.log_lanes;
  const unsigned member = blockIdx.x / plan.tiles;
  const int64_t column = int64_t(blockIdx.x % plan.tiles) * slices * loads + slice;
  const W alpha = p.alpha.get();
  const T *a = p.a[member], *x = p.x[member];
  const int64_t start = blockIdx.y * plan.part_terms, end = min(start + plan.part_terms, p.m);
  // A column past the end repeats the last, and its sum is dropped.
  int64_t tops[loads];
#pragma unroll
  for (int u = 0; u < loads; u++) tops[u] = min(column + u * slices, p.n - 1) * p.lda;

  Sums<W, loads> sums{};
  auto take_step = [&](int64_t first, auto is_wide) {
    constexpr bool wide = decltype(is_wide)::value;
    const int64_t i = first + lane * size;
    Pack<T> factors = load_pack<wide>(x, i * p.incx, p.incx, end - i), packs[loads];
#pragma unroll
    for (int u = 0; u < loads; u++) packs[u] = load_pack<wide>(a, tops[u] + i, 1, end - i);
#pragma unroll
    for (int u = 0; u < loads; u++)
#pragma unroll
      for (int e = 0; e < size; e++)
        sums.at[u] = multiply_add(conjugate_if(p.op == CUBLAS_OP_C, W(packs[u].at[e])),
                                  W(factors.at[e]), sums.at[u]);
  };
  const bool is_whole = plan.a_is_packed && plan.x_is_packed;
  take_steps(start, end, lanes * size, is_whole, !is_zero(alpha) && column < p.n, take_step);

  __shared__ Sums<W, loads> of_threads[block_size];
  of_threads[threadIdx.x] = sums;
  sum_groups(of_threads, lane, lanes, 1);
  Y* y = p.y[member] + blockIdx.y * plan.part_stride;
  for (int u = lane; u < loads && column + u * slices < p.n; u += lanes)
    accumulate(y[(column + u * slices) * p.incy], alpha * of_threads[slice * lanes].at[u],
               p.beta.get());
}

template <class T> bool is_packed(Strided<const T> x) {
  return is_aligned(x.first) && x.stride % Pack<T>::size == 0;
}

// The host cannot see these pointers.
template <class T> bool is_packed(Listed<const T>) { return false; }

template <class T, class Y, template <class> class Batch>
GemvPlan plan_gemv(Handle handle, const Gemv<T, Y, Batch>& p) {
  // This many lanes read a whole line of a GPU's cache.
  constexpr int least_log_lanes = 3;
  const int64_t packs = divide_up(p.m, Pack<T>::size);
  int log_lanes = 0;
  while (1 << log_lanes < std::min<int64_t>(packs, block_size)) log_lanes++;
  auto tiles = [&] {
    return p.op == CUBLAS_OP_N ? divide_up(packs, 1 << log_lanes)
                               : divide_up(p.n, (block_size >> log_lanes) * gemv_t_loads);
  };
  auto wants_fewer_lanes = [&] {
    // A thread that goes down columns should take a few steps, to be worth the sum over its lanes.
    if (p.op != CUBLAS_OP_N) return packs < 4 << log_lanes;
    return tiles() * p.batch < 4 * handle->device.multiprocessors &&
           p.n >= 2 * (block_size >> log_lanes) * gemv_n_loads;
  };
  while (log_lanes > least_log_lanes && wants_fewer_lanes()) log_lanes--;
  return {log_lanes,
          grid_of(tiles()).x,
          p.op == CUBLAS_OP_N ? p.n : p.m,
          0,
          is_packed(p.a) && p.lda % Pack<T>::size == 0,
          is_packed(p.x) && p.incx == 1};
}

// No size is zero.
template <class T, class Y, template <class> class Batch>
Status launch_gemv(Handle handle, const Gemv<T, Y, Batch>& p, GemvPlan plan, unsigned parts = 1) {
  auto kernel = p.op == CUBLAS_OP_N ? gemv_n_kernel<T, Y, Batch> : gemv_t_kernel<T, Y, Batch>;
  return launch(handle->stream, kernel, grid_of(plan.tiles * p.batch, parts), block_size, p, plan);
}

// Plans and launches a product of S, D, C or Z, in parts if that is faster.
template <class T> Status queue_gemv(Handle handle, const Gemv<T, T, Strided>& p);

// Takes the arguments of any of the public functions.
template <class T, class Y, template <class> class Batch>
Status gemv(Handle handle, cublasOperation_t op, int64_t m, int64_t n, const Wide<T>* alpha,
            Batch<const T> a, int64_t lda, Batch<const T> x, int64_t incx, const Wide<T>* beta,
            Batch<Y> y, int64_t incy, int64_t batch) {
  // NVIDIA's takes an `incx` of 0, though its manual refuses that.
  BLAS_TRY(check(handle, is_valid(op) && fits(m, n, lda) && incy != 0 && batch >= 0));
  if (m == 0 || n == 0 || batch == 0) return success;
  BLAS_TRY(check(handle, alpha && beta));
  x = x + first_offset(op == CUBLAS_OP_N ? n : m, incx);
  y = y + first_offset(op == CUBLAS_OP_N ? m : n, incy);
  const Scalar<Wide<T>> of_product = scalar(handle, alpha), of_y = scalar(handle, beta);
  const Gemv<T, Y, Batch> p{op, m, n, of_product, a, lda, x, incx, of_y, y, incy, batch};
  if (is_known_zero(p.alpha) && is_known_one(p.beta)) return success;
  if constexpr (std::is_same_v<Batch<T>, Strided<Wide<T>>>) return queue_gemv(handle, p);
  else return launch_gemv(handle, p, plan_gemv(handle, p));
}

}  // namespace culantro::blas

// S is the type of the scalars.
#define BLAS_DEFINE_STRIDED_GEMV(name, T, Y, S, I)                                               \
  Status name(Handle handle, cublasOperation_t op, I m, I n, const S* alpha, const T* a, I lda,  \
              long long a_stride, const T* x, I incx, long long x_stride, const S* beta, Y* y,   \
              I incy, long long y_stride, I count) {                                             \
    return gemv<T, Y, Strided>(handle, op, m, n, alpha, {a, a_stride}, lda, {x, x_stride}, incx, \
                               beta, {y, y_stride}, incy, count);                                \
  }

#define BLAS_DEFINE_LISTED_GEMV(name, T, Y, S, I)                                                \
  Status name(Handle handle, cublasOperation_t op, I m, I n, const S* alpha, const T* const a[], \
              I lda, const T* const x[], I incx, const S* beta, Y* const y[], I incy, I count) { \
    return gemv<T, Y, Listed>(handle, op, m, n, alpha, {a}, lda, {x}, incx, beta, {y}, incy,     \
                              count);                                                            \
  }
