// DeviceReduce, and Thrust's reduce.
#pragma once

#include "../../../overlaid.h"

#define DispatchReduce OriginalDispatchReduce
#define DispatchTransformReduce OriginalDispatchTransformReduce
#include_next <cub/device/dispatch/dispatch_reduce.cuh>
#undef DispatchReduce
#undef DispatchTransformReduce

#include "../../../multipass/reduce.h"

namespace culantro::multipass {

template <class Accumulator, class Input, class Output, class Operator, class Transform,
          class Initial>
struct Reduction {
  using State = Accumulator;
  Input input;
  Output output;
  Operator op;
  Transform transform;
  Initial initial;

  __device__ State load(Index i) {
    ValueOf<Input> item(input[i]);
    return converted<State>(transform(item));
  }

  __device__ State combine(State a, State b) { return converted<State>(op(a, b)); }

  __device__ void finish(State total) {
    cub::detail::reduce::finalize_and_store_aggregate(output, op, initial, total);
  }

  __device__ void finish_empty() {
    *output = cub::detail::reduce::unwrap_empty_problem_init(initial);
  }
};

// A pack cannot be given straight to an alias that has none.
template <template <class...> class Alias, class... Types> struct Applied {
  using type = Alias<Types...>;
};

template <class Input, class Output, class Offset, class Operator, class Initial, class Sum,
          class Transform, class... Rest>
struct Overlaid<cub::OriginalDispatchReduce<Input, Output, Offset, Operator, Initial, Sum,
        Transform, Rest...>>
    : cub::OriginalDispatchReduce<Input, Output, Offset, Operator, Initial, Sum, Transform,
          Rest...> {
  using Original = cub::OriginalDispatchReduce<Input, Output, Offset, Operator, Initial, Sum,
      Transform, Rest...>;
  using Original::Original;

  template <class... More>
  static cudaError_t Dispatch(void* storage, size_t& bytes, Input input, Output output, Offset n,
                              Operator op, Initial initial, cudaStream_t stream,
                              Transform transform = {}, More... more) {
    Call call(storage, bytes, stream);
    if (call.blocks_may_wait)
      return Original::Dispatch(storage, bytes, input, output, n, op, initial, stream, transform,
                                more...);
    using Problem = Reduction<Sum, Input, Output, Operator, Transform, Initial>;
    return reduce_items(call, Problem{input, output, op, transform, initial}, n);
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <class... Types>
using DispatchReduce = ::culantro::multipass::Overlaid<OriginalDispatchReduce<Types...>>;

template <class... Types>
using DispatchTransformReduce = ::culantro::multipass::Overlaid<
    typename ::culantro::multipass::Applied<OriginalDispatchTransformReduce, Types...>::type>;
CUB_NAMESPACE_END
