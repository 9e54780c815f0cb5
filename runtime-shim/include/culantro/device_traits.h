/* What a library asks of a device to choose its kernels, and CUDA's attributes do not tell: every
   device reports the same compute capability. */
#ifndef __CULANTRO_DEVICE_TRAITS_H__
#define __CULANTRO_DEVICE_TRAITS_H__

#include "../driver_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each field is 0 or 1. Code that uses what a device lacks is emulated, and slow. */
struct culantroDeviceTraits {
  int isCpu;
  int hasMatrixInstructions; /* `mma.sync`, `ldmatrix` and `cp.async` are its own instructions. */
  int blocksMayWait;         /* A block that spins on an earlier one does not keep it from running. */
};

cudaError_t culantroDeviceGetTraits(struct culantroDeviceTraits *__traits, int __device);

#ifdef __cplusplus
}
#endif

#endif
