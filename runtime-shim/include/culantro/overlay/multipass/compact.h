// Stable compaction into one or more parts. One kernel packs each chunk's items into temporary
// storage, and a second moves them to the output. So each item is classified once, and the output
// may overwrite the input. A long range goes in batches, which bounds the storage.
//
// A problem has a type `Item`, a number of `parts`, and these methods:
//   classify(i, item)        sets the item and returns its part, or `parts` to drop it
//   store(part, rank, item)  takes that part's item number `rank`
//   finish(part, count)      takes the number of items in that part
#pragma once

#include "block.h"

namespace culantro::multipass {

// Each part of each chunk has room for the whole chunk, and a count.
template <class Item> struct Packed {
  Item* items;
  unsigned* counts;
  int chunk;

  __device__ unsigned* counts_of(int part) const { return counts + part * gridDim.x; }

  __device__ Item* own_items(int part) const {
    return items + (Index(part) * gridDim.x + blockIdx.x) * chunk;
  }
};

template <class Problem>
__global__ void pack_serial_kernel(Problem problem, Index begin, Index end,
                                   Packed<typename Problem::Item> packed) {
  constexpr int parts = Problem::parts;
  const Index base = begin + Index(blockIdx.x) * packed.chunk;
  const Index stop = lesser(base + packed.chunk, end);
  unsigned counts[parts] = {};
  for (Index i = base; i < stop; ++i) {
    typename Problem::Item item;
    const int part = problem.classify(i, item);
    // With no branch to mispredict, a dropped item is stored too, and then overwritten.
    const int slot = parts == 1 ? 0 : lesser(part, parts - 1);
    packed.own_items(slot)[counts[slot]] = item;
    counts[slot] += part < parts;
  }
  for (int part = 0; part < parts; ++part) packed.counts_of(part)[blockIdx.x] = counts[part];
}

template <class Problem>
__global__ void __launch_bounds__(block_threads)
    pack_tiled_kernel(Problem problem, Index begin, Index end,
                      Packed<typename Problem::Item> packed) {
  using Item = typename Problem::Item;
  constexpr int per_thread = Tile<Item>::per_thread, tile_length = Tile<Item>::length;
  __shared__ Uninitialized<Item, tile_length> tile;
  __shared__ unsigned char part_of[tile_length];
  __shared__ unsigned short source_of[tile_length];
  __shared__ BlockScan<unsigned> block;
  const int thread = threadIdx.x, first = thread * per_thread;
  const Index base = begin + Index(blockIdx.x) * tile_length;
  const int count = int(lesser<Index>(end - base, tile_length));

  for_striped<per_thread>(count, [&](int place) {
    Item item;
    part_of[place] = problem.classify(base + place, item);
    tile[place] = item;
  });
  __syncthreads();
  for (int part = 0; part < Problem::parts; ++part) {
    unsigned members = 0;
#pragma unroll
    for (int k = 0; k < per_thread; ++k)
      if (first + k < count) members |= unsigned(part_of[first + k] == part) << k;
    Sum sum;
    block.run(sum, __popc(members), block_threads);
    const int total = block.total(block_threads);
    int rank = block.through(sum, thread) - __popc(members);
#pragma unroll
    for (int k = 0; k < per_thread; ++k)
      if (members >> k & 1) source_of[rank++] = first + k;
    __syncthreads();
    Item* items = packed.own_items(part);
#pragma unroll 4
    for (int place = thread; place < total; place += block_threads)
      items[place] = tile[source_of[place]];
    if (thread == 0) packed.counts_of(part)[blockIdx.x] = total;
  }
}

// A block moves one part of one chunk. `earlier` has each part's count in the earlier batches, and
// `later` gets it for the next.
template <class Problem>
__global__ void unpack_kernel(Problem problem, Packed<typename Problem::Item> packed,
                              const Index* earlier, Index* later, bool is_first, bool is_last) {
  __shared__ unsigned in_earlier_chunks;
  const int part = Problem::parts == 1 ? 0 : blockIdx.y;
  const int thread = threadIdx.x, threads = blockDim.x, chunk = blockIdx.x;
  const unsigned* counts = packed.counts_of(part);
  if (thread == 0) in_earlier_chunks = 0;
  const int count = counts[chunk];
  unsigned share = 0;
#pragma unroll 4
  for (int k = thread; k < chunk; k += threads) share += counts[k];
  __syncthreads();
  atomicAdd(&in_earlier_chunks, share);
  __syncthreads();

  const Index rank = (is_first ? 0 : earlier[part]) + in_earlier_chunks;
  typename Problem::Item* items = packed.own_items(part);
  // Four loads are in flight at once, which a compiler cannot arrange across the stores.
  int place = thread;
  for (; threads > 1 && place + 3 * threads < count; place += 4 * threads) {
    typename Problem::Item held[4];
#pragma unroll
    for (int k = 0; k < 4; ++k) held[k] = items[place + k * threads];
#pragma unroll
    for (int k = 0; k < 4; ++k) problem.store(part, rank + place + k * threads, held[k]);
  }
  for (; place < count; place += threads) problem.store(part, rank + place, items[place]);

  if (thread > 0 || blockIdx.x + 1 < gridDim.x) return;
  if (is_last) problem.finish(part, rank + count);
  else later[part] = rank + count;
}

template <class Problem> cudaError_t compact(Call& call, const Problem& problem, Index n) {
  using Item = typename Problem::Item;
  constexpr int parts = Problem::parts;
  auto pack = pack_serial_kernel<Problem>;
  int pack_threads = 1;
  if constexpr (Tile<Item>::fits) {
    if (!call.is_cpu) {
      pack = pack_tiled_kernel<Problem>;
      pack_threads = block_threads;
    }
  }
  // Each block sums the counts before its own, so they must be few.
  constexpr Index chunk_limit = 4608;
  const Index most = batch_length(call, parts * sizeof(Item));
  const Index wanted = call.is_cpu ? serial_chunk : Tile<Item>::length;
  const Index chunk = pack_threads > 1 ? wanted : lesser(wanted, greater<Index>(lesser(n, most), 1));
  const Index batch_chunks = lesser(divide_up(most, chunk), chunk_limit);
  const Index room = parts * lesser(greater<Index>(divide_up(n, chunk), 1), batch_chunks);
  const Packed<Item> packed{call.take<Item>(room * chunk), call.take<unsigned>(room), int(chunk)};
  Index* totals = call.take<Index>(2 * parts);
  if (!call.is_ready()) return call.answer();

  // An empty range is one empty chunk, so that its counts are stored.
  for (Index begin = 0, turn = 0;; turn ^= 1) {
    const Index end = lesser(begin + batch_chunks * chunk, n);
    const unsigned chunks = greater<Index>(divide_up(end - begin, chunk), 1);
    CULANTRO_MULTIPASS_TRY(call.launch(pack, chunks, pack_threads, problem, begin, end, packed));
    CULANTRO_MULTIPASS_TRY(call.launch(unpack_kernel<Problem>, dim3(chunks, parts),
                                       call.is_cpu ? 1 : block_threads / 2, problem, packed,
                                       totals + turn * parts, totals + (turn ^ 1) * parts,
                                       begin == 0, end == n));
    if (end == n) return cudaSuccess;
    begin = end;
  }
}

}  // namespace culantro::multipass
