// A stable radix sort, from the least significant digit. For each digit, one kernel counts its
// values in each chunk, a scan turns the counts into places, and another kernel moves the items.
//
// `digit(key)` gives a key's digit. Its fields `shift` and `bits` say which.
#pragma once

#include "radix_rank.h"
#include "scan.h"

namespace culantro::multipass {

// The values of a sort that has only keys.
struct NoValue {};

template <class Value> struct IsValue {
  static constexpr bool value = true;
};

template <> struct IsValue<NoValue> {
  static constexpr bool value = false;
};

template <class Key, class Value> struct Columns {
  Key* keys;
  Value* values;
};

// The table has a row for each value of the digit, and a column for each chunk.
__device__ inline Index table_entry(int digit) { return Index(digit) * gridDim.x + blockIdx.x; }

template <class Key, class Offset, class Digit>
__global__ void count_serial_kernel(const Key* keys, Index n, Index chunk, Digit digit,
                                    Offset* table) {
  const Index begin = blockIdx.x * chunk, end = lesser(begin + chunk, n);
  Offset counts[radix];
  for (int d = 0; d < radix; ++d) counts[d] = 0;
  for (Index i = begin; i < end; ++i) ++counts[digit(keys[i])];
  for (int d = 0; d < radix; ++d) table[table_entry(d)] = counts[d];
}

template <class Key, class Offset, class Digit>
__global__ void __launch_bounds__(block_threads)
    count_tiled_kernel(const Key* keys, Index n, Index chunk, Digit digit, Offset* table) {
  static_assert(radix == block_threads, "each thread has one value of the digit");
  constexpr int per_thread = RadixTile::per_thread;
  __shared__ unsigned counts[radix];
  const int thread = threadIdx.x;
  const Index base = blockIdx.x * chunk;
  const int count = int(lesser(n - base, chunk));
  keys += base;
  // Places past the end read the last key, so that no branch comes between the loads.
  unsigned digits[per_thread];
#pragma unroll
  for (int k = 0; k < per_thread; ++k)
    digits[k] = digit(keys[lesser(k * block_threads + thread, count - 1)]);
  counts[thread] = 0;
  __syncthreads();
#pragma unroll
  for (int k = 0; k < per_thread; ++k)
    if (k * block_threads + thread < count) atomicAdd(&counts[digits[k]], 1u);
  __syncthreads();
  table[table_entry(thread)] = counts[thread];
}

// Leaves in each entry the place where its items end.
template <class Offset> struct SumTable {
  using State = Offset;
  Offset* table;

  __device__ Offset load(Index i) { return table[i]; }
  __device__ Offset seed(Offset first) { return first; }
  __device__ Offset combine(Offset a, Offset b) { return a + b; }
  __device__ void store(Index i, Offset, Offset through) { table[i] = through; }
};

template <class Offset> __device__ Offset table_start(const Offset* table, int digit) {
  const Index entry = table_entry(digit);
  return entry > 0 ? table[entry - 1] : 0;
}

template <class Key, class Value, class Offset, class Digit>
__global__ void move_serial_kernel(Columns<Key, Value> from, Columns<Key, Value> to, Index n,
                                   Index chunk, Digit digit, const Offset* table) {
  const Index begin = blockIdx.x * chunk, end = lesser(begin + chunk, n);
  Offset next[radix];
  for (int d = 0; d < radix; ++d) next[d] = table_start(table, d);
  for (Index i = begin; i < end; ++i) {
    const Key key = from.keys[i];
    const Offset place = next[digit(key)]++;
    to.keys[place] = key;
    if constexpr (IsValue<Value>::value) to.values[place] = from.values[i];
  }
}

// Moves one column of a tile, in the order of the sorted `tags`. Small items are first read into
// `room`, where gathering them costs less.
template <class T, class Offset>
__device__ void move_column(const T* from, T* to, int count, const unsigned* tags,
                            const Offset* shifts, unsigned* room) {
  constexpr int per_thread = RadixTile::per_thread;
  constexpr bool is_small = sizeof(T) <= sizeof(unsigned);
  T* staged = reinterpret_cast<T*>(room);
  if constexpr (is_small) {
    __syncthreads();
    for_striped<per_thread>(count, [&](int place) { staged[place] = from[place]; });
    __syncthreads();
  }
#pragma unroll
  for (int k = 0; k < per_thread; ++k) {
    const int place = k * block_threads + threadIdx.x, source = RadixTile::place_of(tags[k]);
    if (place >= count) continue;
    const Offset target = shifts[RadixTile::digit_of(tags[k])] + place;
    if constexpr (is_small) to[target] = staged[source];
    else to[target] = from[source];
  }
}

template <class Key, class Value, class Offset, class Digit>
__global__ void __launch_bounds__(block_threads)
    move_tiled_kernel(Columns<Key, Value> from, Columns<Key, Value> to, Index n, Index chunk,
                      Digit digit, const Offset* table) {
  constexpr int per_thread = RadixTile::per_thread;
  __shared__ RadixTile tile;
  // For each digit, how far its items move from their places in the sorted tile.
  __shared__ Offset shifts[radix];
  const int thread = threadIdx.x;
  const Index base = blockIdx.x * chunk;
  const int count = int(lesser(n - base, chunk));
  const Key* keys = from.keys + base;

  const Offset start = table_start(table, thread), end = table[table_entry(thread)];
  // Places past the end have the highest digit, so they stay last.
  for (int place = count + thread; place < RadixTile::length; place += block_threads)
    tile.tags[place] = RadixTile::tag(radix - 1, place);
  for_striped<per_thread>(
      count, [&](int place) { tile.tags[place] = RadixTile::tag(digit(keys[place]), place); });
  Sum sum;
  tile.block.run(sum, unsigned(end - start), block_threads);
  shifts[thread] = end - tile.block.through(sum, thread);
  tile.sort();

  unsigned tags[per_thread];
#pragma unroll
  for (int k = 0; k < per_thread; ++k) tags[k] = tile.tags[k * block_threads + thread];
  move_column(keys, to.keys, count, tags, shifts, tile.tags);
  if constexpr (IsValue<Value>::value)
    move_column(from.values + base, to.values, count, tags, shifts, tile.tags);
}

// Sorts `input` by the bits from `begin_bit` to `end_bit`. The result is in `output`, unless the
// sort `may_overwrite` its input and leaves it there, which `is_in_output` tells. `Offset` is
// unsigned, and holds `n`.
template <class Offset, class Key, class Value, class Digit>
cudaError_t radix_sort(Call& call, Columns<Key, Value> input, Columns<Key, Value> output, Index n,
                       Digit digit, int begin_bit, int end_bit, bool may_overwrite,
                       bool& is_in_output) {
  const Chunks chunks = call.is_cpu ? Chunks(n, serial_chunk, serial_chunk_limit)
                                    : Chunks(n, RadixTile::length, Index(1) << 31);
  Offset* table = call.take<Offset>(chunks.bound * radix);
  const Scanner<Offset> scanner(call, chunks.bound * radix);
  Columns<Key, Value> spare = input;
  if (!may_overwrite) spare = {call.take<Key>(n), call.take<Value>(IsValue<Value>::value ? n : 0)};
  is_in_output = false;
  if (!call.is_ready()) return call.answer();
  if (n == 0) return cudaSuccess;

  // A pass over no bits is a copy. One is added if there would be none to fill the output, or if
  // the first would write what it reads.
  int passes = divide_up(greater(end_bit - begin_bit, 0), int(radix_bits));
  const bool is_in_place =
      input.keys == output.keys || (IsValue<Value>::value && input.values == output.values);
  if (!may_overwrite && passes == 0) ++passes;
  if (!may_overwrite && passes % 2 == 1 && is_in_place) ++passes;

  const auto count = call.is_cpu ? count_serial_kernel<Key, Offset, Digit>
                                 : count_tiled_kernel<Key, Offset, Digit>;
  const auto move = call.is_cpu ? move_serial_kernel<Key, Value, Offset, Digit>
                                : move_tiled_kernel<Key, Value, Offset, Digit>;
  const int threads = call.is_cpu ? 1 : block_threads;
  Columns<Key, Value> from = input;
  for (int pass = 0; pass < passes; ++pass) {
    is_in_output = (may_overwrite ? pass : passes - 1 - pass) % 2 == 0;
    const Columns<Key, Value> to = is_in_output ? output : spare;
    const int shift = begin_bit + pass * radix_bits;
    digit.shift = shift < end_bit ? shift : 0;
    digit.bits = shift < end_bit ? lesser(end_bit - shift, int(radix_bits)) : 0;
    CULANTRO_MULTIPASS_TRY(
        call.launch(count, chunks.count, threads, from.keys, n, chunks.length, digit, table));
    CULANTRO_MULTIPASS_TRY(scanner.run(SumTable<Offset>{table}, chunks.count * radix));
    CULANTRO_MULTIPASS_TRY(
        call.launch(move, chunks.count, threads, from, to, n, chunks.length, digit, table));
    from = to;
  }
  return cudaSuccess;
}

}  // namespace culantro::multipass
