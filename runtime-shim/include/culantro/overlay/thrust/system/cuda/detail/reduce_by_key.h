// Thrust's reduce_by_key, which has kernels of its own. Its calls prefer the `doit_step` that is
// declared here, as the more specialised.
#pragma once

#ifndef __CUDACC__
#include_next <thrust/system/cuda/detail/reduce_by_key.h>
#else
#include "../../../../overlaid.h"
#include "../../../../multipass/runs.h"

THRUST_NAMESPACE_BEGIN
namespace cuda_cub::__reduce_by_key {
template <class Keys, class Values, class KeysOut, class SumsOut, class Equal, class Operator,
          class Size>
cudaError_t doit_step(void*, size_t&, Keys, Values, KeysOut, SumsOut, Size*, Equal, Operator, Size,
                      cudaStream_t);
}
THRUST_NAMESPACE_END

#include_next <thrust/system/cuda/detail/reduce_by_key.h>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub::__reduce_by_key {

template <class Keys, class Values, class KeysOut, class SumsOut, class Equal, class Operator,
          class Size>
cudaError_t doit_step(void* storage, size_t& bytes, Keys keys, Values values, KeysOut keys_out,
                      SumsOut sums_out, Size* count, Equal equal, Operator op, Size n,
                      cudaStream_t stream) {
  namespace multipass = ::culantro::multipass;
  multipass::Call call(storage, bytes, stream);
  if (call.blocks_may_wait) {
    // Only Thrust's own has this many template parameters.
    return doit_step<Keys, Values, KeysOut, SumsOut, Size*, Equal, Operator, Size>(
        storage, bytes, keys, values, keys_out, sums_out, count, equal, op, n, stream);
  }
  return multipass::sum_runs<multipass::ValueOf<Keys>, multipass::ValueOf<Values>>(
      call, keys, values, keys_out, sums_out, count, equal, op, n);
}

}  // namespace cuda_cub::__reduce_by_key
THRUST_NAMESPACE_END
#endif
