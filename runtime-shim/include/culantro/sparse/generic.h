/* The operations of cuSPARSE's generic API. The steps of each share their first parameters. */

cusparseStatus_t cusparseAxpby(cusparseHandle_t, const void *__alpha, cusparseConstSpVecDescr_t,
                               const void *__beta, cusparseDnVecDescr_t);
cusparseStatus_t cusparseGather(cusparseHandle_t, cusparseConstDnVecDescr_t, cusparseSpVecDescr_t);
cusparseStatus_t cusparseScatter(cusparseHandle_t, cusparseConstSpVecDescr_t, cusparseDnVecDescr_t);
cusparseStatus_t cusparseRot(cusparseHandle_t, const void *__cosine, const void *__sine,
                             cusparseSpVecDescr_t, cusparseDnVecDescr_t);

#define __CULANTRO_SPVV \
  cusparseHandle_t __handle, cusparseOperation_t __op, cusparseConstSpVecDescr_t __x, cusparseConstDnVecDescr_t __y
cusparseStatus_t cusparseSpVV_bufferSize(__CULANTRO_SPVV, const void *__result, cudaDataType, size_t *);
cusparseStatus_t cusparseSpVV(__CULANTRO_SPVV, void *__result, cudaDataType, void *__buffer);

#define __CULANTRO_TO_DENSE                                                           \
  cusparseHandle_t __handle, cusparseConstSpMatDescr_t __a, cusparseDnMatDescr_t __b, \
      cusparseSparseToDenseAlg_t __algorithm
cusparseStatus_t cusparseSparseToDense_bufferSize(__CULANTRO_TO_DENSE, size_t *);
cusparseStatus_t cusparseSparseToDense(__CULANTRO_TO_DENSE, void *__buffer);

#define __CULANTRO_TO_SPARSE                                                          \
  cusparseHandle_t __handle, cusparseConstDnMatDescr_t __a, cusparseSpMatDescr_t __b, \
      cusparseDenseToSparseAlg_t __algorithm
cusparseStatus_t cusparseDenseToSparse_bufferSize(__CULANTRO_TO_SPARSE, size_t *);
cusparseStatus_t cusparseDenseToSparse_analysis(__CULANTRO_TO_SPARSE, void *__buffer);
cusparseStatus_t cusparseDenseToSparse_convert(__CULANTRO_TO_SPARSE, void *__buffer);

#define __CULANTRO_SPMV                                                                   \
  cusparseHandle_t __handle, cusparseOperation_t __op, const void *__alpha,               \
      cusparseConstSpMatDescr_t __a, cusparseConstDnVecDescr_t __x, const void *__beta,   \
      cusparseDnVecDescr_t __y, cudaDataType __compute, cusparseSpMVAlg_t __algorithm
cusparseStatus_t cusparseSpMV_bufferSize(__CULANTRO_SPMV, size_t *);
cusparseStatus_t cusparseSpMV_preprocess(__CULANTRO_SPMV, void *__buffer);
cusparseStatus_t cusparseSpMV(__CULANTRO_SPMV, void *__buffer);

#define __CULANTRO_SPARSE_OPERATIONS \
  cusparseHandle_t __handle, cusparseOperation_t __op_a, cusparseOperation_t __op_b

#define __CULANTRO_SPMM                                                             \
  __CULANTRO_SPARSE_OPERATIONS, const void *__alpha, cusparseConstSpMatDescr_t __a, \
      cusparseConstDnMatDescr_t __b, const void *__beta, cusparseDnMatDescr_t __c,  \
      cudaDataType __compute, cusparseSpMMAlg_t __algorithm
cusparseStatus_t cusparseSpMM_bufferSize(__CULANTRO_SPMM, size_t *);
cusparseStatus_t cusparseSpMM_preprocess(__CULANTRO_SPMM, void *__buffer);
cusparseStatus_t cusparseSpMM(__CULANTRO_SPMM, void *__buffer);

#define __CULANTRO_SDDMM                                                            \
  __CULANTRO_SPARSE_OPERATIONS, const void *__alpha, cusparseConstDnMatDescr_t __a, \
      cusparseConstDnMatDescr_t __b, const void *__beta, cusparseSpMatDescr_t __c,  \
      cudaDataType __compute, cusparseSDDMMAlg_t __algorithm
cusparseStatus_t cusparseSDDMM_bufferSize(__CULANTRO_SDDMM, size_t *);
cusparseStatus_t cusparseSDDMM_preprocess(__CULANTRO_SDDMM, void *__buffer);
cusparseStatus_t cusparseSDDMM(__CULANTRO_SDDMM, void *__buffer);

