// DeviceRunLengthEncode::NonTrivialRuns.
#pragma once

#include "../../../overlaid.h"

#define DeviceRleDispatch OriginalDeviceRleDispatch
#include_next <cub/device/dispatch/dispatch_rle.cuh>
#undef DeviceRleDispatch

#include "../../../multipass/runs.h"

namespace culantro::multipass {

template <class Keys, class Offsets, class Lengths, class Count, class Equal, class Offset,
          class... Rest>
struct Overlaid<cub::OriginalDeviceRleDispatch<Keys, Offsets, Lengths, Count, Equal, Offset,
        Rest...>>
    : cub::OriginalDeviceRleDispatch<Keys, Offsets, Lengths, Count, Equal, Offset, Rest...> {
  using Original = cub::OriginalDeviceRleDispatch<Keys, Offsets, Lengths, Count, Equal, Offset,
      Rest...>;
  using Original::Original;

  static cudaError_t Dispatch(void* storage, size_t& bytes, Keys keys, Offsets offsets,
                              Lengths lengths, Count count, Equal equal, Offset n,
                              cudaStream_t stream) {
    Call call(storage, bytes, stream);
    if (call.blocks_may_wait)
      return Original::Dispatch(storage, bytes, keys, offsets, lengths, count, equal, n, stream);
    return find_long_runs<ValueOf<Keys>>(call, keys, offsets, lengths, count, equal, n);
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <class... Types>
using DeviceRleDispatch = ::culantro::multipass::Overlaid<OriginalDeviceRleDispatch<Types...>>;
CUB_NAMESPACE_END
