// What DeviceReduce::ReduceByKey and DeviceRunLengthEncode::Encode call in CCCL 3.2.
#pragma once

#include <cub/device/dispatch/dispatch_reduce_by_key.cuh>

#define DispatchStreamingReduceByKey OriginalDispatchStreamingReduceByKey
#include_next <cub/device/dispatch/dispatch_streaming_reduce_by_key.cuh>
#undef DispatchStreamingReduceByKey

CUB_NAMESPACE_BEGIN
namespace detail::reduce {
template <class... Types>
using DispatchStreamingReduceByKey =
    ::culantro::multipass::OverlaidByKey<OriginalDispatchStreamingReduceByKey<Types...>>;
}  // namespace detail::reduce
CUB_NAMESPACE_END
