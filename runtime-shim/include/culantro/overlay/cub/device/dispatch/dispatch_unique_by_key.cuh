// DeviceSelect::UniqueByKey, and Thrust's unique_by_key.
#pragma once

#include "../../../overlaid.h"

#define DispatchUniqueByKey OriginalDispatchUniqueByKey
#include_next <cub/device/dispatch/dispatch_unique_by_key.cuh>
#undef DispatchUniqueByKey

#include "../../../multipass/selections.h"

namespace culantro::multipass {

template <class Keys, class Values, class KeysOut, class ValuesOut, class Count, class Equal,
          class Offset, class... Rest>
struct Overlaid<cub::OriginalDispatchUniqueByKey<Keys, Values, KeysOut, ValuesOut, Count, Equal,
        Offset, Rest...>>
    : cub::OriginalDispatchUniqueByKey<Keys, Values, KeysOut, ValuesOut, Count, Equal, Offset,
          Rest...> {
  using Original = cub::OriginalDispatchUniqueByKey<Keys, Values, KeysOut, ValuesOut, Count, Equal,
      Offset, Rest...>;
  using Original::Original;

  template <class... More>
  static cudaError_t Dispatch(void* storage, size_t& bytes, Keys keys, Values values,
                              KeysOut keys_out, ValuesOut values_out, Count count, Equal equal,
                              Offset n, cudaStream_t stream, More... more) {
    Call call(storage, bytes, stream);
    if (call.blocks_may_wait)
      return Original::Dispatch(storage, bytes, keys, values, keys_out, values_out, count, equal, n,
                                stream, more...);
    using Problem =
        UniqueByKey<ValueOf<Keys>, ValueOf<Values>, Keys, Values, Equal, KeysOut, ValuesOut, Count>;
    return compact(call, Problem{{keys, equal}, values, keys_out, values_out, count}, n);
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <class... Types>
using DispatchUniqueByKey =
    ::culantro::multipass::Overlaid<OriginalDispatchUniqueByKey<Types...>>;
CUB_NAMESPACE_END
