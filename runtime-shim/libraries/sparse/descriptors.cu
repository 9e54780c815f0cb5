// Makes, reads and changes descriptors.
#include "operands.h"

using namespace culantro::sparse;

namespace {

Indices indices(const void* data, cusparseIndexType_t type, cusparseIndexBase_t base) {
  support(type != CUSPARSE_INDEX_16U);
  require((type == CUSPARSE_INDEX_32I || type == CUSPARSE_INDEX_64I) && unsigned(base) <= 1);
  return {const_cast<void*>(data), type == CUSPARSE_INDEX_64I, base};
}

Values values(const void* data, cudaDataType type) {
  support(size_of(type) > 0);
  return {const_cast<void*>(data), type};
}

template <class Void> void tell(Indices it, Void** data, cusparseIndexType_t* type, cusparseIndexBase_t* base) {
  given(data) = it.data;
  given(type) = it.is_wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  given(base) = cusparseIndexBase_t(it.base);
}

template <class Void> void tell(Values it, Void** data, cudaDataType* type) {
  given(data) = it.data, given(type) = it.type;
}

void check_shape(const cusparseSpVecDescr& it) { require(it.count >= 0 && it.count <= it.size); }
void check_shape(const cusparseDnVecDescr& it) { require(it.size >= 0); }

void check_shape(const cusparseSpMatDescr& it) {
  require(it.rows >= 0 && it.columns >= 0 && it.count >= 0 && it.count <= double(it.rows) * it.columns);
}

void check_shape(const cusparseDnMatDescr& it) {
  require(it.rows >= 0 && it.columns >= 0 && (it.order == CUSPARSE_ORDER_ROW || it.order == CUSPARSE_ORDER_COL));
  require(it.leading >= (it.order == CUSPARSE_ORDER_ROW ? it.columns : it.rows));
}

template <class T> void make(T** descriptor, std::remove_const_t<T> value) {
  require(descriptor);
  check_shape(value);
  *descriptor = new T(value);
}

template <class T> T& in_format(T* matrix, cusparseFormat_t format) {
  require(given(matrix).format == format);
  return *matrix;
}

Status set_pointers(cusparseSpMatDescr_t matrix, cusparseFormat_t format, void* major, void* minor, void* data) {
  return guard([&] {
    in_format(matrix, format).major.data = major;
    matrix->minor.data = minor, matrix->values.data = data;
  });
}

Status set_batches(cusparseSpMatDescr_t matrix, cusparseFormat_t format, int count, Index major, Index minor) {
  return guard([&] {
    require(count > 0 && major >= 0 && minor >= 0);
    in_format(matrix, format).batches = count;
    matrix->major_stride = major, matrix->minor_stride = minor;
  });
}

// Both attributes are enums of two values.
template <class T> auto* attribute(T* matrix, cusparseSpMatAttribute_t which, const void* data, size_t size) {
  require(matrix && data && size == sizeof(int) && unsigned(which) <= CUSPARSE_SPMAT_DIAG_TYPE);
  using Void = std::conditional_t<std::is_const_v<T>, const void, void>;
  return which == CUSPARSE_SPMAT_FILL_MODE ? static_cast<Void*>(&matrix->fill_mode) : &matrix->diagonal;
}

}  // namespace

#define COMPRESSED(Const, Void, Format, FORMAT)                                                          \
  Status cusparseCreate##Const##Format(cusparse##Const##SpMatDescr_t* matrix, Index rows, Index columns, \
                                       Index count, Void* major, Void* minor, Void* data,                \
                                       cusparseIndexType_t of_major, cusparseIndexType_t of_minor,       \
                                       cusparseIndexBase_t base, cudaDataType type) {                    \
    return guard([&] {                                                                                   \
      make(matrix, {FORMAT, rows, columns, count, indices(major, of_major, base),                        \
                    indices(minor, of_minor, base), values(data, type)});                                \
    });                                                                                                  \
  }                                                                                                      \
  Status cusparse##Const##Format##Get(cusparse##Const##SpMatDescr_t matrix, Index* rows, Index* columns, \
                                      Index* count, Void** major, Void** minor, Void** data,             \
                                      cusparseIndexType_t* of_major, cusparseIndexType_t* of_minor,      \
                                      cusparseIndexBase_t* base, cudaDataType* type) {                   \
    return guard([&] {                                                                                   \
      tell(in_format(matrix, FORMAT).major, major, of_major, base);                                      \
      tell(matrix->minor, minor, of_minor, base), tell(matrix->values, data, type);                      \
      given(rows) = matrix->rows, given(columns) = matrix->columns, given(count) = matrix->count;        \
    });                                                                                                  \
  }

