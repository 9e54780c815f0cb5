// What a plan computes, and the object that computes it.
#pragma once

#include <cuda_runtime.h>
#include <cufft.h>

#include <memory>

// Returns a status that is not success.
#define FFT_TRY(call)                                 \
  do {                                                \
    if (cufftResult failure = (call)) return failure; \
  } while (0)

namespace culantro::fft {

using Index = long long;
using Status = cufftResult;

// Every problem has three axes, of which the first ones may have length 1, and then the batch.
constexpr int last_axis = 2, batch_axis = 3, axes = 4;

// How many elements lie between neighbours along each axis.
struct Strides {
  Index along[axes];
};

struct Problem {
  cufftType type;
  Index lengths[axes];
  // Otherwise the arrays are packed, and the strides mean nothing.
  bool has_strides;
  Strides in, out;

  bool is_double() const { return type == CUFFT_Z2Z || type == CUFFT_D2Z || type == CUFFT_Z2D; }
  bool reads_reals() const { return type == CUFFT_R2C || type == CUFFT_D2Z; }
  bool writes_reals() const { return type == CUFFT_C2R || type == CUFFT_Z2D; }
};

class Transform {
 public:
  static std::unique_ptr<Transform> of(const Problem& problem);
  virtual ~Transform() = default;

  virtual size_t work_bytes() const = 0;
  // Puts its tables on the device.
  virtual Status prepare() = 0;
  virtual Status run(void* in, void* out, void* work, bool is_inverse, cudaStream_t) const = 0;
};

// Whether a length is a product of the radices that we have butterflies for.
inline bool is_smooth(Index length) {
  for (int prime : {2, 3, 5, 7})
    while (length % prime == 0) length /= prime;
  return length == 1;
}

}  // namespace culantro::fft
