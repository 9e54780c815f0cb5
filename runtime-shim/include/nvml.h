/* NVML's commonest queries. The library belongs to NVIDIA's driver, so each call goes to that one.
   Where it is not installed, each gives NVML_ERROR_DRIVER_NOT_LOADED. */
#ifndef __nvml_nvml_h__
#define __nvml_nvml_h__
#pragma GCC system_header

#include <dlfcn.h>

#define NVML_API_VERSION 13
#define NVML_API_VERSION_STR "13"
#define NVML_VALUE_NOT_AVAILABLE (-1)
#define NVML_DEVICE_NAME_BUFFER_SIZE 64
#define NVML_DEVICE_NAME_V2_BUFFER_SIZE 96
#define NVML_DEVICE_UUID_BUFFER_SIZE 80
#define NVML_DEVICE_UUID_V2_BUFFER_SIZE 96
#define NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE 80

#define nvmlClocksThrottleReasonNone 0x0LL
#define nvmlClocksThrottleReasonGpuIdle 0x1LL
#define nvmlClocksThrottleReasonApplicationsClocksSetting 0x2LL
#define nvmlClocksThrottleReasonSwPowerCap 0x4LL
#define nvmlClocksThrottleReasonHwSlowdown 0x8LL
#define nvmlClocksThrottleReasonSyncBoost 0x10LL
#define nvmlClocksThrottleReasonSwThermalSlowdown 0x20LL
#define nvmlClocksThrottleReasonHwThermalSlowdown 0x40LL
#define nvmlClocksThrottleReasonHwPowerBrakeSlowdown 0x80LL
#define nvmlClocksThrottleReasonDisplayClockSetting 0x100LL
#define nvmlClocksThrottleReasonAll 0x1ffLL

typedef struct nvmlDevice_st *nvmlDevice_t;

typedef enum nvmlReturn_enum {
  NVML_SUCCESS,
  NVML_ERROR_UNINITIALIZED,
  NVML_ERROR_INVALID_ARGUMENT,
  NVML_ERROR_NOT_SUPPORTED,
  NVML_ERROR_NO_PERMISSION,
  NVML_ERROR_ALREADY_INITIALIZED,
  NVML_ERROR_NOT_FOUND,
  NVML_ERROR_INSUFFICIENT_SIZE,
  NVML_ERROR_INSUFFICIENT_POWER,
  NVML_ERROR_DRIVER_NOT_LOADED,
  NVML_ERROR_TIMEOUT,
  NVML_ERROR_IRQ_ISSUE,
  NVML_ERROR_LIBRARY_NOT_FOUND,
  NVML_ERROR_FUNCTION_NOT_FOUND,
  NVML_ERROR_CORRUPTED_INFOROM,
  NVML_ERROR_GPU_IS_LOST,
  NVML_ERROR_UNKNOWN = 999
} nvmlReturn_t;

typedef enum nvmlBrandType_enum {
  NVML_BRAND_UNKNOWN,
  NVML_BRAND_QUADRO,
  NVML_BRAND_TESLA,
  NVML_BRAND_NVS,
  NVML_BRAND_GRID,
  NVML_BRAND_GEFORCE,
  NVML_BRAND_TITAN,
  NVML_BRAND_NVIDIA_VAPPS,
  NVML_BRAND_NVIDIA_VPC,
  NVML_BRAND_NVIDIA_VCS,
  NVML_BRAND_NVIDIA_VWS,
  NVML_BRAND_NVIDIA_CLOUD_GAMING,
  NVML_BRAND_QUADRO_RTX,
  NVML_BRAND_NVIDIA_RTX,
  NVML_BRAND_NVIDIA,
  NVML_BRAND_GEFORCE_RTX,
  NVML_BRAND_TITAN_RTX
} nvmlBrandType_t;

typedef enum nvmlClockType_enum {
  NVML_CLOCK_GRAPHICS,
  NVML_CLOCK_SM,
  NVML_CLOCK_MEM,
  NVML_CLOCK_VIDEO
} nvmlClockType_t;

typedef enum nvmlTemperatureSensors_enum { NVML_TEMPERATURE_GPU } nvmlTemperatureSensors_t;

typedef enum nvmlTemperatureThresholds_enum {
  NVML_TEMPERATURE_THRESHOLD_SHUTDOWN,
  NVML_TEMPERATURE_THRESHOLD_SLOWDOWN,
  NVML_TEMPERATURE_THRESHOLD_MEM_MAX,
  NVML_TEMPERATURE_THRESHOLD_GPU_MAX
} nvmlTemperatureThresholds_t;

typedef enum nvmlSamplingType_enum {
  NVML_TOTAL_POWER_SAMPLES,
  NVML_GPU_UTILIZATION_SAMPLES,
  NVML_MEMORY_UTILIZATION_SAMPLES,
  NVML_ENC_UTILIZATION_SAMPLES,
  NVML_DEC_UTILIZATION_SAMPLES,
  NVML_PROCESSOR_CLK_SAMPLES,
  NVML_MEMORY_CLK_SAMPLES
} nvmlSamplingType_t;

typedef enum nvmlValueType_enum {
  NVML_VALUE_TYPE_DOUBLE,
  NVML_VALUE_TYPE_UNSIGNED_INT,
  NVML_VALUE_TYPE_UNSIGNED_LONG,
  NVML_VALUE_TYPE_UNSIGNED_LONG_LONG,
  NVML_VALUE_TYPE_SIGNED_LONG_LONG,
  NVML_VALUE_TYPE_SIGNED_INT,
  NVML_VALUE_TYPE_UNSIGNED_SHORT
} nvmlValueType_t;

