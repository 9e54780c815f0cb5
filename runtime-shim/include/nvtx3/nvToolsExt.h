/* NVTX's marks and ranges. They are hints for a profiler, and do what they do when none is attached. */
#ifndef NVTX_VERSION
#define NVTX_VERSION 3
#pragma GCC system_header

#include <stddef.h>
#include <stdint.h>

#define NVTX_SUCCESS 0
#define NVTX_FAIL 1
#define NVTX_ERR_INIT_LOAD_PROPERTY 2
#define NVTX_ERR_INIT_ACCESS_LIBRARY 3
#define NVTX_ERR_INIT_LOAD_LIBRARY 4
#define NVTX_ERR_INIT_MISSING_LIBRARY_ENTRY_POINT 5
#define NVTX_ERR_INIT_FAILED_LIBRARY_ENTRY_POINT 6
#define NVTX_ERR_NO_INJECTION_LIBRARY_AVAILABLE 7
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
  union payload_t {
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

#define NVTX_RESOURCE_MAKE_TYPE(__class, __index) \
  ((uint32_t)NVTX_RESOURCE_CLASS_##__class << 16 | (uint32_t)(__index))
#define NVTX_RESOURCE_CLASS_GENERIC 1

typedef enum nvtxResourceGenericType_t {
  NVTX_RESOURCE_TYPE_UNKNOWN = 0,
  NVTX_RESOURCE_TYPE_GENERIC_POINTER = NVTX_RESOURCE_MAKE_TYPE(GENERIC, 1),
  NVTX_RESOURCE_TYPE_GENERIC_HANDLE = NVTX_RESOURCE_MAKE_TYPE(GENERIC, 2),
  NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE = NVTX_RESOURCE_MAKE_TYPE(GENERIC, 3),
  NVTX_RESOURCE_TYPE_GENERIC_THREAD_POSIX = NVTX_RESOURCE_MAKE_TYPE(GENERIC, 4)
} nvtxResourceGenericType_t;

typedef struct nvtxResourceHandle *nvtxResourceHandle_t;

typedef struct nvtxResourceAttributes_v0 {
  uint16_t version, size;
  int32_t identifierType;
  union identifier_t {
    const void *pValue;
    uint64_t ullValue;
  } identifier;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxResourceAttributes_t;

#define NVTX_RESOURCE_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxResourceAttributes_t))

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
__CULANTRO_MARK(nvtxResourceHandle_t, nvtxDomainResourceCreate, 0,
                nvtxDomainHandle_t __domain, nvtxResourceAttributes_t *__resource)
__CULANTRO_MARK(void, nvtxDomainResourceDestroy, , nvtxResourceHandle_t __resource)

/* A name without its last letter takes the program's own kind of text. */
#ifdef UNICODE
#define __CULANTRO_NVTX_TEXT(__name) __name##W
#else
#define __CULANTRO_NVTX_TEXT(__name) __name##A
#endif

#define nvtxMark __CULANTRO_NVTX_TEXT(nvtxMark)
#define nvtxRangeStart __CULANTRO_NVTX_TEXT(nvtxRangeStart)
#define nvtxRangePush __CULANTRO_NVTX_TEXT(nvtxRangePush)
#define nvtxDomainCreate __CULANTRO_NVTX_TEXT(nvtxDomainCreate)
#define nvtxDomainRegisterString __CULANTRO_NVTX_TEXT(nvtxDomainRegisterString)
#define nvtxNameCategory __CULANTRO_NVTX_TEXT(nvtxNameCategory)
#define nvtxDomainNameCategory __CULANTRO_NVTX_TEXT(nvtxDomainNameCategory)
#define nvtxNameOsThread __CULANTRO_NVTX_TEXT(nvtxNameOsThread)

#endif
