// DeviceRadixSort, and Thrust's sorts of numbers.
#pragma once

#include "../../../overlaid.h"

#define DispatchRadixSort OriginalDispatchRadixSort
#include_next <cub/device/dispatch/dispatch_radix_sort.cuh>
#undef DispatchRadixSort

#include "../../../multipass/radix_sort.h"

namespace culantro::multipass {

// A key's digit, in the order that CUB gives its type. A number is held as its bits.
template <class Key, class Decomposer> struct RadixDigit {
  using Traits = cub::detail::radix::traits_t<Key>;
  using Bits = typename Traits::bit_ordered_type;
  Decomposer decomposer;
  // All ones in a descending sort.
  unsigned flip;
  int shift, bits;

  __device__ unsigned operator()(Bits key) {
    Bits ordered = Traits::bit_ordered_conversion_policy::to_bit_ordered(decomposer, key);
    auto extractor =
        Traits::template digit_extractor<cub::ShiftDigitExtractor<Key>>(shift, bits, decomposer);
    return (extractor.Digit(ordered) ^ flip) % radix;
  }
};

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
    using Digit = RadixDigit<Key, Decomposer>;
    using Bits = typename Digit::Bits;
    using Payload = ::cuda::std::conditional_t<is_null_type<Value>, NoValue, Value>;
    const auto columns = [](Key* keys, Value* values) {
      return Columns<Bits, Payload>{reinterpret_cast<Bits*>(keys), reinterpret_cast<Payload*>(values)};
    };
    const Digit digit{decomposer, order == cub::SortOrder::Descending ? ~0u : 0u, 0, 0};
    bool is_in_output;
    const cudaError_t status = radix_sort<::cuda::std::make_unsigned_t<Offset>>(
        call, columns(keys.Current(), values.Current()), columns(keys.Alternate(), values.Alternate()),
        n, digit, begin_bit, end_bit, may_overwrite, is_in_output);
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
