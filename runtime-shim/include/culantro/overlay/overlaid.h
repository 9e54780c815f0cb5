// What each header that shadows one of CCCL's starts from. See docs/internals/overlay.md.
#pragma once

#include <cub/version.cuh>

#if CUB_VERSION / 100 != 3000 && CUB_VERSION / 100 != 3002
#error "Culantro supports CCCL 3.0 and 3.2, and this Thrust or CUB is another version. Its blocks may wait for one another, which OpenCL does not allow for. Use a supported version."
#endif

#include <cub/config.cuh>
#include <cub/util_type.cuh>
#include <thrust/detail/config.h>

#include "multipass/launch.h"

namespace culantro::multipass {

namespace cub = CUB_NS_QUALIFIER;

template <class Iterator> using ValueOf = cub::detail::it_value_t<Iterator>;
template <class T> constexpr bool is_null_type = ::cuda::std::is_same_v<T, cub::NullType>;

// One of CUB's dispatch classes, with a `Dispatch` that chooses between its kernels and ours.
template <class Original> struct Overlaid;

}  // namespace culantro::multipass
