// What the products, and the routines that size their grids, know of a device.
#pragma once

#include <cublas_api.h>
#include <cuda_runtime.h>
#include <culantro/device_traits.h>

namespace culantro::blas {

struct GemmDevice {
  bool is_cpu, has_tensor_cores;
  int multiprocessors;
};

// Describes the current device.
inline cublasStatus_t query_device(GemmDevice* device) {
  int number, count;
  culantroDeviceTraits traits;
  if (cudaGetDevice(&number) || culantroDeviceGetTraits(&traits, number) ||
      cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, number))
    return CUBLAS_STATUS_NOT_INITIALIZED;
  *device = {traits.isCpu != 0, traits.hasMatrixInstructions != 0, count > 1 ? count : 1};
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace culantro::blas
