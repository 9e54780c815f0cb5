// Thrust's unique, which has kernels of its own before CCCL 3.2. Its calls prefer the `doit_step`
// that is declared here, as the more specialised.
#pragma once

#ifdef __CUDACC__
#include "../../../../overlaid.h"
#endif

#if !defined(__CUDACC__) || CUB_VERSION >= 300200
#include_next <thrust/system/cuda/detail/unique.h>
#else
#include "../../../../multipass/selections.h"

THRUST_NAMESPACE_BEGIN
namespace cuda_cub::__unique {
template <class Input, class Output, class Equal, class Size>
cudaError_t doit_step(void*, size_t&, Input, Output, Equal, Size*, Size, cudaStream_t);
}
THRUST_NAMESPACE_END

#include_next <thrust/system/cuda/detail/unique.h>

THRUST_NAMESPACE_BEGIN
namespace cuda_cub::__unique {

template <class Input, class Output, class Equal, class Size>
cudaError_t doit_step(void* storage, size_t& bytes, Input input, Output output, Equal equal,
                      Size* count, Size n, cudaStream_t stream) {
  namespace multipass = ::culantro::multipass;
  multipass::Call call(storage, bytes, stream);
  if (call.blocks_may_wait) {
    // Only Thrust's own has this many template parameters.
    return doit_step<Input, Output, Equal, Size, Size*>(storage, bytes, input, output, equal, count,
                                                        n, stream);
  }
  using Problem = multipass::Select<multipass::ValueOf<Input>, Input,
                                    multipass::StartsRun<Input, Equal>, Output, Size*>;
  return multipass::compact(call, Problem{input, {input, equal}, output, count}, n);
}

}  // namespace cuda_cub::__unique
THRUST_NAMESPACE_END
#endif
