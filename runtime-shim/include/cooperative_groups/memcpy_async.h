// Copies that a group makes together. Each is done at once, so waiting is only synchronising.
#ifndef __CULANTRO_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H__
#define __CULANTRO_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H__

#include "../cooperative_groups.h"

#ifdef __CUDACC__

namespace cooperative_groups {

// These sizes count elements.
template <class _Group, class _Tp>
__device__ void memcpy_async(const _Group &__group, _Tp *__to, size_t __room, const _Tp *__from, size_t __count) {
  for (size_t __i = __group.thread_rank(); __i < __room && __i < __count; __i += __group.size()) __to[__i] = __from[__i];
}

template <class _Group, class _Tp>
__device__ void memcpy_async(const _Group &__group, _Tp *__to, const _Tp *__from, size_t __bytes) {
  size_t __count = __bytes / sizeof(_Tp), __rest = __bytes % sizeof(_Tp);
  cooperative_groups::memcpy_async(__group, __to, __count, __from, __count);
  cooperative_groups::memcpy_async(__group, (char *)(__to + __count), __rest, (const char *)(__from + __count), __rest);
}

template <class _Group> __device__ void wait(const _Group &__group) { __group.sync(); }
template <unsigned _Pending, class _Group> __device__ void wait_prior(const _Group &__group) { __group.sync(); }

}  // namespace cooperative_groups

#endif
#endif
