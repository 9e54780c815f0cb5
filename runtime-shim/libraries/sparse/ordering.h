// Sums and sorts, by which the routines that make a pattern put its entries in order.
#pragma once

#include "arrays.h"

namespace culantro::sparse {

// Turns `count` numbers into the sums of those before each, and puts their total after them.
void scan(Handle handle, Index* numbers, Index count);

// From the sorted lines of `count` entries to where each line starts, and where the last one ends.
void compress(Handle handle, Indices lines_of_entries, Index count, Index lines, Indices offsets);

// An entry, and the place that it had before a sort. Its key holds its line above its place in that.
struct Keyed {
  uint64_t key;
  Index origin;

  __device__ static Keyed of(Index line, Index minor, Index origin) {
    return {uint64_t(line) << 32 | uint32_t(minor), origin};
  }
  __device__ Index line() const { return key >> 32; }
  __device__ Index minor() const { return uint32_t(key); }
  __device__ bool operator<(Keyed other) const {
    return key < other.key || (key == other.key && origin < other.origin);
  }
};

void sort(Handle handle, Keyed* entries, Index count);

}  // namespace culantro::sparse
