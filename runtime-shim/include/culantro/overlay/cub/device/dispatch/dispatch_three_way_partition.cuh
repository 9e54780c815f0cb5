// DevicePartition into three, which DeviceSegmentedSort uses too.
#pragma once

#include "../../../overlaid.h"

#define DispatchThreeWayPartitionIf OriginalDispatchThreeWayPartitionIf
#include_next <cub/device/dispatch/dispatch_three_way_partition.cuh>
#undef DispatchThreeWayPartitionIf

#include "../../../multipass/selections.h"

namespace culantro::multipass {

template <class Input, class First, class Second, class Third, class Counts, class IsFirst,
          class IsSecond, class Offset, class... Rest>
struct Overlaid<cub::OriginalDispatchThreeWayPartitionIf<Input, First, Second, Third, Counts,
        IsFirst, IsSecond, Offset, Rest...>>
    : cub::OriginalDispatchThreeWayPartitionIf<Input, First, Second, Third, Counts, IsFirst,
          IsSecond, Offset, Rest...> {
  using Original = cub::OriginalDispatchThreeWayPartitionIf<Input, First, Second, Third, Counts,
      IsFirst, IsSecond, Offset, Rest...>;
  using Original::Original;

  template <class... More>
  static cudaError_t Dispatch(void* storage, size_t& bytes, Input input, First first, Second second,
                              Third third, Counts counts, IsFirst is_first, IsSecond is_second,
                              Offset n, cudaStream_t stream, More... more) {
    Call call(storage, bytes, stream);
    if (call.blocks_may_wait)
      return Original::Dispatch(storage, bytes, input, first, second, third, counts, is_first,
                                is_second, n, stream, more...);
    using Problem =
        ThreeWayPartition<ValueOf<Input>, Input, IsFirst, IsSecond, First, Second, Third, Counts>;
    return compact(call, Problem{input, is_first, is_second, first, second, third, counts}, n);
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <class... Types>
using DispatchThreeWayPartitionIf =
    ::culantro::multipass::Overlaid<OriginalDispatchThreeWayPartitionIf<Types...>>;
CUB_NAMESPACE_END
