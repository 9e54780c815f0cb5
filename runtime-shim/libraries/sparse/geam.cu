// The sum of two CSR matrices whose rows are sorted.
#include "operands.h"
#include "ordering.h"

using namespace culantro::sparse;

namespace {

// Calls `visit(column, entry of a, entry of b)` for each column of a row of the sum. An entry that
// is not there is -1.
template <class Visit> __device__ void merge(const Sparse& a, const Sparse& b, Index row, Visit visit) {
  Index i = a.start(row), j = b.start(row);
  for (const Index a_end = a.start(row + 1), b_end = b.start(row + 1); i < a_end || j < b_end;) {
    const Index in_a = i < a_end ? a.minor[i] : INT64_MAX, in_b = j < b_end ? b.minor[j] : INT64_MAX;
    const Index column = min(in_a, in_b);
    visit(column, in_a == column ? i++ : -1, in_b == column ? j++ : -1);
  }
}

void find_offsets(Handle handle, Sparse a, Sparse b, Sparse c, int* total) {
  a.with_pattern(), b.with_pattern(), require(c.major.data && total);
  const Scratch<Index> scratch(handle, c.rows + 1);
  Index* const starts = scratch.get();
  for_each(handle, c.rows, [=] __device__(Index row) {
    Index count = 0;
    merge(a, b, row, [&](Index, Index, Index) { ++count; });
    starts[row] = count;
  });
  scan(handle, starts, c.rows);
  for_each(handle, c.rows + 1, [=] __device__(Index row) { c.major.set(row, starts[row]); });
  // The low half comes first.
  give(handle, total, reinterpret_cast<int*>(starts + c.rows));
}

template <class T> void add(Handle handle, Scalar<T> alpha, Sparse a, Scalar<T> beta, Sparse b, Sparse c) {
  a.with_arrays(), b.with_arrays(), c.with_arrays();
  for_each(handle, c.count ? c.rows : 0, [=] __device__(Index row) {
    Index entry = c.start(row);
    merge(a, b, row, [&](Index column, Index i, Index j) {
      T sum = i < 0 ? zero<T>() : alpha.get() * a.values.at<T>(i);
      if (j >= 0) sum = multiply_add(beta.get(), b.values.at<T>(j), sum);
      c.minor.set(entry, column);
      c.values.at<T>(entry++) = sum;
    });
  });
}

}  // namespace

Status cusparseXcsrgeam2Nnz(Handle handle, int m, int n, cusparseMatDescr_t a, int a_count, const int* a_offsets,
                            const int* a_columns, cusparseMatDescr_t b, int b_count, const int* b_offsets,
                            const int* b_columns, cusparseMatDescr_t c, int* c_offsets, int* total, void*) {
  return guard(handle, [&] {
    find_offsets(handle, Sparse::of(a, m, n, a_count, a_offsets, a_columns),
                 Sparse::of(b, m, n, b_count, b_offsets, b_columns), Sparse::of(c, m, n, 0, c_offsets, nullptr), total);
  });
}

#define GEAM(P, T)                                                                                        \
  Status cusparse##P##csrgeam2_bufferSizeExt(__CULANTRO_GEAM(T), const T*, const int*, const int*,        \
                                             size_t* bytes) {                                             \
    return guard(__handle, [&] {                                                                          \
      require(__m >= 0 && __n >= 0 && __a_nnz >= 0 && __b_nnz >= 0), given(bytes) = buffer_bytes;         \
    });                                                                                                   \
  }                                                                                                       \
  Status cusparse##P##csrgeam2(__CULANTRO_GEAM(T), T* values, int* offsets, int* columns, void*) {        \
    return guard(__handle, [&] {                                                                          \
      Sparse a = Sparse::of(__a, __m, __n, __a_nnz, __a_offsets, __a_columns);                            \
      Sparse b = Sparse::of(__b, __m, __n, __b_nnz, __b_offsets, __b_columns);                            \
      /* Only whether it has any entries matters. */                                                      \
      Sparse c = Sparse::of(__c, __m, __n, __a_nnz || __b_nnz, offsets, columns);                         \
      a.values = Values::of(__a_values), b.values = Values::of(__b_values), c.values = Values::of(values); \
      add<T>(__handle, {__handle, __alpha}, a, {__handle, __beta}, b, c);                                 \
    });                                                                                                   \
  }

__CULANTRO_SPARSE_EACH_TYPE(GEAM)
