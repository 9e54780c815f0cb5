// Sorts one tile by an 8-bit digit in shared memory, as two stable counting sorts of four bits.
// What it sorts are tags, each a digit and the place that it came from, so it serves every type.
#pragma once

#include "block.h"

namespace culantro::multipass {

constexpr int radix_bits = 8, radix = 1 << radix_bits;

struct RadixTile {
  // A thread counts each of 16 half-digits in four bits of one register.
  static constexpr int per_thread = 15, length = per_thread * block_threads;

  unsigned tags[length];
  // Row r has each thread's count of the half-digit r, and of r + 8 in the upper 16 bits.
  static constexpr int rows = 8;
  unsigned counters[rows * block_threads + rows * block_threads / 32];
  BlockScan<unsigned> block;

  __device__ static unsigned tag(unsigned digit, int place) { return place << radix_bits | digit; }
  __device__ static int digit_of(unsigned tag) { return tag % radix; }
  __device__ static int place_of(unsigned tag) { return tag >> radix_bits; }

  // The padding keeps both rows and runs of eight in different banks.
  __device__ unsigned& counter(unsigned i) { return counters[i + i / 32]; }

  // A barrier must come before. It ends with one.
  __device__ void sort() {
#pragma unroll
    for (int shift = 0; shift < radix_bits; shift += 4) sort_by_half(shift);
  }

  __device__ void sort_by_half(int shift) {
    const unsigned thread = threadIdx.x;
    // Above each tag is the number of the thread's earlier tags that have its half-digit.
    constexpr int rank_shift = 28;
    unsigned own[per_thread];
    unsigned long long counts = 0;
#pragma unroll
    for (int k = 0; k < per_thread; ++k) {
      const unsigned tag = tags[thread * per_thread + k], field = (tag >> shift & 15) * 4;
      own[k] = tag | unsigned(counts >> field) << rank_shift;
      counts += 1ull << field;
    }
    const unsigned low = unsigned(counts), high = unsigned(counts >> 32);
#pragma unroll
    for (int row = 0; row < rows; ++row)
      counter(row * block_threads + thread) = (low >> 4 * row & 15) | (high >> 4 * row & 15) << 16;
    __syncthreads();

    scan_counters();
#pragma unroll
    for (int k = 0; k < per_thread; ++k) {
      const unsigned half = own[k] >> shift & 15;
      const unsigned starts = counter(half % rows * block_threads + thread);
      const unsigned start = half < rows ? starts & 0xffff : starts >> 16;
      tags[start + (own[k] >> rank_shift)] = own[k] & ((1u << rank_shift) - 1);
    }
    __syncthreads();
  }

  // Turns each count into the place where those tags start.
  __device__ void scan_counters() {
    const unsigned thread = threadIdx.x;
    unsigned counts[rows], own = 0;
#pragma unroll
    for (int k = 0; k < rows; ++k) own += counts[k] = counter(thread * rows + k);
    Sum sum;
    block.run(sum, own, block_threads);
    // The upper halves come after all the lower ones.
    unsigned start = block.through(sum, thread) - own + (block.total(block_threads) << 16);
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      counter(thread * rows + k) = start;
      start += counts[k];
    }
    __syncthreads();
  }
};

}  // namespace culantro::multipass
