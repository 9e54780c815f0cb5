// Sorts the entries of a matrix, and changes it from one sparse format to another.
#include "operands.h"
#include "ordering.h"

using namespace culantro::sparse;

namespace {

// Calls `place(i, entry)` with the entries of a matrix in the order of its lines, or if it `transposes`
// in that of the other axis.
template <class Place> void in_order(Handle handle, Sparse matrix, bool transposes, Place place) {
  const Scratch<Keyed> scratch(handle, matrix.with_pattern().count);
  Keyed* const entries = scratch.get();
  for_each(handle, matrix.count, [=] __device__(Index i) {
    const Index line = matrix.line_of(i), minor = matrix.minor[i];
    entries[i] = transposes ? Keyed::of(minor, line, i) : Keyed::of(line, minor, i);
  });
  sort(handle, entries, matrix.count);
  for_each(handle, matrix.count, [=] __device__(Index i) { place(i, entries[i]); });
}

void sort_in_place(Handle handle, Sparse matrix, int* carried) {
  require(matrix.count == 0 || carried);
  const Scratch<int> scratch(handle, matrix.count);
  int* const before = scratch.get();
  check(cudaMemcpyAsync(before, carried, matrix.count * sizeof(int), cudaMemcpyDeviceToDevice, handle->stream));
  in_order(handle, matrix, false, [=] __device__(Index i, Keyed entry) {
    if (!matrix.is_compressed) matrix.major.set(i, entry.line());
    matrix.minor.set(i, entry.minor());
    carried[i] = before[entry.origin];
  });
}

Sparse pattern(int lines, int width, int count, const int* major, const int* minor, int base, bool is_compressed) {
  require(lines >= 0 && width >= 0 && count >= 0 && unsigned(base) <= 1);
  return {lines, width, count, Indices::of(major, base), Indices::of(minor, base), {}, is_compressed};
}

void transpose(Handle handle, Sparse from, Sparse to, bool has_values) {
  require(to.major.data);
  if (has_values) from.with_arrays(), to.with_arrays();
  const Scratch<int> scratch(handle, to.with_pattern().count);
  const Indices lines = Indices::of(scratch.get());
  in_order(handle, from, true, [=] __device__(Index i, Keyed entry) {
    lines.set(i, entry.line());
    to.minor.set(i, entry.minor());
    if (has_values) to.values.copy(i, from.values, entry.origin);
  });
  compress(handle, lines, to.count, to.rows, to.major);
}

void expand(Handle handle, Sparse matrix) {
  for_each(handle, matrix.with_pattern().count, [=] __device__(Index i) { matrix.minor.set(i, matrix.line_of(i)); });
}

void number(Handle handle, int count, int* numbers) {
  require(count == 0 || (count > 0 && numbers));
  for_each(handle, count, [=] __device__(Index i) { numbers[i] = i; });
}

}  // namespace

Status cusparseXcoo2csr(Handle handle, const int* rows, int count, int m, int* offsets, cusparseIndexBase_t base) {
  return guard(handle, [&] {
    const Sparse it = pattern(m, 0, count, offsets, rows, base, true).with_pattern();
    require(offsets || m == 0);
    if (offsets) compress(handle, it.minor, count, m, it.major);
  });
}

Status cusparseXcsr2coo(Handle handle, const int* offsets, int count, int m, int* rows, cusparseIndexBase_t base) {
  return guard(handle, [&] { expand(handle, pattern(m, 0, count, offsets, rows, base, true)); });
}

Status cusparseCsr2cscEx2_bufferSize(__CULANTRO_CSR2CSC, size_t* bytes) {
  return guard(__handle, [&] { pattern(__m, __n, __nnz, __offsets, __columns, __base, true), given(bytes) = buffer_bytes; });
}

Status cusparseCsr2cscEx2(__CULANTRO_CSR2CSC, void*) {
  return guard(__handle, [&] {
    require(unsigned(__action) <= CUSPARSE_ACTION_NUMERIC && __algorithm == CUSPARSE_CSR2CSC_ALG1);
    support(size_of(__type) > 0);
    Sparse from = pattern(__m, __n, __nnz, __offsets, __columns, __base, true);
    Sparse to = pattern(__n, __m, __nnz, __new_offsets, __rows, __base, true);
    from.values = {const_cast<void*>(__values), __type}, to.values = {__new_values, __type};
    transpose(__handle, from, to, __action == CUSPARSE_ACTION_NUMERIC);
  });
}

Status cusparseCreateIdentityPermutation(Handle handle, int count, int* numbers) {
  return guard(handle, [&] { number(handle, count, numbers); });
}

#define SORT_BUFFER(format)                                                                              \
  Status cusparseX##format##sort_bufferSizeExt(Handle handle, int m, int n, int count, const int* major, \
                                               const int* minor, size_t* bytes) {                        \
    return guard(handle, [&] { pattern(m, n, count, major, minor, 0, true), given(bytes) = buffer_bytes; }); \
  }

SORT_BUFFER(coo)
SORT_BUFFER(csr)
SORT_BUFFER(csc)

Status cusparseXcoosortByRow(Handle handle, int m, int n, int count, int* rows, int* columns, int* carried, void*) {
  return guard(handle, [&] { sort_in_place(handle, pattern(m, n, count, rows, columns, 0, false), carried); });
}

Status cusparseXcoosortByColumn(Handle handle, int m, int n, int count, int* rows, int* columns, int* carried, void*) {
  return cusparseXcoosortByRow(handle, n, m, count, columns, rows, carried, nullptr);
}

Status cusparseXcsrsort(Handle handle, int m, int n, int count, cusparseMatDescr_t descriptor, const int* offsets,
                        int* columns, int* carried, void*) {
  return guard(handle, [&] {
    sort_in_place(handle, pattern(m, n, count, offsets, columns, given(descriptor).base, true), carried);
  });
}

Status cusparseXcscsort(Handle handle, int m, int n, int count, cusparseMatDescr_t descriptor, const int* offsets,
                        int* rows, int* carried, void*) {
  return cusparseXcsrsort(handle, n, m, count, descriptor, offsets, rows, carried, nullptr);
}