#define __CULANTRO_SPSV                                                                       \
  cusparseHandle_t __handle, cusparseOperation_t __op, const void *__alpha,                   \
      cusparseConstSpMatDescr_t __a, cusparseConstDnVecDescr_t __x, cusparseDnVecDescr_t __y, \
      cudaDataType __compute, cusparseSpSVAlg_t __algorithm, cusparseSpSVDescr_t __solver
cusparseStatus_t cusparseSpSV_createDescr(cusparseSpSVDescr_t *);
cusparseStatus_t cusparseSpSV_destroyDescr(cusparseSpSVDescr_t);
cusparseStatus_t cusparseSpSV_bufferSize(__CULANTRO_SPSV, size_t *);
cusparseStatus_t cusparseSpSV_analysis(__CULANTRO_SPSV, void *__buffer);
cusparseStatus_t cusparseSpSV_solve(__CULANTRO_SPSV);
cusparseStatus_t cusparseSpSV_updateMatrix(cusparseHandle_t, cusparseSpSVDescr_t, void *__values,
                                           cusparseSpSVUpdate_t);

#define __CULANTRO_SPSM                                                                \
  __CULANTRO_SPARSE_OPERATIONS, const void *__alpha, cusparseConstSpMatDescr_t __a,    \
      cusparseConstDnMatDescr_t __b, cusparseDnMatDescr_t __c, cudaDataType __compute, \
      cusparseSpSMAlg_t __algorithm, cusparseSpSMDescr_t __solver
cusparseStatus_t cusparseSpSM_createDescr(cusparseSpSMDescr_t *);
cusparseStatus_t cusparseSpSM_destroyDescr(cusparseSpSMDescr_t);
cusparseStatus_t cusparseSpSM_bufferSize(__CULANTRO_SPSM, size_t *);
cusparseStatus_t cusparseSpSM_analysis(__CULANTRO_SPSM, void *__buffer);
cusparseStatus_t cusparseSpSM_solve(__CULANTRO_SPSM);
cusparseStatus_t cusparseSpSM_updateMatrix(cusparseHandle_t, cusparseSpSMDescr_t, void *__values,
                                           cusparseSpSMUpdate_t);

#define __CULANTRO_SPGEMM                                                           \
  __CULANTRO_SPARSE_OPERATIONS, const void *__alpha, cusparseConstSpMatDescr_t __a, \
      cusparseConstSpMatDescr_t __b, const void *__beta, cusparseSpMatDescr_t __c,  \
      cudaDataType __compute, cusparseSpGEMMAlg_t __algorithm, cusparseSpGEMMDescr_t __product
cusparseStatus_t cusparseSpGEMM_createDescr(cusparseSpGEMMDescr_t *);
cusparseStatus_t cusparseSpGEMM_destroyDescr(cusparseSpGEMMDescr_t);
cusparseStatus_t cusparseSpGEMM_workEstimation(__CULANTRO_SPGEMM, size_t *, void *__buffer);
cusparseStatus_t cusparseSpGEMM_getNumProducts(cusparseSpGEMMDescr_t, int64_t *);
cusparseStatus_t cusparseSpGEMM_estimateMemory(__CULANTRO_SPGEMM, float __fraction, size_t *,
                                               void *__buffer, size_t *__for_compute);
cusparseStatus_t cusparseSpGEMM_compute(__CULANTRO_SPGEMM, size_t *, void *__buffer);
cusparseStatus_t cusparseSpGEMM_copy(__CULANTRO_SPGEMM);

/* The same in two parts: the pattern once, and the values as often as they change. */
#define __CULANTRO_SPGEMM_PATTERN                                                             \
  __CULANTRO_SPARSE_OPERATIONS, cusparseConstSpMatDescr_t __a, cusparseConstSpMatDescr_t __b, \
      cusparseSpMatDescr_t __c, cusparseSpGEMMAlg_t __algorithm, cusparseSpGEMMDescr_t __product
cusparseStatus_t cusparseSpGEMMreuse_workEstimation(__CULANTRO_SPGEMM_PATTERN, size_t *, void *__buffer);
cusparseStatus_t cusparseSpGEMMreuse_nnz(__CULANTRO_SPGEMM_PATTERN, size_t *, void *, size_t *, void *,
                                         size_t *, void *);
cusparseStatus_t cusparseSpGEMMreuse_copy(__CULANTRO_SPGEMM_PATTERN, size_t *, void *__buffer);
cusparseStatus_t cusparseSpGEMMreuse_compute(__CULANTRO_SPGEMM);
