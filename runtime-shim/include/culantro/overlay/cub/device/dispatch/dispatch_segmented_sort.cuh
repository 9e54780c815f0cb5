// DeviceSegmentedSort. A CPU's driver takes minutes to build its kernels, so there the segmented
// radix sort, which is stable too, does its work.
#pragma once

#include "../../../overlaid.h"

#define DispatchSegmentedSort OriginalDispatchSegmentedSort
#include_next <cub/device/dispatch/dispatch_segmented_sort.cuh>
#undef DispatchSegmentedSort

#include <climits>
#include <cub/device/device_segmented_radix_sort.cuh>

namespace culantro::multipass {

template <cub::SortOrder order, class Key, class Value, class Offset, class Begins, class Ends,
          class... Rest>
struct Overlaid<cub::OriginalDispatchSegmentedSort<order, Key, Value, Offset, Begins, Ends, Rest...>>
    : cub::OriginalDispatchSegmentedSort<order, Key, Value, Offset, Begins, Ends, Rest...> {
  using Original =
      cub::OriginalDispatchSegmentedSort<order, Key, Value, Offset, Begins, Ends, Rest...>;
  using Original::Original;

  static cudaError_t Dispatch(void* storage, size_t& bytes, cub::DoubleBuffer<Key>& keys,
                              cub::DoubleBuffer<Value>& values, long long n, long long segments,
                              Begins begins, Ends ends, bool may_overwrite, cudaStream_t stream) {
    if (!Call(storage, bytes, stream).is_cpu || n > INT_MAX || segments > INT_MAX)
      return Original::Dispatch(storage, bytes, keys, values, n, segments, begins, ends,
                                may_overwrite, stream);
    return cub::DispatchSegmentedRadixSort<order, Key, Value, Begins, Ends, int>::Dispatch(
        storage, bytes, keys, values, n, segments, begins, ends, 0, CHAR_BIT * sizeof(Key),
        may_overwrite, stream);
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <SortOrder order, class... Types>
using DispatchSegmentedSort =
    ::culantro::multipass::Overlaid<OriginalDispatchSegmentedSort<order, Types...>>;
CUB_NAMESPACE_END
