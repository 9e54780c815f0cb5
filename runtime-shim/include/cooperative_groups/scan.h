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

namespace __detail {

// What a scan gives a thread: with its own value, and without.
template <class _Tp> struct __Scanned {
  _Tp __inclusive, __exclusive;
};

template <class _Group, class _Tp, class _Operator>
__device__ _Tp __scan_lanes(const _Group &__group, _Tp __value, _Operator __operator) {
  for (unsigned __delta = 1; __delta < _Group::__most_threads; __delta *= 2) {
    _Tp __earlier = __group.shfl_up(__value, __delta);
    if (__group.thread_rank() >= __delta) __value = __operator(__value, __earlier);
  }
  return __value;
}

template <unsigned _Size, class _Tp, class _Operator>
__device__ __Scanned<_Tp> __scan_warps(const __wide_tile<_Size> &__tile, _Tp __value, _Operator __operator) {
  __narrow_tile<32> __warp(0, 1);
  __value = __detail::__scan_lanes(__warp, __value, __operator);
  _Tp __before = __tile.__fold(__value, __tile.thread_rank() / 32, __operator);
  if (__tile.thread_rank() >= 32) __value = __operator(__value, __before);
  _Tp __earlier = __warp.shfl_up(__value, 1);
  return {__value, __lane() == 0 ? __before : __earlier};
}

template <class _Group, class _Tp> using __if_narrow = typename std::enable_if<_Group::__most_threads != 0, _Tp>::type;

}  // namespace __detail

template <class _Group, class _Tp, class _Operator = plus<_Tp>>
__device__ __detail::__if_narrow<_Group, _Tp> inclusive_scan(const _Group &__group, _Tp __value,
                                                             _Operator __operator = _Operator()) {
  return __detail::__scan_lanes(__group, __value, __operator);
}

template <unsigned _Size, class _Tp, class _Operator = plus<_Tp>>
__device__ _Tp inclusive_scan(const __detail::__wide_tile<_Size> &__tile, _Tp __value, _Operator __operator = _Operator()) {
  return __detail::__scan_warps(__tile, __value, __operator).__inclusive;
}

// The first thread gets `_Tp()`, whatever the operator.
template <class _Group, class _Tp, class _Operator = plus<_Tp>>
__device__ __detail::__if_narrow<_Group, _Tp> exclusive_scan(const _Group &__group, _Tp __value,
                                                             _Operator __operator = _Operator()) {
  _Tp __earlier = __group.shfl_up(__detail::__scan_lanes(__group, __value, __operator), 1);
  return __group.thread_rank() == 0 ? _Tp() : __earlier;
}

template <unsigned _Size, class _Tp, class _Operator = plus<_Tp>>
__device__ _Tp exclusive_scan(const __detail::__wide_tile<_Size> &__tile, _Tp __value, _Operator __operator = _Operator()) {
  _Tp __earlier = __detail::__scan_warps(__tile, __value, __operator).__exclusive;
  return __tile.thread_rank() == 0 ? _Tp() : __earlier;
}

}  // namespace cooperative_groups

#endif
#endif
