// DeviceReduce::ReduceByKey and DeviceRunLengthEncode::Encode.
#pragma once

#include "../../../overlaid.h"

#define DispatchReduceByKey OriginalDispatchReduceByKey
#include_next <cub/device/dispatch/dispatch_reduce_by_key.cuh>
#undef DispatchReduceByKey

#include "../../../multipass/runs.h"

namespace culantro::multipass {

// This serves the streaming form too, which has the same parameters.
template <class Original> struct OverlaidByKey;

template <template <class...> class Dispatcher, class Keys, class KeysOut, class Values,
          class SumsOut, class Count, class Equal, class Operator, class Offset, class Sum,
          class... Rest>
struct OverlaidByKey<
    Dispatcher<Keys, KeysOut, Values, SumsOut, Count, Equal, Operator, Offset, Sum, Rest...>>
    : Dispatcher<Keys, KeysOut, Values, SumsOut, Count, Equal, Operator, Offset, Sum, Rest...> {
  using Original =
      Dispatcher<Keys, KeysOut, Values, SumsOut, Count, Equal, Operator, Offset, Sum, Rest...>;
  using Original::Original;

  static cudaError_t Dispatch(void* storage, size_t& bytes, Keys keys, KeysOut keys_out,
                              Values values, SumsOut sums_out, Count count, Equal equal,
                              Operator op, Offset n, cudaStream_t stream) {
    Call call(storage, bytes, stream);
    if (call.blocks_may_wait)
      return Original::Dispatch(storage, bytes, keys, keys_out, values, sums_out, count, equal, op,
                                n, stream);
    using Key = cub::detail::non_void_value_t<KeysOut, ValueOf<Keys>>;
    return sum_runs<Key, Sum>(call, keys, values, keys_out, sums_out, count, equal, op, n);
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <class... Types>
using DispatchReduceByKey =
    ::culantro::multipass::OverlaidByKey<OriginalDispatchReduceByKey<Types...>>;
CUB_NAMESPACE_END