#define DESCRIPTORS(Const, Void)                                                                         \
  COMPRESSED(Const, Void, Csr, CUSPARSE_FORMAT_CSR)                                                      \
  COMPRESSED(Const, Void, Csc, CUSPARSE_FORMAT_CSC)                                                      \
  Status cusparseCreate##Const##Coo(cusparse##Const##SpMatDescr_t* matrix, Index rows, Index columns,    \
                                    Index count, Void* major, Void* minor, Void* data,                   \
                                    cusparseIndexType_t width, cusparseIndexBase_t base,                 \
                                    cudaDataType type) {                                                 \
    return guard([&] {                                                                                   \
      make(matrix, {CUSPARSE_FORMAT_COO, rows, columns, count, indices(major, width, base),              \
                    indices(minor, width, base), values(data, type)});                                   \
    });                                                                                                  \
  }                                                                                                      \
  Status cusparse##Const##CooGet(cusparse##Const##SpMatDescr_t matrix, Index* rows, Index* columns,      \
                                 Index* count, Void** major, Void** minor, Void** data,                  \
                                 cusparseIndexType_t* width, cusparseIndexBase_t* base,                  \
                                 cudaDataType* type) {                                                   \
    return guard([&] {                                                                                   \
      tell(in_format(matrix, CUSPARSE_FORMAT_COO).major, major, width, base);                            \
      tell(matrix->minor, minor, width, base), tell(matrix->values, data, type);                         \
      given(rows) = matrix->rows, given(columns) = matrix->columns, given(count) = matrix->count;        \
    });                                                                                                  \
  }                                                                                                      \
  Status cusparseCreate##Const##SpVec(cusparse##Const##SpVecDescr_t* vector, Index size, Index count,    \
                                      Void* places, Void* data, cusparseIndexType_t width,               \
                                      cusparseIndexBase_t base, cudaDataType type) {                     \
    return guard([&] { make(vector, {size, count, indices(places, width, base), values(data, type)}); }); \
  }                                                                                                      \
  Status cusparse##Const##SpVecGet(cusparse##Const##SpVecDescr_t vector, Index* size, Index* count,      \
                                   Void** places, Void** data, cusparseIndexType_t* width,               \
                                   cusparseIndexBase_t* base, cudaDataType* type) {                      \
    return guard([&] {                                                                                   \
      tell(given(vector).indices, places, width, base), tell(vector->values, data, type);                \
      given(size) = vector->size, given(count) = vector->count;                                          \
    });                                                                                                  \
  }                                                                                                      \
  Status cusparseCreate##Const##DnVec(cusparse##Const##DnVecDescr_t* vector, Index size, Void* data,     \
                                      cudaDataType type) {                                               \
    return guard([&] { make(vector, {size, values(data, type)}); });                                     \
  }                                                                                                      \
  Status cusparse##Const##DnVecGet(cusparse##Const##DnVecDescr_t vector, Index* size, Void** data,       \
                                   cudaDataType* type) {                                                 \
    return guard([&] { tell(given(vector).values, data, type), given(size) = vector->size; });           \
  }                                                                                                      \
  Status cusparseCreate##Const##DnMat(cusparse##Const##DnMatDescr_t* matrix, Index rows, Index columns,  \
                                      Index leading, Void* data, cudaDataType type,                      \
                                      cusparseOrder_t order) {                                           \
    return guard([&] { make(matrix, {rows, columns, leading, values(data, type), order}); });            \
  }                                                                                                      \
  Status cusparse##Const##DnMatGet(cusparse##Const##DnMatDescr_t matrix, Index* rows, Index* columns,    \
                                   Index* leading, Void** data, cudaDataType* type,                      \
                                   cusparseOrder_t* order) {                                             \
    return guard([&] {                                                                                   \
      tell(given(matrix).values, data, type), given(order) = matrix->order;                              \
      given(rows) = matrix->rows, given(columns) = matrix->columns, given(leading) = matrix->leading;    \
    });                                                                                                  \
  }

DESCRIPTORS(, void)
DESCRIPTORS(Const, const void)

#define OPERAND(Kind)                                                                          \
  Status cusparseDestroy##Kind(cusparseConst##Kind##Descr_t it) { return destroy(it); }        \
  Status cusparse##Kind##SetValues(cusparse##Kind##Descr_t it, void* data) {                   \
    return guard([&] { given(it).values.data = data; });                                       \
  }                                                                                            \
  Status cusparse##Kind##GetValues(cusparse##Kind##Descr_t it, void** data) {                  \
    return guard([&] { given(data) = given(it).values.data; });                                \
  }                                                                                            \
  Status cusparseConst##Kind##GetValues(cusparseConst##Kind##Descr_t it, const void** data) {  \
    return guard([&] { given(data) = given(it).values.data; });                                \
  }