typedef union nvmlValue_st {
  double dVal;
  int siVal;
  unsigned uiVal;
  unsigned long ulVal;
  unsigned long long ullVal;
  long long sllVal;
  unsigned short usVal;
} nvmlValue_t;

typedef struct nvmlSample_st {
  unsigned long long timeStamp;
  nvmlValue_t sampleValue;
} nvmlSample_t;

typedef struct nvmlMemory_st {
  unsigned long long total, free, used;
} nvmlMemory_t;

typedef struct nvmlUtilization_st {
  unsigned gpu, memory;
} nvmlUtilization_t;

/* The library is never closed, since it holds what nvmlInit has set up. */
static __inline__ void *__culantroOpenNvml(void) { return dlopen("libnvidia-ml.so.1", RTLD_LAZY); }

#define __CULANTRO_NVML(name, parameters, arguments)                                       \
  static __inline__ nvmlReturn_t name parameters {                                         \
    void *__library = __culantroOpenNvml(), *__found = __library ? dlsym(__library, #name) : 0; \
    if (__found) return ((nvmlReturn_t(*) parameters)__found)arguments;                    \
    return __library ? NVML_ERROR_FUNCTION_NOT_FOUND : NVML_ERROR_DRIVER_NOT_LOADED;       \
  }
/* A question about a device, and one that also says which of several things it means. */
#define __CULANTRO_NVML_GET(name, type) \
  __CULANTRO_NVML(name, (nvmlDevice_t __device, type *__out), (__device, __out))
#define __CULANTRO_NVML_GET_ONE(name, kind) \
  __CULANTRO_NVML(name, (nvmlDevice_t __device, kind __which, unsigned *__out), (__device, __which, __out))

__CULANTRO_NVML(nvmlInit_v2, (void), ())
__CULANTRO_NVML(nvmlShutdown, (void), ())
__CULANTRO_NVML(nvmlSystemGetDriverVersion, (char *__text, unsigned __room), (__text, __room))
__CULANTRO_NVML(nvmlDeviceGetCount_v2, (unsigned *__out), (__out))
__CULANTRO_NVML(nvmlDeviceGetHandleByIndex_v2, (unsigned __index, nvmlDevice_t *__out), (__index, __out))
__CULANTRO_NVML(nvmlDeviceGetHandleByPciBusId_v2, (const char *__id, nvmlDevice_t *__out), (__id, __out))
__CULANTRO_NVML(nvmlDeviceGetHandleByUUID, (const char *__id, nvmlDevice_t *__out), (__id, __out))
__CULANTRO_NVML(nvmlDeviceGetName, (nvmlDevice_t __device, char *__text, unsigned __room), (__device, __text, __room))
__CULANTRO_NVML(nvmlDeviceGetUUID, (nvmlDevice_t __device, char *__text, unsigned __room), (__device, __text, __room))
__CULANTRO_NVML(nvmlDeviceGetSamples,
                (nvmlDevice_t __device, nvmlSamplingType_t __which, unsigned long long __since,
                 nvmlValueType_t *__type, unsigned *__count, nvmlSample_t *__samples),
                (__device, __which, __since, __type, __count, __samples))
__CULANTRO_NVML_GET(nvmlDeviceGetIndex, unsigned)
__CULANTRO_NVML_GET(nvmlDeviceGetBrand, nvmlBrandType_t)
__CULANTRO_NVML_GET(nvmlDeviceGetMemoryInfo, nvmlMemory_t)
__CULANTRO_NVML_GET(nvmlDeviceGetUtilizationRates, nvmlUtilization_t)
__CULANTRO_NVML_GET(nvmlDeviceGetFanSpeed, unsigned)
__CULANTRO_NVML_GET(nvmlDeviceGetPowerUsage, unsigned)
__CULANTRO_NVML_GET(nvmlDeviceGetPowerManagementLimit, unsigned)
__CULANTRO_NVML_GET(nvmlDeviceGetTotalEnergyConsumption, unsigned long long)
__CULANTRO_NVML_GET(nvmlDeviceGetCurrentClocksThrottleReasons, unsigned long long)
__CULANTRO_NVML_GET_ONE(nvmlDeviceGetClockInfo, nvmlClockType_t)
__CULANTRO_NVML_GET_ONE(nvmlDeviceGetMaxClockInfo, nvmlClockType_t)
__CULANTRO_NVML_GET_ONE(nvmlDeviceGetTemperature, nvmlTemperatureSensors_t)
__CULANTRO_NVML_GET_ONE(nvmlDeviceGetTemperatureThreshold, nvmlTemperatureThresholds_t)

static __inline__ const char *nvmlErrorString(nvmlReturn_t __status) {
  void *__library = __culantroOpenNvml(), *__found = __library ? dlsym(__library, "nvmlErrorString") : 0;
  if (__found) return ((const char *(*)(nvmlReturn_t))__found)(__status);
  if (__status == NVML_ERROR_DRIVER_NOT_LOADED) return "Driver Not Loaded";
  return __status == NVML_SUCCESS ? "Success" : "Unknown Error";
}

#define nvmlInit nvmlInit_v2
#define nvmlDeviceGetCount nvmlDeviceGetCount_v2
#define nvmlDeviceGetHandleByIndex nvmlDeviceGetHandleByIndex_v2
#define nvmlDeviceGetHandleByPciBusId nvmlDeviceGetHandleByPciBusId_v2

#endif
