// The scans by key of DeviceScan and of Thrust.
#pragma once

#include "../../../overlaid.h"

#define DispatchScanByKey OriginalDispatchScanByKey
#include_next <cub/device/dispatch/dispatch_scan_by_key.cuh>
#undef DispatchScanByKey

#include "../../../multipass/prefix_sums.h"

namespace culantro::multipass {

template <class Keys, class Input, class Output, class Equal, class Operator, class Initial,
          class Offset, class Sum, class... Rest>
struct Overlaid<cub::OriginalDispatchScanByKey<Keys, Input, Output, Equal, Operator, Initial,
        Offset, Sum, Rest...>>
    : cub::OriginalDispatchScanByKey<Keys, Input, Output, Equal, Operator, Initial, Offset, Sum,
          Rest...> {
  using Original = cub::OriginalDispatchScanByKey<Keys, Input, Output, Equal, Operator, Initial,
      Offset, Sum, Rest...>;
  using Original::Original;

  static cudaError_t Dispatch(void* storage, size_t& bytes, Keys keys, Input input, Output output,
                              Equal equal, Operator op, Initial initial, Offset n,
                              cudaStream_t stream) {
    Call call(storage, bytes, stream);
    if (call.blocks_may_wait)
      return Original::Dispatch(storage, bytes, keys, input, output, equal, op, initial, n, stream);
    using Key = ValueOf<Keys>;
    if constexpr (is_null_type<Initial>) {
      return prefix_sums_by_key<Key, Sum, true>(call, keys, input, output, equal, op, NoInitial{}, n);
    } else {
      const InitialValue<Initial, Initial> start{initial};
      return prefix_sums_by_key<Key, Sum, false>(call, keys, input, output, equal, op, start, n);
    }
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <class... Types>
using DispatchScanByKey = ::culantro::multipass::Overlaid<OriginalDispatchScanByKey<Types...>>;
CUB_NAMESPACE_END
