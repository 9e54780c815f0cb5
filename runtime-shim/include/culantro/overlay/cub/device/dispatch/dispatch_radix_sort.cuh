// DeviceRadixSort, and Thrust's sorts of numbers.
#pragma once

#include "../../../overlaid.h"

#define DispatchRadixSort OriginalDispatchRadixSort
#if CUB_VERSION / 100 == 3000
#define DispatchSegmentedRadixSort OriginalDispatchSegmentedRadixSort
#endif
#include_next <cub/device/dispatch/dispatch_radix_sort.cuh>
#undef DispatchRadixSort
#undef DispatchSegmentedRadixSort

#include "../../../radix_keys.h"

namespace culantro::multipass {

template <cub::SortOrder order, class Key, class Value, class Offset, class Decomposer,
          class... Rest>
struct Overlaid<cub::OriginalDispatchRadixSort<order, Key, Value, Offset, Decomposer, Rest...>>
    : cub::OriginalDispatchRadixSort<order, Key, Value, Offset, Decomposer, Rest...> {
  using Original = cub::OriginalDispatchRadixSort<order, Key, Value, Offset, Decomposer, Rest...>;
  using Original::Original;

  template <class... More>
  static cudaError_t Dispatch(void* storage, size_t& bytes, cub::DoubleBuffer<Key>& keys,
                              cub::DoubleBuffer<Value>& values, Offset n, int begin_bit,
                              int end_bit, bool may_overwrite, cudaStream_t stream,
                              Decomposer decomposer = {}, More... more) {
    Call call(storage, bytes, stream);
    if (call.blocks_may_wait)
      return Original::Dispatch(storage, bytes, keys, values, n, begin_bit, end_bit, may_overwrite,
                                stream, decomposer, more...);
    const RadixDigit<Key, Decomposer> digit{decomposer, flip_of(order), 0, 0};
    bool is_in_output;
    const cudaError_t status = radix_sort<::cuda::std::make_unsigned_t<Offset>>(
        call, columns_of(keys.Current(), values.Current()),
        columns_of(keys.Alternate(), values.Alternate()), n, digit, begin_bit, end_bit,
        may_overwrite, is_in_output);
    keys.selector ^= is_in_output;
    values.selector ^= is_in_output;
    return status;
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <SortOrder order, class... Types>
using DispatchRadixSort = ::culantro::multipass::Overlaid<OriginalDispatchRadixSort<order, Types...>>;
CUB_NAMESPACE_END

#if CUB_VERSION / 100 == 3000
#include "../../../segmented_radix_sort.h"
#endif
