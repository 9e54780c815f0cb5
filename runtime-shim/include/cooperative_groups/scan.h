// Scans over a tile or a coalesced group, and the operators that scans and reductions take.
#ifndef __CULANTRO_COOPERATIVE_GROUPS_SCAN_H__
#define __CULANTRO_COOPERATIVE_GROUPS_SCAN_H__

#include "../cooperative_groups.h"

#ifdef __CUDACC__

namespace cooperative_groups {

#define __GROUP_OPERATOR(name, value)                                   \
  template <class _Tp> struct name {                                    \
    __device__ _Tp operator()(_Tp __a, _Tp __b) const { return value; } \
  };

__GROUP_OPERATOR(plus, __a + __b)
__GROUP_OPERATOR(less, __b < __a ? __b : __a)
__GROUP_OPERATOR(greater, __a < __b ? __b : __a)
__GROUP_OPERATOR(bit_and, __a & __b)
__GROUP_OPERATOR(bit_or, __a | __b)
__GROUP_OPERATOR(bit_xor, __a ^ __b)

template <class _Group, class _Tp, class _Operator = plus<_Tp>>
__device__ _Tp inclusive_scan(const _Group &__group, _Tp __value, _Operator __operator = _Operator()) {
  for (unsigned __delta = 1; __delta < _Group::__most_threads; __delta *= 2) {
    _Tp __earlier = __group.shfl_up(__value, __delta);
    if (__group.thread_rank() >= __delta) __value = __operator(__value, __earlier);
  }
  return __value;
}

// The first thread gets `_Tp()`, whatever the operator.
template <class _Group, class _Tp, class _Operator = plus<_Tp>>
__device__ _Tp exclusive_scan(const _Group &__group, _Tp __value, _Operator __operator = _Operator()) {
  _Tp __earlier = __group.shfl_up(cooperative_groups::inclusive_scan(__group, __value, __operator), 1);
  return __group.thread_rank() == 0 ? _Tp() : __earlier;
}

}  // namespace cooperative_groups

#endif
#endif
