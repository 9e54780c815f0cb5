/* cuBLASLt: matrix products that are set up with descriptors, and can end in an epilogue. C reads
   this too. */
#ifndef CUBLAS_LT_H_
#define CUBLAS_LT_H_

#include <stddef.h>
#include <stdio.h>

#include "cublas_api.h"
#include "culantro/blas/lt_types.h"
#include "culantro/missing.h"

#ifdef __cplusplus
extern "C" {
#endif

cublasStatus_t cublasLtCreate(cublasLtHandle_t *);
cublasStatus_t cublasLtDestroy(cublasLtHandle_t);

const char *cublasLtGetStatusName(cublasStatus_t);
const char *cublasLtGetStatusString(cublasStatus_t);
size_t cublasLtGetVersion(void);
size_t cublasLtGetCudartVersion(void);
cublasStatus_t cublasLtGetProperty(libraryPropertyType, int *__value);

/* The functions that every kind of descriptor has. The rest of the macro's arguments are the
   parameters of Create and Init. */
#define __CULANTRO_LT_DESCRIPTOR(name, Attribute, ...)                                             \
  cublasStatus_t name##Create(name##_t *, ##__VA_ARGS__);                                          \
  cublasStatus_t name##Init_internal(name##_t, size_t __bytes, ##__VA_ARGS__);                     \
  cublasStatus_t name##Destroy(name##_t);                                                          \
  cublasStatus_t name##SetAttribute(name##_t, Attribute, const void *__value, size_t __bytes);     \
  cublasStatus_t name##GetAttribute(name##_t, Attribute, void *__value, size_t __bytes,            \
                                    size_t *__written);

__CULANTRO_LT_DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, cudaDataType,
                         uint64_t __rows, uint64_t __columns, int64_t __ld)
__CULANTRO_LT_DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, cublasComputeType_t,
                         cudaDataType __scale_type)
__CULANTRO_LT_DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t)
__CULANTRO_LT_DESCRIPTOR(cublasLtMatrixTransformDesc, cublasLtMatrixTransformDescAttributes_t,
                         cudaDataType __scale_type)
#undef __CULANTRO_LT_DESCRIPTOR

static __inline__ cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t __made,
                                                          cudaDataType __type, uint64_t __rows,
                                                          uint64_t __columns, int64_t __ld) {
  return cublasLtMatrixLayoutInit_internal(__made, sizeof *__made, __type, __rows, __columns, __ld);
}

static __inline__ cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t __made,
                                                        cublasComputeType_t __compute,
                                                        cudaDataType __scale_type) {
  return cublasLtMatmulDescInit_internal(__made, sizeof *__made, __compute, __scale_type);
}

static __inline__ cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreference_t __made) {
  return cublasLtMatmulPreferenceInit_internal(__made, sizeof *__made);
}

static __inline__ cublasStatus_t cublasLtMatrixTransformDescInit(
    cublasLtMatrixTransformDesc_t __made, cudaDataType __scale_type) {
  return cublasLtMatrixTransformDescInit_internal(__made, sizeof *__made, __scale_type);
}

/* D = epilogue(alpha * op(A) * op(B) + beta * C) */
cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t, const void *__alpha,
                              const void *__a, cublasLtMatrixLayout_t, const void *__b,
                              cublasLtMatrixLayout_t, const void *__beta, const void *__c,
                              cublasLtMatrixLayout_t, void *__d, cublasLtMatrixLayout_t,
                              const cublasLtMatmulAlgo_t *, void *__workspace,
                              size_t __workspace_bytes, cudaStream_t);

/* C = alpha * op(A) + beta * op(B) */
cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t, cublasLtMatrixTransformDesc_t,
                                       const void *__alpha, const void *__a, cublasLtMatrixLayout_t,
                                       const void *__beta, const void *__b, cublasLtMatrixLayout_t,
                                       void *__c, cublasLtMatrixLayout_t, cudaStream_t);

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t,
                                              cublasLtMatrixLayout_t __a, cublasLtMatrixLayout_t __b,
                                              cublasLtMatrixLayout_t __c, cublasLtMatrixLayout_t __d,
                                              cublasLtMatmulPreference_t, int __most,
                                              cublasLtMatmulHeuristicResult_t __results[],
                                              int *__found);
cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t, cublasLtMatmulDesc_t,
                                       cublasLtMatrixLayout_t __a, cublasLtMatrixLayout_t __b,
                                       cublasLtMatrixLayout_t __c, cublasLtMatrixLayout_t __d,
                                       const cublasLtMatmulAlgo_t *,
                                       cublasLtMatmulHeuristicResult_t *);
cublasStatus_t cublasLtMatmulAlgoGetIds(cublasLtHandle_t, cublasComputeType_t,
                                        cudaDataType __scale_type, cudaDataType __a,
                                        cudaDataType __b, cudaDataType __c, cudaDataType __d,
                                        int __most, int __ids[], int *__found);
cublasStatus_t cublasLtMatmulAlgoInit(cublasLtHandle_t, cublasComputeType_t,
                                      cudaDataType __scale_type, cudaDataType __a, cudaDataType __b,
                                      cudaDataType __c, cudaDataType __d, int __id,
                                      cublasLtMatmulAlgo_t *);
cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t *,
                                                 cublasLtMatmulAlgoCapAttributes_t, void *__value,
                                                 size_t __bytes, size_t *__written);
cublasStatus_t cublasLtMatmulAlgoConfigSetAttribute(cublasLtMatmulAlgo_t *,
                                                    cublasLtMatmulAlgoConfigAttributes_t,
                                                    const void *__value, size_t __bytes);
cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t *,
                                                    cublasLtMatmulAlgoConfigAttributes_t,
                                                    void *__value, size_t __bytes,
                                                    size_t *__written);

typedef void (*cublasLtLoggerCallback_t)(int __level, const char *__function, const char *__message);

cublasStatus_t cublasLtLoggerSetCallback(cublasLtLoggerCallback_t);
cublasStatus_t cublasLtLoggerSetFile(FILE *);
cublasStatus_t cublasLtLoggerOpenFile(const char *__path);
cublasStatus_t cublasLtLoggerSetLevel(int);
cublasStatus_t cublasLtLoggerSetMask(int);
cublasStatus_t cublasLtLoggerForceDisable(void);

#define __CULANTRO_MISSING_RESULT cublasStatus_t
#include "culantro/missing/cublasLt.h"
#undef __CULANTRO_MISSING_RESULT

#ifdef __cplusplus
}
#endif

#endif
