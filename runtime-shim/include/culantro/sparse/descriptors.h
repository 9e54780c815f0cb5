/* The descriptors of cuSPARSE's generic API. */

/* These come in a form for arrays that it may write, and one for arrays that it only reads. */
#define __CULANTRO_SPARSE_DESCRIPTORS(Const, Void)                                                     \
  cusparseStatus_t cusparseCreate##Const##SpVec(                                                       \
      cusparse##Const##SpVecDescr_t *, int64_t __size, int64_t __nnz, Void *__indices, Void *__values, \
      cusparseIndexType_t, cusparseIndexBase_t, cudaDataType);                                         \
  cusparseStatus_t cusparse##Const##SpVecGet(                                                          \
      cusparse##Const##SpVecDescr_t, int64_t *__size, int64_t *__nnz, Void **__indices,                \
      Void **__values, cusparseIndexType_t *, cusparseIndexBase_t *, cudaDataType *);                  \
  cusparseStatus_t cusparseCreate##Const##DnVec(cusparse##Const##DnVecDescr_t *, int64_t __size,       \
                                                Void *__values, cudaDataType);                         \
  cusparseStatus_t cusparse##Const##DnVecGet(cusparse##Const##DnVecDescr_t, int64_t *__size,           \
                                             Void **__values, cudaDataType *);                         \
  cusparseStatus_t cusparseCreate##Const##DnMat(cusparse##Const##DnMatDescr_t *, int64_t __rows,       \
                                                int64_t __columns, int64_t __ld, Void *__values,       \
                                                cudaDataType, cusparseOrder_t);                        \
  cusparseStatus_t cusparse##Const##DnMatGet(cusparse##Const##DnMatDescr_t, int64_t *__rows,           \
                                             int64_t *__columns, int64_t *__ld, Void **__values,       \
                                             cudaDataType *, cusparseOrder_t *);                       \
  cusparseStatus_t cusparseCreate##Const##Coo(                                                         \
      cusparse##Const##SpMatDescr_t *, int64_t __rows, int64_t __columns, int64_t __nnz,               \
      Void *__row_indices, Void *__column_indices, Void *__values, cusparseIndexType_t,                \
      cusparseIndexBase_t, cudaDataType);                                                              \
  cusparseStatus_t cusparse##Const##CooGet(                                                            \
      cusparse##Const##SpMatDescr_t, int64_t *__rows, int64_t *__columns, int64_t *__nnz,              \
      Void **__row_indices, Void **__column_indices, Void **__values, cusparseIndexType_t *,           \
      cusparseIndexBase_t *, cudaDataType *);                                                          \
  __CULANTRO_SPARSE_COMPRESSED(Const, Void, Csr)                                                       \
  __CULANTRO_SPARSE_COMPRESSED(Const, Void, Csc)

#define __CULANTRO_SPARSE_COMPRESSED(Const, Void, Format)                                 \
  cusparseStatus_t cusparseCreate##Const##Format(                                         \
      cusparse##Const##SpMatDescr_t *, int64_t __rows, int64_t __columns, int64_t __nnz,  \
      Void *__offsets, Void *__indices, Void *__values, cusparseIndexType_t __of_offsets, \
      cusparseIndexType_t __of_indices, cusparseIndexBase_t, cudaDataType);               \
  cusparseStatus_t cusparse##Const##Format##Get(                                          \
      cusparse##Const##SpMatDescr_t, int64_t *__rows, int64_t *__columns, int64_t *__nnz, \
      Void **__offsets, Void **__indices, Void **__values,                                \
      cusparseIndexType_t *__of_offsets, cusparseIndexType_t *__of_indices,               \
      cusparseIndexBase_t *, cudaDataType *);

__CULANTRO_SPARSE_DESCRIPTORS(, void)
__CULANTRO_SPARSE_DESCRIPTORS(Const, const void)

#define __CULANTRO_SPARSE_OPERAND(Kind)                                                      \
  cusparseStatus_t cusparseDestroy##Kind(cusparseConst##Kind##Descr_t);                      \
  cusparseStatus_t cusparse##Kind##SetValues(cusparse##Kind##Descr_t, void *);               \
  cusparseStatus_t cusparse##Kind##GetValues(cusparse##Kind##Descr_t, void **);              \
  cusparseStatus_t cusparseConst##Kind##GetValues(cusparseConst##Kind##Descr_t, const void **);
__CULANTRO_SPARSE_OPERAND(SpVec)
__CULANTRO_SPARSE_OPERAND(DnVec)
__CULANTRO_SPARSE_OPERAND(SpMat)
__CULANTRO_SPARSE_OPERAND(DnMat)

cusparseStatus_t cusparseSpVecGetIndexBase(cusparseConstSpVecDescr_t, cusparseIndexBase_t *);
cusparseStatus_t cusparseSpMatGetIndexBase(cusparseConstSpMatDescr_t, cusparseIndexBase_t *);
cusparseStatus_t cusparseSpMatGetFormat(cusparseConstSpMatDescr_t, cusparseFormat_t *);
cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t, int64_t *__rows, int64_t *__columns,
                                      int64_t *__nnz);
cusparseStatus_t cusparseSpMatGetAttribute(cusparseConstSpMatDescr_t, cusparseSpMatAttribute_t, void *,
                                           size_t);
cusparseStatus_t cusparseSpMatSetAttribute(cusparseSpMatDescr_t, cusparseSpMatAttribute_t, void *, size_t);
cusparseStatus_t cusparseCsrSetPointers(cusparseSpMatDescr_t, void *__offsets, void *__indices, void *__values);
cusparseStatus_t cusparseCscSetPointers(cusparseSpMatDescr_t, void *__offsets, void *__indices, void *__values);
cusparseStatus_t cusparseCooSetPointers(cusparseSpMatDescr_t, void *__rows, void *__columns, void *__values);

cusparseStatus_t cusparseSpMatGetStridedBatch(cusparseConstSpMatDescr_t, int *__count);
cusparseStatus_t cusparseCooSetStridedBatch(cusparseSpMatDescr_t, int __count, int64_t __stride);
cusparseStatus_t cusparseCsrSetStridedBatch(cusparseSpMatDescr_t, int __count, int64_t __offsets_stride,
                                            int64_t __entries_stride);
cusparseStatus_t cusparseDnMatSetStridedBatch(cusparseDnMatDescr_t, int __count, int64_t __stride);
cusparseStatus_t cusparseDnMatGetStridedBatch(cusparseConstDnMatDescr_t, int *__count, int64_t *__stride);
