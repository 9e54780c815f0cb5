// DeviceSegmentedRadixSort, whose dispatch class is in another header in each version of CUB. Its
// blocks do not wait, but a CPU's driver takes up to minutes to build its kernels.
#pragma once

#include <climits>

#include "multipass/segmented_sort.h"
#include "radix_keys.h"

namespace culantro::multipass {

template <cub::SortOrder order, class Key, class Value, class Begins, class Ends, class... Rest>
struct Overlaid<cub::OriginalDispatchSegmentedRadixSort<order, Key, Value, Begins, Ends, Rest...>>
    : cub::OriginalDispatchSegmentedRadixSort<order, Key, Value, Begins, Ends, Rest...> {
  using Original = cub::OriginalDispatchSegmentedRadixSort<order, Key, Value, Begins, Ends, Rest...>;
  using Original::Original;

  static cudaError_t Dispatch(void* storage, size_t& bytes, cub::DoubleBuffer<Key>& keys,
                              cub::DoubleBuffer<Value>& values, long long n, long long segments,
                              Begins begins, Ends ends, int begin_bit, int end_bit,
                              bool may_overwrite, cudaStream_t stream) {
    Call call(storage, bytes, stream);
    if (!call.is_cpu || segments > INT_MAX)
      return Original::Dispatch(storage, bytes, keys, values, n, segments, begins, ends, begin_bit,
                                end_bit, may_overwrite, stream);
    const RadixDigit<Key, cub::detail::identity_decomposer_t> digit{{}, flip_of(order), 0, 0};
    bool is_in_output;
    const cudaError_t status =
        sort_segments(call, columns_of(keys.Current(), values.Current()),
                      columns_of(keys.Alternate(), values.Alternate()), n, segments, begins, ends,
                      digit, begin_bit, end_bit, may_overwrite, is_in_output);
    keys.selector ^= is_in_output;
    values.selector ^= is_in_output;
    return status;
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <SortOrder order, class... Types>
using DispatchSegmentedRadixSort =
    ::culantro::multipass::Overlaid<OriginalDispatchSegmentedRadixSort<order, Types...>>;
CUB_NAMESPACE_END
