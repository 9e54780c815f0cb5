// Cooperative groups: the grid, a block, its tiles, and the lanes that happen to run together.
#ifndef __CULANTRO_COOPERATIVE_GROUPS_H__
#define __CULANTRO_COOPERATIVE_GROUPS_H__

#include <type_traits>

#include "cuda_runtime.h"

#ifdef __CUDACC__

__CULANTRO_BUILTIN("grid_barrier", void, __culantro_grid_barrier, ())
__CULANTRO_BUILTIN("cooperative_size_x", unsigned, __culantro_cooperative_size, ())

namespace cooperative_groups {
namespace __detail {

__device__ inline unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline unsigned __block_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline unsigned __lane() { return __block_rank() % 32; }

// The lanes of this thread's tile, whose size is a power of two.
__device__ inline unsigned __tile_mask(unsigned __size) {
  return 0xffffffffu >> (32 - __size) << (__lane() & ~(__size - 1));
}

// A mask without its lowest `__count` lanes.
__device__ inline unsigned __drop_lanes(unsigned __mask, unsigned __count) {
  for (; __count > 0 && __mask != 0; --__count) __mask &= __mask - 1;
  return __mask;
}

// Turns a bit for each lane into a bit for each rank in a group.
__device__ inline unsigned __by_rank(unsigned __bits, unsigned __mask) {
  unsigned __packed = 0;
  for (unsigned __bit = 1; __mask != 0; __mask &= __mask - 1, __bit <<= 1) {
    if (__bits & __mask & -__mask) __packed |= __bit;
  }
  return __packed;
}

// A number is shuffled as it is, and anything else word by word.
#define __GROUP_SHUFFLE(kind)                                                                          \
  template <class _Tp>                                                                                 \
  __device__ _Tp __shuffle##kind(unsigned __mask, _Tp __value, int __lane, int __width, std::true_type) { \
    return __shfl##kind##_sync(__mask, __value, __lane, __width);                                      \
  }                                                                                                    \
  template <class _Tp>                                                                                 \
  __device__ _Tp __shuffle##kind(unsigned __mask, _Tp __value, int __lane, int __width, std::false_type) { \
    unsigned __words[(sizeof(_Tp) + 3) / 4] = {};                                                      \
    memcpy(__words, &__value, sizeof(_Tp));                                                            \
    for (unsigned __i = 0; __i < (sizeof(_Tp) + 3) / 4; ++__i) {                                       \
      __words[__i] = __shfl##kind##_sync(__mask, __words[__i], __lane, __width);                       \
    }                                                                                                  \
    memcpy(static_cast<void *>(&__value), __words, sizeof(_Tp));                                       \
    return __value;                                                                                    \
  }

__GROUP_SHUFFLE()
__GROUP_SHUFFLE(_up)
__GROUP_SHUFFLE(_down)
__GROUP_SHUFFLE(_xor)

template <class _Tp> using __is_number = std::integral_constant<bool, std::is_arithmetic<_Tp>::value>;

}  // namespace __detail

// A block, or some lanes of one warp.
class thread_group {
 public:
  __device__ thread_group(bool __is_block, unsigned __mask) : __is_block(__is_block), __mask(__mask) {}

  __device__ void sync() const {
    if (__is_block) {
      __syncthreads();
    } else {
      __syncwarp(__mask);
    }
  }
  __device__ unsigned long long num_threads() const {
    return __is_block ? __detail::__block_size() : __popc(__mask);
  }
  __device__ unsigned long long size() const { return num_threads(); }
  __device__ unsigned long long thread_rank() const {
    return __is_block ? __detail::__block_rank() : __rank_in_mask();
  }

  // The lanes of this thread's part, when the group is cut into parts of a size.
  __device__ unsigned __part(unsigned __size) const {
    if (__is_block) return __detail::__tile_mask(__size);
    unsigned __from_first = __detail::__drop_lanes(__mask, __rank_in_mask() / __size * __size);
    return __from_first ^ __detail::__drop_lanes(__from_first, __size);
  }
  __device__ unsigned __rank_in_mask() const { return __popc(__mask & ((1u << __detail::__lane()) - 1)); }

  bool __is_block;
  unsigned __mask;
};

class thread_block : public thread_group {
 public:
  __device__ thread_block() : thread_group(true, 0) {}

  static __device__ void sync() { __syncthreads(); }
  static __device__ unsigned num_threads() { return __detail::__block_size(); }
  static __device__ unsigned size() { return __detail::__block_size(); }
  static __device__ unsigned thread_rank() { return __detail::__block_rank(); }
  static __device__ dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static __device__ dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static __device__ dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static __device__ dim3 group_dim() { return dim_threads(); }
};

