// The descriptors, and the matrices that kernels see through them.
#pragma once

#include <utility>

#include "arrays.h"

struct cusparseSpVecDescr {
  int64_t size, count;
  culantro::sparse::Indices indices;
  culantro::sparse::Values values;
};

struct cusparseDnVecDescr {
  int64_t size;
  culantro::sparse::Values values;
};

struct cusparseSpMatDescr {
  cusparseFormat_t format;
  int64_t rows, columns, count;
  // As in `Sparse`.
  culantro::sparse::Indices major, minor;
  culantro::sparse::Values values;
  int batches = 1;
  int64_t major_stride = 0, minor_stride = 0;
  cusparseFillMode_t fill_mode = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
};

struct cusparseDnMatDescr {
  int64_t rows, columns, leading;
  culantro::sparse::Values values;
  cusparseOrder_t order;
  int batches = 1;
  int64_t stride = 0;
};

struct cusparseMatDescr {
  cusparseMatrixType_t type = CUSPARSE_MATRIX_TYPE_GENERAL;
  cusparseFillMode_t fill_mode = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
  cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
};

namespace culantro::sparse {

constexpr cusparseOperation_t as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

inline bool transposes(cusparseOperation_t operation) {
  require(unsigned(operation) <= CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE);
  return operation != as_it_is;
}

// A matrix of any format, stored line by line. A *line* is a row, or a column if `is_by_columns`.
struct Sparse {
  Index rows, columns, count;
  // `major` has where each line starts if `is_compressed`, and else the line of each entry. `minor`
  // has each entry's place in its line.
  Indices major, minor;
  Values values;
  bool is_compressed = true, is_by_columns = false, conjugates = false;

  static Sparse of(const cusparseSpMatDescr* descriptor, cusparseOperation_t operation = as_it_is,
                   int batch = 0) {
    const cusparseSpMatDescr& it = given(descriptor);
    if (it.batches == 1) batch = 0;
    Sparse matrix{it.rows, it.columns, it.count, it.major.from(batch * it.major_stride),
                  it.minor.from(batch * it.minor_stride), it.values.from(batch * it.minor_stride),
                  it.format != CUSPARSE_FORMAT_COO,
                  (it.format == CUSPARSE_FORMAT_CSC) != transposes(operation),
                  operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE};
    if (transposes(operation)) std::swap(matrix.rows, matrix.columns);
    return matrix;
  }

  // The pattern of a CSR matrix of the older API.
  static Sparse of(const cusparseMatDescr* descriptor, int rows, int columns, int count,
                   const int* offsets, const int* indices) {
    const int base = given(descriptor).base;
    require(descriptor->type == CUSPARSE_MATRIX_TYPE_GENERAL, CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED);
    require(rows >= 0 && columns >= 0 && count >= 0);
    return {rows, columns, count, Indices::of(offsets, base), Indices::of(indices, base)};
  }

  // A descriptor may lack its arrays until a routine uses them.
  const Sparse& with_pattern() const {
    require(count == 0 || (major.data && minor.data));
    return *this;
  }

  const Sparse& with_arrays() const {
    require(count == 0 || values.data);
    return with_pattern();
  }

  __host__ __device__ Index lines() const { return is_by_columns ? columns : rows; }
  __device__ Index start(Index line) const { return count ? major[line] : 0; }

  __device__ Index line_of(Index entry) const {
    return is_compressed ? count_below(major, lines(), entry + 1) - 1 : major[entry];
  }

  __device__ Index row_of(Index entry) const { return is_by_columns ? minor[entry] : line_of(entry); }
  __device__ Index column_of(Index entry) const { return is_by_columns ? line_of(entry) : minor[entry]; }
  template <class T> __device__ T get(Index entry) const { return conjugate_if(conjugates, values.get<T>(entry)); }
};

struct Dense {
  Index rows, columns, row_step, column_step;
  Values values;
  bool conjugates = false;

  static Dense of(const cusparseDnVecDescr* descriptor) {
    return {given(descriptor).size, 1, 1, 1, descriptor->values};
  }

  static Dense of(const cusparseDnMatDescr* descriptor, cusparseOperation_t operation = as_it_is,
                  int batch = 0) {
    const cusparseDnMatDescr& it = given(descriptor);
    const bool by_rows = it.order == CUSPARSE_ORDER_ROW;
    const Dense matrix{it.rows, it.columns, by_rows ? it.leading : 1, by_rows ? 1 : it.leading,
                       it.values.from(it.batches == 1 ? 0 : batch * it.stride),
                       operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE};
    return transposes(operation) ? matrix.transposed() : matrix;
  }

  Dense transposed() const { return {columns, rows, column_step, row_step, values, conjugates}; }

  const Dense& with_arrays() const {
    require(size() == 0 || values.data);
    return *this;
  }

  __host__ __device__ Index size() const { return rows * columns; }
  __device__ Index place(Index row, Index column) const { return row * row_step + column * column_step; }

  template <class T> __device__ T get(Index row, Index column) const {
    return conjugate_if(conjugates, values.get<T>(place(row, column)));
  }
};

// Calls `job(row, column)` for each element, in the order of memory.
template <class Job> void for_each_element(Handle handle, const Dense& matrix, Job job) {
  const bool by_rows = matrix.column_step < matrix.row_step;
  const Index width = by_rows ? matrix.columns : matrix.rows;
  for_each(handle, matrix.size(), [=] __device__(Index i) {
    job(by_rows ? i / width : i % width, by_rows ? i % width : i / width);
  });
}

// Each operand has as many batches as the result, or one that serves them all.
inline int batches(int result, int first, int second) {
  require((first == 1 || first == result) && (second == 1 || second == result));
  return result;
}

}  // namespace culantro::sparse
