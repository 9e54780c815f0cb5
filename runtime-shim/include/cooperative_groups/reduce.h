// Reductions over a tile or a coalesced group. Every thread gets the result.
#ifndef __CULANTRO_COOPERATIVE_GROUPS_REDUCE_H__
#define __CULANTRO_COOPERATIVE_GROUPS_REDUCE_H__

#include "scan.h"

#ifdef __CUDACC__

namespace cooperative_groups {

template <unsigned _Size, class _Tp, class _Operator>
__device__ _Tp reduce(const __detail::__narrow_tile<_Size> &__tile, _Tp __value, _Operator __operator) {
  for (unsigned __bits = _Size / 2; __bits > 0; __bits /= 2) {
    __value = __operator(__value, __tile.shfl_xor(__value, __bits));
  }
  return __value;
}

template <unsigned _Size, class _Tp, class _Operator>
__device__ _Tp reduce(const __detail::__wide_tile<_Size> &__tile, _Tp __value, _Operator __operator) {
  __value = cooperative_groups::reduce(thread_block_tile<32>(0, 1), __value, __operator);
  return __tile.__fold(__value, _Size / 32, __operator);
}

template <class _Tp, class _Operator>
__device__ _Tp reduce(const coalesced_group &__group, _Tp __value, _Operator __operator) {
  return __group.shfl(cooperative_groups::inclusive_scan(__group, __value, __operator), __group.size() - 1);
}

}  // namespace cooperative_groups

#endif
#endif