// All the threads of a launch. Only those of a cooperative one can wait for each other.
class grid_group {
 public:
  static __device__ bool is_valid() { return __culantro_cooperative_size() != 0; }
  static __device__ void sync() {
    if (!is_valid()) __trap();
    __culantro_grid_barrier();
  }
  static __device__ unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
  static __device__ unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + (unsigned long long)gridDim.y * blockIdx.z);
  }
  static __device__ unsigned long long num_threads() { return num_blocks() * __detail::__block_size(); }
  static __device__ unsigned long long size() { return num_threads(); }
  static __device__ unsigned long long thread_rank() {
    return block_rank() * __detail::__block_size() + __detail::__block_rank();
  }
  static __device__ dim3 block_index() { return thread_block::group_index(); }
  static __device__ dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  static __device__ dim3 group_dim() { return dim_blocks(); }
};

namespace __detail {

// What tiles and coalesced groups share: each is one of the parts of a parent group.
class __lane_group : public thread_group {
 public:
  __device__ __lane_group(unsigned __lanes, unsigned __part_rank, unsigned __parts)
      : thread_group(false, __lanes), __part_rank(__part_rank), __parts(__parts) {}

  __device__ void sync() const { __syncwarp(__mask); }
  __device__ unsigned meta_group_rank() const { return __part_rank; }
  __device__ unsigned meta_group_size() const { return __parts; }
  __device__ int any(int __vote) const { return __any_sync(__mask, __vote); }
  __device__ int all(int __vote) const { return __all_sync(__mask, __vote); }

 private:
  unsigned __part_rank, __parts;
};

}  // namespace __detail

class coalesced_group : public __detail::__lane_group {
 public:
  static constexpr unsigned __most_threads = 32;

  __device__ coalesced_group(unsigned __lanes, unsigned __part_rank, unsigned __parts)
      : __lane_group(__lanes, __part_rank, __parts) {}

  __device__ unsigned num_threads() const { return __popc(__mask); }
  __device__ unsigned size() const { return __popc(__mask); }
  __device__ unsigned thread_rank() const { return __rank_in_mask(); }

  template <class _Tp> __device__ _Tp shfl(_Tp __value, unsigned __rank) const {
    int __lane = __ffs(__detail::__drop_lanes(__mask, __rank % size())) - 1;
    return __detail::__shuffle(__mask, __value, __lane, 32, __detail::__is_number<_Tp>());
  }
  template <class _Tp> __device__ _Tp shfl_up(_Tp __value, unsigned __delta) const {
    return shfl(__value, thread_rank() >= __delta ? thread_rank() - __delta : thread_rank());
  }
  template <class _Tp> __device__ _Tp shfl_down(_Tp __value, unsigned __delta) const {
    return shfl(__value, thread_rank() + __delta < size() ? thread_rank() + __delta : thread_rank());
  }
  __device__ unsigned ballot(int __vote) const { return __detail::__by_rank(__ballot_sync(__mask, __vote), __mask); }
  template <class _Tp> __device__ unsigned match_any(_Tp __value) const {
    return __detail::__by_rank(__match_any_sync(__mask, __value), __mask);
  }
  template <class _Tp> __device__ unsigned match_all(_Tp __value, int &__agree) const {
    return __detail::__by_rank(__match_all_sync(__mask, __value, &__agree), __mask);
  }
};

namespace __detail {

template <unsigned _Size> class __narrow_tile : public __lane_group {
 public:
  static constexpr unsigned __most_threads = _Size;

  __device__ __narrow_tile(unsigned __part_rank, unsigned __parts)
      : __lane_group(__lanes(), __part_rank, __parts) {}

  static __device__ constexpr unsigned num_threads() { return _Size; }
  static __device__ constexpr unsigned size() { return _Size; }
  static __device__ unsigned thread_rank() { return __detail::__block_rank() % _Size; }

  template <class _Tp> static __device__ _Tp shfl(_Tp __value, int __rank) {
    return __detail::__shuffle(__lanes(), __value, __rank, _Size, __detail::__is_number<_Tp>());
  }
  template <class _Tp> static __device__ _Tp shfl_up(_Tp __value, unsigned __delta) {
    return __detail::__shuffle_up(__lanes(), __value, __delta, _Size, __detail::__is_number<_Tp>());
  }
  template <class _Tp> static __device__ _Tp shfl_down(_Tp __value, unsigned __delta) {
    return __detail::__shuffle_down(__lanes(), __value, __delta, _Size, __detail::__is_number<_Tp>());
  }
  template <class _Tp> static __device__ _Tp shfl_xor(_Tp __value, unsigned __bits) {
    return __detail::__shuffle_xor(__lanes(), __value, __bits, _Size, __detail::__is_number<_Tp>());
  }
  static __device__ unsigned ballot(int __vote) { return __by_rank(__ballot_sync(__lanes(), __vote)); }
  template <class _Tp> static __device__ unsigned match_any(_Tp __value) {
    return __by_rank(__match_any_sync(__lanes(), __value));
  }
  template <class _Tp> static __device__ unsigned match_all(_Tp __value, int &__agree) {
    return __by_rank(__match_all_sync(__lanes(), __value, &__agree));
  }

 private:
  static __device__ unsigned __lanes() { return _Size == 32 ? 0xffffffffu : __detail::__tile_mask(_Size); }
  static __device__ unsigned __by_rank(unsigned __bits) {
    return (__bits & __lanes()) >> (__detail::__lane() & ~(_Size - 1));
  }
};

}  // namespace __detail
}  // namespace cooperative_groups

