// DeviceScan, and Thrust's scans.
#pragma once

#include "../../../overlaid.h"

#define DispatchScan OriginalDispatchScan
#include_next <cub/device/dispatch/dispatch_scan.cuh>
#undef DispatchScan

#include "../../../multipass/prefix_sums.h"

namespace culantro::multipass {

template <class Input, class Output, class Operator, class Initial, class Offset, class Sum,
          cub::ForceInclusive force, class... Rest>
struct Overlaid<cub::OriginalDispatchScan<Input, Output, Operator, Initial, Offset, Sum, force,
        Rest...>>
    : cub::OriginalDispatchScan<Input, Output, Operator, Initial, Offset, Sum, force, Rest...> {
  using Original = cub::OriginalDispatchScan<Input, Output, Operator, Initial, Offset, Sum, force,
      Rest...>;
  using Original::Original;
  using Accumulator = Sum;

  template <class... More>
  static cudaError_t Dispatch(void* storage, size_t& bytes, Input input, Output output, Operator op,
                              Initial initial, Offset n, cudaStream_t stream, More... more) {
    Call call(storage, bytes, stream);
    if (call.blocks_may_wait)
      return Original::Dispatch(storage, bytes, input, output, op, initial, n, stream, more...);
    if constexpr (is_null_type<Initial>) {
      return prefix_sums<Sum, true>(call, input, output, op, NoInitial{}, n);
    } else {
      const InitialValue<typename Initial::value_type, Initial> start{initial};
      return prefix_sums<Sum, force == cub::ForceInclusive::Yes>(call, input, output, op, start, n);
    }
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <class Input, class Output, class Operator, class Initial, class Offset,
          class Sum = typename ::culantro::multipass::Overlaid<
              OriginalDispatchScan<Input, Output, Operator, Initial, Offset>>::Accumulator,
          ForceInclusive force = ForceInclusive::No, class... Rest>
using DispatchScan = ::culantro::multipass::Overlaid<
    OriginalDispatchScan<Input, Output, Operator, Initial, Offset, Sum, force, Rest...>>;
CUB_NAMESPACE_END
