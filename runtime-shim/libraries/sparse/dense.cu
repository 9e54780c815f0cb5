// From dense matrices to sparse ones, and back.
#include "operands.h"
#include "ordering.h"

using namespace culantro::sparse;

namespace {

void check_alike(const Dense& dense, const Sparse& sparse, int algorithm) {
  require(dense.rows == sparse.rows && dense.columns == sparse.columns && algorithm == 0);
  support(dense.values.type == sparse.values.type);
}

void spread(Handle handle, Sparse from, Dense to) {
  from.with_arrays(), to.with_arrays();
  for_each_element(handle, to, [=] __device__(Index row, Index column) {
    to.values.copy(to.place(row, column), Values{}, 0);
  });
  for_each(handle, from.count, [=] __device__(Index entry) {
    to.values.copy(to.place(from.row_of(entry), from.column_of(entry)), from.values, entry);
  });
}

// Finds where each row's entries would start, and where the last row's would end.
void find_starts(Handle handle, Dense matrix, Index* starts) {
  for_each(handle, matrix.with_arrays().rows, [=] __device__(Index row) {
    Index count = 0;
    for (Index column = 0; column < matrix.columns; ++column)
      count += !matrix.values.is_zero_at(matrix.place(row, column));
    starts[row] = count;
  });
  scan(handle, starts, matrix.rows);
}

// Gives the number of entries. It writes the offsets if there is an array for them, and with
// `has_room` the entries too.
Index collect(Handle handle, Dense from, Sparse to, bool has_room) {
  if (to.is_by_columns) from = from.transposed();
  if (has_room) to.with_arrays();
  const Scratch<Index> scratch(handle, from.rows + 1);
  Index* const starts = scratch.get();
  find_starts(handle, from, starts);
  for_each(handle, from.rows + 1, [=] __device__(Index line) {
    if (to.is_compressed && to.major.data) to.major.set(line, starts[line]);
    if (!has_room || line == from.rows) return;
    for (Index minor = 0, entry = starts[line]; minor < from.columns && entry < to.count; ++minor) {
      if (from.values.is_zero_at(from.place(line, minor))) continue;
      if (!to.is_compressed) to.major.set(entry, line);
      to.minor.set(entry, minor);
      to.values.copy(entry++, from.values, from.place(line, minor));
    }
  });
  return has_room ? to.count : download(handle, starts + from.rows, 1)[0];
}

void count(Handle handle, cusparseDirection_t direction, Dense matrix, int* counts, int* total) {
  require(unsigned(direction) <= CUSPARSE_DIRECTION_COLUMN && total);
  require(matrix.rows >= 0 && matrix.columns >= 0 && matrix.column_step >= matrix.rows);
  if (direction == CUSPARSE_DIRECTION_COLUMN) matrix = matrix.transposed();
  require(counts || matrix.rows == 0);
  const Scratch<Index> scratch(handle, matrix.rows + 1);
  Index* const starts = scratch.get();
  find_starts(handle, matrix, starts);
  for_each(handle, matrix.rows, [=] __device__(Index row) { counts[row] = starts[row + 1] - starts[row]; });
  // The low half comes first.
  give(handle, total, reinterpret_cast<int*>(starts + matrix.rows));
}

}  // namespace

Status cusparseSparseToDense_bufferSize(__CULANTRO_TO_DENSE, size_t* bytes) {
  return guard(__handle, [&] {
    check_alike(Dense::of(__b), Sparse::of(__a), __algorithm), given(bytes) = buffer_bytes;
  });
}

Status cusparseSparseToDense(__CULANTRO_TO_DENSE, void*) {
  return guard(__handle, [&] {
    check_alike(Dense::of(__b), Sparse::of(__a), __algorithm);
    spread(__handle, Sparse::of(__a), Dense::of(__b));
  });
}

Status cusparseDenseToSparse_bufferSize(__CULANTRO_TO_SPARSE, size_t* bytes) {
  return guard(__handle, [&] {
    check_alike(Dense::of(__a), Sparse::of(__b), __algorithm), given(bytes) = buffer_bytes;
  });
}

Status cusparseDenseToSparse_analysis(__CULANTRO_TO_SPARSE, void*) {
  return guard(__handle, [&] {
    check_alike(Dense::of(__a), Sparse::of(__b), __algorithm);
    const Index count = collect(__handle, Dense::of(__a), Sparse::of(__b), false);
    require(count < INT_MAX || __b->major.is_wide, CUSPARSE_STATUS_INSUFFICIENT_RESOURCES);
    __b->count = count;
  });
}

Status cusparseDenseToSparse_convert(__CULANTRO_TO_SPARSE, void*) {
  return guard(__handle, [&] {
    check_alike(Dense::of(__a), Sparse::of(__b), __algorithm);
    collect(__handle, Dense::of(__a), Sparse::of(__b), true);
  });
}

#define COUNT(P, T)                                                                                       \
  Status cusparse##P##nnz(Handle handle, cusparseDirection_t direction, int m, int n,                     \
                          cusparseMatDescr_t descriptor, const T* a, int leading, int* counts, int* total) { \
    return guard(handle, [&] {                                                                            \
      given(descriptor), count(handle, direction, {m, n, 1, leading, Values::of(a)}, counts, total);      \
    });                                                                                                   \
  }

__CULANTRO_SPARSE_EACH_TYPE(COUNT)
