// Products that have a dense factor: SpMV, SpMM and SDDMM.
#include "ordering.h"
#include "runs.h"

using namespace culantro::sparse;

namespace {

template <class T> __device__ void add_atomically(T* sum, T term) {
  if constexpr (is_complex<T>) atomicAdd(&sum->x, term.x), atomicAdd(&sum->y, term.y);
  else atomicAdd(sum, term);
}

// For entries in any order. A thread takes a few, and one column.
template <class T> void multiply_by_scattering(Handle handle, Product<T> job) {
  constexpr Index length = 8;
  const Index columns = job.c.columns;
  const Scratch<T> scratch(handle, job.c.size());
  T* const sums = scratch.get();
  check(cudaMemsetAsync(sums, 0, job.c.size() * sizeof(T), handle->stream));
  for_each(handle, pieces(job.a.count, length) * columns, [=] __device__(Index index) {
    const Sparse& a = job.a;
    const Index first = index / columns * length, column = index % columns;
    Index line = a.line_of(first), row = a.is_by_columns ? a.minor[first] : line;
    T sum = zero<T>();
    for (Index entry = first; entry < min(first + length, a.count); ++entry) {
      if (!a.is_compressed || entry >= a.start(line + 1)) line = a.line_of(entry);
      const Index minor = a.minor[entry], own_row = a.is_by_columns ? minor : line;
      if (own_row != row) add_atomically(&sums[row * columns + column], sum), sum = zero<T>();
      row = own_row;
      sum = multiply_add(a.get<T>(entry), job.b.template get<T>(a.is_by_columns ? line : minor, column), sum);
    }
    add_atomically(&sums[row * columns + column], sum);
  });
  for_each_element(handle, job.c, [=] __device__(Index row, Index column) {
    job.finish(row, column, sums[row * columns + column]);
  });
}

// `is_repeatable` asks for the same bits every time, which only a matrix that is stored by rows can give.
template <class T> void multiply(Handle handle, Product<T> job, bool is_repeatable) {
  constexpr Index wide = 8;
  Sparse& a = job.a;
  if (job.c.size() == 0) return;
  if (job.b.column_step > 1 && job.b.columns >= wide && a.count > job.b.rows) {
    // Each entry takes a row of B, which had better lie together.
    const Dense from = job.b;
    const Scratch<T> copy(handle, from.size());
    const Dense to = job.b = {from.rows, from.columns, from.columns, 1, Values::of(copy.get())};
    for_each_element(handle, to, [=] __device__(Index row, Index column) {
      to.values.at<T>(to.place(row, column)) = from.get<T>(row, column);
    });
    multiply(handle, job, is_repeatable);
  } else if (a.is_by_columns || (!a.is_compressed && !is_repeatable)) {
    multiply_by_scattering(handle, job);
  } else if (a.is_compressed) {
    multiply_in_runs(handle, job);
  } else {
    const Scratch<Index> offsets(handle, a.rows + 1);
    compress(handle, a.major, a.count, a.rows, Indices::of(offsets.get()));
    a.major = Indices::of(offsets.get()), a.is_compressed = true;
    multiply_in_runs(handle, job);
  }
}

// Where a product only gets ready, `runs` is false, and it checks its arguments.
template <class T, class A, class C> void check_product(const A& a, const Dense& b, const C& c, bool runs) {
  require(a.rows == c.rows && a.columns == b.rows && b.columns == c.columns);
  require(a.values.template is_readable<T>() && b.values.is_readable<T>() && c.values.template is_writable<T>());
  if (runs) a.with_arrays(), b.with_arrays(), c.with_arrays();
}

void multiply(Handle handle, const void* alpha, Sparse a, Dense b, const void* beta, Dense c,
              cudaDataType compute, bool is_repeatable, bool runs) {
  with_float_or_int(compute, [&](auto it) {
    using T = decltype(it);
    check_product<T>(a, b, c, runs);
    const Update<T> update{{handle, alpha}, {handle, beta}};
    if (runs) multiply<T>(handle, {a, b, c, update}, is_repeatable);
  });
}

template <class T> void sample(Handle handle, Dense a, Dense b, Sparse c, Update<T> update) {
  for_each(handle, c.count, [=] __device__(Index entry) {
    const Index row = c.row_of(entry), column = c.column_of(entry);
    T sum = zero<T>();
    for (Index i = 0; i < a.columns; ++i) sum = multiply_add(a.get<T>(row, i), b.get<T>(i, column), sum);
    update(c.values, entry, sum);
  });
}

void spmv(__CULANTRO_SPMV, bool runs) {
  require(unsigned(__algorithm) <= CUSPARSE_SPMV_BSR_ALG1);
  multiply(__handle, __alpha, Sparse::of(__a, __op), Dense::of(__x), __beta, Dense::of(__y), __compute,
           __algorithm == CUSPARSE_SPMV_COO_ALG2, runs);
}

void spmm(__CULANTRO_SPMM, bool runs) {
  require(unsigned(__algorithm) <= CUSPARSE_SPMM_BSR_ALG1);
  for (int i = 0; i < batches(given(__c).batches, given(__a).batches, given(__b).batches); ++i)
    multiply(__handle, __alpha, Sparse::of(__a, __op_a, i), Dense::of(__b, __op_b, i), __beta,
             Dense::of(__c, as_it_is, i), __compute, __algorithm == CUSPARSE_SPMM_COO_ALG2, runs);
}

void sddmm(__CULANTRO_SDDMM, bool runs) {
  require(__algorithm == CUSPARSE_SDDMM_ALG_DEFAULT);
  for (int i = 0; i < batches(given(__c).batches, given(__a).batches, given(__b).batches); ++i)
    with_float(__compute, [&](auto it) {
      const Dense a = Dense::of(__a, __op_a, i), b = Dense::of(__b, __op_b, i);
      const Sparse c = Sparse::of(__c, as_it_is, i);
      check_product<decltype(it)>(a, b, c, runs);
      if (runs) sample<decltype(it)>(__handle, a, b, c, {{__handle, __alpha}, {__handle, __beta}});
    });
}

}  // namespace

#define STEPS(Name, PARAMETERS, routine, ...)                                                   \
  Status cusparse##Name##_bufferSize(PARAMETERS, size_t* bytes) {                               \
    return guard(__handle, [&] { routine(__handle, __VA_ARGS__, false), given(bytes) = buffer_bytes; }); \
  }                                                                                             \
  Status cusparse##Name##_preprocess(PARAMETERS, void*) {                                       \
    return guard(__handle, [&] { routine(__handle, __VA_ARGS__, false); });                     \
  }                                                                                             \
  Status cusparse##Name(PARAMETERS, void*) {                                                    \
    return guard(__handle, [&] { routine(__handle, __VA_ARGS__, true); });                      \
  }

STEPS(SpMV, __CULANTRO_SPMV, spmv, __op, __alpha, __a, __x, __beta, __y, __compute, __algorithm)
STEPS(SpMM, __CULANTRO_SPMM, spmm, __op_a, __op_b, __alpha, __a, __b, __beta, __c, __compute, __algorithm)
STEPS(SDDMM, __CULANTRO_SDDMM, sddmm, __op_a, __op_b, __alpha, __a, __b, __beta, __c, __compute, __algorithm)
