// DeviceSelect and DevicePartition, and Thrust's copy_if, remove and partition.
#pragma once

#include "../../../overlaid.h"

#define DispatchSelectIf OriginalDispatchSelectIf
#include_next <cub/device/dispatch/dispatch_select_if.cuh>
#undef DispatchSelectIf

#include "../../../multipass/selections.h"

namespace culantro::multipass {

// CUB passes `NullType` for what a selection does not use.
template <class Input, class Flags, class Predicate, class Equal>
auto selection_test(Input input, Flags flags, Predicate predicate, Equal equal) {
  using Flag = ValueOf<Flags>;
  if constexpr (is_null_type<Flag> && is_null_type<Predicate>)
    return StartsRun<Input, Equal>{input, equal};
  else if constexpr (is_null_type<Flag>) return ItemPasses<Predicate>{predicate};
  else if constexpr (is_null_type<Predicate>) return FlagPasses<Flag, Flags, IsTrue>{flags, {}};
  else return FlagPasses<Flag, Flags, Predicate>{flags, predicate};
}

template <class Input, class Flags, class Output, class Count, class Predicate, class Equal,
          class Offset, cub::SelectImpl kind, class... Rest>
struct Overlaid<cub::OriginalDispatchSelectIf<Input, Flags, Output, Count, Predicate, Equal, Offset,
        kind, Rest...>>
    : cub::OriginalDispatchSelectIf<Input, Flags, Output, Count, Predicate, Equal, Offset, kind,
          Rest...> {
  using Original = cub::OriginalDispatchSelectIf<Input, Flags, Output, Count, Predicate, Equal,
      Offset, kind, Rest...>;
  using Original::Original;

  static cudaError_t Dispatch(void* storage, size_t& bytes, Input input, Flags flags, Output output,
                              Count count, Predicate predicate, Equal equal, Offset n,
                              cudaStream_t stream) {
    Call call(storage, bytes, stream);
    if (call.blocks_may_wait)
      return Original::Dispatch(storage, bytes, input, flags, output, count, predicate, equal, n,
                                stream);
    using Item = ValueOf<Input>;
    const auto test = selection_test(input, flags, predicate, equal);
    using Test = ::cuda::std::remove_const_t<decltype(test)>;
    if constexpr (kind != cub::SelectImpl::Partition) {
      return compact(call, Select<Item, Input, Test, Output, Count>{input, test, output, count}, n);
    } else if constexpr (cub::detail::select::is_partition_distinct_output_t<Output>::value) {
      using Problem = Partition<Item, Input, Test, typename Output::selected_iterator_t,
                                typename Output::rejected_iterator_t, Count>;
      return compact(call, Problem{input, test, output.selected_it, output.rejected_it, 0, 1, count}, n);
    } else {
      using Problem = Partition<Item, Input, Test, Output, Output, Count>;
      return compact(call, Problem{input, test, output, output, Index(n) - 1, -1, count}, n);
    }
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
template <class Input, class Flags, class Output, class Count, class Predicate, class Equal,
          class Offset, SelectImpl kind, class... Rest>
using DispatchSelectIf = ::culantro::multipass::Overlaid<
    OriginalDispatchSelectIf<Input, Flags, Output, Count, Predicate, Equal, Offset, kind, Rest...>>;
CUB_NAMESPACE_END
