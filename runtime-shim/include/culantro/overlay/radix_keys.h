// CUB's keys, as our radix sorts take them.
#pragma once

#include <cub/block/radix_rank_sort_operations.cuh>

#include "multipass/radix_sort.h"
#include "overlaid.h"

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

constexpr unsigned flip_of(cub::SortOrder order) {
  return order == cub::SortOrder::Descending ? ~0u : 0u;
}

template <class Key, class Value> auto columns_of(Key* keys, Value* values) {
  using Bits = typename cub::detail::radix::traits_t<Key>::bit_ordered_type;
  using Payload = ::cuda::std::conditional_t<is_null_type<Value>, NoValue, Value>;
  return Columns<Bits, Payload>{reinterpret_cast<Bits*>(keys), reinterpret_cast<Payload*>(values)};
}

}  // namespace culantro::multipass
