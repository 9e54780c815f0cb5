/* NVTX's marks and ranges. They are hints for a profiler, and do what they do when none is attached. */
#ifndef NVTX_VERSION
#define NVTX_VERSION 3
#pragma GCC system_header

#include <stddef.h>
#include <stdint.h>

#define NVTX_SUCCESS 0
#define NVTX_FAIL 1
#define NVTX_NO_PUSH_POP_TRACKING ((int)-2)

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef union nvtxMessageValue_t {
  const char *ascii;
  const wchar_t *unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

#define __CULANTRO_MARK(__result, __name, __value, ...) \
  static __inline__ __result __name(__VA_ARGS__) { return __value; }

__CULANTRO_MARK(void, nvtxInitialize, , const void *__reserved)
__CULANTRO_MARK(void, nvtxMarkA, , const char *__text)
__CULANTRO_MARK(void, nvtxMarkW, , const wchar_t *__text)
__CULANTRO_MARK(void, nvtxMarkEx, , const nvtxEventAttributes_t *__event)
__CULANTRO_MARK(void, nvtxDomainMarkEx, ,
                nvtxDomainHandle_t __domain, const nvtxEventAttributes_t *__event)
__CULANTRO_MARK(nvtxRangeId_t, nvtxRangeStartA, 0, const char *__text)
__CULANTRO_MARK(nvtxRangeId_t, nvtxRangeStartW, 0, const wchar_t *__text)
__CULANTRO_MARK(nvtxRangeId_t, nvtxRangeStartEx, 0, const nvtxEventAttributes_t *__event)
__CULANTRO_MARK(nvtxRangeId_t, nvtxDomainRangeStartEx, 0,
                nvtxDomainHandle_t __domain, const nvtxEventAttributes_t *__event)
__CULANTRO_MARK(int, nvtxRangePushA, NVTX_NO_PUSH_POP_TRACKING, const char *__text)
__CULANTRO_MARK(int, nvtxRangePushW, NVTX_NO_PUSH_POP_TRACKING, const wchar_t *__text)
__CULANTRO_MARK(int, nvtxRangePushEx, NVTX_NO_PUSH_POP_TRACKING,
                const nvtxEventAttributes_t *__event)
__CULANTRO_MARK(int, nvtxDomainRangePushEx, NVTX_NO_PUSH_POP_TRACKING,
                nvtxDomainHandle_t __domain, const nvtxEventAttributes_t *__event)
__CULANTRO_MARK(void, nvtxRangeEnd, , nvtxRangeId_t __range)
__CULANTRO_MARK(void, nvtxDomainRangeEnd, , nvtxDomainHandle_t __domain, nvtxRangeId_t __range)
__CULANTRO_MARK(int, nvtxRangePop, NVTX_NO_PUSH_POP_TRACKING, void)
__CULANTRO_MARK(int, nvtxDomainRangePop, NVTX_NO_PUSH_POP_TRACKING, nvtxDomainHandle_t __domain)
__CULANTRO_MARK(nvtxDomainHandle_t, nvtxDomainCreateA, 0, const char *__text)
__CULANTRO_MARK(nvtxDomainHandle_t, nvtxDomainCreateW, 0, const wchar_t *__text)
__CULANTRO_MARK(void, nvtxDomainDestroy, , nvtxDomainHandle_t __domain)
__CULANTRO_MARK(nvtxStringHandle_t, nvtxDomainRegisterStringA, 0,
                nvtxDomainHandle_t __domain, const char *__text)
__CULANTRO_MARK(nvtxStringHandle_t, nvtxDomainRegisterStringW, 0,
                nvtxDomainHandle_t __domain, const wchar_t *__text)
__CULANTRO_MARK(void, nvtxNameCategoryA, , uint32_t __category, const char *__text)
__CULANTRO_MARK(void, nvtxNameCategoryW, , uint32_t __category, const wchar_t *__text)
__CULANTRO_MARK(void, nvtxDomainNameCategoryA, ,
                nvtxDomainHandle_t __domain, uint32_t __category, const char *__text)
__CULANTRO_MARK(void, nvtxDomainNameCategoryW, ,
                nvtxDomainHandle_t __domain, uint32_t __category, const wchar_t *__text)
__CULANTRO_MARK(void, nvtxNameOsThreadA, , uint32_t __thread_id, const char *__text)
__CULANTRO_MARK(void, nvtxNameOsThreadW, , uint32_t __thread_id, const wchar_t *__text)

#endif