#include "culantro/wide_tiles.h"

namespace cooperative_groups {

template <unsigned _Size, class _Parent = void> class thread_block_tile;

template <unsigned _Size> class thread_block_tile<_Size, void> : public __detail::__tile<_Size> {
  static_assert(_Size >= 1 && _Size <= 1024 && (_Size & (_Size - 1)) == 0, "a tile's size is a power of two, up to 1024");

 public:
  __device__ thread_block_tile(unsigned __part_rank, unsigned __parts) : __detail::__tile<_Size>(__part_rank, __parts) {}
};

template <unsigned _Size, class _Parent> class thread_block_tile : public thread_block_tile<_Size, void> {
 public:
  __device__ thread_block_tile(unsigned __part_rank, unsigned __parts)
      : thread_block_tile<_Size, void>(__part_rank, __parts) {}
};

__device__ inline grid_group this_grid() { return grid_group(); }
__device__ inline thread_block this_thread_block() { return thread_block(); }

// Our tiles have shared memory of their own.
template <unsigned _Most = 1024> struct block_tile_memory {};
template <unsigned _Most> __device__ thread_block this_thread_block(block_tile_memory<_Most> &) { return thread_block(); }

__device__ inline thread_block_tile<1> this_thread() { return thread_block_tile<1>(0, 1); }
__device__ inline coalesced_group coalesced_threads() { return coalesced_group(__activemask(), 0, 1); }

template <unsigned _Size, class _Parent>
__device__ thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &__parent) {
  __detail::__prepare_tiles(std::integral_constant<bool, (_Size > 32) && std::is_same<_Parent, thread_block>::value>());
  return thread_block_tile<_Size, _Parent>(__parent.thread_rank() / _Size, (__parent.size() + _Size - 1) / _Size);
}

__device__ inline thread_group tiled_partition(const thread_group &__parent, unsigned __size) {
  return thread_group(false, __parent.__part(__size));
}

__device__ inline coalesced_group tiled_partition(const coalesced_group &__parent, unsigned __size) {
  unsigned __parts = (__parent.size() + __size - 1) / __size;
  return coalesced_group(__parent.__part(__size), __parent.thread_rank() / __size, __parts);
}

// The parts are ranked by their first lanes.
template <class _Label>
__device__ coalesced_group labeled_partition(const __detail::__lane_group &__parent, _Label __label) {
  unsigned __lanes = __match_any_sync(__parent.__mask, __label);
  unsigned __first = __lanes & -__lanes;
  unsigned __firsts = __ballot_sync(__parent.__mask, __first == 1u << __detail::__lane());
  return coalesced_group(__lanes, __popc(__firsts & (__first - 1)), __popc(__firsts));
}

__device__ inline coalesced_group binary_partition(const __detail::__lane_group &__parent, bool __side) {
  unsigned __yes = __ballot_sync(__parent.__mask, __side);
  if (__yes == 0 || __yes == __parent.__mask) return coalesced_group(__parent.__mask, 0, 1);
  return coalesced_group(__side ? __yes : __parent.__mask ^ __yes, __side, 2);
}

template <class _Group> __device__ void sync(const _Group &__group) { __group.sync(); }

template <class _Group, class _Function, class... _Arguments>
__device__ void invoke_one(const _Group &__group, _Function &&__function, _Arguments &&...__arguments) {
  if (__group.thread_rank() == 0) __function(static_cast<_Arguments &&>(__arguments)...);
}

template <class _Group> __device__ auto thread_rank(const _Group &__group) -> decltype(__group.thread_rank()) {
  return __group.thread_rank();
}

template <class _Group> __device__ auto group_size(const _Group &__group) -> decltype(__group.size()) {
  return __group.size();
}

}  // namespace cooperative_groups

#endif
#endif
