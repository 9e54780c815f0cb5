// What the threads of a block do together on a GPU. It takes shared memory and barriers, and no
// warp operations, which may be emulated.
#pragma once

#include "launch.h"

namespace culantro::multipass {

// A tile is what a block holds in shared memory at once. Each thread has an odd number of its
// items, so that threads that walk their own runs of it use different banks.
template <class T> struct Tile {
  static constexpr bool fits = sizeof(T) <= 64;
  static constexpr int per_thread =
      sizeof(T) <= 4 ? 15 : sizeof(T) <= 8 ? 9 : sizeof(T) <= 16 ? 5 : sizeof(T) <= 24 ? 3 : 1;
  static constexpr int length = per_thread * block_threads;
};

// An array for shared memory, where no constructor may run.
template <class T, int length> struct Uninitialized {
  alignas(T) unsigned char bytes[length * sizeof(T)];

  __device__ T& operator[](int i) { return reinterpret_cast<T*>(bytes)[i]; }
};

// Calls `action` for each place below `count`, neighbouring threads taking neighbouring places.
// A full tile is unrolled, so that its loads are in flight together.
template <int per_thread, class Action> __device__ void for_striped(int count, Action action) {
  if (count == per_thread * block_threads) {
#pragma unroll
    for (int k = 0; k < per_thread; ++k) action(k * block_threads + int(threadIdx.x));
  } else {
#pragma unroll 1
    for (int place = threadIdx.x; place < count; place += block_threads) action(place);
  }
}

struct Sum {
  template <class T> __device__ T combine(T a, T b) const { return a + b; }
};

// A scan of one value from each of the first `count` threads, in groups of 16.
template <class T> struct BlockScan {
  static constexpr int group = 16;
  Uninitialized<T, block_threads + group> values;
  Uninitialized<T, group> groups;

  // It ends with a barrier. Another must come between the use of its results and the next call.
  template <class Operator> __device__ void run(Operator& op, const T& value, int count) {
    const int thread = threadIdx.x;
    if (thread < count) values[thread + thread / group] = value;
    __syncthreads();
    if (thread * group < count) {
      const int length = lesser(count - thread * group, int(group));
      groups[thread] = scan_serially(op, &values[thread * (group + 1)], length);
    }
    __syncthreads();
    if (thread == 0) scan_serially(op, &groups[0], divide_up(count, int(group)));
    __syncthreads();
  }

  // All the values up to that thread's, and its own.
  template <class Operator> __device__ T through(Operator& op, int thread) {
    T sum = values[thread + thread / group];
    if (thread >= group) sum = op.combine(groups[thread / group - 1], sum);
    return sum;
  }

  __device__ T total(int count) { return groups[(count - 1) / group]; }

  template <class Operator> __device__ static T scan_serially(Operator& op, T* run, int length) {
    T sum = run[0];
#pragma unroll
    for (int k = 1; k < group; ++k) {
      if (k < length) {
        sum = op.combine(sum, run[k]);
        run[k] = sum;
      }
    }
    return sum;
  }
};

}  // namespace culantro::multipass
