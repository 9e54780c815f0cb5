// A stable radix sort of each segment of a range, for CPUs. A block is one thread, with one segment.
#pragma once

#include "radix_sort.h"

namespace culantro::multipass {

// The first pass reads `in`, and the passes write `odd` and `even` in turn.
template <class Key, class Value, class Begins, class Ends, class Digit>
__global__ void sort_segments_kernel(Columns<Key, Value> in, Columns<Key, Value> odd,
                                     Columns<Key, Value> even, Begins begins, Ends ends,
                                     Digit digit, int begin_bit, int end_bit, int passes) {
  const Index begin = begins[blockIdx.x], end = ends[blockIdx.x];
  for (int pass = 0; pass < passes && begin < end; ++pass) {
    const Columns<Key, Value> out = pass % 2 ? even : odd;
    digit.shift = begin_bit + 8 * pass;
    digit.bits = lesser(end_bit - digit.shift, 8);
    Index places[radix] = {}, next = begin;
    for (Index i = begin; i < end; ++i) ++places[digit(in.keys[i])];
    for (Index& place : places) {
      const Index count = place;
      place = next;
      next += count;
    }
    for (Index i = begin; i < end; ++i) {
      const Index place = places[digit(in.keys[i])]++;
      out.keys[place] = in.keys[i];
      if constexpr (IsValue<Value>::value) out.values[place] = in.values[i];
    }
    in = out;
  }
}

// The result is in `out`, unless `in` may be overwritten and the passes are even in number.
template <class Key, class Value, class Begins, class Ends, class Digit>
cudaError_t sort_segments(Call& call, Columns<Key, Value> in, Columns<Key, Value> out, Index n,
                          int segments, Begins begins, Ends ends, Digit digit, int begin_bit,
                          int end_bit, bool may_overwrite, bool& is_in_output) {
  const int passes = greater(divide_up(end_bit - begin_bit, 8), 1);
  Columns<Key, Value> spare = in;
  if (!may_overwrite) spare = {call.take<Key>(n), call.take<Value>(IsValue<Value>::value ? n : 0)};
  is_in_output = false;
  if (!call.is_ready()) return call.answer();
  if (n == 0 || segments <= 0) return cudaSuccess;
  const bool starts_in_output = may_overwrite || passes % 2;
  is_in_output = !may_overwrite || passes % 2;
  return call.launch(sort_segments_kernel<Key, Value, Begins, Ends, Digit>, segments, 1, in,
                     starts_in_output ? out : spare, starts_in_output ? spare : out, begins, ends,
                     digit, begin_bit, end_bit, passes);
}

}  // namespace culantro::multipass
