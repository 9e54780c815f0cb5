/* cuSPARSE's older functions, which take arrays of `int`s and a descriptor of their meaning. */

cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t *);
cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t);

#define __CULANTRO_SPARSE_PROPERTY(Name, Type)                            \
  cusparseStatus_t cusparseSetMat##Name(cusparseMatDescr_t, cusparse##Type##_t); \
  cusparse##Type##_t cusparseGetMat##Name(cusparseMatDescr_t);
__CULANTRO_SPARSE_PROPERTY(Type, MatrixType)
__CULANTRO_SPARSE_PROPERTY(FillMode, FillMode)
__CULANTRO_SPARSE_PROPERTY(DiagType, DiagType)
__CULANTRO_SPARSE_PROPERTY(IndexBase, IndexBase)

cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t, const int *__rows, int __nnz, int __m,
                                  int *__offsets, cusparseIndexBase_t);
cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t, const int *__offsets, int __nnz, int __m,
                                  int *__rows, cusparseIndexBase_t);

#define __CULANTRO_SPARSE_SHAPE cusparseHandle_t __handle, int __m, int __n, int __nnz

#define __CULANTRO_CSR2CSC                                                                       \
  __CULANTRO_SPARSE_SHAPE, const void *__values, const int *__offsets, const int *__columns,     \
      void *__new_values, int *__new_offsets, int *__rows, cudaDataType __type,                  \
      cusparseAction_t __action, cusparseIndexBase_t __base, cusparseCsr2CscAlg_t __algorithm
cusparseStatus_t cusparseCsr2cscEx2_bufferSize(__CULANTRO_CSR2CSC, size_t *);
cusparseStatus_t cusparseCsr2cscEx2(__CULANTRO_CSR2CSC, void *__buffer);

/* A sort permutes `__carried` as it does the entries. */
cusparseStatus_t cusparseCreateIdentityPermutation(cusparseHandle_t, int __n, int *);
cusparseStatus_t cusparseXcoosort_bufferSizeExt(__CULANTRO_SPARSE_SHAPE, const int *, const int *, size_t *);
cusparseStatus_t cusparseXcsrsort_bufferSizeExt(__CULANTRO_SPARSE_SHAPE, const int *, const int *, size_t *);
cusparseStatus_t cusparseXcscsort_bufferSizeExt(__CULANTRO_SPARSE_SHAPE, const int *, const int *, size_t *);
cusparseStatus_t cusparseXcoosortByRow(__CULANTRO_SPARSE_SHAPE, int *__rows, int *__columns,
                                       int *__carried, void *__buffer);
cusparseStatus_t cusparseXcoosortByColumn(__CULANTRO_SPARSE_SHAPE, int *__rows, int *__columns,
                                          int *__carried, void *__buffer);
cusparseStatus_t cusparseXcsrsort(__CULANTRO_SPARSE_SHAPE, cusparseMatDescr_t, const int *__offsets,
                                  int *__columns, int *__carried, void *__buffer);
cusparseStatus_t cusparseXcscsort(__CULANTRO_SPARSE_SHAPE, cusparseMatDescr_t, const int *__offsets,
                                  int *__rows, int *__carried, void *__buffer);

cusparseStatus_t cusparseXcsrgeam2Nnz(cusparseHandle_t, int __m, int __n, cusparseMatDescr_t __a,
                                      int __a_nnz, const int *__a_offsets, const int *__a_columns,
                                      cusparseMatDescr_t __b, int __b_nnz, const int *__b_offsets,
                                      const int *__b_columns, cusparseMatDescr_t __c, int *__c_offsets,
                                      int *__c_nnz, void *__buffer);

cusparseStatus_t cusparseCreateCsrilu02Info(csrilu02Info_t *);
cusparseStatus_t cusparseDestroyCsrilu02Info(csrilu02Info_t);
cusparseStatus_t cusparseXcsrilu02_zeroPivot(cusparseHandle_t, csrilu02Info_t, int *__row);

#define __CULANTRO_GEAM(T)                                                                        \
  cusparseHandle_t __handle, int __m, int __n, const T *__alpha, cusparseMatDescr_t __a,          \
      int __a_nnz, const T *__a_values, const int *__a_offsets, const int *__a_columns,           \
      const T *__beta, cusparseMatDescr_t __b, int __b_nnz, const T *__b_values,                  \
      const int *__b_offsets, const int *__b_columns, cusparseMatDescr_t __c

#define __CULANTRO_ILU(T)                                                              \
  cusparseHandle_t __handle, int __m, int __nnz, cusparseMatDescr_t __a, T *__values,  \
      const int *__offsets, const int *__columns, csrilu02Info_t __info

#define __CULANTRO_SPARSE_TYPED(P, T)                                                               \
  cusparseStatus_t cusparse##P##nnz(cusparseHandle_t, cusparseDirection_t, int __m, int __n,        \
                                    cusparseMatDescr_t, const T *, int __ld, int *__counts,         \
                                    int *__total);                                                  \
  cusparseStatus_t cusparse##P##csrgeam2_bufferSizeExt(__CULANTRO_GEAM(T), const T *, const int *,  \
                                                       const int *, size_t *);                      \
  cusparseStatus_t cusparse##P##csrgeam2(__CULANTRO_GEAM(T), T *__c_values, int *__c_offsets,       \
                                         int *__c_columns, void *__buffer);                         \
  cusparseStatus_t cusparse##P##csrilu02_numericBoost(cusparseHandle_t, csrilu02Info_t, int __boosts, \
                                                      double *__tolerance, T *__value);             \
  cusparseStatus_t cusparse##P##csrilu02_bufferSize(__CULANTRO_ILU(T), int *);                      \
  cusparseStatus_t cusparse##P##csrilu02_bufferSizeExt(__CULANTRO_ILU(T), size_t *);                \
  cusparseStatus_t cusparse##P##csrilu02_analysis(__CULANTRO_ILU(const T), cusparseSolvePolicy_t,   \
                                                  void *__buffer);                                  \
  cusparseStatus_t cusparse##P##csrilu02(__CULANTRO_ILU(T), cusparseSolvePolicy_t, void *__buffer);

#define __CULANTRO_SPARSE_EACH_TYPE(F) F(S, float) F(D, double) F(C, cuComplex) F(Z, cuDoubleComplex)
__CULANTRO_SPARSE_EACH_TYPE(__CULANTRO_SPARSE_TYPED)
