/* Device code that is loaded at run time, and the ways from the runtime API to the driver API. The
   runtime's build reads the values from here. */
#ifndef __CULANTRO_LIBRARIES_H__
#define __CULANTRO_LIBRARIES_H__

#include "../driver_types.h"

typedef struct CUlib_st *cudaLibrary_t;
typedef struct CUkern_st *cudaKernel_t;
typedef struct CUfunc_st *cudaFunction_t;

enum cudaJitOption {
  cudaJitMaxRegisters = 0,
  cudaJitThreadsPerBlock = 1,
  cudaJitWallTime = 2,
  cudaJitInfoLogBuffer = 3,
  cudaJitInfoLogBufferSizeBytes = 4,
  cudaJitErrorLogBuffer = 5,
  cudaJitErrorLogBufferSizeBytes = 6,
  cudaJitOptimizationLevel = 7,
  cudaJitFallbackStrategy = 10,
  cudaJitGenerateDebugInfo = 11,
  cudaJitLogVerbose = 12,
  cudaJitGenerateLineInfo = 13,
  cudaJitCacheMode = 14,
  cudaJitPositionIndependentCode = 30,
  cudaJitMinCtaPerSm = 31,
  cudaJitMaxThreadsPerBlock = 32,
  cudaJitOverrideDirectiveValues = 33
};

enum cudaJit_CacheMode {
  cudaJitCacheOptionNone = 0,
  cudaJitCacheOptionCG = 1,
  cudaJitCacheOptionCA = 2
};

enum cudaJit_Fallback {
  cudaPreferPtx = 0,
  cudaPreferBinary = 1
};

enum cudaLibraryOption {
  cudaLibraryHostUniversalFunctionAndDataTable = 0,
  cudaLibraryBinaryIsPreserved = 1
};

enum cudaGetDriverEntryPointFlags {
  cudaEnableDefault = 0,
  cudaEnableLegacyStream = 1,
  cudaEnablePerThreadDefaultStream = 2
};

enum cudaDriverEntryPointQueryResult {
  cudaDriverEntryPointSuccess = 0,
  cudaDriverEntryPointSymbolNotFound = 1,
  cudaDriverEntryPointVersionNotSufficent = 2
};

#ifdef __cplusplus
extern "C" {
#endif

/* Libraries of device code */

cudaError_t cudaLibraryLoadData(cudaLibrary_t *__library, const void *__image,
                                enum cudaJitOption *__options, void **__values, unsigned __count,
                                enum cudaLibraryOption *__library_options, void **__library_values,
                                unsigned __library_count);
cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *__library, const char *__path,
                                    enum cudaJitOption *__options, void **__values,
                                    unsigned __count, enum cudaLibraryOption *__library_options,
                                    void **__library_values, unsigned __library_count);
cudaError_t cudaLibraryUnload(cudaLibrary_t __library);
cudaError_t cudaLibraryGetKernel(cudaKernel_t *__kernel, cudaLibrary_t __library,
                                 const char *__name);
cudaError_t cudaLibraryGetKernelCount(unsigned *__count, cudaLibrary_t __library);
cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *__kernels, unsigned __count,
                                        cudaLibrary_t __library);
cudaError_t cudaLibraryGetGlobal(void **__pointer, size_t *__size, cudaLibrary_t __library,
                                 const char *__name);
cudaError_t cudaLibraryGetManaged(void **__pointer, size_t *__size, cudaLibrary_t __library,
                                  const char *__name);
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t __kernel, enum cudaFuncAttribute __which,
                                            int __value, int __device);

/* Ways to the driver API */

cudaError_t cudaGetKernel(cudaKernel_t *__kernel, const void *__symbol);
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *__function, const void *__symbol);
cudaError_t cudaGetDriverEntryPoint(
    const char *__name, void **__function, unsigned long long __flags,
    enum cudaDriverEntryPointQueryResult *__result __CULANTRO_DEFAULT(0));
cudaError_t cudaGetDriverEntryPointByVersion(
    const char *__name, void **__function, unsigned __version, unsigned long long __flags,
    enum cudaDriverEntryPointQueryResult *__result __CULANTRO_DEFAULT(0));

#ifdef __cplusplus
}
#endif

#endif
