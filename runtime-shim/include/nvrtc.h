/* NVRTC: compiles CUDA source at run time, to a module that the driver API loads. */
#ifndef __NVRTC_H__
#define __NVRTC_H__

#include <stdlib.h>

#define __CULANTRO_NVRTC_RESULTS(X)                       \
  X(NVRTC_SUCCESS, 0)                                     \
  X(NVRTC_ERROR_OUT_OF_MEMORY, 1)                         \
  X(NVRTC_ERROR_PROGRAM_CREATION_FAILURE, 2)              \
  X(NVRTC_ERROR_INVALID_INPUT, 3)                         \
  X(NVRTC_ERROR_INVALID_PROGRAM, 4)                       \
  X(NVRTC_ERROR_INVALID_OPTION, 5)                        \
  X(NVRTC_ERROR_COMPILATION, 6)                           \
  X(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE, 7)             \
  X(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION, 8) \
  X(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION, 9)   \
  X(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID, 10)            \
  X(NVRTC_ERROR_INTERNAL_ERROR, 11)                       \
  X(NVRTC_ERROR_TIME_FILE_WRITE_FAILED, 12)               \
  X(NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED, 13)              \
  X(NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED, 14)            \
  X(NVRTC_ERROR_PCH_CREATE, 15)                           \
  X(NVRTC_ERROR_CANCELLED, 16)                            \
  X(NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED, 17)

#define __CULANTRO_NVRTC_RESULT(__name, __value) __name = __value,
typedef enum { __CULANTRO_NVRTC_RESULTS(__CULANTRO_NVRTC_RESULT) } nvrtcResult;
#undef __CULANTRO_NVRTC_RESULT

typedef struct _nvrtcProgram *nvrtcProgram;

#ifdef __cplusplus
extern "C" {
#endif

const char *nvrtcGetErrorString(nvrtcResult __result);
nvrtcResult nvrtcVersion(int *__major, int *__minor);
nvrtcResult nvrtcGetNumSupportedArchs(int *__count);
nvrtcResult nvrtcGetSupportedArchs(int *__architectures);

nvrtcResult nvrtcCreateProgram(nvrtcProgram *__program, const char *__source, const char *__name,
                               int __header_count, const char *const *__headers,
                               const char *const *__header_names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *__program);
nvrtcResult nvrtcAddNameExpression(nvrtcProgram __program, const char *__expression);
/* The compilation is cancelled if the callback returns 1. */
nvrtcResult nvrtcSetFlowCallback(nvrtcProgram __program, int (*__callback)(void *, void *),
                                 void *__payload);
nvrtcResult nvrtcCompileProgram(nvrtcProgram __program, int __option_count,
                                const char *const *__options);

/* Each size counts the final zero. There is a cubin only for an architecture such as sm_80. */
nvrtcResult nvrtcGetPTXSize(nvrtcProgram __program, size_t *__size);
nvrtcResult nvrtcGetPTX(nvrtcProgram __program, char *__ptx);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram __program, size_t *__size);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram __program, char *__cubin);
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram __program, size_t *__size);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram __program, char *__log);
nvrtcResult nvrtcGetLoweredName(nvrtcProgram __program, const char *__expression,
                                const char **__name);

/* These are empty, since the options that ask for them are refused. */
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram __program, size_t *__size);
nvrtcResult nvrtcGetLTOIR(nvrtcProgram __program, char *__code);
nvrtcResult nvrtcGetOptiXIRSize(nvrtcProgram __program, size_t *__size);
nvrtcResult nvrtcGetOptiXIR(nvrtcProgram __program, char *__code);

/* No header is ever precompiled. */
nvrtcResult nvrtcGetPCHHeapSize(size_t *__size);
nvrtcResult nvrtcSetPCHHeapSize(size_t __size);
nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram __program);
nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram __program, size_t *__size);

#ifdef __cplusplus
}
#endif

#if defined __cplusplus && NVRTC_GET_TYPE_NAME
#include <cxxabi.h>

#include <string>
#include <typeinfo>

/* A type as source code spells it, for a name expression. */
inline nvrtcResult nvrtcGetTypeName(const std::type_info &__type, std::string *__name) {
  char *__spelled = abi::__cxa_demangle(__type.name(), NULL, NULL, NULL);
  if (!__spelled) return NVRTC_ERROR_INTERNAL_ERROR;
  *__name = __spelled;
  free(__spelled);
  return NVRTC_SUCCESS;
}

/* typeid drops qualifiers and references, except within a template's arguments. */
template <class> struct __culantro_spelled {};

template <class _Type> nvrtcResult nvrtcGetTypeName(std::string *__name) {
  std::string __whole;
  nvrtcResult __result = nvrtcGetTypeName(typeid(__culantro_spelled<_Type>), &__whole);
  size_t __start = __whole.find('<') + 1;
  if (__result == NVRTC_SUCCESS) __name->assign(__whole, __start, __whole.size() - __start - 1);
  return __result;
}
#endif

#endif