OPERAND(SpVec)
OPERAND(DnVec)
OPERAND(SpMat)
OPERAND(DnMat)

Status cusparseSpVecGetIndexBase(cusparseConstSpVecDescr_t vector, cusparseIndexBase_t* base) {
  return guard([&] { given(base) = cusparseIndexBase_t(given(vector).indices.base); });
}

Status cusparseSpMatGetIndexBase(cusparseConstSpMatDescr_t matrix, cusparseIndexBase_t* base) {
  return guard([&] { given(base) = cusparseIndexBase_t(given(matrix).minor.base); });
}

Status cusparseSpMatGetFormat(cusparseConstSpMatDescr_t matrix, cusparseFormat_t* format) {
  return guard([&] { given(format) = given(matrix).format; });
}

Status cusparseSpMatGetSize(cusparseConstSpMatDescr_t matrix, Index* rows, Index* columns, Index* count) {
  return guard([&] {
    given(rows) = given(matrix).rows, given(columns) = matrix->columns, given(count) = matrix->count;
  });
}

Status cusparseSpMatGetAttribute(cusparseConstSpMatDescr_t matrix, cusparseSpMatAttribute_t which,
                                 void* data, size_t size) {
  return guard([&] { std::memcpy(data, attribute(matrix, which, data, size), size); });
}

Status cusparseSpMatSetAttribute(cusparseSpMatDescr_t matrix, cusparseSpMatAttribute_t which,
                                 void* data, size_t size) {
  return guard([&] {
    void* const own = attribute(matrix, which, data, size);
    require(*static_cast<unsigned*>(data) <= 1);
    std::memcpy(own, data, size);
  });
}

Status cusparseCsrSetPointers(cusparseSpMatDescr_t matrix, void* major, void* minor, void* data) {
  return set_pointers(matrix, CUSPARSE_FORMAT_CSR, major, minor, data);
}

Status cusparseCscSetPointers(cusparseSpMatDescr_t matrix, void* major, void* minor, void* data) {
  return set_pointers(matrix, CUSPARSE_FORMAT_CSC, major, minor, data);
}

Status cusparseCooSetPointers(cusparseSpMatDescr_t matrix, void* major, void* minor, void* data) {
  return set_pointers(matrix, CUSPARSE_FORMAT_COO, major, minor, data);
}

Status cusparseSpMatGetStridedBatch(cusparseConstSpMatDescr_t matrix, int* count) {
  return guard([&] { given(count) = given(matrix).batches; });
}

Status cusparseCooSetStridedBatch(cusparseSpMatDescr_t matrix, int count, Index stride) {
  return set_batches(matrix, CUSPARSE_FORMAT_COO, count, stride, stride);
}

Status cusparseCsrSetStridedBatch(cusparseSpMatDescr_t matrix, int count, Index major, Index minor) {
  return set_batches(matrix, CUSPARSE_FORMAT_CSR, count, major, minor);
}

Status cusparseDnMatSetStridedBatch(cusparseDnMatDescr_t matrix, int count, Index stride) {
  return guard([&] {
    require(count > 0 && stride >= 0);
    given(matrix).batches = count, matrix->stride = stride;
  });
}

Status cusparseDnMatGetStridedBatch(cusparseConstDnMatDescr_t matrix, int* count, Index* stride) {
  return guard([&] { given(count) = given(matrix).batches, given(stride) = matrix->stride; });
}

Status cusparseCreateMatDescr(cusparseMatDescr_t* descriptor) { return create(descriptor); }
Status cusparseDestroyMatDescr(cusparseMatDescr_t descriptor) { return destroy(descriptor); }

#define PROPERTY(Name, Type, field, last)                                                  \
  Status cusparseSetMat##Name(cusparseMatDescr_t descriptor, cusparse##Type##_t value) {   \
    return guard([&] { require(unsigned(value) <= last), given(descriptor).field = value; }); \
  }                                                                                        \
  cusparse##Type##_t cusparseGetMat##Name(cusparseMatDescr_t descriptor) {                 \
    return descriptor ? descriptor->field : cusparseMatDescr().field;                      \
  }

PROPERTY(Type, MatrixType, type, CUSPARSE_MATRIX_TYPE_TRIANGULAR)
PROPERTY(FillMode, FillMode, fill_mode, CUSPARSE_FILL_MODE_UPPER)
PROPERTY(DiagType, DiagType, diagonal, CUSPARSE_DIAG_TYPE_UNIT)
PROPERTY(IndexBase, IndexBase, base, CUSPARSE_INDEX_BASE_ONE)
