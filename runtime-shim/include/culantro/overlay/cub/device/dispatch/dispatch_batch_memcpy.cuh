// DeviceMemcpy::Batched and DeviceCopy::Batched.
#pragma once

#include "../../../overlaid.h"

#define DispatchBatchMemcpy OriginalDispatchBatchMemcpy
#include_next <cub/device/dispatch/dispatch_batch_memcpy.cuh>
#undef DispatchBatchMemcpy

#include "../../../multipass/batched_copy.h"

namespace culantro::multipass {

template <class Sources, class Targets, class Sizes, class Offset, cub::CopyAlg kind, class... Rest>
struct Overlaid<cub::detail::OriginalDispatchBatchMemcpy<Sources, Targets, Sizes, Offset, kind,
        Rest...>>
    : cub::detail::OriginalDispatchBatchMemcpy<Sources, Targets, Sizes, Offset, kind, Rest...> {
  using Original = cub::detail::OriginalDispatchBatchMemcpy<Sources, Targets, Sizes, Offset, kind,
      Rest...>;
  using Original::Original;

  static cudaError_t Dispatch(void* storage, size_t& bytes, Sources sources, Targets targets,
                              Sizes sizes, ::cuda::std::int64_t ranges, cudaStream_t stream) {
    Call call(storage, bytes, stream);
    if (call.blocks_may_wait)
      return Original::Dispatch(storage, bytes, sources, targets, sizes, ranges, stream);
    if constexpr (kind == cub::CopyAlg::Memcpy) {
      return batched_copy(call, CopyBytes<Sources, Targets>{sources, targets}, sizes, ranges);
    } else {
      using Source = ValueOf<Sources>;
      using Copier = CopyItems<ValueOf<Source>, Source, ValueOf<Targets>, Sources, Targets>;
      return batched_copy(call, Copier{sources, targets}, sizes, ranges);
    }
  }
};

}  // namespace culantro::multipass

CUB_NAMESPACE_BEGIN
namespace detail {
template <class Sources, class Targets, class Sizes, class Offset, CopyAlg kind = CopyAlg::Memcpy,
          class... Rest>
using DispatchBatchMemcpy = ::culantro::multipass::Overlaid<
    OriginalDispatchBatchMemcpy<Sources, Targets, Sizes, Offset, kind, Rest...>>;
}  // namespace detail
CUB_NAMESPACE_END
